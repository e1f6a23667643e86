"""Folders in the cache, which are whole or absent however their making ends."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from graph_service.database.embedded.locks import exclusively


def cached_folder(folder: Path, fill: Callable[[Path], None], activity: str) -> Path:
    """`folder`, made first if need be by letting `fill` work in a draft."""
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with exclusively(folder.with_name(f"{folder.name}.lock"), activity):
        if folder.is_dir():
            return folder
        for abandoned in folder.parent.glob(f"{folder.name}.partial-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        # A new name each time, because a killed command's Maven may still be writing to the last one.
        with tempfile.TemporaryDirectory(prefix=f"{folder.name}.partial-", dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            fill(draft)
            draft.rename(folder)
    return folder
