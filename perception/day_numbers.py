"""A spreadsheet keeps a date as days since 1900. Saved without its format, that passes for Unix seconds in 1970."""

import re
from collections.abc import Iterable, Iterator

from perception import cells
from perception.conversion import Block
from perception.errors import UnreadableInput
from perception.plan import make_plan
from perception.source import Source
from perception.wording import quoted

_YEARS_2000_TO_2100 = range(36_526, 73_051)
_FIVE_DIGITS = re.compile(r"(\d{5})(?:[.,]\d*)?")


def refusing_day_numbers(blocks: Iterable[Block], source: Source) -> Iterator[Block]:
    """The same blocks. After the last, raises if every time in them could be a day number."""
    first, all_could_be = None, source.time_format is None
    for block in blocks:
        yield block
        for number, cell in _times_with_no_unit(block, source) if all_could_be else ():
            digits = _FIVE_DIGITS.fullmatch(str(cell).strip())
            if not (all_could_be := digits is not None and int(digits[1]) in _YEARS_2000_TO_2100):
                break
            first = first or f"{block.place} {number}: time {quoted(cell)}"
    if first and all_could_be:
        raise UnreadableInput(
            f"{first} could be a spreadsheet's day number, as could all the others. "
            "Format the column as dates and save it again, or name it time_s if it holds seconds."
        )


def _times_with_no_unit(block: Block, source: Source) -> Iterator[tuple[int, object]]:
    for number, row in zip(block.numbers, block.rows, strict=True):
        column = (block.plan or make_plan(tuple(row), source, is_table=False)).fields.get("time")
        if block.plan and (column is None or column.unit):
            return
        if column and not column.unit:
            cell = (row if block.plan else list(row.values()))[column.position]
            if not cells.is_unstated(cell):
                yield number, cell
