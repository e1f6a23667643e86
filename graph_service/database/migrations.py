"""Brings a store up to this release's format, with the numbered files in `schema/migrations/`."""

from pathlib import Path

import neo4j
from neo4j.exceptions import ClientError

from graph_service import __version__
from graph_service.database import library
from graph_service.errors import StoreTooNew
from graph_service.resources import SCHEMA

_INDEX_WAIT_S = 600


def newest_format() -> int:
    return max(_files())


def migrate(session: neo4j.Session) -> None:
    files = _files()
    store = session.run(library.query_text("reads/store_format")).single()
    stored_format = store["format"] if store else 0
    if store and stored_format > max(files):
        raise StoreTooNew(
            f"This store has format {stored_format}, written by Groundgraph {store['release']}. "
            f"Groundgraph {__version__} reads formats up to {max(files)}: upgrade it. The store was not changed."
        )
    for number in sorted(files):
        if number > stored_format:
            _apply(session, number, files[number])


def _files() -> dict[int, Path]:
    return {int(path.name.partition("_")[0]): path for path in (SCHEMA / "migrations").glob("*.cypher")}


def _apply(session: neo4j.Session, number: int, path: Path) -> None:
    # Every statement can be repeated, so a migration that was cut short, or is run twice at once, comes out right.
    for statement in filter(str.strip, path.read_text(encoding="utf-8").split(";")):
        try:
            _run(session, f"CYPHER 5 {statement}")
        except ClientError as error:
            if "AlreadyExists" not in (error.code or ""):
                raise
    _run(session, library.query_text("writes/await_indexes"), seconds=_INDEX_WAIT_S)
    _run(session, library.query_text("writes/graph_names"), **library.graph_names())
    _run(session, library.query_text("writes/store_format"), format=number, release=__version__)


def _run(session: neo4j.Session, text: str, **parameters: object) -> None:
    session.execute_write(lambda transaction: transaction.run(text, parameters).consume())
