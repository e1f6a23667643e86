"""Where to let go after a drag has missed. A drop in the wrong place may do harm, so it never searches blindly."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from graph_service.scene.pages import Attempt
from perception.pages.elements import Point

_SAME_PX = 1.0


class Aim(NamedTuple):
    start: Point
    to: Point


def corrected_aim(goal: Point, aims: Sequence[Aim], attempts: Sequence[Attempt], *, may_aim_off: bool) -> Point | None:
    """At first the goal, and again if that has moved. Then off by the last error, while that brings it nearer."""
    drags = _landings(attempts)
    if not drags or math.dist(drags[-1][0].expected, goal) > _SAME_PX:
        return goal
    *earlier, (_, landed, error) = drags
    was_refused = math.dist(landed, aims[-1].start) <= _SAME_PX
    if not may_aim_off or was_refused or any(error >= other - _SAME_PX for *_, other in earlier):
        return None
    return aims[-1].to[0] + goal[0] - landed[0], aims[-1].to[1] + goal[1] - landed[1]


def way_back(aims: Sequence[Aim], attempts: Sequence[Attempt]) -> Point | None:
    """The aim that did best, where a later one left the thing further off. It is tried only once."""
    errors = [error for *_, error in _landings(attempts)]
    best = aims[errors.index(min(errors))].to
    is_worse = errors[-1] > min(errors) + _SAME_PX
    return best if is_worse and [each.to for each in aims].count(best) == 1 else None


def _landings(attempts: Sequence[Attempt]) -> list[tuple[Attempt, Point, float]]:
    return [(each, each.actual, each.deviation_px or 0.0) for each in attempts if each.pressed and each.actual]
