"""Folds one entity's sightings and the looks that passed over it into states. Pure, and blind to arrival order."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import orjson

from graph_service.scene.clock import FOREVER_US
from graph_service.scene.sighting import NO_ROTATION, NO_SIZE, Sighting, as_tuples, same_attributes, standing_z
from perception.observation import AttributeValue, Quaternion, Vector

if TYPE_CHECKING:
    from graph_service.scene.coverage import Look

STILL_GATE_M = 0.25
"""Two sightings of a still thing this near, beyond their uncertainty, are of one place."""

_NOMINAL_UNCERTAINTY_M = 0.1
# A sensor's errors are partly the same each time, so averaging stops gaining at this many sightings.
_MOST_AVERAGED = 16
# A state is rewritten whenever it gains a sighting, so it is closed before that grows costly.
_SIGHTINGS_PER_STATE = 32


class Belief(NamedTuple):
    """What is held true of an entity. Stored as a JSON list in this order."""

    label: str
    status: Literal["present", "absent", "lost", "moving"]
    centre: Vector
    size: Vector
    rotation: Quaternion
    facing_deg: float | None
    confidence: float | None
    uncertainty: float | None
    attributes: dict[str, AttributeValue]
    seen_us: int
    session: int
    timed: bool
    weight: float = 0.0
    """Of the sightings averaged into `centre`: the sum of their inverse squared uncertainties."""
    scatter: float = 0.0
    """And their weighted mean squared distance from it."""


@dataclass(slots=True)
class State:
    from_us: int
    seed: Belief | None
    """The belief before this state, so that folding can resume here without the earlier ones."""
    sightings: list[Sighting]
    belief: Belief
    until_us: int = FOREVER_US

    def packed(self) -> str:
        return orjson.dumps([self.seed, self.sightings], default=tuple).decode()


def unpack(packed: str) -> tuple[Belief | None, list[Sighting]]:
    seed, sightings = orjson.loads(packed)
    return Belief(*as_tuples(seed)) if seed else None, [Sighting.from_json(values) for values in sightings]


def fold(entity_id: str, seed: Belief | None, sightings: Iterable[Sighting], looks: Sequence["Look"]) -> list[State]:
    """States in order. Several may begin at one time, and all but the last of those are empty."""
    events: list[Sighting | Look] = [*sightings, *looks]
    if len(events) > 1:
        events.sort(key=_order)
    states: list[State] = []
    belief = seed
    for event in events:
        if isinstance(event, Sighting):
            sighting = event
        elif belief is not None and event.misses(entity_id, belief):
            sighting = Sighting(event.until_us, "missed", event.session)
        else:
            continue
        after, unchanged = advance(belief, sighting)
        if after is None:
            continue
        if unchanged and states and len(states[-1].sightings) < _SIGHTINGS_PER_STATE:
            states[-1].sightings.append(sighting)
            states[-1].belief = after
        else:
            if states:
                states[-1].until_us = sighting.time_us
            states.append(State(sighting.time_us, belief, [sighting], after))
        belief = after
    return states


def advance(belief: Belief | None, sighting: Sighting) -> tuple[Belief | None, bool]:
    """The belief after a sighting (None if it says nothing), and whether that is still the same state."""
    if sighting.kind not in ("seen", "laid out"):
        status: Literal["moving", "absent"] = "moving" if sighting.kind == "moving" else "absent"
        if belief is None or (belief.status == status and sighting.is_derived):
            return None, True
        return belief._replace(status=status), False
    stated = _stated(belief, sighting)
    if belief is None or belief.status != "present":
        return stated, False
    described_alike = belief.label == stated.label and same_attributes(belief.attributes, stated.attributes)
    if sighting.matched or sighting.uncertainty:
        gate = STILL_GATE_M + math.hypot(belief.uncertainty or 0, stated.uncertainty or 0)
        if math.dist(belief.centre, stated.centre) <= gate and math.dist(belief.size, stated.size) <= 2 * gate:
            return _averaged(belief, stated), described_alike and _turned_little(belief.rotation, stated.rotation)
    return stated, described_alike and belief[2:6] == stated[2:6] and belief.uncertainty == stated.uncertainty


def _stated(belief: Belief | None, sighting: Sighting) -> Belief:
    """A still thing keeps whatever a sighting has no column for."""
    size, rotation, facing_deg, attributes = sighting.size, sighting.rotation, sighting.facing_deg, sighting.attributes
    z = sighting.z
    if belief is not None:
        # A row that only adds to the description of a box on a shelf does not drop it to the floor.
        if z is None and size is None and (sighting.x, sighting.y) == belief.centre[:2]:
            z = belief.centre[2]
        if size is None and rotation is None:
            rotation = belief.rotation
        if facing_deg is None and (rotation or NO_ROTATION) == belief.rotation:
            facing_deg = belief.facing_deg
        size = size or belief.size
        attributes = {**belief.attributes, **attributes}
    size, rotation = size or NO_SIZE, rotation or NO_ROTATION
    return Belief(
        sighting.label,
        "present",
        (sighting.x, sighting.y, standing_z(size, rotation) if z is None else z),
        size,
        rotation,
        facing_deg,
        sighting.confidence,
        sighting.uncertainty or None,
        {name: value for name, value in attributes.items() if value is not None},
        sighting.time_us,
        sighting.session,
        sighting.kind == "seen",
        max(sighting.uncertainty or _NOMINAL_UNCERTAINTY_M, 1e-6) ** -2,
    )


def _averaged(belief: Belief, stated: Belief) -> Belief:
    weight = min(belief.weight + stated.weight, max(belief.weight, _MOST_AVERAGED * stated.weight))
    share = stated.weight / weight
    scatter = (1 - share) * (belief.scatter + share * math.dist(belief.centre, stated.centre) ** 2)
    # Twice the standard error that the sightings' own scatter shows, or what they claim, whichever is more.
    from_scatter = 2 * math.sqrt(scatter * share / (1 - share)) if share < 1 else 0.0
    claimed = weight**-0.5 if stated.uncertainty or belief.weight * _NOMINAL_UNCERTAINTY_M**2 < 0.999 else 0.0
    if "lifted_by" in stated.attributes:
        # A camera that misjudges a thing's size misjudges it in every frame.
        claimed = max(claimed, min(belief.uncertainty or 0.0, stated.uncertainty or 0.0))
    return stated._replace(
        centre=_between(belief.centre, stated.centre, share),
        size=_between(belief.size, stated.size, share),
        uncertainty=max(from_scatter, claimed) or None,
        weight=weight,
        scatter=scatter,
    )


def _between(start: Vector, end: Vector, share: float) -> Vector:
    x, y, z = (old + share * (new - old) for old, new in zip(start, end, strict=True))
    return x, y, z


def _turned_little(before: Quaternion, after: Quaternion) -> bool:
    return abs(sum(a * b for a, b in zip(before, after, strict=True))) > math.cos(math.radians(15) / 2)


def _order(event: "Sighting | Look") -> tuple[int, int, int]:
    """At one time: frames give way to other sightings, the later session wins, and looks come last."""
    if isinstance(event, Sighting):
        return event.time_us, {"moving": 0, "missed": 2}.get(event.kind, 1), event.session
    return event.until_us, 2, event.session
