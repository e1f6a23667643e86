"""Parquet."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from perception.conversion import Block
from perception.errors import UnreadableInput
from perception.plan import Plan, make_plan
from perception.readers.table import BLOCK_ROWS
from perception.records import with_paths
from perception.source import Source


def read_parquet(path: Path, source: Source, warn: Callable[[str], None]) -> Iterator[Block]:
    import pyarrow
    import pyarrow.parquet

    place = f"{path}, row"
    try:
        with path.open("rb") as file, pyarrow.parquet.ParquetFile(file) as table:
            headers = tuple(table.schema_arrow.names)
            plan = _flat_plan(path, headers, source)
            yield Block(place, [], [], plan)
            first = 1
            for batch in table.iter_batches(BLOCK_ROWS, use_threads=False):
                rows: list[Any] = list(zip(*map(_cells, batch.columns), strict=True))
                if plan is None:
                    rows = with_paths([dict(zip(headers, row, strict=True)) for row in rows], source)
                yield Block(place, range(first, first + len(rows)), rows, plan)
                first += len(rows)
    except UnreadableInput:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise UnreadableInput(f"{path}: is not a readable Parquet file ({error}). Export it again.") from None


def _flat_plan(path: Path, headers: tuple[str, ...], source: Source) -> Plan | None:
    """None where the source has paths into nested columns, so that each row is read as JSON would be."""
    if any(("." in name or "[" in name) and name not in headers for name in source.columns.values()):
        return None
    try:
        return make_plan(headers, source, is_table=True)
    except UnreadableInput as error:
        raise UnreadableInput(f"{path}: {error}") from None


def _cells(column: Any) -> list[Any]:
    import pyarrow

    if pyarrow.types.is_float32(column.type):
        # By way of its shortest spelling, 0.1 stays 0.1 and does not become 0.10000000149.
        column = column.cast(pyarrow.string()).cast(pyarrow.float64())
    elif pyarrow.types.is_timestamp(column.type) and column.type.unit == "ns":
        ticks = column.cast(pyarrow.int64()).to_pylist()
        rounded = [None if tick is None else (tick + 500) // 1000 for tick in ticks]
        column = pyarrow.array(rounded, pyarrow.timestamp("us", column.type.tz))
    if pyarrow.types.is_timestamp(column.type) and column.type.tz:
        # Python holds the two passes of a repeated local hour equal; in UTC they differ.
        column = column.cast(pyarrow.timestamp(column.type.unit, "UTC"))
    return list(column.to_pylist())
