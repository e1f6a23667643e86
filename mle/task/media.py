"""Tying rows to files: images, sounds and the like."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from mle.errors import BadTask
from mle.task.files import Files
from mle.task.roles import side_of
from mle.task.tables import as_text

IMAGE_ENDINGS = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".gif", ".webp")
FILE_COLUMN = "file"
_ENOUGH_FOUND = 0.9


def is_image(path: object) -> bool:
    return str(path).lower().endswith(IMAGE_ENDINGS)


class MediaIndex:
    """Finds a file by its name, its name without the ending, the end of its path, or its own folder's name."""

    def __init__(self, files: Files) -> None:
        self._paths = files.media
        self._named: dict[str, list[str]] = defaultdict(list)
        for name in sorted(self._paths, key=lambda name: (not is_image(name), "mask" in name.lower(), len(name))):
            last = name.rpartition("/")[2]
            for key in {last, last.rpartition(".")[0] or last}:
                self._named[key].append(name)
        in_folder = Counter(name.rpartition("/")[0] for name in self._paths)
        for name in self._paths:
            folder = name.rpartition("/")[0]
            if folder and in_folder[folder] == 1:
                self._named[folder.rpartition("/")[2]].append(name)
        self._sides = {folder: side_of(folder) for folder in in_folder}

    def find(self, key: str, side: str) -> Path | None:
        key = key.replace("\\", "/").removeprefix("./")
        names = self._named.get(key.rpartition("/")[2], [])
        if "/" in key:
            names = [name for name in names if f"/{name}".endswith(f"/{key}")] or names[: len(names) == 1]
        # Where both sides count their files from 1, the other side's file of that name is a different thing.
        for wanted in (side, None):
            for name in names:
                if self._sides[name.rpartition("/")[0]] == wanted:
                    return self._paths[name]
        return None

    def paths_for(self, keys: "pd.Series[Any]", side: str) -> "pd.Series[str] | None":
        """None unless nearly every key names a file, and they name many."""
        if not self._paths or keys.nunique() < len(keys) / 20:
            return None
        for some in (keys.head(50), keys):
            found = as_text(some).map(lambda key: (path := self.find(key, side)) and str(path))
            if found.notna().mean() < _ENOUGH_FOUND:
                return None
        return found.astype("str")


def labelled_by_path(files: Files, test_files: Collection[str]) -> tuple[pd.DataFrame, str]:
    """Training rows where no table lists them, and a note on where their labels were read."""
    names = [name for name, path in files.media.items() if "/" in name and str(path) not in test_files]
    sides = {name: side_of(name.rpartition("/")[0]) for name in names}
    names = [name for name in names if sides[name] == "train"] or [name for name in names if sides[name] is None]
    paths = [PurePosixPath(name) for name in names]
    for ending, _ in Counter(is_image(path) or path.suffix for path in paths).most_common(1):
        paths = [path for path in paths if (is_image(path) or path.suffix) == ending]
    readings = {
        "the name of its folder": [path.parent.name for path in paths],
        "the start of its name": [re.sub(r"[\W_]*\d.*", "", path.stem) for path in paths],
        "the end of its name": [re.split(r"[\W_]", path.stem)[-1] for path in paths],
    }
    for place, labels in readings.items():
        if 2 <= len(set(labels)) <= len(labels) / 2 and all(labels):
            column = pd.Series(labels)
            table = pd.DataFrame({FILE_COLUMN: [str(files.media[str(path)]) for path in paths]})
            table["label"] = column.astype(int) if column.str.fullmatch(r"0|[1-9]\d{0,8}").all() else column
            return table, f"Each training file's label is {place}."
    raise BadTask(
        f"{files.name}: no training labels were found. They may be in a table such as train.csv or "
        "train_labels.csv, in a folder for each class, or in the files' names."
    )
