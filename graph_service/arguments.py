"""Checks the arguments of the Python API, and turns them into what the layers below take."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from graph_service.errors import BadInput, as_bad_input
from graph_service.scene.clock import Time, to_us
from graph_service.scene.coverage import Coverage, Everything, parse_coverage
from perception.observation import MAX_SIZE_M, Vector
from perception.source import Source
from perception.yaml_file import read_yaml

File = str | PathLike[str]
SourceLike = Source | Mapping[str, Any] | File
"""A source file's path, its contents, or a parsed one."""


def period_of(start: Time | None, end: Time | None, timezone: str | None = None) -> tuple[int | None, int | None]:
    return None if start is None else to_us(start, timezone), None if end is None else to_us(end, timezone)


def paths_of(files: Sequence[File]) -> list[Path]:
    if isinstance(files, str | PathLike):
        raise BadInput("Give a list of files, even for one.")
    return [Path(each) for each in files]


def document_of(stated: object, name: str) -> tuple[object, str]:
    """A YAML or JSON file's contents and name, or what was given in its place."""
    if not isinstance(stated, str | PathLike):
        return stated, name
    with as_bad_input():
        return read_yaml(Path(stated)), str(stated)


def source_of(stated: SourceLike | None, timezone: str | None) -> Source:
    if stated is None or isinstance(stated, Source):
        source = stated or Source()
    else:
        source = (
            Source.from_mapping(stated, "source") if isinstance(stated, Mapping) else Source.from_file(Path(stated))
        )
    return replace(source, timezone=timezone) if timezone else source


def coverage_of(source: Source, complete: bool, stated: Mapping[str, Any] | None) -> Coverage | None:
    if complete and stated is not None:
        raise BadInput("A look is either complete or has a coverage, not both.")
    stated = source.coverage if stated is None else stated
    return Everything() if complete else None if stated is None else parse_coverage(stated)


def name_of(text: str, what: str) -> str:
    if not 0 < len(text.strip()) <= 256 or "\0" in text:
        raise BadInput(f"The {what} must be 1 to 256 characters.")
    return text.strip()


def vector_of(values: Sequence[float], what: str, *, least: float) -> Vector:
    if len(values) != 3 or not all(math.isfinite(value) and least <= value <= MAX_SIZE_M for value in values):
        raise BadInput(f"The {what} must be three numbers of metres, from {least:,.0f} to {MAX_SIZE_M:,.0f}.")
    return float(values[0]), float(values[1]), float(values[2])
