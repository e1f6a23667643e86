"""Matches one frame's sightings to known things by optimal assignment. Pure geometry and labels."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial import KDTree

from graph_service.scene.clock import US_PER_S
from graph_service.scene.timeline import STILL_GATE_M
from graph_service.scene.vocabulary import Meaning
from perception.observation import Quaternion, Vector

MOVED_GATE_M = 1.5
MOVER_GATE_M = 1.0

# More like things than this within one gate are a heap of twins, among which any choice is as good.
_MOST_CANDIDATES = 32
_LIKE_SIZE_M = 0.12
_LIKE_SIZE_SHARE = 0.03


@dataclass(slots=True)
class Thing:
    """A sighting, or a known entity that it may be a sighting of."""

    label: str
    meanings: tuple[Meaning, ...]
    """Of its label, and of what sensors call it where a person has corrected that."""
    centre: Vector
    size: Vector
    rotation: Quaternion
    uncertainty: float
    seen_us: int
    id: str = ""
    hold_us: int | None = None
    """Set for a thing that is on the move."""
    velocity: Vector | None = None
    session: int = 0
    absent: bool = False
    stands_for: "Thing | None" = None
    """A person merged it into that one, so a sighting here is a sighting of that one."""


def gate_of(sighting: Thing) -> float:
    """How far away, at most, a known thing can be and still be this one, apart from that thing's own motion."""
    # Two solid things cannot be nearer than their thickness, so within half of it they are one.
    nearness = MOVER_GATE_M + max(sighting.size[:2]) / 2 if sighting.meanings[0].moves else min(sighting.size) / 2
    return max(STILL_GATE_M, nearness) + sighting.uncertainty


def match_in_place(sightings: Sequence[Thing], known: Sequence[Thing], time_us: int) -> dict[int, int]:
    """For each sighting that is of a known thing, its index and that thing's."""
    expected = [_expected_at(thing, time_us) for thing in known]

    def cost(sighting: Thing, index: int) -> float:
        thing, (centre, slack) = known[index], expected[index]
        if sighting.meanings[0].moves:
            # Sensors put a mover's height anywhere from its feet to its head.
            rise = max(0.0, abs(sighting.centre[2] - centre[2]) - 2)
            distance = math.hypot(sighting.centre[0] - centre[0], sighting.centre[1] - centre[1], rise)
            gate = max(gate_of(sighting), MOVER_GATE_M + max(thing.size[:2]) / 2) + slack
            return distance / gate if distance <= gate else math.inf
        distance, gate = _still_distance(sighting, thing, centre), gate_of(sighting) + slack
        if distance > gate:
            return math.inf
        unlikeness = min(1.0, (_size_difference(sighting, thing) / (2 * gate)) ** 2)
        return 0.4 * (distance / gate) ** 2 + 0.5 * unlikeness + 0.09 * thing.absent

    widest = max(
        (
            slack + max(thing.size[:2]) / 2 * (thing.meanings[0].moves)
            for thing, (_, slack) in zip(known, expected, strict=True)
        ),
        default=0.0,
    )
    reaches = [gate_of(sighting) + widest for sighting in sightings]
    return _assign(sightings, known, [centre for centre, _ in expected], reaches, cost)


def match_moved(sightings: Sequence[Thing], missing: Sequence[Thing]) -> dict[int, int]:
    """Matches leftover sightings to things that have gone from nearby and are of like size."""

    def cost(sighting: Thing, index: int) -> float:
        distance = math.dist(sighting.centre, missing[index].centre)
        unlikeness = _size_difference(sighting, missing[index]) / (_LIKE_SIZE_M + _LIKE_SIZE_SHARE * max(sighting.size))
        if distance > MOVED_GATE_M or unlikeness > 1:
            return math.inf
        # Once a thing has moved, how far says little about which thing it is; its size says more.
        return 0.2 * distance / MOVED_GATE_M + 0.8 * unlikeness**2

    return _assign(sightings, missing, [thing.centre for thing in missing], [MOVED_GATE_M] * len(sightings), cost)


def _assign(
    sightings: Sequence[Thing],
    known: Sequence[Thing],
    centres: Sequence[Vector],
    reaches: Sequence[float],
    cost: Callable[[Thing, int], float],
) -> dict[int, int]:
    """Costs run from 0 to 1, which is the cost of staying unmatched."""
    if not sightings or not known:
        return {}
    places = np.array([sighting.centre[:2] for sighting in sightings])
    nearby = KDTree(np.array(centres)[:, :2]).query_ball_point(places, np.array(reaches))
    entries = [(row, len(known) + row, 1.001) for row in range(len(sightings))]
    for row, (sighting, indexes) in enumerate(zip(sightings, nearby, strict=True)):
        costs = ((cost(sighting, index), index) for index in indexes if _may_be_one(sighting, known[index]))
        entries += ((row, index, value) for value, index in sorted(costs)[:_MOST_CANDIDATES] if value <= 1)
    rows, columns, costs_ = zip(*entries, strict=True)
    # The solver takes a stored zero for a missing pair.
    matrix = coo_array((np.array(costs_) + 1, (rows, columns)), shape=(len(sightings), len(known) + len(sightings)))
    pairs = zip(*min_weight_full_bipartite_matching(matrix.tocsr()), strict=True)
    return {int(row): int(column) for row, column in pairs if column < len(known)}


def _may_be_one(sighting: Thing, thing: Thing) -> bool:
    """A "worker" may be seen as a "person", and the other way round, but not as a "visitor"."""
    seen = sighting.meanings[0]
    return any(seen.kind in meaning.terms or meaning.kind in seen.terms for meaning in thing.meanings)


def _expected_at(thing: Thing, time_us: int) -> tuple[Vector, float]:
    """Where the thing should be by then, and how much further off it could be."""
    if thing.hold_us is None:
        return thing.centre, thing.uncertainty
    seconds = (time_us - thing.seen_us) / US_PER_S
    if thing.velocity is None:
        return thing.centre, thing.uncertainty + thing.meanings[0].top_speed * abs(seconds)
    (x, y, z), (east, north, _) = thing.centre, thing.velocity
    return (x + east * seconds, y + north * seconds, z), thing.uncertainty


def _still_distance(sighting: Thing, thing: Thing, centre: Vector) -> float:
    # A point says nothing of where in the thing's height it lies.
    leeway = max(thing.size[2], sighting.size[2]) / 2 if not (any(sighting.size) and any(thing.size)) else 0.0
    rise = max(0.0, abs(sighting.centre[2] - centre[2]) - leeway)
    return math.hypot(sighting.centre[0] - centre[0], sighting.centre[1] - centre[1], rise)


def _size_difference(sighting: Thing, thing: Thing) -> float:
    """Sides are compared in order of length, since sensors differ on which is which."""
    return math.dist(sorted(sighting.size), sorted(thing.size)) if any(sighting.size) and any(thing.size) else 0.0
