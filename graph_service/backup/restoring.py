"""Builds a world from a file, out of sight, and shows it only once it is whole."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import orjson

from graph_service.backup import kinds
from graph_service.backup.archive import Contents, Page, damaged, read_contents, read_pages
from graph_service.backup.values import from_json, to_json
from graph_service.database.connection import Transaction
from graph_service.errors import BadInput, GroundgraphError
from graph_service.progress import progress_bar
from graph_service.scene.editor import Editor
from graph_service.scene.world_record import check_name
from graph_service.scene.worlds import delete_world

_EDGES_TOGETHER = 10_000


def restore(editor: Editor, path: Path, name: str) -> Contents:
    check_name(name)
    contents = read_contents(path)
    # A database with no name is a temporary file, which keeps memory bounded however large the world is.
    with closing(sqlite3.connect("")) as scratch:
        building = _Building(editor, name, path, scratch)
        editor.database.write(building.claim)
        try:
            with progress_bar("Restoring", total=contents.nodes + contents.edges, unit="items") as progress:
                for page in read_pages(path, contents):
                    progress.update(building.add(page))
                for added in building.add_waiting_edges():
                    progress.update(added)
            editor.database.write(building.show)
        except BaseException:
            with suppress(GroundgraphError):
                editor.database.write(building.hold)
                delete_world(editor, name)
            raise
    editor.catch_up(name)
    return Contents(name, contents.nodes, contents.edges)


class _Building:
    """Until it is whole the world is marked as being deleted, so that `delete` clears up even after a crash."""

    def __init__(self, editor: Editor, name: str, path: Path, scratch: sqlite3.Connection) -> None:
        self._database, self._name, self._path, self._scratch = editor.database, name, path, scratch
        self._token = uuid4().hex
        self._world: dict[str, Any] | None = None
        scratch.execute("CREATE TABLE node (number INTEGER PRIMARY KEY, element TEXT)")
        scratch.execute("CREATE TABLE waiting (start INTEGER, kind TEXT, finish INTEGER, properties BLOB)")

    def claim(self, transaction: Transaction) -> None:
        [row] = transaction.run("writes/lock_world", world=self._name)
        if row["being_deleted"]:
            raise BadInput(f'World "{self._name}" is being deleted or restored. If that was interrupted, delete it.')
        if row["stored"]["writes"] > 1:
            raise BadInput(f'World "{self._name}" exists. Restore under another name with --world, or delete it first.')
        transaction.run("writes/begin_restoring", world=self._name, token=self._token)

    def hold(self, transaction: Transaction) -> str:
        for row in transaction.run("writes/hold_restoring", world=self._name, token=self._token):
            return str(row["element"])
        raise BadInput(f'World "{self._name}" was deleted while it was being restored.')

    def show(self, transaction: Transaction) -> None:
        self.hold(transaction)
        if self._world is None:
            raise damaged(self._path, "it holds no world")
        writes = self._world.get("writes")
        stored = self._world | {"name": self._name, "writes": max(writes, 1) if type(writes) is int else 1}
        transaction.run("writes/finish_restoring", world=self._name, stored=stored)

    def add(self, page: Page) -> int:
        for _, label, properties in page.nodes:
            if label == "World":
                if self._world is not None:
                    raise damaged(self._path, "it holds two worlds")
                self._world = properties
            elif kinds.paging_of(label) or "world" in properties:
                properties["world"] = self._name
        known = self._elements({number for start, _, end, _ in page.edges for number in (start, end)})
        created, waiting = self._database.write(partial(self._add, page, known))
        try:
            self._scratch.executemany("INSERT INTO node VALUES (?, ?)", created.items())
        except sqlite3.IntegrityError as error:
            raise damaged(self._path, "two nodes have one number") from error
        self._scratch.executemany(
            "INSERT INTO waiting VALUES (?, ?, ?, ?)", ((*edge[:3], to_json(edge[3])) for edge in waiting)
        )
        return len(page.nodes) + len(page.edges) - len(waiting)

    def add_waiting_edges(self) -> Iterable[int]:
        rows = self._scratch.execute(
            "SELECT a.element, kind, b.element, properties FROM waiting "
            "LEFT JOIN node a ON a.number = start LEFT JOIN node b ON b.number = finish"
        )
        while batch := rows.fetchmany(_EDGES_TOGETHER):
            if not all(start and end for start, _, end, _ in batch):
                raise damaged(self._path, "an edge leads to no node")
            edges = [[start, kind, end, from_json(orjson.loads(stored))] for start, kind, end, stored in batch]
            self._database.write(partial(self._link, edges))
            yield len(edges)

    def _add(
        self, page: Page, known: dict[int, str], transaction: Transaction
    ) -> tuple[dict[int, str], list[list[Any]]]:
        world = self.hold(transaction)
        by_label: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        for number, label, properties in page.nodes:
            by_label[label][number] = properties
        created = dict.fromkeys(by_label.pop("World", {}), world)
        for label, nodes in by_label.items():
            labels = list({label, kinds.ALSO.get(label, label)})
            [row] = transaction.run("writes/restore_nodes", labels=labels, nodes=list(nodes.values()))
            created |= zip(nodes, row["elements"], strict=True)
        elements = known | created
        ready, waiting, joined = [], [], set()
        for start, kind, end, properties in page.edges:
            if start in elements and end in elements:
                ready.append([elements[start], kind, elements[end], properties])
                joined |= {(kind, start), (kind, end)}
            else:
                waiting.append([start, kind, end, properties])
        for label, ties in kinds.PARTS.items():
            if not all(any((tie, number) in joined for tie in ties) for number in by_label[label]):
                raise damaged(self._path, f"a {label} belongs to nothing")
        self._link(ready, transaction)
        return created, waiting

    def _link(self, edges: list[list[Any]], transaction: Transaction) -> None:
        self.hold(transaction)
        for kind in {edge[1] for edge in edges}:
            transaction.run("writes/restore_edges", type=kind, edges=[edge for edge in edges if edge[1] == kind])

    def _elements(self, numbers: set[int]) -> dict[int, str]:
        query = "SELECT number, element FROM node WHERE number IN (SELECT value FROM json_each(?))"
        return dict(self._scratch.execute(query, [orjson.dumps(list(numbers)).decode()]))
