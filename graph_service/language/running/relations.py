"""How far each of some things stands in a relation to an anchor, or is in a state. None means it cannot be told."""

import math
from collections.abc import Sequence
from itertools import combinations, product

from graph_service.language.labels import CONTAINERS, fits_a_hand
from graph_service.language.plan import SPEAKER, Relation, State
from graph_service.language.running import predicates as graded
from graph_service.language.running import viewpoints
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.running.quantities import MOVING_M_PER_S, number_of
from graph_service.language.thing import XY, Thing, backwards, dot, leftwards, offset, unit
from graph_service.scene.vocabulary import term_of

SIDES = ("left", "right", "front", "behind")
REACH_M: dict[str, float] = {
    **dict.fromkeys(("on", "supports", "inside", "contains", "against", "above", "under", "middle_of"), 1.0),
    **dict.fromkeys(("next_to", "with", "blocking", "end_of"), graded.REACH_FACTOR * graded.NEXT_TO_M),
    **dict.fromkeys(("near", *SIDES), graded.REACH_FACTOR * graded.NEAR_M),
}
"""Beyond this on the floor plan a relation does not hold, so no more need be read."""
_DRAWN_AT_M = {"next_to": graded.NEXT_TO_M, "near": graded.NEAR_M, "far": 2 * graded.NEAR_M,
               "against": graded.AGAINST_M}  # fmt: skip
_EYE_HEIGHT_M = 1.6
_CARRIERS = ("rack", "shelf", "bookshelf", "vehicle")
_FIXTURES = ("door", "exit", "doorframe", "window", "sign", "sprinkler", "fire extinguisher", "column")


def related(inquiry: Inquiry, relation: Relation, things: Sequence[Thing], anchor: Thing) -> list[float | None]:
    """The pairs must have been measured."""
    if relation in SIDES:
        return [that_way * close for that_way, close in _to_a_side(inquiry, relation, things, anchor)]
    if relation == "visible_from":
        return list(_visible(inquiry, things, anchor))
    if relation == "same_wall":
        return list(_on_the_same_wall(inquiry, things, anchor))
    return [0.0 if thing is anchor else _pairwise(inquiry, relation, thing, anchor) for thing in things]


def doubt_far_off(inquiry: Inquiry, side: str, things: Sequence[Thing], anchor: Thing) -> None:
    """Some would say that a thing is in front of another however far ahead it is."""
    for thing, (that_way, close) in zip(things, _to_a_side(inquiry, side, things, anchor), strict=True):
        if that_way > 0.5 >= that_way * close and close < 0.9:
            inquiry.note(f"{thing.id} lies that way from {anchor.id}, but was taken to be too far off to count.", 0.55)
            return


def between(things: Sequence[Thing], ones: Sequence[Thing], others: Sequence[Thing] | None) -> list[float]:
    pairs = list(combinations(ones[:40], 2) if others is None else product(ones[:40], others[:40]))
    return [max((graded.between(thing, *pair) for pair in pairs if thing not in pair), default=0.0) for thing in things]


def direction_of(side: str, gaze: XY) -> XY:
    """In front of something is between it and the viewer."""
    left = leftwards(gaze)
    return {"left": left, "right": backwards(left), "front": backwards(gaze), "behind": gaze}[side]


def gaze_at(inquiry: Inquiry, side: str, anchor: Thing) -> tuple[XY, bool]:
    """The frame in which a side of the anchor is taken, and whether it is a viewer's and not the anchor's own."""
    stated = viewpoints.stated_gaze(inquiry, [anchor])
    if stated and not (anchor.front and side in ("front", "behind")):
        return stated, True
    if anchor.front:
        is_plain = side in ("front", "behind") and not stated
        inquiry.note(f"Sides of {anchor.id} are as seen by someone facing its front.", 1.0 if is_plain else 0.85)
        return backwards(anchor.front), False
    gazes = viewpoints.likely_gazes(inquiry, [anchor])
    sureness = 0.8 if inquiry.facing else 0.55
    inquiry.note(f"{anchor.id} has no known front and no position was given, so it is seen from the room.", sureness)
    return unit((sum(x for x, _ in gazes.values()), sum(y for _, y in gazes.values()))), False


def in_state(inquiry: Inquiry, state: State, things: Sequence[Thing]) -> list[float | None]:
    match state:
        case "corner":
            return [graded.fading(distance, 1.5) for distance in corner_distances(inquiry, things)]
        case "room_middle":
            return [graded.fading(share, 0.4) for share in shares_from_the_middle(inquiry, things)]
        case "middle" | "end":
            return [share if state == "middle" else 1 - share for share in among_peers(things)]
        case "alone":
            if any(inquiry.labels.moves(thing.label) for thing in things):
                inquiry.note(f'"Alone" is taken as over {graded.NEXT_TO_M:g} m from the others asked about.', 0.5)
            gaps = inquiry.surroundings.gaps(things, things, REACH_M["near"])
            return [1 - graded.fading(gap, graded.NEXT_TO_M) for gap in gaps]
        case "empty":
            return [1 - degree for degree in _most_related(inquiry, ("on", "inside"), things)]
        case "blocked":
            return list(_most_related(inquiry, ("blocking",), things))
        case "on_floor":
            floor_z = floor_level(inquiry, things)
            return [graded.fading(thing.bottom - floor_z, 0.12) for thing in things]
        case "moving":
            speeds = (number_of(inquiry, thing, "speed") for thing in things)
            return [None if speed is None else 1 - graded.fading(speed, MOVING_M_PER_S) for speed in speeds]
        case "graspable":
            inquiry.note("Graspable is judged by size alone, unless an attribute says.", 0.75)
            return [float(fits_a_hand(each.entity.size)) if any(each.entity.size) else None for each in things]
        case _:
            inquiry.note("A container is judged by its label, unless an attribute says.", 0.85)
            return [float(term_of(each.label).rpartition(" ")[2] in CONTAINERS) for each in things]


def floor_level(inquiry: Inquiry, things: Sequence[Thing]) -> float:
    """Where the lower things around them stand, since a scan's floor need not be at z = 0."""
    around = inquiry.surroundings.around(things, viewpoints.ROOM_REACH_M) or things
    bottoms = sorted(each.bottom for each in around)
    return bottoms[len(bottoms) // 10]


def corner_distances(inquiry: Inquiry, things: Sequence[Thing]) -> list[float]:
    """To two walls or, where that is less, to a corner of the room's bounds."""
    surroundings, walls = inquiry.surroundings, viewpoints.walls_near(inquiry, things)
    surroundings.measure(things, walls, viewpoints.ROOM_REACH_M)
    low, high = viewpoints.room_bounds(inquiry, things)
    return [
        min(
            graded.corner_distance([(wall, surroundings.contact(thing, wall).gap) for wall in walls]),
            sum(min(thing.xy[i] - low[i], high[i] - thing.xy[i]) - thing.reach[i] for i in (0, 1)),
        )
        for thing in things
    ]


def shares_from_the_middle(inquiry: Inquiry, things: Sequence[Thing]) -> list[float]:
    low, high = viewpoints.room_bounds(inquiry, things)
    return [
        math.hypot(*((2 * thing.xy[i] - low[i] - high[i]) / max(high[i] - low[i], 0.1) for i in (0, 1)))
        for thing in things
    ]


def among_peers(things: Sequence[Thing]) -> list[float]:
    """1 for a thing with one of the others close on either side of it, in any direction, up and down too."""

    def flanked(thing: Thing, one: Thing, other: Thing) -> float:
        a, b, c = (each.entity.position for each in (one, thing, other))
        detour = math.dist(a, b) + math.dist(b, c)
        balance = min(math.dist(a, b), math.dist(b, c)) / max(detour / 2, 1e-6)
        return (math.dist(a, c) / max(detour, 1e-6)) ** 4 * math.sqrt(balance)

    degrees = []
    for thing in things:
        nearest = sorted((each for each in things if each is not thing), key=lambda each: math.dist(each.xy, thing.xy))
        degrees.append(max((flanked(thing, *pair) for pair in combinations(nearest[:6], 2)), default=0.0))
    return degrees


def _pairwise(inquiry: Inquiry, relation: Relation, thing: Thing, anchor: Thing) -> float | None:
    contact = inquiry.surroundings.contact(thing, anchor)
    if relation in _DRAWN_AT_M:
        inquiry.doubt_points(thing, anchor, contact.gap, _DRAWN_AT_M[relation])
    match relation:
        case "on" if inquiry.labels.is_a(anchor.label, "wall", "ceiling", "door"):
            return graded.hangs_on(contact)
        case "on" if contact.inside and inquiry.labels.is_a(anchor.label, *_CARRIERS):
            return 1.0
        case "supports" if contact.contains and inquiry.labels.is_a(thing.label, *_CARRIERS):
            return 1.0
        case "on":
            return graded.on(thing, anchor, rests=contact.on, inside=contact.inside)
        case "supports":
            return graded.on(anchor, thing, rests=contact.supports, inside=contact.contains)
        case "above":
            return graded.above(thing, anchor)
        case "under":
            return graded.above(anchor, thing)
        case "inside":
            return graded.inside(thing, anchor, wholly=contact.inside)
        case "contains":
            return max(graded.inside(anchor, thing, wholly=contact.contains), float(contact.supports))
        case "next_to":
            return graded.fading(contact.gap, graded.NEXT_TO_M)
        case "near":
            return graded.fading(contact.gap, graded.NEAR_M)
        case "far":
            return 1 - graded.fading(contact.gap, 2 * graded.NEAR_M)
        case "against" | "with":
            return graded.fading(contact.gap, graded.AGAINST_M)
        case "facing":
            return graded.faces(thing, anchor)
        case "blocking" if frozenset((thing.id, anchor.id)) in inquiry.surroundings.pairs_in_violation:
            return 1.0
        case "blocking":
            is_fixed = inquiry.labels.is_structure(thing.label) or inquiry.labels.is_a(thing.label, *_FIXTURES)
            degree = 0.0 if is_fixed else graded.in_the_way(thing, anchor, contact)
            if not is_fixed and degree <= 0.5 and contact.gap <= graded.IN_THE_WAY_M + inquiry.unstated_reach_m(thing):
                # However close, a point may be to one side of an opening that its body would cover.
                inquiry.doubt_points(thing, anchor, inquiry.unstated_reach_m(thing), 0.0)
            return degree
        case "end_of":
            return graded.along_the_length(thing, anchor) ** 2 * graded.fading(contact.gap, graded.NEXT_TO_M)
        case "middle_of":
            return (1 - graded.along_the_length(thing, anchor)) * graded.fading(contact.gap, graded.NEXT_TO_M)
        case _:
            across = anchor.front or unit(offset(anchor.xy, viewpoints.room_centre(inquiry, [anchor])))
            return graded.in_lane(thing, anchor, across) * (1 - graded.fading(contact.gap, 0.5))


def _to_a_side(inquiry: Inquiry, side: str, things: Sequence[Thing], anchor: Thing) -> list[tuple[float, float]]:
    """How squarely each lies that way, and how far it is close enough to be said to."""
    if anchor.id == SPEAKER and anchor.front:
        gaze, is_a_viewers = (backwards(anchor.front) if side in ("front", "behind") else anchor.front), True
    else:
        gaze, is_a_viewers = gaze_at(inquiry, side, anchor)
    direction = direction_of(side, gaze)
    if is_a_viewers:
        return [(0.0 if thing is anchor else graded.towards(thing, anchor, direction), 1.0) for thing in things]
    return [
        (
            graded.in_lane(thing, anchor, direction),
            graded.fading(inquiry.surroundings.contact(thing, anchor).gap, graded.NEAR_M),
        )
        for thing in things
    ]


def _visible(inquiry: Inquiry, things: Sequence[Thing], viewer: Thing) -> list[float]:
    is_standing = inquiry.labels.is_a(viewer.label, "person") and viewer.top < floor_level(inquiry, [viewer]) + 0.5
    eye = (viewer.x, viewer.y, viewer.z + _EYE_HEIGHT_M * is_standing)
    inquiry.note("Sight is a clear line between solid boxes, whichever way the viewer faces.", 0.85)
    shares = inquiry.surroundings.shares_seen(eye, things, [viewer.id])
    return [
        0.0 if thing is viewer or not share else 0.6 + 0.4 * share for thing, share in zip(things, shares, strict=True)
    ]


def _on_the_same_wall(inquiry: Inquiry, things: Sequence[Thing], anchor: Thing) -> list[float]:
    surroundings, walls = inquiry.surroundings, viewpoints.walls_near(inquiry, [anchor])
    surroundings.measure([anchor, *things], walls, 2.0)

    def backs(wall: Thing, thing: Thing) -> float:
        in_its_plane = abs(dot(offset(wall.xy, thing.xy), wall.thin_axis)) - thing.half_along(wall.thin_axis)
        return graded.fading(in_its_plane, 0.6)

    behind = [wall for wall in walls if surroundings.contact(anchor, wall).gap < 0.5]
    return [max((backs(wall, thing) for wall in behind if thing is not anchor), default=0.0) for thing in things]


def _most_related(inquiry: Inquiry, relations: Sequence[Relation], anchors: Sequence[Thing]) -> list[float]:
    """For each anchor, the most that anything stands in one of the relations to it."""
    surroundings, reach_m = inquiry.surroundings, max(REACH_M[relation] for relation in relations)
    others = [each for each in surroundings.around(anchors, reach_m) if not inquiry.labels.is_structure(each.label)]
    surroundings.measure(others, anchors, reach_m)
    degrees = []
    for anchor in anchors:
        near = [each for each in others if each is not anchor and each.may_be_within(anchor, reach_m)]
        found = (
            (_pairwise(inquiry, relation, each, anchor) or 0.0, each.id) for each in near for relation in relations
        )
        degree, cause = max(found, default=(0.0, ""))
        if degree > 0.5 and "blocking" in relations:
            inquiry.measurements.append(f"{cause} is in the way of {anchor.id}")
        degrees.append(degree)
    return degrees
