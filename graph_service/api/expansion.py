"""Refuses an uploaded file that is small as sent and too large once opened, before any reader has it."""

import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from graph_service.errors import BadInput
from perception.formats.recognition import recognise

MAX_EXPANDED_BYTES = 2_000_000_000
MAX_VALUES = 200_000_000

_PIECE = 2**20
_ROWS_AT_ONCE = 65_536


def check_expansion(paths: list[Path]) -> None:
    """A damaged file passes, since its reader says better what is wrong. An archive has its own limit."""
    expanded = 0
    for path in paths:
        for size in _sizes_of(path):
            expanded += size
            if expanded > MAX_EXPANDED_BYTES:
                raise _too_large(path, f"{MAX_EXPANDED_BYTES // 10**9} GB")


def _sizes_of(path: Path) -> Iterator[int]:
    match path.suffix.lower():
        case ".xlsx" | ".xlsm":
            yield from _of_workbook(path)
        case ".parquet":
            yield from _of_parquet(path)
        # How far a bag's chunks expand cannot be known without expanding them.
        case ".db3" | ".mcap" | ".yaml" if recognise(path) == "rosbag":
            raise BadInput(f"{path}: a ROS bag cannot be uploaded. Load it with `groundgraph load`.")


def _of_workbook(path: Path) -> Iterator[int]:
    with suppress(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError), zipfile.ZipFile(path) as parts:
        if sum(part.file_size for part in parts.infolist()) > MAX_EXPANDED_BYTES:
            yield MAX_EXPANDED_BYTES + 1
        for part in parts.infolist():
            # A part may understate its size, and the workbook's reader does not stop there as zipfile would.
            part.file_size = sys.maxsize
            with suppress(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError), parts.open(part) as content:
                while piece := content.read(_PIECE):
                    yield len(piece)


def _of_parquet(path: Path) -> Iterator[int]:
    import pyarrow.parquet

    with suppress(pyarrow.ArrowException, OSError, ValueError), path.open("rb") as file:
        stated = pyarrow.parquet.read_metadata(file)
        groups = map(stated.row_group, range(stated.num_row_groups))
        chunks = [group.column(place) for group in groups for place in range(group.num_columns)]
        if sum(chunk.num_values for chunk in chunks) > MAX_VALUES:
            raise _too_large(path, f"{MAX_VALUES:,} values")
        yield sum(chunk.total_uncompressed_size for chunk in chunks)
        # One long text is stored once however often it is repeated, so the stated sizes leave the repeats out.
        texts = list({chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"})
        table = pyarrow.parquet.ParquetFile(file, read_dictionary=texts)
        for group in range(stated.num_row_groups if texts else 0):
            for batch in table.iter_batches(_ROWS_AT_ONCE, [group], texts, use_threads=False):
                yield sum(map(_repeated_bytes, batch.columns))


def _repeated_bytes(column: Any) -> int:
    import pyarrow.compute

    if pyarrow.types.is_dictionary(column.type):
        lengths = pyarrow.compute.binary_length(column.dictionary).take(column.indices)
        return int(pyarrow.compute.sum(lengths, min_count=0).as_py())
    if pyarrow.types.is_struct(column.type):
        return sum(map(_repeated_bytes, column.flatten()))
    return _repeated_bytes(column.values) if pyarrow.types.is_nested(column.type) else 0


def _too_large(path: Path, limit: str) -> BadInput:
    return BadInput(f"{path}: takes the request past {limit} once expanded. Send less, or use the command line.")
