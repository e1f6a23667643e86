"""The numbered log of what happened to models. It belongs to no world."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, get_args

import orjson

from graph_service.database.connection import Queries, Transaction
from graph_service.scene.clock import to_datetime, wall_clock_us

Kind = Literal["model.past_limit", "model.recovered", "canary.rolled_back"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class ModelEvent:
    number: int
    kind: Kind
    time: datetime
    summary: str
    detail: dict[str, Any]


def add_event(transaction: Transaction, kind: Kind, summary: str, detail: object) -> None:
    event = {"kind": kind, "time_us": wall_clock_us(), "summary": summary, "detail": orjson.dumps(detail).decode()}
    transaction.run("models/add_event", event=event)


def events_after(queries: Queries, number: int, limit: int) -> list[ModelEvent]:
    return [
        ModelEvent(
            each["number"], each["kind"], to_datetime(each["time_us"]), each["summary"], orjson.loads(each["detail"])
        )
        for [each] in queries.run("models/events", after=number, limit=limit)
    ]


def last_event_number(queries: Queries) -> int:
    return int(queries.run("models/last_event")[0]["number"])
