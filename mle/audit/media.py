"""Files that are in both train and test: byte for byte, or as the same picture saved another way."""

import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from scipy.fft import dctn
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mle.audit.evidence import Evidence, has_twin, matches
from mle.audit.findings import Finding, Remedy
from mle.metrics import Array
from mle.task.files import sha256_of
from mle.task.media import is_image

_SIDE = 24
_BATCH = 256
_BANDS, _BITS_IN_A_BAND, _NEIGHBOURS = 24, 16, 6
# Pictures of one kind of thing, such as chest X-rays, are alike in outline. Only copies are alike in their edges too.
_SAME_SHADES, _SAME_EDGES = 0.97, 0.9


def duplicate_media(evidence: Evidence) -> Iterator[Finding]:
    for column in evidence.task.media_columns:
        paths = [*evidence.train[column], *evidence.test[column]]
        hashes, thumbnails, unread = _read(evidence, paths)
        if unread:
            detail = f"Time ran out with {unread:,} of {len(paths):,} files not compared. `mle audit` compares all."
            yield Finding("not_checked", False, (column,), unread, detail)
        evidence.contents[column] = by_bytes = pd.factorize(np.array(hashes, dtype=object))[0]
        yield from _judge(evidence, "duplicate_media", column, by_bytes, "byte for byte the same as")
        by_look = _join_lookalikes(thumbnails, by_bytes)
        if len(np.unique(by_look)) < len(np.unique(by_bytes)):
            yield from _judge(evidence, "near_duplicate_media", column, by_look, "the same picture as")


def _judge(evidence: Evidence, kind: str, column: str, key: Array, relation: str) -> Iterator[Finding]:
    ours, theirs = key[: len(evidence.train)], np.where(evidence.leaked_test, -1, key[len(evidence.train) :])
    count, (twins, agreement) = int(matches(ours, theirs).sum()), evidence.agreement(ours)
    found = f"{count:,} test files are {relation} a training file"
    if count and twins >= 10 and agreement < 0.5:
        detail = f"{found}, but such files within train differ in their labels, so this gives none away."
        yield Finding(kind, False, (column,), count, detail)
    elif count:
        yield evidence.leak_by_key(kind, [column], ours, theirs, f"{found}.")
    elif twins:
        rows = int(has_twin(ours).sum())
        detail = f"{rows:,} training files are {relation} another. They are kept in one fold."
        yield Finding(kind, False, (column,), rows, detail, Remedy(groups=ours))


def _read(evidence: Evidence, paths: list[str]) -> tuple[list[str], Array, int]:
    """Hashes and thumbnails. A file that there was no time for has its path for a hash, and a blank thumbnail."""
    hashes, thumbnails = list(paths), np.zeros((len(paths), _SIDE, _SIDE), dtype=np.uint8)
    order = np.random.default_rng(0).permutation(len(paths))

    def read(row: int) -> None:
        hashes[row] = sha256_of(Path(paths[row]))
        if is_image(paths[row]):
            thumbnails[row] = _thumbnail(paths[row])

    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        for done in range(0, len(paths), _BATCH):
            if time.monotonic() > evidence.deadline:
                return hashes, thumbnails, len(paths) - done
            evidence.on_progress("Comparing files", done, len(paths))
            list(pool.map(read, order[done : done + _BATCH]))
    return hashes, thumbnails, 0


def _thumbnail(path: str) -> Array:
    try:
        with Image.open(path) as image:
            image.draft("L", (_SIDE * 4, _SIDE * 4))
            return np.asarray(image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return np.zeros((_SIDE, _SIDE), dtype=np.uint8)  # its bytes are still compared


def _join_lookalikes(thumbnails: Array, by_bytes: Array) -> Array:
    """A perceptual hash proposes pairs, in time that grows with the number of files, and their pixels confirm them."""
    _, firsts = np.unique(by_bytes, return_index=True)
    rows = firsts[np.ptp(thumbnails[firsts], axis=(1, 2)) > 8]
    if len(rows) < 2:
        return by_bytes
    blocks = np.array_split(rows, len(rows) // 10_000 + 1)
    waves = np.vstack([dctn(thumbnails[b].astype(np.float32), axes=(1, 2))[:, :8, :8].reshape(-1, 64) for b in blocks])
    bits, random = waves[:, 1:] > np.median(waves[:, 1:], axis=0), np.random.default_rng(0)
    proposed = []
    for _ in range(_BANDS):
        band = bits[:, random.choice(63, _BITS_IN_A_BAND, replace=False)] @ (1 << np.arange(_BITS_IN_A_BAND))
        order = np.lexsort((waves[:, 1], band))
        for step in range(1, _NEIGHBOURS + 1):
            first, second = order[:-step], order[step:]
            first, second = first[same := band[first] == band[second]], second[same]
            close = (bits[first] != bits[second]).sum(axis=1) <= 12
            proposed.append(np.column_stack([rows[first[close]], rows[second[close]]]))
    candidates = np.unique(np.vstack(proposed), axis=0)
    parts = np.array_split(candidates, len(candidates) // 10_000 + 1)
    ends = by_bytes[np.vstack([part[_are_copies(thumbnails[part[:, 0]], thumbnails[part[:, 1]])] for part in parts])]
    ties = coo_array((np.ones(len(ends)), (ends[:, 0], ends[:, 1])), shape=(len(firsts), len(firsts)))
    return np.asarray(connected_components(ties, directed=False)[1][by_bytes])


def _are_copies(these: Array, those: Array) -> Array:
    these, those = these.astype(np.float32), those.astype(np.float32)
    edges = sum(_correlation(np.diff(these, axis=axis), np.diff(those, axis=axis)) for axis in (1, 2)) / 2
    return np.asarray((_correlation(these, those) >= _SAME_SHADES) & (edges >= _SAME_EDGES))


def _correlation(these: Array, those: Array) -> Array:
    these, those = (each - each.mean(axis=(1, 2), keepdims=True) for each in (these, those))
    sizes = np.sqrt((these**2).sum(axis=(1, 2)) * (those**2).sum(axis=(1, 2)))
    return np.asarray((these * those).sum(axis=(1, 2)) / np.maximum(sizes, 1e-9))
