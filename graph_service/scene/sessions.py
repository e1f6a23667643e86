"""Sessions: each load, scan or stream, with its source and coverage."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import orjson

from graph_service.database.connection import Queries, Transaction, raise_if_misnamed
from graph_service.scene.clock import US_PER_S, optional_datetime, to_datetime, wall_clock_us
from graph_service.scene.coverage import Coverage, coverage_json
from graph_service.scene.world_record import WorldRecord

Kind = Literal["load", "stream", "observe", "action"]

_IDLE_US = 300 * US_PER_S


@dataclass(frozen=True)
class Session:
    number: int
    kind: Kind
    source: str
    coverage: dict[str, Any] | None
    started: datetime
    """By the wall clock."""
    finished: bool
    """False for a load that is running or was cut short."""
    observations: int
    """Those that told the world something new."""
    first_time: datetime | None
    last_time: datetime | None
    alignment: dict[str, Any] | None

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Session":
        return cls(
            number=stored["number"],
            kind=stored["kind"],
            source=stored["source"],
            coverage=orjson.loads(stored.get("coverage", "null")),
            started=to_datetime(stored["started_us"]),
            finished=stored["finished"],
            observations=stored["observations"],
            first_time=optional_datetime(stored.get("first_us")),
            last_time=optional_datetime(stored.get("last_us")),
            alignment=orjson.loads(stored.get("alignment", "null")),
        )


def begin(
    transaction: Transaction, world: WorldRecord, kind: Kind, source: str, coverage: Coverage | None, **stored: Any
) -> int:
    world.session_count += 1
    properties = {"kind": kind, "source": source, "coverage": coverage_json(coverage), "finished": kind != "load"}
    transaction.run(
        "writes/session",
        world=world.name,
        number=world.session_count,
        now_us=wall_clock_us(),
        stored=properties | stored,
    )
    return world.session_count


def continue_or_begin(
    transaction: Transaction, world: WorldRecord, kind: Kind, source: str, coverage: Coverage | None, run: str | None
) -> int:
    """Calls from one source share a session: for as long as they name the same run, or else until it falls idle."""
    active_since_us = 0 if run else wall_clock_us() - _IDLE_US
    for row in transaction.run(
        "reads/live_session", world=world.name, kind=kind, source=source, run=run, active_since_us=active_since_us
    ):
        return int(row["number"])
    return begin(transaction, world, kind, source, coverage, run=run)


def list_sessions(queries: Queries, world: str, entity_id: str | None = None) -> list[Session]:
    """Oldest first: all of them, or those that saw one entity."""
    raise_if_misnamed(queries, world=world, ids=[] if entity_id is None else [entity_id], may_be_gone=True)
    return [Session.from_stored(row["session"]) for row in queries.run("reads/sessions", world=world, id=entity_id)]


def sessions_of_run(queries: Queries, world: str, run: str) -> list[int]:
    """Those of cameras whose own run is a part of this one."""
    stored = (row["session"] for row in queries.run("reads/sessions", world=world, id=None))
    return [each["number"] for each in stored if each.get("run", "").startswith(f"{run}/")]
