"""The log of what is worth announcing. An event is written in the transaction that caused it, so none is lost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, get_args

import orjson

from graph_service.database.connection import Queries, Transaction
from graph_service.safety.incidents import Incident
from graph_service.scene.clock import to_datetime, wall_clock_us
from graph_service.scene.scene import Scene
from graph_service.scene.world_record import WorldRecord

Kind = Literal["incident.opened", "incident.closed", "incident.withdrawn", "source.silent", "source.back"]
"""An incident is withdrawn when late data shows that it did not happen."""
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Event:
    number: int
    """Counts from 1 in each world, in the order of commits."""
    kind: Kind
    time: datetime
    """By the wall clock."""
    summary: str
    detail: dict[str, Any]


def events_after(queries: Queries, world: str, number: int, limit: int) -> list[Event]:
    stored = (row["event"] for row in queries.run("reads/events", world=world, after=number, limit=limit))
    return [
        Event(each["number"], each["kind"], to_datetime(each["time_us"]), each["summary"], orjson.loads(each["detail"]))
        for each in stored
    ]


def last_event_number(queries: Queries, world: str) -> int:
    return Scene(queries, world).record().event_count


def announce_incidents(transaction: Transaction, world: WorldRecord, what: str, incidents: Iterable[Incident]) -> None:
    announce(
        transaction,
        world,
        [
            (
                f"incident.{what}",
                f"Incident {each.number} {what} ({each.rule}): {each.explanation}",
                each,
                each.entities,
            )
            for each in incidents
        ],
    )


def announce(transaction: Transaction, world: WorldRecord, news: Sequence[tuple[str, str, object, list[str]]]) -> None:
    """Each is a kind, a summary, the detail, and the ids that it mentions."""
    rows = [
        {
            "number": world.event_count + place,
            "kind": kind,
            "time_us": wall_clock_us(),
            "summary": summary,
            "detail": orjson.dumps(detail).decode(),
            "mentions": mentions,
        }
        for place, (kind, summary, detail, mentions) in enumerate(news, 1)
    ]
    if rows:
        world.event_count += len(rows)
        transaction.run("writes/events", world=world.name, events=rows)
