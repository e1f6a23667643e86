"""Paths into JSON values: position.x, box[2], and $.header.stamp from the top of the message."""

import re
from collections.abc import Mapping
from functools import lru_cache

MISSING = object()
_PATH = re.compile(r"(?:[^.\[\]]+|\[\d{1,9}\])(?:\.[^.\[\]]+|\[\d{1,9}\])*")
_STEP = re.compile(r"\[(\d+)\]|([^.\[\]]+)")


@lru_cache(maxsize=1024)
def path_steps(path: str) -> tuple[str | int, ...] | None:
    """Its keys and indexes, without a leading $; None if it is not a path."""
    if not _PATH.fullmatch(path):
        return None
    steps = tuple(int(index) if index else key for index, key in _STEP.findall(path))
    return steps[1:] if steps[0] == "$" else steps


def starts_at_message(path: str) -> bool:
    return path.startswith(("$.", "$["))


def follow(value: object, path: str) -> object:
    """What is at `path`, or MISSING. Keys match in any letter case, as headers do."""
    steps = path_steps(path)
    if steps is None:
        return MISSING
    for step in steps:
        if isinstance(step, int):
            value = value[step] if isinstance(value, list | tuple) and step < len(value) else MISSING
        elif not isinstance(value, Mapping):
            return MISSING
        elif step in value:
            value = value[step]
        else:
            value = next((held for key, held in value.items() if str(key).strip().lower() == step.lower()), MISSING)
    return value
