"""Each series' recent level, damped trend and season. The settings are those that would have done best in the past."""

from itertools import product

import numpy as np

from mle.scripts.parts.contract import Array, read_train_and_test, submit
from mle.scripts.parts.series import history, places_in_grid


def forecast(grid: Array, horizon: int, season: int, window: int, damping: float) -> Array:
    """The next `horizon` steps of every series."""
    pattern = np.zeros((len(grid), season))
    if (cycles := min(grid.shape[1] // season, 6)) >= 2:
        recent = grid[:, -cycles * season :].reshape(len(grid), cycles, season)
        drift = (recent[:, -1] - recent[:, 0]).mean(axis=1, keepdims=True) / ((cycles - 1) * season)
        pattern = recent.mean(axis=1) - drift * np.arange(season)
        pattern -= pattern.mean(axis=1, keepdims=True)
    plain = grid - pattern[:, np.arange(-grid.shape[1], 0) % season]
    window = min(window, grid.shape[1])
    span = min(max(window, 4), grid.shape[1] - window)
    level = plain[:, -window:].mean(axis=1)
    slope = (level - plain[:, -window - span :][:, :window].mean(axis=1)) / max(span, 1)
    reach = np.cumsum(damping ** np.arange(1, horizon + 1)) + damping * (window - 1) / 2
    return np.asarray(level[:, None] + slope[:, None] * reach + pattern[:, np.arange(horizon) % season])


def main() -> None:
    train, test = read_train_and_test()
    series, steps, seasons = places_in_grid(train, test)

    def learn(y: Array, seconds: float) -> Array:
        grid = history(series, steps, y)
        first = np.nan_to_num(grid[np.arange(len(grid)), np.isnan(grid).argmin(axis=1)], nan=np.median(y))
        grid = np.where(np.isnan(grid), first[:, None], grid)
        ahead = np.maximum(steps[len(y) :] - grid.shape[1], 0)
        trial = max(1, min(ahead.max() + 1, grid.shape[1] // 4))
        origins = grid.shape[1] - trial - np.arange(3) * trial // 2
        some = grid[:: len(grid) // 2000 + 1]

        def past_error(settings: tuple[int, int, float]) -> float:
            misses = [forecast(some[:, :at], trial, *settings) - some[:, at : at + trial] for at in origins]
            return float(np.mean(np.square(misses)))

        best = sorted(product([1, *seasons], (1, 3, 7, 14, 28, 90), (0, 0.8, 0.9, 0.97, 1)), key=past_error)[:3]
        future = np.mean([forecast(grid, ahead.max() + 1, *settings) for settings in best], axis=0)
        return np.asarray(future[series[len(y) :], ahead])

    submit(train, test, learn)


if __name__ == "__main__":
    main()
