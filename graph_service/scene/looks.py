"""Records that a session looked somewhere, and marks absent what it did not see there."""

from collections.abc import Sequence
from typing import Any

from graph_service.database.connection import Transaction
from graph_service.scene.clock import as_at
from graph_service.scene.coverage import CameraView, Detected, Everything, Look, coverage_json
from graph_service.scene.rebuild import rebuild_since
from graph_service.scene.world_record import WorldRecord

# A thing that is given as a point may hide what is at least this far to each side, and this far above and below.
_BODY_REACH_M = 0.3
_BODY_HEIGHT_M = 2.0


def record_look(transaction: Transaction, world: WorldRecord, look: Look) -> list[str]:
    """Returns the entities that it may have missed, for `mark_missed`."""
    coverage = look.coverage
    # The reads below find this transaction's own frames by the longest hold, as it is stored.
    world.save(transaction)
    unseen = transaction.run(
        "reads/unseen",
        world=world.name,
        at=as_at(look.until_us),
        from_us=look.from_us,
        bounds=None if isinstance(coverage, Everything) else coverage.bounds(),
    )
    ids = [row["id"] for row in unseen if coverage.covers(*map(tuple, row["pose"]))]
    if isinstance(coverage, CameraView):
        ids = _in_plain_sight(transaction, world, look, coverage, ids)
    if isinstance(coverage, Detected):
        ids = _detectable(transaction, world, look, coverage, unseen)
    transaction.run(
        "writes/look",
        world=world.name,
        session=look.session,
        from_us=look.from_us,
        until_us=look.until_us,
        stored={
            "coverage": coverage_json(coverage),
            "complete": isinstance(coverage, Everything) or None,
            "unhidden": ids if isinstance(coverage, CameraView | Detected) else None,
        },
    )
    if isinstance(coverage, Everything):
        world.changes.touch(look.until_us, look.until_us + world.longest_hold_us)
    world.last_look_us = max(look.until_us, world.last_look_us or look.until_us)
    if isinstance(coverage, Everything):
        world.complete_since_us = max(world.complete_since_us, look.from_us)
    return ids


def mark_missed(transaction: Transaction, world: WorldRecord, look: Look, ids: Sequence[str]) -> None:
    rebuild_since(transaction, world, ids, look.until_us)


def _in_plain_sight(
    transaction: Transaction, world: WorldRecord, look: Look, view: CameraView, ids: Sequence[str]
) -> list[str]:
    rows = transaction.run(
        "reads/in_plain_sight", world=world.name, at=as_at(look.until_us), eye=view.position, ids=ids,
        body_reach=_BODY_REACH_M, body_height=_BODY_HEIGHT_M,
    )  # fmt: skip
    return [row["id"] for row in rows]


def _detectable(
    transaction: Transaction, world: WorldRecord, look: Look, coverage: Detected, unseen: Sequence[Any]
) -> list[str]:
    meaning = world.vocabulary.meaning
    kinds = {meaning(label).kind for label in coverage.labels}
    sought = [row for row in unseen if kinds & meaning(row["label"]).terms]
    poses = {row["id"]: tuple(map(tuple, row["pose"])) for row in sought}
    # A person whom this camera's last picture put behind a rack, or at its edge, has not waited there.
    movers = [row["id"] for row in sought if meaning(row["label"]).moves and coverage.covers(*poses[row["id"]])]
    own = transaction.run("reads/placed_by", world=world.name, ids=movers, cameras=coverage.cameras) if movers else ()
    missed = {row["id"] for row in own}
    for view in coverage.views:
        if ids := [each for each, pose in poses.items() if each not in missed and coverage.shows(view, *pose)]:
            missed.update(_in_plain_sight(transaction, world, look, view, ids))
    return sorted(missed)
