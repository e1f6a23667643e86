"""Findings and incidents, cut to what a picture can hold."""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from graph_service.errors import BadInput
from graph_service.safety.check import check
from graph_service.safety.incidents import Incident, read_incidents
from graph_service.scene.scene import Scene

_MOST_SQUARES = 2000


@dataclass(frozen=True)
class Mark:
    rule: str
    violated: bool
    """Or else unknown."""
    ids: list[str]
    gap: float | None
    """What was measured, where that is the gap between the two things."""
    explanation: str


@dataclass(frozen=True)
class Marks:
    rules: int
    violations: int
    unknown: int
    shown: list[Mark]


class Square(NamedTuple):
    x: float
    y: float
    incidents: int
    closest: float | None


def marks_of(scene: Scene, in_view: Container[str], limit: int) -> Marks:
    """At most `limit` of each outcome, and first those in view."""
    result = check(scene)
    gap_rules = _gap_rules(scene) if result.violations or result.unknown else []
    shown = [
        Mark(each.rule, violated, each.entities, each.measured if each.rule in gap_rules else None, each.explanation)
        for violated, found in ((True, result.violations), (False, result.unknown))
        for each in sorted(found, key=lambda each: any(id_ not in in_view for id_ in each.entities[:1]))[:limit]
    ]
    return Marks(result.rules, len(result.violations), len(result.unknown), shown)


def newest_incidents(scene: Scene, limit: int) -> tuple[int, list[Incident]]:
    """How many there are in all, and the newest first."""
    [(total, numbers)] = scene.queries.run("views/newest_incidents", world=scene.world, limit=limit)
    if not total:
        scene.raise_if_misnamed()
    return total, read_incidents(scene.queries, scene.world, numbers=numbers)[::-1] if numbers else []


def near_misses(scene: Scene, side: float) -> list[Square]:
    """Where incidents of the rules that keep a distance were at their worst. Busiest first."""
    if not 0.01 <= side <= 1e6:
        raise BadInput("The side of a square is 0.01 to 1,000,000 metres.")
    [(squares,)] = scene.queries.run(
        "views/near_misses", world=scene.world, rules=_gap_rules(scene), side=float(side), limit=_MOST_SQUARES
    )
    if not squares:
        scene.raise_if_misnamed()
    return list(map(Square._make, squares))


def _gap_rules(scene: Scene) -> list[str]:
    [(rules,)] = scene.queries.run("reads/gap_rules", world=scene.world)
    return list(rules)
