"""Finds a free, supported pose for a thing, as in "to the left of the keyboard"."""

import math
from collections.abc import Iterator
from dataclasses import replace

from graph_service.database.library import constants
from graph_service.language.answer import CannotTell
from graph_service.language.plan import Spot
from graph_service.language.result import Result
from graph_service.language.running import predicates, relations, selection
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.thing import XY, Thing, heading, leftwards
from graph_service.scene.entity import Entity
from perception.observation import Vector

_CLEARANCE_M = 0.02
_STEPS = 10
_BATCH = 32
_MOST_OVERHANG = 0.02
_UNSTATED_SIZE: Vector = (0.1, 0.1, 0.1)
_CONTACT_M: float = constants()["CONTACT_M"]


def free_spot(inquiry: Inquiry, spot: Spot) -> Result:
    surroundings, anchor = inquiry.surroundings, selection.the_one(inquiry, spot.anchor)
    load = _load(inquiry, spot)
    places = list(_places(inquiry, spot, anchor, load))
    reach_m = max(math.dist(anchor.xy, place) for place in places) + math.hypot(*load.reach)
    around = [each for each in surroundings.around([anchor], reach_m) if each.id != load.id]
    level, supports = _surface(inquiry, spot, anchor, around)
    obstacles = [
        each
        for each in around
        if each not in supports and each.top > level + _CONTACT_M / 5 and not inquiry.labels.is_a(each.label, "floor")
    ]
    for start in range(0, len(places), _BATCH):
        poses = [
            replace(load.entity, position=(*place, level + load.height / 2)) for place in places[start : start + _BATCH]
        ]
        trials = surroundings.imagined(poses)
        surroundings.measure(trials, obstacles + supports, _CONTACT_M)
        for trial in trials:
            is_free = all(surroundings.contact(trial, each).gap >= _CLEARANCE_M for each in obstacles)
            bases = [
                each
                for each in supports
                if surroundings.contact(trial, each).on and predicates.overhang(trial, each) <= _MOST_OVERHANG
            ]
            if is_free and (bases or not supports):
                inquiry.measurements.append(
                    f"It would stand on {bases[0].id if bases else 'the floor'}, clear of everything"
                )
                return Result({"x": round(trial.x, 4), "y": round(trial.y, 4), "z": round(trial.z, 4)})
    raise CannotTell("I found no free, supported place there")


def _load(inquiry: Inquiry, spot: Spot) -> Thing:
    """The thing to be put down. It may be in someone's hands, and so not present."""
    surroundings, size = inquiry.surroundings, _UNSTATED_SIZE
    if spot.thing and (held := surroundings.remembered(spot.thing.ids)):
        return held[0]
    if spot.thing and (spot.thing.one or spot.thing.ids or spot.thing.where):
        picked = selection.picked_up(inquiry, spot.thing)
        return picked or selection.the_one(inquiry, spot.thing)
    if spot.thing and (alike := selection.members(inquiry, spot.thing)):
        largest = max(alike, key=lambda each: math.prod(each.entity.size))
        inquiry.note(f"It is taken to be the size of {largest.id}.", 0.9)
        return surroundings.imagined([replace(largest.entity, id="(new)")])[0]
    if spot.thing and spot.thing.labels:
        size = inquiry.labels.vocabulary.meaning(spot.thing.labels[0]).size or size
    inquiry.note(f"It is taken to be {' x '.join(f'{side:g}' for side in size)} m.", 0.6 if spot.thing else 0.9)
    return surroundings.imagined(
        [Entity("(new)", "thing", "present", (0, 0, 0), size, (1, 0, 0, 0), None, None, None, None, {})]
    )[0]


def _surface(inquiry: Inquiry, spot: Spot, anchor: Thing, around: list[Thing]) -> tuple[float, list[Thing]]:
    """The height to stand at, and what must then be underneath: nothing, for the floor."""
    if spot.relation == "on":
        return anchor.top, [anchor]
    inquiry.surroundings.measure([anchor], around, _CONTACT_M)
    bases = [each for each in around if inquiry.surroundings.contact(anchor, each).on]
    if bases and spot.relation != "under":
        return max(each.top for each in bases), bases
    floors = [each for each in around if inquiry.labels.is_a(each.label, "floor")]
    return (floors[0].top, floors) if floors else (relations.floor_level(inquiry, [anchor]), [])


def _places(inquiry: Inquiry, spot: Spot, anchor: Thing, load: Thing) -> Iterator[XY]:
    """Best first."""
    step = max(0.03, max(load.half) / 2)
    if spot.relation in ("on", "under", "between"):
        centre, half = anchor.xy, anchor.half
        if spot.relation == "between":
            if spot.second is None:
                raise CannotTell("a place between needs two things to be between")
            other = selection.the_one(inquiry, spot.second)
            centre, half = (
                ((anchor.x + other.x) / 2, (anchor.y + other.y) / 2),
                (math.dist(anchor.xy, other.xy) / 5,) * 2,
            )
        steps = range(-_STEPS, _STEPS + 1)
        grid = sorted(
            ((u * half[0] / _STEPS, v * half[1] / _STEPS) for u in steps for v in steps),
            key=lambda each: math.hypot(*each),
        )
        yield from (_from(centre, anchor.axis, *each) for each in grid)
        return
    if spot.relation == "next_to":
        directions = [_from((0, 0), anchor.axis, *heading(degrees)) for degrees in (0, 90, 180, 270)]
    else:
        directions = [relations.direction_of(spot.relation, relations.gaze_at(inquiry, spot.relation, anchor)[0])]
    moves = sorted(
        ((out, aside) for out in range(_STEPS) for aside in range(-3, 4)), key=lambda each: each[0] + 1.5 * abs(each[1])
    )
    for out, aside in moves:
        for direction in directions:
            touching = anchor.half_along(direction) + load.half_along(direction)
            yield _from(
                anchor.xy, direction, touching + 2.5 * _CLEARANCE_M + out * step, aside * min(step, touching / 3)
            )


def _from(start: XY, direction: XY, ahead: float, aside: float) -> XY:
    left = leftwards(direction)
    return start[0] + ahead * direction[0] + aside * left[0], start[1] + ahead * direction[1] + aside * left[1]
