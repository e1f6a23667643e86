"""Rows as places in a grid of series and times."""

import numpy as np
import pandas as pd

from mle.scripts.parts.contract import TASK, Array


def places_in_grid(train: pd.DataFrame, test: pd.DataFrame) -> tuple[Array, Array, list[int]]:
    """The series and the time step of each row, training rows first, and the lengths of the likely seasons."""
    rows, keys = pd.concat([train, test], ignore_index=True), TASK["series_columns"]
    series = rows.groupby(keys, dropna=False).ngroup().to_numpy() if keys else np.zeros(len(rows), dtype=int)
    times, seasons = rows[TASK["time_column"]], [7, 12]
    if TASK["time_column"] in TASK["date_columns"]:
        times = pd.to_datetime(times, format="mixed")
        step = times.drop_duplicates().sort_values().diff().median()
        seasons = [round(pd.Timedelta(days=days) / step) for days in (1, 7, 364)]
    steps = times.fillna(times.min()).rank(method="dense").to_numpy(int) - 1
    return series, steps, [season for season in seasons if 1 < season < steps[: len(train)].max() / 1.5]


def history(series: Array, steps: Array, y: Array) -> Array:
    """The known values by series and step. A gap holds the value before it."""
    grid = np.full((series.max() + 1, steps[: len(y)].max() + 1), np.nan)
    grid[series[: len(y)], steps[: len(y)]] = y
    return np.asarray(pd.DataFrame(grid).ffill(axis=1))


def recent_means(grid: Array, window: int) -> Array:
    return np.asarray(pd.DataFrame(grid.T).rolling(window, min_periods=1).mean()).T
