"""Rules and their outcomes in GraphQL."""

import strawberry

from graph_service.api.entities import EntityNode, Siblings
from graph_service.world import World


@strawberry.type
class Finding:
    rule: str
    measured: float | None
    explanation: str
    entities: list[EntityNode]


@strawberry.type
class Check:
    violations: list[Finding]
    unknown: list[Finding]


def check_of(world: World) -> Check:
    result, siblings = world.check(), Siblings(world)
    violations, unknown = (
        [
            Finding(rule=f.rule, measured=f.measured, explanation=f.explanation, entities=siblings.nodes(f.entities))
            for f in found
        ]
        for found in (result.violations, result.unknown)
    )
    return Check(violations=violations, unknown=unknown)
