"""An entity's past: where it went, how fast, where it stayed, and how it stood at a time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from heapq import merge
from itertools import islice, pairwise
from typing import NamedTuple

from graph_service.database.connection import Queries, raise_if_misnamed
from graph_service.scene import frames
from graph_service.scene.clock import DAWN_US, FOREVER_US, US_PER_S, optional_datetime, to_datetime
from graph_service.scene.dossier import Dossier, read_dossiers
from graph_service.scene.entity import Entity
from graph_service.scene.rebuild import belief_of, newest_rows
from graph_service.scene.timeline import advance, unpack
from perception.observation import Vector

MAX_WAYPOINTS = 100_000
STAY_RADIUS_M = 0.5
SHORTEST_STAY_S = 2.0


@dataclass(frozen=True)
class Waypoint:
    time: datetime | None
    """None for a world's first layout, which holds for all earlier times."""
    position: Vector
    speed: float | None
    """In m/s since the waypoint before. None where the entity was not followed in between."""
    session: int


@dataclass(frozen=True)
class Stay:
    start: datetime
    end: datetime
    seconds: float
    position: Vector


@dataclass(frozen=True)
class Trajectory:
    id: str
    waypoints: list[Waypoint]
    truncated: bool
    """There were more waypoints than the limit, and all these figures are for the first of them."""
    distance: float
    """Metres covered while it was followed."""
    mean_speed: float | None
    top_speed: float | None
    stays: list[Stay]
    """Where it dwelt: seen within STAY_RADIUS_M of one spot for SHORTEST_STAY_S or longer."""


class _Fix(NamedTuple):
    time_us: int
    position: Vector
    session: int
    hold_us: int | None
    """How long it is taken to be followed after this. None for a still thing: until its state ends."""
    until_us: int = FOREVER_US


def trajectory(queries: Queries, world: str, entity_id: str, from_us: int, until_us: int, limit: int) -> Trajectory:
    raise_if_misnamed(queries, world=world, id=entity_id, may_be_gone=True)
    dossier = read_dossiers(queries, world, [entity_id])[entity_id]
    in_order = merge(
        _fixes_in_frames(queries, world, dossier, from_us, until_us),
        _fixes_in_states(queries, world, entity_id, from_us, until_us),
        key=lambda fix: fix.time_us,
    )
    # Of two sightings at one time, the later written stands.
    fixes = list({fix.time_us: fix for fix in islice(in_order, limit + 1)}.values())
    truncated = next(in_order, None) is not None or len(fixes) > limit
    fixes = fixes[:limit]
    steps = [_step(before, after) for before, after in pairwise(fixes)]
    followed = [step for step in steps if step is not None]
    speeds = [None, *(step and step[0] / step[1] for step in steps)]
    metres, seconds = sum(step[0] for step in followed), sum(step[1] for step in followed)
    return Trajectory(
        entity_id,
        [
            Waypoint(optional_datetime(fix.time_us), fix.position, speed, fix.session)
            for fix, speed in zip(fixes, speeds, strict=False)
        ],
        truncated,
        float(metres),
        metres / seconds if followed else None,
        max((step[0] / step[1] for step in followed), default=None),
        list(_stays([fix for fix in fixes if fix.time_us != DAWN_US])),
    )


def last_known(queries: Queries, world: str, ids: Sequence[str], at_us: int) -> dict[str, Entity]:
    """Entities that were not present at a time, as they had last been seen before it."""
    rows = queries.run("reads/absent_at", world=world, ids=ids, at_us=at_us)
    found = {each.id: each for each in (Entity.from_description(row["description"]) for row in rows)}
    dossiers = read_dossiers(queries, world, [entity_id for entity_id in ids if entity_id not in found])
    for entity_id, row in newest_rows(queries, world, list(dossiers.values()), at_us).items():
        seen = belief_of(row)
        entity = Entity(
            entity_id, dossiers[entity_id].corrected_label or seen.label, "lost", seen.centre, seen.size, seen.rotation,
            seen.facing_deg, seen.confidence, seen.uncertainty, to_datetime(seen.seen_us), seen.attributes,
        )  # fmt: skip
        missed = queries.run("reads/complete_look_between", world=world, after_us=seen.seen_us, at_us=at_us)
        found[entity_id] = replace(entity, status="absent") if missed else entity
    return found


def _fixes_in_frames(queries: Queries, world: str, dossier: Dossier, from_us: int, until_us: int) -> Iterator[_Fix]:
    if dossier.number is not None:
        period = max(from_us, dossier.first_frame_us or 0), min(until_us, dossier.last_frame_us or 0)
        for _, hold_us, seen in frames.rows_of(queries, world, dossier.number, *period):
            yield _Fix(seen.time_us, (seen.x, seen.y, seen.z or 0.0), seen.session, hold_us)


def _fixes_in_states(queries: Queries, world: str, entity_id: str, from_us: int, until_us: int) -> Iterator[_Fix]:
    for _, states in queries.run("reads/states", world=world, wanted=[[entity_id, from_us]]):
        for _, ends_us, _, packed in states:
            belief, sightings = unpack(packed)
            for seen in sightings:
                belief = advance(belief, seen)[0] or belief
                if belief and belief.status == "present" and from_us <= seen.time_us <= until_us:
                    yield _Fix(seen.time_us, belief.centre, seen.session, None, ends_us)


def _step(before: _Fix, after: _Fix) -> tuple[float, float] | None:
    """Metres and seconds. A still thing's change of place is a step only if it was seen again within a second."""
    elapsed_us = after.time_us - before.time_us
    if elapsed_us > (US_PER_S if before.hold_us is None else before.hold_us):
        return None
    return math.dist(before.position, after.position), elapsed_us / US_PER_S


def _stays(fixes: list[_Fix]) -> Iterator[Stay]:
    start = 0
    for index in range(1, len(fixes) + 1):
        first, last = fixes[start], fixes[index - 1]
        watched_until_us = last.until_us if last.hold_us is None else last.time_us + last.hold_us
        following = fixes[index] if index < len(fixes) else None
        if (
            following
            and following.time_us <= watched_until_us
            and math.dist(first.position, following.position) <= STAY_RADIUS_M
        ):
            continue
        seconds = (last.time_us - first.time_us) / US_PER_S
        if seconds >= SHORTEST_STAY_S:
            yield Stay(to_datetime(first.time_us), to_datetime(last.time_us), seconds, first.position)
        start = index
