"""The text of a PDF, a table or a text file."""

import csv
import io
import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from graph_service.errors import BadInput, as_bad_input
from perception.readers.workbook import sheets
from perception.text_file import open_text, unopenable

MAX_CHARACTERS = 300_000
MAX_PAGES = 500
PAGE_BREAK = "\f"

_PIECE = 20_000

# With no handler, Python prints pypdf's note of each flaw that it reads past.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def documents_of(text: str, paths: Sequence[Path]) -> dict[str, str]:
    """The text of each, by name."""
    if len(text) > MAX_CHARACTERS or not (text.strip() or paths):
        raise BadInput(f"Give a file, or text of 1 to {MAX_CHARACTERS:,} characters.")
    documents = {"the text": text.encode(errors="replace").decode()} if text.strip() else {}
    for path in paths:
        documents[str(path) if path.name in documents else path.name] = text_of(path)
    return documents


def text_of(path: Path) -> str:
    """The whole of it, or an error: an answer from part of a document could miss the exception at its end."""
    text = beginning_of(path, MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"{path}: has more than {MAX_CHARACTERS:,} characters. Attach only the part that matters.")
    if not text.strip():
        remedy = " If it is a scan, run it through OCR first." * (path.suffix.lower() == ".pdf")
        raise BadInput(f"{path}: holds no text.{remedy}")
    return text


def beginning_of(path: Path, characters: int) -> str:
    readers = {".pdf": _pages, ".xlsx": _sheets, ".xlsm": _sheets, ".parquet": _batches}
    text = ""
    with as_bad_input():
        for piece in readers.get(path.suffix.lower(), _pieces)(path):
            text += piece
            if len(text) >= characters:
                break
    return text[:characters]


def _pieces(path: Path) -> Iterator[str]:
    with open_text(path) as file:
        while piece := file.read(_PIECE):
            if "\0" in piece:
                raise BadInput(f"{path}: is not UTF-8 text. Attach a table, a PDF, text, an image or a video.")
            yield piece


def _pages(path: Path) -> Iterator[str]:
    from pypdf import PdfReader

    try:
        with path.open("rb") as file:
            pages = PdfReader(file).pages
            if len(pages) > MAX_PAGES:
                raise BadInput(f"{path}: has more than {MAX_PAGES} pages. Attach only those that matter.")
            for page in pages:
                yield page.extract_text().encode(errors="replace").decode() + PAGE_BREAK
    except BadInput:
        raise
    except OSError as error:
        raise unopenable(path, error) from None
    # On a damaged file, pypdf raises whatever its parser runs into.
    except Exception as error:
        raise BadInput(f"{path}: is not a readable PDF ({error}). Save it again, with no password.") from error


def _sheets(path: Path) -> Iterator[str]:
    for name, rows in sheets(path, None):
        if rows:
            yield f"Sheet {name}\n"
            yield from _as_csv(rows)


def _batches(path: Path) -> Iterator[str]:
    import pyarrow.parquet

    try:
        with path.open("rb") as file, pyarrow.parquet.ParquetFile(file) as table:
            yield from _as_csv([table.schema_arrow.names])
            for batch in table.iter_batches(1000):
                yield from _as_csv(row.values() for row in batch.to_pylist())
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise BadInput(f"{path}: is not a readable Parquet file ({error}). Export it again.") from error


def _as_csv(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    for row in rows:
        line = io.StringIO()
        csv.writer(line, lineterminator="\n").writerow(
            int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row
        )
        yield line.getvalue()
