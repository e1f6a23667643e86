"""CSV, TSV and other delimited text."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from perception.conversion import Block
from perception.errors import UnreadableInput
from perception.readers.table import HEADER_SEARCH_ROWS, NumberedRow, header_score, table_blocks
from perception.source import Source
from perception.text_file import open_text

_DELIMITERS = ",;\t|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_QUOTE_REMEDY = 'Close the quote; inside quotes, write a quote as "".'


def read_delimited(path: Path, source: Source, warn: Callable[[str], None]) -> Iterator[Block]:
    with open_text(path) as file:
        top = list(islice(file, HEADER_SEARCH_ROWS))
        if not any(line.strip() for line in top):
            raise UnreadableInput(f"{path}: is empty. It needs a header with label, x and y.")
        hint = _EXCEL_HINT.fullmatch(top[0].rstrip("\r\n"))
        if hint:
            top[0] = "\n"
        delimiters = source.delimiter or (hint[1] if hint and hint[1] != '"' else _DELIMITERS)
        start, delimiter = max(
            ((index, delimiter) for index in range(len(top)) for delimiter in delimiters),
            key=lambda choice: header_score(split_line(top[choice[0]], choice[1]), source),
        )
        start = 0 if source.header else start
        rows = _rows(path, chain(top[start:], file), delimiter, lines_before=start)
        header = (0, list(source.header)) if source.header else next(rows)
        yield from table_blocks(str(path), header, rows, source, warn, commas_are_free=delimiter == ";")


def split_line(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def _rows(path: Path, lines: Iterable[str], delimiter: str, lines_before: int) -> Iterator[NumberedRow]:
    """Each row, with the number of the line that it starts on."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = lines_before + 1
    try:
        for row in reader:
            last = lines_before + reader.line_num
            if last != number and _swallows_rows(row, delimiter):
                raise UnreadableInput(f"{path}, row {number}: a quote runs on to row {last}. {_QUOTE_REMEDY}")
            yield number, row
            number = last + 1
    except csv.Error as error:
        if "field limit" in str(error):
            fault = f"a cell is over {csv.field_size_limit():,} characters long, or its quote is never closed"
        elif "expected after" in str(error) and lines_before + reader.line_num == number:
            fault = "text follows a closing quote"
        else:
            fault = "a quote is never closed"
        raise UnreadableInput(f"{path}, row {number}: {fault}. {_QUOTE_REMEDY}") from None


def _swallows_rows(row: list[str], delimiter: str) -> bool:
    """Whether a cell of several lines is two stray quotes: without them, its first and last lines are whole rows."""
    for position, cell in enumerate(row):
        lines = cell.splitlines()
        if len(lines) > 1 and len(row) > 1:
            after, before = lines[0].count(delimiter), lines[-1].count(delimiter)
            if after == len(row) - 1 - position and before == position:
                return True
    return False
