"""Reads one world, now or at a past time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from graph_service.database.connection import Queries, call, raise_if_misnamed
from graph_service.errors import NotFound
from graph_service.scene.clock import as_at
from graph_service.scene.entity import Entity, read_entities
from graph_service.scene.history import last_known
from graph_service.scene.vocabulary import term_of
from graph_service.scene.world_record import WorldRecord, read_world

_PAGE = 10_000
_MOST_NEIGHBOURS = 2**62


class Neighbour(NamedTuple):
    id: str
    label: str
    distance: float


@dataclass(frozen=True)
class Scene:
    """Wherever a label is taken, it includes its synonyms and children."""

    queries: Queries
    world: str
    at_us: int | None = None

    @property
    def at(self) -> float | None:
        return as_at(self.at_us)

    def record(self) -> WorldRecord:
        record = read_world(self.queries, self.world)
        if record is None:
            self.raise_if_misnamed()
            raise NotFound(f'Unknown world "{self.world}".')
        return record

    def near(self, entity_id: str, radius_m: float, label: str | None = None) -> list[Neighbour]:
        rows = call(
            self.queries, "near", world=self.world, at=self.at, id=entity_id, radius=float(radius_m), label=_term(label)
        )
        return list(map(Neighbour._make, rows))

    def nearest(self, entity_id: str, k: int, label: str | None = None) -> list[Neighbour]:
        k = max(-1, min(k, _MOST_NEIGHBOURS))
        rows = call(self.queries, "nearest", world=self.world, at=self.at, id=entity_id, k=k, label=_term(label))
        return list(map(Neighbour._make, rows))

    def distance(self, a: str, b: str) -> float:
        [(distance,)] = call(self.queries, "distance", world=self.world, at=self.at, a=a, b=b)
        return float(distance)

    def counts(self, label: str | None = None) -> dict[str, int]:
        """By stored label."""
        return dict(call(self.queries, "count", world=self.world, at=self.at, label=_term(label)))

    def page(self, label: str | None, after: str | None, limit: int) -> list[Entity]:
        """Present entities in order of id."""
        [row] = self.queries.run(
            "reads/page", world=self.world, at=self.at, label=_term(label), after=after or "", limit=limit
        )
        if not row["entities"]:
            self.raise_if_misnamed(label=_term(label))
        return [Entity.from_description(each) for each in row["entities"]]

    def entities(self, label: str | None = None) -> Iterator[Entity]:
        after = None
        while page := self.page(label, after, _PAGE):
            yield from page
            if len(page) < _PAGE:
                return
            after = page[-1].id

    def by_id(self, ids: Sequence[str]) -> dict[str, Entity]:
        """Present or not. An id that nothing had seen by this time is left out."""
        if self.at_us is None:
            return {entity.id: entity for entity in read_entities(self.queries, self.world, ids)}
        [row] = self.queries.run("reads/present_by_id", world=self.world, at=self.at, ids=ids)
        found = {entity.id: entity for entity in map(Entity.from_description, row["entities"])}
        if missing := [entity_id for entity_id in ids if entity_id not in found]:
            self.raise_if_misnamed()
            found |= last_known(self.queries, self.world, missing, self.at_us)
        return found

    def entity(self, entity_id: str) -> Entity:
        if found := self.by_id([entity_id]):
            return found[entity_id]
        self.raise_if_misnamed(id=entity_id, may_be_gone=True)
        raise NotFound(f'"{entity_id}" had not been seen by that time.')

    def raise_if_misnamed(self, **arguments: object) -> None:
        raise_if_misnamed(self.queries, world=self.world, at=self.at, **arguments)


def _term(label: str | None) -> str | None:
    return None if label is None else term_of(label)
