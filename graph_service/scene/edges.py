"""Keeps the NEAR, ON and INSIDE edges up to date. They are a summary to browse: no answer depends on them."""

from array import array
from collections.abc import Iterator
from functools import partial
from typing import Any

from graph_service.database.connection import Database, Transaction
from graph_service.progress import progress_bar
from graph_service.scene.clock import US_PER_S, wall_clock_us
from graph_service.scene.prefetch import prefetched
from graph_service.scene.world_record import WorldRecord, change_world

_LINKED_TOGETHER = 5000


def is_due(world: WorldRecord) -> bool:
    return abs(wall_clock_us() - world.edges_refreshed_us) >= US_PER_S


def refresh_edges(database: Database, name: str, *, whole_if_stale: bool = True) -> None:
    """Relinks what changed, what it touched and everything on the move; or, after a large change, the whole world."""
    asked_for = change_world(database, name, _relink_stale)
    if asked_for is not None and whole_if_stale:
        _relink_whole(database, name)
        change_world(database, name, partial(_note_relinked, asked_for))


def _relink_stale(transaction: Transaction, world: WorldRecord) -> int | None:
    [row] = transaction.run("reads/entities_to_relink", world=world.name, changed=world.stale_edges)
    if row["ids"]:
        transaction.run("writes/edges_by_search", world=world.name, ids=row["ids"])
    world.stale_edges, world.edges_refreshed_us = [], wall_clock_us()
    return world.all_edges_stale


def _note_relinked(asked_for: int, transaction: Transaction, world: WorldRecord) -> None:
    transaction.run("writes/unlink_absent", world=world.name)
    if world.all_edges_stale == asked_for:
        world.all_edges_stale = None


def _relink_whole(database: Database, name: str) -> None:
    from graph_service.scene.shortlist import with_axes  # scipy is slow to import

    ids: list[str] = []
    boxes = array("d")
    for entity_id, box in database.stream("reads/still_boxes", world=name):
        ids.append(entity_id)
        boxes.extend(with_axes(box))
    with progress_bar("Linking neighbours", total=len(ids), unit="entities") as progress:
        for shortlists in prefetched(_shortlists(ids, boxes)):
            change_world(database, name, partial(_link, shortlists))
            progress.update(len(shortlists["subjects"]))


def _link(shortlists: dict[str, Any], transaction: Transaction, world: WorldRecord) -> None:
    transaction.run("writes/edges_from_shortlists", world=world.name, **shortlists)


def _shortlists(ids: list[str], boxes: "array[float]") -> Iterator[dict[str, Any]]:
    import numpy as np

    from graph_service.scene.shortlist import Shortlister

    if not ids:
        return
    shortlister = Shortlister(np.frombuffer(boxes))
    for start in range(0, len(ids), _LINKED_TOGETHER):
        subjects = np.arange(start, min(start + _LINKED_TOGETHER, len(ids)))
        own, others = shortlister.pairs(subjects)
        involved = np.union1d(subjects, others)
        yield {
            "ids": [ids[index] for index in involved.tolist()],
            "subjects": np.searchsorted(involved, subjects).tolist(),
            "starts": np.searchsorted(own, np.append(subjects, subjects[-1] + 1)).tolist(),
            "others": np.searchsorted(involved, others).tolist(),
        }
