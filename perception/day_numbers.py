"""A spreadsheet keeps a date as days since 1900. Saved without its format, that passes for Unix seconds in 1970."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from operator import attrgetter

from perception import cells
from perception.conversion import Block
from perception.errors import UnreadableInput
from perception.observation import Observation
from perception.plan import make_plan
from perception.source import Source
from perception.wording import quoted

_DAYS_AS_SECONDS_US = range(36_526_000_000, 73_051_000_000)
"""The years 2000 to 2100 in day numbers, if taken for Unix seconds."""
_YEAR_2000_US = 946_684_800_000_000


class DayNumbers:
    """Watches one file's times. Only a block with a time in the doubtful range is read a second time."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._first: str | None = None
        self._has_this_century = self._has_other_early_times = False

    def note(self, block: Block, observations: Sequence[Observation]) -> None:
        times = set(map(attrgetter("time_us"), observations)) - {None}
        if not times or self._source.time_format:
            return
        self._has_this_century |= max(times) >= _YEAR_2000_US
        if min(times) >= _YEAR_2000_US or (self._first and self._has_other_early_times):
            return
        early = {time_us for time_us in times if time_us < _YEAR_2000_US}
        if any(time_us in _DAYS_AS_SECONDS_US for time_us in early):
            for number, cell, time_us in self._bare_numbers(block):
                if time_us in _DAYS_AS_SECONDS_US and time_us in early:
                    early.remove(time_us)
                    self._first = self._first or f"{block.place} {number}: time {quoted(cell)}"
        self._has_other_early_times |= bool(early)

    def refuse_if_likely(self) -> None:
        """Seconds from the start of a recording pass through the same range, but do not stay in it."""
        if self._first and (self._has_this_century or not self._has_other_early_times):
            others = "and other rows are in this century" if self._has_this_century else "as could all the others"
            raise UnreadableInput(
                f"{self._first} could be a spreadsheet's day number, {others}. "
                "Format the column as dates and save it again, or name it time_s if it holds seconds."
            )

    def _bare_numbers(self, block: Block) -> Iterator[tuple[int, object, int]]:
        for number, row in zip(block.numbers, block.rows, strict=True):
            column = (block.plan or make_plan(tuple(row), self._source, is_table=False)).fields.get("time")
            if column and (column.unit is None or column.unit.name == "utc"):
                cell = (row if block.plan else list(row.values()))[column.position]
                mark = self._source.decimal_mark or block.decimal_mark if cells.could_mark_thousands(cell) else None
                with suppress(UnreadableInput, OverflowError):
                    yield number, cell, round((cells.number(cell, mark) or 0.0) * 1_000_000)
