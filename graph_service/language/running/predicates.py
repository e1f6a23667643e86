"""Graded spatial relations. Each gives 0 to 1, and holds above 0.5. Gap, support and containment come measured."""

import math
from collections.abc import Sequence

from graph_service.language.thing import XY, Contact, Thing, dot, leftwards, offset, unit

NEXT_TO_M = 1.0
NEAR_M = 2.5
AGAINST_M = 0.3
IN_THE_WAY_M = 1.0
HEADROOM_M = 2.0
REACH_FACTOR = 3.0
"""At this many times its distance, a relation that fades with distance is as good as 0."""


def fading(value: float, half_at: float) -> float:
    """1 at 0, one half at `half_at`, and under 0.02 at twice that."""
    return 1 / (1 + min(max(value, 0.0) / half_at, 1e3) ** 6)


def overlap(thing: Thing, other: Thing, margin_m: float = 0.0) -> float:
    """The share of the thing's footprint that lies over the other's, taken along the other's axes."""
    share = 1.0
    for axis, half in zip((other.axis, leftwards(other.axis)), other.half, strict=True):
        centre, own = dot(offset(other.xy, thing.xy), axis), max(thing.half_along(axis), 1e-6)
        share *= max(0.0, min(centre + own, half + margin_m) - max(centre - own, -half - margin_m)) / (2 * own)
    return min(share, 1.0)


def overhang(thing: Thing, support: Thing) -> float:
    return 1 - overlap(thing, support)


def on(thing: Thing, support: Thing, *, rests: bool, inside: bool) -> float:
    """Supported, not merely above. What is inside a rack, or sunk in a sofa's box, is on it too."""
    if rests:
        return 1.0
    # A bin under a desk is inside the desk's box too, but it stands on the floor.
    if thing.bottom <= support.bottom + min(0.1 * support.height, 0.1):
        return 0.2 * overlap(thing, support) * (thing.z > support.z)
    if inside:
        return 0.95 if thing.half[0] * thing.half[1] < support.half[0] * support.half[1] else 0.3
    return 0.9 * min(1.0, 1.3 * overlap(thing, support)) * fading(thing.bottom - support.top, 0.15)


def hangs_on(contact: Contact) -> float:
    return fading(contact.gap, 0.15)


def above(thing: Thing, other: Thing) -> float:
    """Higher, and over or nearly over it, touching or not."""
    higher = max(thing.z - other.z, thing.bottom - other.bottom - 0.1)
    clear = fading(other.top - thing.bottom, 0.1 + 0.6 * max(thing.height, other.height))
    # A thing under a table shares the table's box, so only their tops tell them apart.
    covers = 0.9 * (thing.top > other.top + 0.05 and overlap(other, thing) > 0.4 and other.bottom < thing.z)
    shared = max(overlap(thing, other, 0.15), overlap(other, thing, 0.15))
    return max(covers, clear * (higher > 0)) * min(1.0, 1.5 * math.sqrt(shared))


def inside(thing: Thing, container: Thing, *, wholly: bool) -> float:
    if wholly:
        return 1.0
    shared_height = min(thing.top, container.top) - max(thing.bottom, container.bottom)
    return 0.9 * overlap(thing, container) * max(0.0, shared_height) / max(thing.height, 1e-6)


def towards(thing: Thing, anchor: Thing, direction: XY) -> float:
    """1 squarely that way from the anchor, one half on the line across it, 0 the opposite way. Centres decide."""
    cosine = dot(unit(offset(anchor.xy, thing.xy)), direction)
    return 0.5 + 0.5 * math.copysign(abs(cosine) ** 0.5, cosine)


def in_lane(thing: Thing, anchor: Thing, direction: XY) -> float:
    """Beyond the anchor's side that faces that way, and not off to one side of it."""
    away, across = offset(anchor.xy, thing.xy), leftwards(direction)
    ahead = dot(away, direction)
    beyond = max(ahead - anchor.half_along(direction), 0.0)
    aside = abs(dot(away, across)) - anchor.half_along(across)
    past_the_middle = min(1.0, max(ahead, 0.0) / max(anchor.half_along(direction), 0.05))
    return past_the_middle / (1 + (max(aside, 0.0) / (0.3 + 0.6 * beyond)) ** 2)


def between(thing: Thing, one: Thing, other: Thing) -> float:
    """On the way from one to the other, so that it would hide some of either from the other."""
    line = offset(one.xy, other.xy)
    length = math.hypot(*line)
    if length < 1e-6:
        return 0.0
    away, across = offset(one.xy, thing.xy), leftwards(unit(line))
    share = dot(away, line) / length**2
    inside_share = min(max(share, 0.0), 1.0)
    width = (1 - inside_share) * one.half_along(across) + inside_share * other.half_along(across)
    aside = abs(dot(away, across)) / (width + thing.half_along(across) + 0.1)
    return fading(abs(share - 0.5), 0.5) / (1 + aside**3)


def faces(thing: Thing, other: Thing) -> float | None:
    """One half at 45 degrees off. None where its front is not known."""
    if thing.front is None:
        return None
    cosine = max(-1.0, min(1.0, dot(unit(offset(thing.xy, other.xy)), thing.front)))
    return fading(math.acos(cosine), math.pi / 4)


def along_the_length(thing: Thing, anchor: Thing) -> float:
    """0 abreast of the anchor's middle, and 1 at or past either end."""
    long_axis = leftwards(anchor.thin_axis)
    return min(1.0, abs(dot(offset(anchor.xy, thing.xy), long_axis)) / max(*anchor.half, 0.05))


def in_the_way(thing: Thing, opening: Thing, contact: Contact) -> float:
    """Standing where someone going through the opening, or working at it, would be."""
    if thing.bottom > opening.bottom + HEADROOM_M:
        return 0.0
    along = leftwards(opening.thin_axis)
    aside = abs(dot(offset(opening.xy, thing.xy), along)) - opening.half_along(along) - thing.half_along(along)
    return fading(contact.gap, IN_THE_WAY_M) * fading(aside, 0.1)


def corner_distance(walls: Sequence[tuple[Thing, float]]) -> float:
    """Given each wall and the gap to it: the least that the gaps to two walls at an angle add up to."""
    near = sorted(walls, key=lambda wall: wall[1])[:6]
    sums = (
        gap + other_gap
        for place, (wall, gap) in enumerate(near)
        for other, other_gap in near[:place]
        if abs(dot(wall.thin_axis, other.thin_axis)) < 0.7
    )
    return min(sums, default=math.inf)
