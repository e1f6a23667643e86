"""Reads a file as blocks of rows, one format a module."""

from collections.abc import Callable, Iterator
from pathlib import Path

from perception.conversion import Block
from perception.errors import UnreadableInput
from perception.readers.delimited import read_delimited
from perception.readers.json_document import read_json_document
from perception.readers.json_lines import read_json_lines
from perception.readers.parquet import read_parquet
from perception.readers.workbook import read_workbook
from perception.source import Source
from perception.text_file import unopenable

Warn = Callable[[str], None]

_READERS: dict[str, Callable[[Path, Source, Warn], Iterator[Block]]] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".txt": read_delimited,
    ".json": read_json_document,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".parquet": read_parquet,
    ".xlsx": read_workbook,
    ".xlsm": read_workbook,
}


def read_blocks(path: Path, source: Source, warn: Warn) -> Iterator[Block]:
    try:
        path.stat()
    except OSError as error:
        raise unopenable(path, error) from None
    if path.is_dir():
        raise UnreadableInput(f"{path}: is a folder. Name the files in it.")
    if path.suffix.lower() not in _READERS:
        raise UnreadableInput(f"{path}: its type is not known. Save or rename it as one of {', '.join(_READERS)}.")
    return _READERS[path.suffix.lower()](path, source, warn)
