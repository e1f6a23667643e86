"""Incidents: violations that lasted, with their start, end and worst moment."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from graph_service.database.connection import Queries, Transaction
from graph_service.errors import BadInput, NotFound, Unavailable
from graph_service.scene.clock import DAWN_US, FOREVER_US, optional_datetime, to_datetime
from graph_service.scene.editor import Editor
from graph_service.scene.scene import Scene
from graph_service.scene.world_record import WorldRecord
from perception.observation import Vector

MAX_NOTE = 10_000
PATIENCE_S = 10.0


class NotWorkedOut(Unavailable):
    """A list that lacked them would read as a quiet day."""


@dataclass(frozen=True)
class Incident:
    number: int
    rule: str
    version: int
    """Of the rule that it broke."""
    entities: list[str]
    start: datetime
    end: datetime | None
    """Its last violating observation. None while it is open."""
    worst: float | None
    """The worst measurement, in SI units."""
    worst_time: datetime
    explanation: str
    position: Vector
    """The subject's centre at the worst moment."""
    zones: list[str]
    """Those that hold that position."""
    acknowledged: datetime | None
    note: str | None

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Incident":
        start_us, last_us, worst_us = stored["times"]
        return cls(
            number=stored["number"],
            rule=stored["rule"],
            version=stored["version"],
            entities=stored["entities"],
            start=to_datetime(start_us),
            end=None if stored["open"] else to_datetime(last_us),
            worst=stored["worst"],
            worst_time=to_datetime(worst_us),
            explanation=stored["explanation"],
            position=tuple(stored["position"]),
            zones=stored["zones"],
            acknowledged=optional_datetime(stored["acknowledged_us"]),
            note=stored["note"],
        )


def list_incidents(
    scene: Scene,
    *,
    rule: str | None = None,
    entity: str | None = None,
    start_us: int | None = None,
    end_us: int | None = None,
    every_version: bool = False,
    partial: bool = False,
    wait: bool = False,
) -> list[Incident]:
    """Those that overlap the period, by start. Read at a past time, it gives those that had begun by then."""
    from_us = DAWN_US if start_us is None else start_us
    until_us = min(each for each in (end_us, scene.at_us, FOREVER_US) if each is not None)
    give_up_s = time.monotonic() + wait * PATIENCE_S
    while True:
        incidents, pending_us = _read(
            scene.queries, scene.world, rule=rule, id=entity, every_version=every_version, from_us=from_us,
            until_us=until_us,
        )  # fmt: skip
        if partial or not pending_us or until_us < pending_us[0] or pending_us[1] < from_us:
            break
        if time.monotonic() >= give_up_s:
            raise NotWorkedOut(
                "The rules are still being run over that part of history, so its incidents are not all known. "
                "Try again; if a load, an undo or a new rule was cut short, run that again. "
                "--partial lists those known so far."
            )
        time.sleep(0.5)
    if not incidents:
        scene.raise_if_misnamed(ids=[] if entity is None else [entity], may_be_gone=True)
        if rule is not None and rule not in (
            known := [row["name"] for row in scene.queries.run("reads/rules", world=scene.world)]
        ):
            raise NotFound.among("rule", rule, known)
    return incidents


def read_incidents(queries: Queries, world: str, *, numbers: Sequence[int]) -> list[Incident]:
    return _read(queries, world, numbers=numbers)[0]


def _read(queries: Queries, world: str, **filters: Any) -> tuple[list[Incident], list[int] | None]:
    """With the period, if any, over which the rules have yet to be run."""
    unfiltered = {"rule": None, "id": None, "every_version": True, "from_us": DAWN_US, "until_us": FOREVER_US}
    rows = queries.run("reads/incidents", world=world, **unfiltered | {"numbers": None} | filters)
    return (list(map(Incident.from_stored, rows[0]["incidents"])), rows[0]["pending_us"]) if rows else ([], None)


def acknowledge(editor: Editor, name: str, number: int, note: str | None) -> Incident:
    if len(note or "") > MAX_NOTE:
        raise BadInput(f"A note is at most {MAX_NOTE:,} characters.")

    def change(transaction: Transaction, world: WorldRecord) -> Incident:
        if not (
            0 < number <= world.episode_count
            and transaction.run("writes/acknowledge", world=name, number=number, note=note)
        ):
            raise NotFound(f'World "{name}" has no incident {number}. `groundgraph incidents` lists them.')
        return read_incidents(transaction, name, numbers=[number])[0]

    return editor.change(name, change)
