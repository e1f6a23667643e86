"""JSON: a list of rows, or an object that holds one."""

from collections.abc import Callable, Iterator
from pathlib import Path

from perception.conversion import Block
from perception.errors import UnreadableInput
from perception.readers.table import BLOCK_ROWS
from perception.records import decode_json, records_in
from perception.source import Source
from perception.text_file import open_text


def read_json_document(path: Path, source: Source, warn: Callable[[str], None]) -> Iterator[Block]:
    with open_text(path) as file:
        text = file.read()
    try:
        records = records_in(decode_json(text), source)
    except UnreadableInput as error:
        raise UnreadableInput(f"{path}: {error}") from None
    del text
    for start in range(0, len(records), BLOCK_ROWS):
        rows = records[start : start + BLOCK_ROWS]
        yield Block(f"{path}, row", range(start + 1, start + 1 + len(rows)), rows)
