"""What was added, removed and moved between two times."""

import math
from dataclasses import dataclass

from graph_service.database.connection import Queries, raise_if_misnamed
from graph_service.errors import BadInput
from graph_service.scene.clock import as_at
from perception.observation import Vector

SMALLEST_MOVE_M = 0.2
"""Scans of a room that has not changed put a thing's centre up to about this far apart."""


@dataclass(frozen=True)
class Change:
    id: str
    label: str
    before: Vector | None
    after: Vector | None
    distance: float | None


@dataclass(frozen=True)
class Diff:
    added: list[Change]
    removed: list[Change]
    moved: list[Change]


def diff(queries: Queries, world: str, start_us: int, end_us: int, smallest_move_m: float) -> Diff:
    if not smallest_move_m >= 0:
        raise BadInput("The smallest move must be 0 or more metres.")
    before, after = _unlike(queries, world, start_us, end_us), _unlike(queries, world, end_us, start_us)
    moves = (
        Change(id_, label, before[id_][1], centre, math.dist(before[id_][1], centre))
        for id_, (label, centre) in after.items()
        if id_ in before
    )
    return Diff(
        added=[Change(id_, label, None, centre, None) for id_, (label, centre) in after.items() if id_ not in before],
        removed=[Change(id_, label, centre, None, None) for id_, (label, centre) in before.items() if id_ not in after],
        moved=[move for move in moves if (move.distance or 0) > smallest_move_m],
    )


def _unlike(queries: Queries, world: str, at_us: int, other_us: int) -> dict[str, tuple[str, Vector]]:
    """What was present at one time, less what was in the very same state at the other."""
    raise_if_misnamed(queries, world=world, at=as_at(at_us))
    rows = queries.run("reads/unlike", world=world, at=as_at(at_us), other_us=other_us)
    return {entity_id: (label, tuple(centre)) for entity_id, label, centre in rows}
