"""What breaks a world's rules."""

from dataclasses import dataclass

from graph_service.database.connection import call
from graph_service.scene.scene import Scene


@dataclass(frozen=True)
class Finding:
    rule: str
    entities: list[str]
    """The subject, then the other party where there is one."""
    measured: float | None
    """In SI units."""
    explanation: str


@dataclass(frozen=True)
class Check:
    violations: list[Finding]
    unknown: list[Finding]
    rules: int
    """How many rules were checked. With none, no violations says nothing about safety."""


def check(scene: Scene) -> Check:
    found: dict[str, list[Finding]] = {"violated": [], "unknown": []}
    for rule, outcome, entities, measured, explanation in call(scene.queries, "check", world=scene.world, at=scene.at):
        found[outcome].append(Finding(rule, entities, measured, explanation))
    [row] = scene.queries.run("reads/rule_count", world=scene.world)
    return Check(found["violated"], found["unknown"], row["rules"])
