"""Drops history that is older than a world is set to keep."""

from graph_service.database.connection import Transaction
from graph_service.scene.changes import Changes
from graph_service.scene.clock import DAWN_US, US_PER_S
from graph_service.scene.editor import Editor
from graph_service.scene.rebuild import delete_entities
from graph_service.scene.world_record import WorldRecord, read_world

_DROPPED_TOGETHER = 2000


def set_retention(editor: Editor, name: str, seconds: float | None) -> None:
    def change(transaction: Transaction, world: WorldRecord) -> None:
        world.retention_us = None if seconds is None else round(min(seconds, 1e11) * US_PER_S)

    editor.change(name, change)
    drop_expired(editor, name)


def is_due(world: WorldRecord) -> bool:
    """History goes a hundredth at a time, not with every frame."""
    if world.retention_us is None or world.clock_us is None:
        return False
    overdue_us = _horizon_us(world) - (DAWN_US if world.horizon_us is None else world.horizon_us)
    return overdue_us >= max(world.retention_us // 100, US_PER_S)


def drop_expired(editor: Editor, name: str) -> None:
    world = read_world(editor.database, name)
    more = world is not None and is_due(world)
    while more:
        more = editor.change(name, _drop_some)


def _horizon_us(world: WorldRecord) -> int:
    return (world.clock_us or 0) - (world.retention_us or 0)


def _drop_some(transaction: Transaction, world: WorldRecord) -> bool:
    if world.retention_us is None:
        return False
    world.horizon_us = max(_horizon_us(world), DAWN_US if world.horizon_us is None else world.horizon_us)
    world.note_history_rewritten()
    # A row from just before the horizon may still be held just after it.
    frames_before_us = world.horizon_us - world.longest_hold_us
    [row] = transaction.run(
        "writes/drop_expired",
        world=world.name,
        horizon_us=world.horizon_us,
        frames_before_us=frames_before_us,
        limit=_DROPPED_TOGETHER,
    )
    if row["long_lost"]:
        transaction.run("writes/delete_states", world=world.name, wanted=[[each, DAWN_US] for each in row["long_lost"]])
        delete_entities(transaction, world, row["long_lost"])
        world.changes = Changes()  # they had been gone for long, so nothing that is derived depends on them
    return bool(row["dropped"] or row["long_lost"])
