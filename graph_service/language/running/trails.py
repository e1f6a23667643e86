"""Where moving things were, sighting by sighting, over the period of a question."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from graph_service.language.answer import CannotTell
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.thing import Thing
from graph_service.scene import frames, history
from graph_service.scene.clock import to_datetime, to_us
from graph_service.scene.dossier import read_dossiers
from graph_service.scene.entity import Entity
from graph_service.scene.sighting import Sighting

MOST_SIGHTINGS = 200_000
MOST_FOLLOWED = 400
_BATCH = 500


class Approach(NamedTuple):
    gap: float
    one: Thing
    other: Thing
    time: datetime | None


def trajectory_of(inquiry: Inquiry, thing: Thing) -> history.Trajectory:
    scene = inquiry.surroundings.scene
    trail = history.trajectory(scene.queries, scene.world, thing.id, *inquiry.use_period(), history.MAX_WAYPOINTS)
    if trail.truncated:
        raise CannotTell(f"{thing.id} has more than {history.MAX_WAYPOINTS:,} sightings then. Ask about less time")
    return trail


def sightings(inquiry: Inquiry, things: Sequence[Thing]) -> dict[Thing, list[frames.FrameRow]]:
    """For those of the things that move by themselves."""
    scene, period, spare = inquiry.surroundings.scene, inquiry.use_period(), MOST_SIGHTINGS
    dossiers = read_dossiers(scene.queries, scene.world, [thing.id for thing in things])
    numbers = {thing: dossiers[thing.id].number for thing in things if thing.id in dossiers}
    movers = {thing: number for thing, number in numbers.items() if number is not None}
    found = {}
    for thing, number in movers.items():
        found[thing] = list(islice(frames.rows_of(scene.queries, scene.world, number, *period), spare + 1))
        spare -= len(found[thing])
        if spare < 0 or len(movers) > MOST_FOLLOWED:
            raise CannotTell("that is too much history to read for one question. Ask about less time or fewer things")
    return found


def closest_approaches(inquiry: Inquiry, pairs: Sequence[tuple[Thing, Thing]]) -> list[Approach]:
    """For each pair that was ever seen together. Two moving things are compared only while both were followed."""
    things = list({thing for pair in pairs for thing in pair})
    seen, start_us = sightings(inquiry, things), inquiry.use_period()[0]
    for thing in things:
        last_seen = thing.entity.last_seen
        if thing not in seen and last_seen and to_us(last_seen) > start_us:
            inquiry.note("A thing that does not move by itself is taken to have been where it is now.", 0.7)
    if len(pairs) > 10 * MOST_FOLLOWED:
        raise CannotTell("that is too many pairs to follow for one question. Name fewer things")
    approaches = (_closest(inquiry, one, other, list(_together(one, other, seen))) for one, other in pairs)
    return [each for each in approaches if each]


_Meeting = tuple[Sighting | None, Sighting | None]


def _together(one: Thing, other: Thing, seen: dict[Thing, list[frames.FrameRow]]) -> Iterator[_Meeting]:
    if one not in seen or other not in seen:
        yield from ((row.sighting, None) for row in seen.get(one, ()))
        yield from ((None, row.sighting) for row in seen.get(other, ()))
        yield from [(None, None)] * (one not in seen and other not in seen)
        return
    # The less often seen is compared with the other's newest sighting, which is then the fresher.
    swapped = len(seen[one]) > len(seen[other])
    sparse, dense = (seen[other], seen[one]) if swapped else (seen[one], seen[other])
    times = [row.sighting.time_us for row in dense]
    for row in sparse:
        place = bisect_right(times, row.sighting.time_us) - 1
        if place >= 0 and row.sighting.time_us - times[place] <= dense[place].hold_us:
            yield (dense[place].sighting, row.sighting) if swapped else (row.sighting, dense[place].sighting)


def _closest(inquiry: Inquiry, one: Thing, other: Thing, meetings: list[_Meeting]) -> Approach | None:
    """Meetings are measured in order of the least that their gap could be, until none could be less."""

    def least_possible(meeting: _Meeting) -> float:
        a, b = _as_seen(one, meeting[0]), _as_seen(other, meeting[1])
        return math.dist(a.position, b.position) - (math.hypot(*a.size) + math.hypot(*b.size)) / 2

    best, ordered = None, sorted(meetings, key=least_possible)
    for start in range(0, len(ordered), _BATCH):
        batch = ordered[start : start + _BATCH]
        if best and least_possible(batch[0]) >= best.gap:
            break
        posed = inquiry.surroundings.imagined(
            [each for a, b in batch for each in (_as_seen(one, a), _as_seen(other, b))]
        )
        contacts = inquiry.surroundings.contacts(list(zip(posed[::2], posed[1::2], strict=True)))
        gap, place = min((contact.gap, place) for place, contact in enumerate(contacts))
        if best is None or gap < best.gap:
            time_us = max((each.time_us for each in batch[place] if each), default=None)
            best = Approach(gap, one, other, None if time_us is None else to_datetime(time_us))
    return best


def _as_seen(thing: Thing, seen: Sighting | None) -> Entity:
    if seen is None:
        return thing.entity
    entity = thing.entity
    return replace(
        entity,
        position=(seen.x, seen.y, seen.z or 0.0),
        size=seen.size or entity.size,
        rotation=seen.rotation or entity.rotation,
    )
