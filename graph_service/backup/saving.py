"""Writes a world to a file, holding its lock so that the file shows one moment."""

import os
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

from graph_service.backup import kinds
from graph_service.backup.archive import Contents, Page, write_archive
from graph_service.database.connection import Database, Transaction, raise_if_misnamed
from graph_service.errors import BadInput, NotFound
from graph_service.progress import progress_bar


def back_up(database: Database, world: str, path: Path) -> Contents:
    if path.is_dir() or not path.parent.is_dir():
        raise BadInput(f"{path}: name a file in a folder that exists.")
    raise_if_misnamed(database, world=world)
    database.deferred.flush()
    unfinished = path.with_name(f".{uuid4().hex}.partial")

    def write(transaction: Transaction) -> Contents:
        [row] = transaction.run("writes/lock_world", world=world)
        if row["stored"]["writes"] == 1:
            raise NotFound(f'Unknown world "{world}".')
        return write_archive(unfinished, world, _pages(transaction, world))

    try:
        contents = database.write(write)
        with unfinished.open("rb+") as file:
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    return contents


def _pages(transaction: Transaction, world: str) -> Iterator[Page]:
    with progress_bar("Backing up", unit="nodes") as progress:
        for label, paging in {"World": kinds.Paging("name", ""), **kinds.INDEXED}.items():
            start, size = paging.first, paging.size
            while True:
                [[rows]] = transaction.run(
                    "reads/backup_page", world=world, label=label, start=start, size=size,
                    labels=[*kinds.ALSO, *kinds.NODES],
                    read_at_start=kinds.EDGES_READ_AT_START, read_at_end=kinds.EDGES_READ_AT_END,
                )  # fmt: skip
                is_last = len(rows) < size
                if not is_last:
                    # Nodes with one key come in no fixed order, so they all go in one page.
                    start = rows[-1][0]
                    rows = [row for row in rows if row[0] != start]
                    size = paging.size if rows else 2 * size
                if rows:
                    page = Page([node for row in rows for node in row[1]], [edge for row in rows for edge in row[2]])
                    progress.update(len(page.nodes))
                    yield page
                if is_last:
                    break
