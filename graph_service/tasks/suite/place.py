"""A yard of scattered things, and questions on frames, directions and figures that take code."""

import math
from collections.abc import Sequence
from itertools import pairwise
from random import Random

from graph_service.tasks.suite.cases import Case, Thing

_LABELS = ("forklift", "chair", "desk", "crate", "barrel", "cone")
_EACH, _SIDE_M, _APART_M = 4, 30, 2
# Nearer to a boundary than this, people would disagree on the direction.
_CLEAR_DEG = 20
# A figure is right within 5%, which would ask too much of one that is nearly 0.
_SMALLEST_FIGURE = 1


def scatter(chance: Random) -> list[Thing]:
    things: list[Thing] = []
    for label in _LABELS:
        for number in range(1, _EACH + 1):
            while True:
                x, y = (round(chance.uniform(0, _SIDE_M), 2) for _ in "xy")
                if all(math.hypot(x - each.x, y - each.y) >= _APART_M for each in things):
                    break
            things.append(Thing(f"{label}-{number}", label, x, y, chance.randrange(0, 360, 5)))
    return things


def coordinate_transform(chance: Random, things: Sequence[Thing], form: int) -> Case | None:
    base = chance.choice([each for each in things if each.label == "forklift"])
    other = chance.choice([each for each in things if each is not base])
    ahead, left = _in_frame(base, base.facing_deg, other)
    frame = f"The frame of {base.id} has its origin there, x the way it faces and y to its left."
    if form % 4 == 0:
        axis, value = chance.choice([("x", ahead), ("y", left)])
        return _figure(f"{frame} What is the {axis} coordinate of {other.id} in that frame, in metres?", value)
    if form % 4 == 1:
        ahead, left, turn = chance.randint(1, 9), chance.randint(1, 9), math.radians(base.facing_deg)
        x, y = (
            base.x + ahead * math.cos(turn) - left * math.sin(turn),
            base.y + ahead * math.sin(turn) + left * math.cos(turn),
        )
        axis, value = chance.choice([("x", x), ("y", y)])
        return _figure(f"{frame} What is the world {axis} coordinate of its point ({ahead}, {left}), in metres?", value)
    if form % 4 == 2:
        question = f"{frame} Its scanner sees something at ({ahead:.2f}, {left:.2f}). Which thing is that?"
        return Case(question, other.id, needs_code=True)
    # To face something is to have it within 45 degrees of straight ahead. Half the answers are yes.
    off_deg, is_faced = abs(math.degrees(math.atan2(left, ahead))), form % 8 == 3
    is_clear = off_deg < 45 - _CLEAR_DEG if is_faced else off_deg > 45 + _CLEAR_DEG
    return Case(f"Is {base.id} facing {other.id}?", is_faced) if is_clear else None


def relative_direction(chance: Random, things: Sequence[Thing], form: int) -> Case | None:
    stand, face, other = chance.sample(things, 3)
    ahead, left = _in_frame(stand, math.degrees(math.atan2(face.y - stand.y, face.x - stand.x)), other)
    if min(abs(ahead), abs(left)) < max(abs(ahead), abs(left)) * math.tan(math.radians(_CLEAR_DEG)):
        return None
    side, stance = "left" if left > 0 else "right", f"If I am standing by {stand.id} and facing {face.id}"
    if form % 2 == 0:
        return Case(f"{stance}, is {other.id} to my left or right?", side, ("left", "right"))
    quarters = ("front-left", "front-right", "back-left", "back-right")
    question = f"{stance}, is {other.id} to my front-left, front-right, back-left, or back-right?"
    return Case(question, f"{'front' if ahead > 0 else 'back'}-{side}", quarters)


def tool_use(chance: Random, things: Sequence[Thing], form: int) -> Case | None:
    a, b, c, d = stops = chance.sample(things, 4)
    if form % 4 == 0:
        area = abs((b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y)) / 2
        return _figure(f"What area does the triangle of {a.id}, {b.id} and {c.id} cover, in square metres?", area)
    if form % 4 == 1:
        length = sum(math.hypot(one.x - other.x, one.y - other.y) for one, other in pairwise(stops))
        return _figure(
            f"How long is the path of straight legs through {a.id}, {b.id}, {c.id} and {d.id}, in metres?", length
        )
    if form % 4 == 2:
        group = [each for each in things if each.label == b.label]
        x, y = sum(each.x for each in group) / len(group), sum(each.y for each in group) / len(group)
        return _figure(
            f"How far is {a.id} from the centroid of all {b.label}s, in metres?", math.hypot(a.x - x, a.y - y)
        )
    offset = abs(_in_frame(a, math.degrees(math.atan2(b.y - a.y, b.x - a.x)), c)[1])
    return _figure(f"How far is {c.id} from the endless straight line through {a.id} and {b.id}, in metres?", offset)


def _in_frame(origin: Thing, heading_deg: float, thing: Thing) -> tuple[float, float]:
    """How far ahead, and how far to the left."""
    east, north, turn = thing.x - origin.x, thing.y - origin.y, math.radians(heading_deg)
    return east * math.cos(turn) + north * math.sin(turn), north * math.cos(turn) - east * math.sin(turn)


def _figure(question: str, value: float) -> Case | None:
    return Case(question, round(value, 3), needs_code=True) if abs(value) >= _SMALLEST_FIGURE else None
