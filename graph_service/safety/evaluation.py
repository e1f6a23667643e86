"""Runs the one evaluation, on the world as it is or as it was."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from graph_service.database.connection import Queries
from graph_service.safety.episodes import Key
from graph_service.scene.clock import as_at
from graph_service.scene.world_record import WorldRecord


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


def evaluate(
    queries: Queries,
    world: WorldRecord,
    at_us: int | None,
    changed: Collection[str] | None,
    *,
    layout_changed: bool = False,
) -> Evaluation:
    """Checks all that is on the move, and what a change to those still things can affect. None is everything."""
    [row] = queries.run(
        "reads/evaluate",
        world=world.name,
        needs=world.rule_needs,
        at=as_at(at_us),
        # Neo4j makes a plan for each type of a parameter, and inside a map a null or an empty list is no other type.
        scope={
            "changed": None if changed is None else list(changed),
            "layout_changed": layout_changed or bool(changed),
        },
    )
    return Evaluation(row["findings"], None if changed is None else frozenset(changed), row["wide"])
