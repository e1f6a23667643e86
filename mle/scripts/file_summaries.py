"""A summary of each row's file (a sound, an array, a table, or just bytes), then a support vector machine."""

import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import wavfile
from scipy.signal import periodogram

from mle.scripts.parts.contract import TASK, Array, give_up_if_too_slow, run
from mle.scripts.parts.vectors import learn_from_vectors, save_vectors

CHANNELS = 16
BANDS = 32


def signal_summary(values: Array) -> list[float]:
    """How the values are spread, and the mean, spread and peak over time of the power in each band."""
    values = np.nan_to_num(values.astype(float))[:2_000_000]
    frame = min(len(values), 512)
    power = periodogram(values[: len(values) // frame * frame].reshape(-1, frame), window="hann", nfft=512)[1]
    edges = np.arange(BANDS) + np.geomspace(1, 257 - BANDS, BANDS + 1)[:-1].astype(int)
    bands = np.log(np.add.reduceat(power, edges, axis=1) + 1e-12)
    spread = [len(values), values.mean(), values.std(), *np.quantile(values, [0, 0.1, 0.5, 0.9, 1])]
    return [*np.arcsinh(spread), *bands.mean(axis=0), *bands.std(axis=0), *bands.max(axis=0)]


def channels_of(path: Path) -> Array:
    match path.suffix.lower():
        case ".wav":
            values = wavfile.read(path)[1]
        case ".npy":
            values = np.load(path)
        case ".csv":
            values = pd.read_csv(path).select_dtypes("number").to_numpy()
        case ".parquet":
            values = pd.read_parquet(path).select_dtypes("number").to_numpy()
        case _:
            raise ValueError("not numbers")
    channels = values.reshape(len(values), -1)
    return np.asarray(channels.T if channels.shape[1] < len(channels) else channels)[:CHANNELS]


def summary(path: Path) -> list[float]:
    with suppress(OSError, ValueError, ZeroDivisionError):
        return [number for channel in channels_of(path) for number in signal_summary(channel)]
    content = np.fromfile(path, dtype=np.uint8, count=1_000_000) if path.is_file() else np.zeros(0, dtype=np.uint8)
    return [np.log1p(len(content)), *np.sqrt(np.bincount(content, minlength=256) / (len(content) or 1))]


def prepare(rows: pd.DataFrame) -> None:
    summaries, started = [], time.monotonic()
    for path in rows[TASK["file_column"]].fillna(""):
        summaries.append(summary(Path(path)))
        give_up_if_too_slow(started, len(summaries) / len(rows))
    save_vectors(pd.DataFrame(summaries).to_numpy(float))


if __name__ == "__main__":
    run(prepare, learn_from_vectors)
