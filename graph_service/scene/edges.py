"""Keeps the NEAR, ON and INSIDE edges up to date. They are a summary to browse: no answer depends on them."""

from array import array
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import Any

from graph_service.database.connection import Transaction
from graph_service.progress import progress_bar
from graph_service.scene.clock import US_PER_S, wall_clock_us
from graph_service.scene.editor import Editor
from graph_service.scene.world_record import WorldRecord
from graph_service.telemetry import carried

_LINKED_TOGETHER = 2500
_WORTH_TWO_WRITERS = 16
_MOST_RELINKED_IN_A_FRAME = 10
_STREAMING_US = 3 * US_PER_S


def is_due(world: WorldRecord) -> bool:
    return bool(world.stale_edges) and abs(wall_clock_us() - world.edges_refreshed_us) >= US_PER_S


def relink_movers(transaction: Transaction, world: WorldRecord) -> list[str]:
    """Once a second. Where a stream would have to wait for many, it gives them back for `relink_movers_later`."""
    now_us = wall_clock_us()
    elapsed_us = abs(now_us - world.movers_linked_us)
    if not world.longest_hold_us or elapsed_us < US_PER_S:
        return []
    world.movers_linked_us = now_us
    ids: list[str] = transaction.run("reads/movers", world=world.name)[0]["ids"]
    if len(ids) > _MOST_RELINKED_IN_A_FRAME and elapsed_us < _STREAMING_US:
        return ids
    _relink(transaction, world, ids)
    return []


def relink_movers_later(editor: Editor, name: str, ids: Sequence[str]) -> None:
    """Searching is most of the work, and needs no lock, so frames go on beside it."""

    def relink() -> None:
        [(rows,)] = editor.database.run("reads/neighbours", world=name, ids=ids)
        editor.change(name, partial(_write_edges, rows=rows, only_movers=True))

    editor.database.deferred.start(f"movers' edges in {name}", relink)


def settle(editor: Editor, name: str) -> None:
    """Ends an operation: brings up to date all that its transactions left for later."""
    editor.catch_up(name)
    refresh_edges(editor, name)


def refresh_edges(editor: Editor, name: str, *, whole_if_stale: bool = True) -> None:
    """Relinks what changed, what it touched and everything on the move; or, after a large change, the whole world."""
    asked_for = editor.change(name, partial(_relink_stale, whole_if_stale))
    if asked_for is not None and whole_if_stale:
        _relink_whole(editor, name)
        editor.change(name, partial(_note_relinked, asked_for))


def _relink_stale(whole_if_stale: bool, transaction: Transaction, world: WorldRecord) -> int | None:
    if whole_if_stale and world.all_edges_stale is not None:
        world.stale_edges = []
    if world.stale_edges or world.longest_hold_us:
        [row] = transaction.run("reads/entities_to_relink", world=world.name, changed=world.stale_edges)
        _relink(transaction, world, row["ids"])
    world.stale_edges, world.edges_refreshed_us = [], wall_clock_us()
    return world.all_edges_stale


def _relink(transaction: Transaction, world: WorldRecord, ids: list[str]) -> None:
    if ids:
        [(rows,)] = transaction.run("reads/neighbours", world=world.name, ids=ids)
        _write_edges(transaction, world, rows, only_movers=False)


def _write_edges(transaction: Transaction, world: WorldRecord, rows: list[Any], *, only_movers: bool) -> None:
    transaction.run("writes/edges", world=world.name, rows=rows, only_movers=only_movers)
    if world.has_zones:
        transaction.run("writes/zone_edges", world=world.name, ids=[entity_id for entity_id, _ in rows])


def _note_relinked(asked_for: int, transaction: Transaction, world: WorldRecord) -> None:
    transaction.run("writes/unlink_absent", world=world.name)
    if world.has_zones:
        transaction.run("writes/zone_members", world=world.name)
    if world.all_edges_stale == asked_for:
        world.all_edges_stale = None


def _relink_whole(editor: Editor, name: str) -> None:
    """Takes no lock on the world, so live input goes on. What changes meanwhile is marked stale, and relinked after."""
    import numpy as np  # slow to import, as scipy is

    from graph_service.scene.shortlist import Shortlister, with_axes

    ids: list[str] = []
    boxes = array("d")
    after_cell = -1
    while after_cell is not None:
        [(page_ids, page_boxes, after_cell)] = editor.database.run(
            "reads/still_boxes", world=name, after_cell=after_cell, page=20_000
        )
        ids += page_ids
        boxes.extend(chain.from_iterable(map(with_axes, page_boxes)))
    if not ids:
        return
    shortlister = Shortlister(np.frombuffer(boxes))
    starts = range(0, len(ids), _LINKED_TOGETHER)

    def link(start: int) -> int:
        subjects = np.arange(start, min(start + _LINKED_TOGETHER, len(ids)))
        own, others = shortlister.pairs(subjects)
        involved = np.union1d(subjects, others)
        shortlists = {
            "ids": [ids[index] for index in involved.tolist()],
            "subjects": np.searchsorted(involved, subjects).tolist(),
            "starts": np.searchsorted(own, np.append(subjects, subjects[-1] + 1)).tolist(),
            "others": np.searchsorted(involved, others).tolist(),
        }
        editor.database.write(
            lambda transaction: transaction.run("writes/edges_from_shortlists", world=name, **shortlists)
        )
        return len(subjects)

    # An edge locks both its ends, so the two writers work on parts of the site that are far apart.
    half = (len(starts) + 1) // 2
    far_apart = sorted(range(len(starts)), key=lambda index: index % half)
    with progress_bar("Linking neighbours", total=len(ids), unit="entities") as progress:
        writers = ThreadPoolExecutor(2 if len(starts) >= _WORTH_TWO_WRITERS else 1)
        try:
            for linked in writers.map(carried(link), (starts[index] for index in far_apart)):
                progress.update(linked)
        finally:
            writers.shutdown(cancel_futures=True)
