"""JSON: a list of rows, or an object that holds one."""

from collections.abc import Callable, Iterator
from pathlib import Path

from perception.conversion import Block
from perception.errors import UnreadableInput
from perception.json_file import read_json
from perception.readers.table import BLOCK_ROWS
from perception.records import records_in
from perception.source import Source


def read_json_document(path: Path, source: Source, warn: Callable[[str], None]) -> Iterator[Block]:
    document = read_json(path)
    try:
        records = records_in(document, source)
    except UnreadableInput as error:
        raise UnreadableInput(f"{path}: {error}") from None
    for start in range(0, len(records), BLOCK_ROWS):
        rows = records[start : start + BLOCK_ROWS]
        yield Block(f"{path}, row", range(start + 1, start + 1 + len(rows)), rows)
