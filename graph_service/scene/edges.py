"""Keeps the NEAR, ON and INSIDE edges up to date. They are a summary to browse: no answer depends on them."""

from array import array
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

from graph_service.database.connection import Transaction
from graph_service.progress import progress_bar
from graph_service.scene.clock import US_PER_S, wall_clock_us
from graph_service.scene.editor import Editor
from graph_service.scene.world_record import WorldRecord
from graph_service.telemetry import carried

_LINKED_TOGETHER = 2500
_WORTH_TWO_WRITERS = 16
_SHORTEST_TURN_MS = 20


def is_due(world: WorldRecord) -> bool:
    return bool(world.stale_edges) and abs(wall_clock_us() - world.edges_refreshed_us) >= US_PER_S


def relink_movers_in_turn(transaction: Transaction, world: WorldRecord) -> None:
    """Each is relinked once a second, a few with every frame, so that no one frame has to wait for them all."""
    from_ms, now_ms = world.movers_linked_ms, wall_clock_us() // 1000
    if world.longest_hold_us and abs(now_ms - from_ms) >= _SHORTEST_TURN_MS:
        elapsed_ms = abs(now_ms - from_ms)
        [row] = transaction.run("reads/movers_in_turn", world=world.name, from_ms=from_ms, elapsed_ms=elapsed_ms)
        _relink(transaction, world, row["ids"])
        world.movers_linked_ms = now_ms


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
        transaction.run("writes/edges_by_search", world=world.name, ids=ids)
        if world.has_zones:
            transaction.run("writes/zone_edges", world=world.name, ids=ids)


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
