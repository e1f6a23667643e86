"""What delimited text and spreadsheets share: a header somewhere near the top, and rows of cells below it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from perception import cells
from perception.conversion import Block
from perception.errors import UnreadableInput
from perception.fields import NUMERIC
from perception.plan import Plan, count_fields, make_plan
from perception.source import Source
from perception.wording import quoted

BLOCK_ROWS = 2000
HEADER_SEARCH_ROWS = 100

NumberedRow = tuple[int, list[Any]]


def header_score(row: Sequence[object], source: Source) -> tuple[int, int]:
    """Greatest for the row that names the most fields; among rows that name none, for the one with most cells."""
    fields = count_fields(row, source)
    return fields, 0 if fields else sum(not cells.is_blank(cell) for cell in row)


def table_blocks(
    origin: str,
    header: NumberedRow,
    rows: Iterator[NumberedRow],
    source: Source,
    warn: Callable[[str], None],
    *,
    commas_are_free: bool = False,
) -> Iterator[Block]:
    """At least one block. Where `commas_are_free`, as between semicolons, any column can show a decimal comma."""
    header_number, header_cells = header
    headers = [cell if isinstance(cell, str) else str(cells.attribute(cell)) for cell in header_cells]
    while headers and not headers[-1].strip():
        headers.pop()
    place = f"{origin}, row"
    try:
        plan = make_plan(tuple(headers), source, is_table=True)
    except UnreadableInput as error:
        raise UnreadableInput(f"{place} {header_number}: {error}" if header_number else f"{origin}: {error}") from None
    yield Block(place, [], [], plan)
    width = len(headers)
    unnamed = [position for position, name in enumerate(headers) if not name.strip()]
    decimal_mark = None
    while numbered := list(islice(rows, BLOCK_ROWS)):
        numbers, table = [], []
        for number, row in numbered:
            if len(row) != width or not (row[0].strip() if type(row[0]) is str else True):
                if all(map(cells.is_blank, row)):
                    continue
                row = _fitted(row, width, f"{place} {number}")
            numbers.append(number)
            table.append(row)
        for position in unnamed:
            if not all(cells.is_blank(row[position]) for row in table):
                warn(f"{origin}: column {position + 1} has no header, so it is ignored. Name it to keep it.")
        decimal_mark = decimal_mark or _decimal_mark(table, plan, commas_are_free)
        yield Block(place, numbers, table, plan, "," if decimal_mark == "," else None)


def _fitted(row: list[Any], width: int, place: str) -> list[Any]:
    for position in range(width, len(row)):
        if not cells.is_blank(row[position]):
            raise UnreadableInput(
                f"{place}, column {position + 1}: {quoted(row[position])} lies beyond the {width} headers. "
                "Add a header for it, or put quotes around cells that hold the separator."
            )
    return row[:width] + [""] * (width - len(row))


def _decimal_mark(table: list[list[Any]], plan: Plan, commas_are_free: bool) -> str | None:
    """The mark that these rows prove. A point wins, since it leaves each comma to be judged by itself."""

    def shown(positions: Iterable[int]) -> str | None:
        marks = {cells.decimal_mark_shown(cell) for at in positions for cell in {row[at] for row in table}}
        return "." if "." in marks else "," if "," in marks else None

    measured = shown(column.position for field, column in plan.fields.items() if field in NUMERIC)
    return measured or (shown(column.position for column in plan.attributes.values()) if commas_are_free else None)
