"""Records that a session looked somewhere, and marks absent what it did not see there."""

from collections.abc import Sequence

from graph_service.database.connection import Transaction
from graph_service.scene.clock import as_at
from graph_service.scene.coverage import CameraView, Everything, Look, coverage_json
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
        rows = transaction.run(
            "reads/in_plain_sight", world=world.name, at=as_at(look.until_us), eye=coverage.position, ids=ids,
            body_reach=_BODY_REACH_M, body_height=_BODY_HEIGHT_M,
        )  # fmt: skip
        ids = [row["id"] for row in rows]
    transaction.run(
        "writes/look",
        world=world.name,
        session=look.session,
        from_us=look.from_us,
        until_us=look.until_us,
        stored={
            "coverage": coverage_json(coverage),
            "complete": isinstance(coverage, Everything) or None,
            "unhidden": ids if isinstance(coverage, CameraView) else None,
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
