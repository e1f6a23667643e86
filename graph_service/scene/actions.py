"""Pick, place and move: what was done, by whom. What is on or in a handled thing goes with it."""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from graph_service.database.connection import Queries, Transaction, raise_if_misnamed
from graph_service.errors import BadInput
from graph_service.scene import cargo, sessions
from graph_service.scene.clock import DAWN_US, FOREVER_US, to_datetime
from graph_service.scene.edges import settle
from graph_service.scene.editor import Editor
from graph_service.scene.entity import Entity, read_entities
from graph_service.scene.pose import Motion, yaw_deg_of
from graph_service.scene.sighting import standing_z
from graph_service.scene.world_record import WorldRecord
from graph_service.scene.writer import Batch, write_batch
from perception.observation import MAX_COORDINATE_M

ActionKind = Literal["pick", "place", "move", "click", "drag", "missed click", "missed drag"]


@dataclass(frozen=True)
class Action:
    kind: ActionKind
    entity: str
    label: str
    by: str | None
    """An entity's id, or any name."""
    time: datetime
    along: list[str]
    """What was on or in it, and went with it."""

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Action":
        time = to_datetime(stored["time_us"])
        return cls(stored["kind"], stored["entity"], stored["label"], stored.get("by"), time, stored["along"])


@dataclass(frozen=True)
class Destination:
    """With no z it stands on z = 0 after a place, and keeps its height in a move. With no yaw it keeps its heading."""

    x: float
    y: float
    z: float | None = None
    yaw_deg: float | None = None

    def __post_init__(self) -> None:
        if not all(abs(value or 0) <= MAX_COORDINATE_M for value in (self.x, self.y, self.z, self.yaw_deg)):
            raise BadInput(f"A destination is finite numbers, at most {MAX_COORDINATE_M:,.0f} m from the origin.")


def act(
    editor: Editor,
    name: str,
    kind: ActionKind,
    entity_id: str,
    to: Destination | None,
    by: str | None,
    time_us: int,
) -> Action:
    def change(transaction: Transaction, world: WorldRecord) -> Action:
        raise_if_misnamed(transaction, world=world.name, id=entity_id, may_be_gone=True)
        [row] = transaction.run("reads/open_pick", world=world.name, id=entity_id)
        pick = row["pick"] and Action.from_stored(row["pick"])
        if pick and kind == "pick":
            raise BadInput(f'"{entity_id}" is already picked up. Place it first.')
        if not pick:
            raise_if_misnamed(transaction, world=world.name, id=entity_id)
        ids = [entity_id, *pick.along] if pick else _with_what_it_holds(transaction, world.name, entity_id)
        things = read_entities(transaction, world.name, ids)
        if time_us < max(row["seen_us"], row["acted_us"] or DAWN_US):
            raise BadInput(f'"{entity_id}" has been seen or handled since that time. Actions are recorded in order.')

        world.changes.is_live = True
        session = sessions.continue_or_begin(transaction, world, "action", "actions", None, None)
        if pick and pick.by:
            cargo.unload(transaction, world, pick.by, ids)
        motion = Motion(0.0, (0.0, 0.0, 0.0)) if to is None else _motion(things[0], to, keep_height=kind == "move")
        carrier = next(iter(read_entities(transaction, world.name, [by])), None) if by and kind == "pick" else None
        if carrier and (carrier.id in ids or carrier.status != "present"):
            raise BadInput(
                f'"{carrier.id}" cannot pick up "{entity_id}": it is not present, or is on or in that thing.'
            )
        moved = [motion.observation(thing.as_observation())._replace(time_us=time_us) for thing in things]
        # In the hands of someone who is not tracked, it is nowhere known until it is placed.
        unknown_whereabouts = kind == "pick" and carrier is None
        write_batch(
            transaction, world, Batch(moved, session, kind="taken" if unknown_whereabouts else "seen", as_states=True)
        )
        if carrier:
            cargo.load(transaction, world, carrier, things, time_us)
        along = [thing.id for thing in things[1:]]
        stored = {
            "kind": kind,
            "entity": entity_id,
            "label": things[0].label,
            "by": by,
            "time_us": time_us,
            "along": along,
        }
        transaction.run(
            "writes/action", world=world.name, session=session, action=stored | {"number": world.next_serial()}
        )
        return Action.from_stored(stored)

    action = editor.change(name, change)
    settle(editor, name)
    return action


def list_actions(
    queries: Queries,
    world: str,
    *,
    entity_id: str | None,
    term: str | None,
    by: str | None,
    until_us: int | None,
    limit: int,
) -> list[Action]:
    """Newest first."""
    raise_if_misnamed(queries, world=world, ids=[entity_id] if entity_id else [], label=term, may_be_gone=True)
    until_us = FOREVER_US if until_us is None else until_us
    rows = queries.run("reads/actions", world=world, id=entity_id, label=term, by=by, until_us=until_us, limit=limit)
    return [Action.from_stored(row["action"]) for row in rows]


def _with_what_it_holds(transaction: Transaction, world: str, entity_id: str) -> list[str]:
    """Worked out afresh, since edges may be a second old."""
    ids, newest = [entity_id], [entity_id]
    while newest:
        newest = [
            row["id"] for row in transaction.run("reads/on_or_in", world=world, ids=newest) if row["id"] not in ids
        ]
        ids += newest
    return ids


def _motion(thing: Entity, to: Destination, *, keep_height: bool) -> Motion:
    z = to.z if to.z is not None else thing.position[2] if keep_height else standing_z(thing.size, thing.rotation)
    turn_deg = 0.0 if to.yaw_deg is None else math.remainder(to.yaw_deg - yaw_deg_of(thing.rotation), 360)
    return Motion.taking(thing.position, (to.x, to.y, z), turn_deg)
