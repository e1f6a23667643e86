"""A call, as JSON and the files that it names, so that another machine can make it."""

import json
import os
import secrets
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn

from graph_service.errors import BadInput
from graph_service.language.answer import Speaker
from graph_service.reasoning.budget import Budget

MAX_FILES = 200_000
MAX_BYTES = 20 * 10**9

_FILE_OPTIONS = {"files", "source", "camera", "names", "calibration", "poses", "attachments", "known_leaks", "script"}


def new_id() -> str:
    """Later ones sort later. An answer's id has the same form."""
    return f"{time.time_ns() // 1000:013x}{secrets.token_hex(3)}"


def packed(options: Mapping[str, Any], *, is_remote: bool) -> tuple[dict[str, Any], dict[str, Path]]:
    """The orders, and the files by their names in the job. Those keep their places relative to each other."""
    named = {name: paths for name, value in options.items() if (paths := _paths_in(name, value, is_remote))}
    every = [path for paths in named.values() for path in paths]
    root = Path(os.path.commonpath([path.parent for path in every])) if every else Path()
    files: dict[str, Path] = {}
    size = 0
    for file in (file for path in every for file in _files_in(path)):
        files[file.relative_to(root).as_posix()] = file
        size += file.stat().st_size
        if len(files) > MAX_FILES or size > MAX_BYTES:
            raise BadInput(f"A job takes at most {MAX_FILES:,} files, of {MAX_BYTES // 10**9} GB in all. Split it.")
    places: dict[str, str | list[str]] = {}
    for name, paths in named.items():
        relative = [path.relative_to(root).as_posix() for path in paths]
        places[name] = relative if isinstance(options[name], list | tuple) else relative[0]
    try:
        others = {name: value for name, value in options.items() if name not in named}
        plain = json.loads(json.dumps(others, default=_plain, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise BadInput(
            f"A job's options are text, finite numbers, times, files, lists and mappings. {error}."
        ) from error
    return {"options": plain, "places": places, "is_remote": is_remote}, files


def unpacked(orders: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    paths = {
        name: [folder / each for each in place] if isinstance(place, list) else folder / place
        for name, place in orders["places"].items()
    }
    return {**orders["options"], **paths}


def _paths_in(name: str, value: object, is_remote: bool) -> list[Path]:
    if name == "names" and isinstance(value, list | tuple):
        return []  # the names themselves, in place of a file of them
    stated = list(value) if isinstance(value, list | tuple) else [value]
    paths = [each for each in stated if isinstance(each, str | os.PathLike)] if name in _FILE_OPTIONS else []
    for each in paths:
        # An upload comes as a Path. Text from a remote caller never names a file.
        if isinstance(each, str) and (is_remote or "://" in each):
            raise BadInput(f"`{name}`: a job takes files, and no {'path or URL' if is_remote else 'URL or stream'}.")
    return [Path(os.path.abspath(each)) for each in paths]  # noqa: PTH100 (a link keeps its own name)


def _files_in(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif not path.is_dir():
        raise BadInput(f"{path}: {'is not a plain file' if path.exists() else 'no such file or folder'}.")
    else:
        is_empty = True
        for folder, below, names in os.walk(path, followlinks=True, onerror=_refuse):
            # A link to a folder above it would give every file again and again.
            above = {each.resolve() for each in (Path(folder), *Path(folder).parents)}
            below[:] = sorted(name for name in below if Path(folder, name).resolve() not in above)
            for file in (file for name in sorted(names) if (file := Path(folder, name)).is_file()):
                is_empty = False
                yield file
        if is_empty:
            raise BadInput(f"{path}: has no files.")


def _refuse(error: OSError) -> NoReturn:
    """`os.walk` would pass over a folder that it cannot read, and the job would succeed on a part of its input."""
    raise BadInput(f"{error.filename}: {error.strerror}.") from error


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Speaker | Budget):
        return asdict(value)
    raise TypeError(f"A {type(value).__name__} is none of these")
