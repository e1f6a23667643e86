"""Reading images."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pandas as pd
from PIL import Image

from mle.scripts.parts.contract import TASK, THREADS, Array, give_up_if_too_slow


def read_image(path: str, side: int) -> Array:
    """Square RGB bytes. A missing or broken image is grey."""
    with suppress(OSError, ValueError), Image.open(path) as opened:
        opened.draft("RGB", (side, side))
        image: Image.Image = opened
        if image.mode.startswith(("I", "F")):
            deep = np.asarray(image, dtype=float)
            image = Image.fromarray((255 * (deep - deep.min()) / (np.ptp(deep) or 1)).astype(np.uint8))
        return np.asarray(image.convert("RGB").resize((side, side), Image.Resampling.BICUBIC))
    return np.full((side, side, 3), 128, dtype=np.uint8)


def image_paths(rows: pd.DataFrame) -> list[str]:
    return list(rows[TASK["image_column"]].fillna(""))


def image_batches(rows: pd.DataFrame, side: int, size: int) -> Iterator[Array]:
    paths, started = image_paths(rows), time.monotonic()
    with ThreadPoolExecutor(THREADS) as pool:
        for at in range(0, len(paths), size):
            yield np.stack(list(pool.map(lambda path: read_image(path, side), paths[at : at + size])))
            give_up_if_too_slow(started, (at + size) / len(paths))
