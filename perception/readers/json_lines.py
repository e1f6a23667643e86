"""JSON Lines: on each line a row, a list of rows or a message."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from perception.conversion import Block
from perception.errors import UnreadableInput
from perception.json_file import decode_json
from perception.readers.table import BLOCK_ROWS
from perception.records import records_in
from perception.source import Source
from perception.text_file import open_text


def read_json_lines(path: Path, source: Source, warn: Callable[[str], None]) -> Iterator[Block]:
    place = f"{path}, line"
    numbers: list[int] = []
    rows: list[Any] = []
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if line.isspace():
                continue
            try:
                records = records_in(decode_json(line), source)
            except UnreadableInput as error:
                raise UnreadableInput(f"{place} {number}: {error}") from None
            numbers += [number] * len(records)
            rows += records
            if len(rows) >= BLOCK_ROWS:
                yield Block(place, numbers, rows)
                numbers, rows = [], []
    yield Block(place, numbers, rows)
