"""Writing a file so that a run that is killed leaves all of it or none."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Gives a path to write, which then takes the place of `path` in one step."""
    unfinished = path.with_name(f".{os.getpid()}.{path.stem}.partial{'.npy' if path.suffix == '.npy' else ''}")
    try:
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
