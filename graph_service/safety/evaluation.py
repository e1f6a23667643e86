"""Runs the one evaluation, on the world as it is or as it was."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from graph_service.database.connection import Queries
from graph_service.errors import NotFound
from graph_service.safety.episodes import Key
from graph_service.scene.clock import as_at
from graph_service.scene.world_record import WorldRecord

Suspects = Mapping[str, list[int] | None]
"""By rule, the numbers of the only moving things that can be party to a violation of it. None for any."""


class Step(NamedTuple):
    at_us: int | None
    """None for the present."""
    changed: Collection[str] | None
    """The still things that changed. None for everything."""
    suspects: Suspects | None = None
    layout_changed: bool = False

    @property
    def wanted(self) -> list[int] | None:
        """The moving things that any rule is to be evaluated for. None for all."""
        if self.suspects is None or self.changed is None or None in self.suspects.values():
            return None
        return list({number for numbers in self.suspects.values() for number in numbers or ()})


@dataclass(frozen=True)
class Evaluation:
    findings: list[dict[str, Any]]
    changed: frozenset[str] | None
    wide: list[str]
    """The rules that were checked for all their subjects."""

    @property
    def violations(self) -> list[dict[str, Any]]:
        return [finding for finding in self.findings if finding["violated"]]

    def covers(self, key: Key) -> bool:
        """Whether a violation between still things would have been found again, if it still stood."""
        return self.changed is None or key.rule in self.wide or not self.changed.isdisjoint(key.pair)


def evaluate(queries: Queries, world: WorldRecord, step: Step) -> Evaluation:
    """Checks all that is on the move, and what a change to those still things can affect."""
    return _evaluations(queries, world, [step], only_violations=False)[0]


def violations_at(queries: Queries, world: WorldRecord, steps: Sequence[Step]) -> list[Evaluation]:
    """As `evaluate`, for many past times, and without the unknowns."""
    busy = [step for step in steps if step.changed or step.wanted != []]
    found = dict(
        zip((step.at_us for step in busy), _evaluations(queries, world, busy, only_violations=True), strict=True)
    )
    return [found.get(step.at_us) or Evaluation([], frozenset(), []) for step in steps]


def _evaluations(
    queries: Queries, world: WorldRecord, steps: Sequence[Step], *, only_violations: bool
) -> list[Evaluation]:
    if not steps:
        return []
    stated = [
        {
            "at_us": step.at_us,
            "changed": None if step.changed is None else list(step.changed),
            "layout_changed": step.layout_changed or bool(step.changed),
            "suspects": step.suspects,
            "wanted": step.wanted,
        }
        for step in steps
    ]
    rows = queries.run(
        "reads/evaluate",
        world=world.name,
        needs=world.rule_needs,
        at=as_at(steps[0].at_us),
        # Neo4j makes a plan for each type and size of a parameter, but does not look inside a map.
        scope={"steps": stated, "only_violations": only_violations},
    )
    if not rows:
        raise NotFound(f'World "{world.name}" has been deleted.')
    return [
        Evaluation(findings, None if step.changed is None else frozenset(step.changed), wide)
        for step, (findings, wide) in zip(steps, rows, strict=True)
    ]
