"""Rules, zones, outcomes and incidents in GraphQL."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import strawberry
from strawberry.scalars import JSON

from graph_service.api.entities import EntityNode, Point, Siblings, point
from graph_service.safety import check, incidents, rules
from graph_service.world import World


@strawberry.type
class Finding:
    rule: str
    measured: float | None = strawberry.field(description="In SI units.")
    explanation: str
    entities: list[EntityNode] = strawberry.field(description="The subject, then the other party where there is one.")


@strawberry.type
class Check:
    violations: list[Finding]
    unknown: list[Finding]
    rules: int = strawberry.field(description="How many were checked. With none, no violations says nothing of safety.")


@strawberry.type
class Incident:
    number: int
    rule: str
    version: int
    entities: list[EntityNode]
    start: datetime
    end: datetime | None = strawberry.field(description="Null while it is open.")
    worst: float | None = strawberry.field(description="The worst measurement, in SI units.")
    worst_time: datetime
    explanation: str
    position: Point
    zones: list[str]
    acknowledged: datetime | None
    note: str | None


@strawberry.type
class Rule:
    name: str
    version: int
    in_force: bool
    definition: JSON
    since: datetime | None
    incidents: int

    @strawberry.field(description="The definition as YAML, which `addRules` takes back.")
    @staticmethod
    def text(rule: strawberry.Parent[rules.Rule]) -> str:
        return rule.text


@strawberry.type
class Zone:
    name: str
    type: str | None
    geometry: JSON = strawberry.field(description="As in GeoJSON, in the world's metres.")
    z_low: float | None
    z_high: float | None


def check_of(world: World) -> Check:
    result, siblings = world.check(), Siblings(world)

    def findings(found: list[check.Finding]) -> list[Finding]:
        return [Finding(**_fields(each, entities=siblings.nodes(each.entities))) for each in found]

    return Check(violations=findings(result.violations), unknown=findings(result.unknown), rules=result.rules)


def incidents_of(world: World, found: Iterable[incidents.Incident]) -> list[Incident]:
    siblings = Siblings(world)
    return [
        Incident(**_fields(each, entities=siblings.nodes(each.entities), position=point(each.position)))
        for each in found
    ]


def _fields(original: object, **replaced: object) -> dict[str, Any]:
    return vars(original) | replaced
