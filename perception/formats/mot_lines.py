"""The numbers in a MOT file, as a tracker writes it or as a spreadsheet saves it again."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from perception import cells
from perception.errors import UnreadableInput
from perception.readers.delimited import split_line
from perception.readers.table import HEADER_SEARCH_ROWS
from perception.text_file import open_text
from perception.wording import listed

_LEAST_VALUES = 6
_CELLS_OF_A_TITLE = 2
_STARTS_A_NUMBER = re.compile(r"[-+\u2212]?\.?[0-9]")
_HEADER = re.compile(
    r"frame(id|no|number|idx|index)?,(track|object|target)?id(entity)?(number)?,(bb|bbox|box)?(left|x|xmin|x1),"
    r"(bb|bbox|box)?(top|y|ymin|y1),(bb|bbox|box)?(width|w),(bb|bbox|box)?(height|h)(,(conf|score|flag).*)?"
)


class _Layout(NamedTuple):
    delimiter: str
    start: int
    """The index of the first line of numbers."""
    headers: list[list[str]]
    """The lines above it that are more than a title."""


def is_mot(top: Sequence[str]) -> bool:
    """Whether these first lines can be nothing else. Columns called x and y may well be metres."""
    layout = _layout(top, ";\t,")
    if layout is None or (layout.headers and not any("left" in _spelt(each) for each in filter(_fits, layout.headers))):
        return False
    first = _cells(top[layout.start], layout.delimiter)
    return _LEAST_VALUES < len(first) <= 10 and all(re.fullmatch(r"[-\u2212]?\d+([.,]0*)?", each) for each in first[:2])


def numbered_lines(path: Path) -> Iterator[tuple[int, list[float]]]:
    with open_text(path) as file:
        top = list(islice(file, HEADER_SEARCH_ROWS))
        delimiter, start, headers = _layout(top, ";\t, ") or _Layout(",", 0, [])
        if headers and not any(map(_fits, headers)):
            raise UnreadableInput(
                f"{path}: its columns are {listed(headers[-1])}. MOT's are frame, id, bb_left, bb_top, bb_width, "
                "bb_height and conf, in that order. Give those."
            )
        marks = {cells.decimal_mark_shown(cell) for line in top[start:] for cell in _cells(line, delimiter)}
        mark = "," if "," in marks and "." not in marks else None
        for number, line in enumerate(chain(top[start:], file), start + 1):
            try:
                if values := [_number(cell, mark) for cell in _cells(line, delimiter)]:
                    yield number, values
            except UnreadableInput as error:
                raise UnreadableInput(f"{path}, line {number}: {error}") from None


def _layout(top: Sequence[str], delimiters: str) -> _Layout | None:
    for start, line in enumerate(top):
        for delimiter in delimiters:
            row = _cells(line, delimiter)
            if len(row) >= _LEAST_VALUES and all(map(_STARTS_A_NUMBER.match, row)):
                above = (_cells(each, delimiter) for each in top[:start])
                return _Layout(delimiter, start, [each for each in above if not _is_a_title(each)])
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    """Without the empty ones at its end."""
    if len(line) > csv.field_size_limit():
        return [line]
    row = [cell.strip() for cell in split_line(line, delimiter)]
    while row and not row[-1]:
        row.pop()
    return row


def _is_a_title(row: list[str]) -> bool:
    return sum(map(bool, row)) <= _CELLS_OF_A_TITLE and not (row and row[0].isdigit())


def _spelt(header: list[str]) -> str:
    return ",".join(re.sub(r"[\W_]", "", name.lower()) for name in header)


def _fits(header: list[str]) -> bool:
    return _HEADER.fullmatch(_spelt(header)) is not None


def _number(cell: str, mark: str | None) -> float:
    if (value := cells.number(cell, mark)) is None:
        raise UnreadableInput("a value is missing. Fill it in, or remove the line.")
    return value
