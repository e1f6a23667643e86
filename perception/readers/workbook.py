"""Excel workbooks. Every sheet that holds observations is read."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from perception.conversion import Block
from perception.errors import UnreadableInput
from perception.plan import count_fields
from perception.readers.table import HEADER_SEARCH_ROWS, header_score, table_blocks
from perception.source import Source
from perception.text_file import unopenable
from perception.wording import quoted, suggestion

MAX_CELLS = 50_000_000
"""Empty ones too, from A1 on."""

_FIELDS_OF_A_TABLE = 2


def read_workbook(path: Path, source: Source, warn: Callable[[str], None]) -> Iterator[Block]:
    passed_over: list[tuple[str, list[list[Any]]]] = []
    has_table = False
    for name, rows in sheets(path, source.sheet):
        origin = f"{path}, sheet {quoted(name)}"
        top = rows[:HEADER_SEARCH_ROWS]
        if source.header or any(count_fields(row, source) >= _FIELDS_OF_A_TABLE for row in top):
            has_table = True
            yield from _blocks(origin, rows, source, warn)
        elif rows:
            passed_over.append((origin, top))
    if not has_table:
        if not passed_over:
            raise UnreadableInput(f"{path}: is empty. It needs a header with label, x and y.")
        yield from _blocks(*passed_over.pop(0), source, warn)
    for origin, _ in passed_over:
        warn(f"{origin}: is not read, since it has no header with label, x and y. Add one if it holds observations.")


def _blocks(origin: str, rows: list[list[Any]], source: Source, warn: Callable[[str], None]) -> Iterator[Block]:
    if source.header:
        return table_blocks(origin, (0, list(source.header)), enumerate(rows, 1), source, warn)
    start = max(range(min(len(rows), HEADER_SEARCH_ROWS)), key=lambda index: header_score(rows[index], source))
    numbered = enumerate(rows[start:], start + 1)
    return table_blocks(origin, next(numbered), numbered, source, warn)


def sheets(path: Path, wanted: str | None) -> Iterator[tuple[str, list[list[Any]]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            chosen = [name for name in names if wanted is None or name.strip().lower() == wanted.lower()]
            if wanted and not chosen:
                raise UnreadableInput(f"{path}: has no sheet {quoted(wanted)}. {suggestion(wanted, names)}")
            for name in chosen:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
                last_row, last_column = sheet.end or (0, 0)
                if (last_row + 1) * (last_column + 1) > MAX_CELLS:
                    raise UnreadableInput(
                        f"{path}, sheet {quoted(name)}: reaches to row {last_row + 1:,} and column {last_column + 1:,}"
                        f", which is over {MAX_CELLS:,} cells. Delete what lies outside the table, or save it as CSV."
                    )
                rows = sheet.to_python(skip_empty_area=False)
                # A cell merged down over several rows, such as a room's name, holds for each of them.
                for (top, left), (bottom, _) in sheet.merged_cell_ranges:
                    for row in rows[top + 1 : bottom + 1]:
                        row[left : left + 1] = rows[top][left : left + 1]
                yield name, rows
    except OSError as error:
        raise unopenable(path, error) from None
    except BaseException as error:
        # A panic in calamine's Rust arrives as a class that cannot be imported and is not an Exception.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        raise UnreadableInput(
            f"{path}: is not a readable workbook ({error}). Copy the table to a new .xlsx file, with no password."
        ) from None
