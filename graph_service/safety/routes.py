"""Walking distances and free widths on the floor plan. The floor is z = 0."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import shapely

from graph_service.safety.floor_plan import End, FloorPlan
from graph_service.safety.shortest_walk import shortest_walk
from graph_service.safety.widest_route import widest_route
from graph_service.scene.entity import Entity

_SEARCHED_LIMITS = 3
_DECIMALS = 5


class Span(NamedTuple):
    """The true figure lies between these. They are equal where it is exact."""

    low: float
    high: float


def walking_distances(
    layout: Sequence[Entity], subjects: Sequence[Entity], targets: Sequence[Entity], *, limit_m: float
) -> dict[str, Span]:
    """For each subject, the shortest walk from its edge to the nearest target's; infinite where there is no way.

    The walk brushes corners, but passes no gap under 0.3 m. Past three times `limit_m`, only `low` is known.
    """
    if not subjects:
        return {}
    plan = FloorPlan(layout, subjects[0].position)
    goals = plan.ends(targets)
    return {
        start.id: _tidy(*_walk(plan, start, _others(goals, start), _SEARCHED_LIMITS * limit_m), limit_m)
        for start in plan.ends(subjects)
    }


def free_widths(
    layout: Sequence[Entity],
    subjects: Sequence[Entity],
    targets: Sequence[Entity],
    *,
    limit_m: float,
    along: shapely.Geometry | None = None,
) -> dict[str, Span]:
    """For each subject, the narrowest point of its widest route to a target; 0 where there is no way.

    The edges of `along` narrow a route as walls do. Where the width is over `limit_m`, `high` may be infinite.
    """
    if not subjects:
        return {}
    plan = FloorPlan(layout, subjects[0].position)
    goals = plan.ends(targets)
    marked = None if along is None else shapely.transform(along, lambda points: points - plan.origin[:2])
    return {
        start.id: _tidy(*_width(plan, start, _others(goals, start), marked, limit_m), limit_m)
        for start in plan.ends(subjects)
    }


def _walk(plan: FloorPlan, subject: End, targets: Sequence[End], furthest_m: float) -> tuple[float, float]:
    level = [target for target in targets if target.is_on_this_floor and subject.is_on_this_floor]
    # Stairs are not modelled, so of a walk to another floor only the straight line is known.
    elsewhere = [target for target in targets if not (target.is_on_this_floor and subject.is_on_this_floor)]
    low = min((_least_gap(subject, target) for target in elsewhere), default=math.inf)
    if not level:
        return low, math.inf
    best = shortest_walk(plan.at_best, subject, level, furthest_m, at_worst=False)
    if best is None:
        error = subject.uncertainty + max(target.uncertainty for target in level)
        return min(low, max(furthest_m - error, min(_least_gap(subject, target) for target in level))), math.inf
    worst = None if best == math.inf else shortest_walk(plan.at_worst, subject, level, furthest_m, at_worst=True)
    return min(low, best), math.inf if worst is None else worst


def _width(
    plan: FloorPlan, subject: End, targets: Sequence[End], along: shapely.Geometry | None, limit_m: float
) -> tuple[float, float]:
    level = [target for target in targets if target.is_on_this_floor and subject.is_on_this_floor]
    if not level:
        return 0.0, math.inf if targets else 0.0
    low, high = widest_route(plan.at_worst, subject, level, along, limit_m)
    if plan.at_best is not plan.at_worst:
        high = widest_route(plan.at_best, subject, level, along, limit_m)[1]
    return low, high


def _others(targets: Sequence[End], subject: End) -> list[End]:
    return [target for target in targets if target.id != subject.id]


def _least_gap(subject: End, target: End) -> float:
    gap = float(shapely.distance(subject.footprint, target.footprint))
    return max(gap - subject.uncertainty - target.uncertainty, 0.0)


def _tidy(low: float, high: float, limit_m: float) -> Span:
    """Rounding must not put a figure that is at the limit on its wrong side."""
    figures = (limit_m if abs(each - limit_m) < 10**-_DECIMALS else round(each, _DECIMALS) for each in (low, high))
    return Span(*sorted(map(float, figures)))
