"""Entities in GraphQL. Those of one list are read together, and only if a field needs more than id and label."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from graph_service.errors import NotFound
from graph_service.scene.entity import Entity
from graph_service.world import World


class Siblings:
    def __init__(self, world: World, known: Iterable[Entity] = ()) -> None:
        self._world = world
        self._read = {entity.id: entity for entity in known}
        self._wanted: set[str] = set()

    def node(self, entity_id: str, label: str | None = None) -> "EntityNode":
        self._wanted.add(entity_id)
        return EntityNode(id=entity_id, known_label=label, siblings=self)

    def nodes(self, ids: Sequence[str]) -> list["EntityNode"]:
        return [self.node(entity_id) for entity_id in ids]

    def entity(self, entity_id: str) -> Entity:
        if entity_id not in self._read:
            self._read |= self._world.scene.by_id(list(self._wanted.difference(self._read)))
            self._wanted.clear()
        if entity_id not in self._read:
            raise NotFound(f'"{entity_id}" is not in the world at that time.')
        return self._read[entity_id]


@strawberry.type(description="In the world's unit: metres with z up, or a page's pixels with y down.")
class Point:
    x: float
    y: float
    z: float


@strawberry.type(description="In the world's unit, along the box's own axes. All 0 for a point.")
class Size:
    length: float
    width: float
    height: float


@strawberry.type
class Quaternion:
    w: float
    x: float
    y: float
    z: float


def point(values: Sequence[float]) -> Point:
    return Point(x=values[0], y=values[1], z=values[2])


@strawberry.type(name="Entity")
class EntityNode:
    id: str
    known_label: strawberry.Private[str | None]
    siblings: strawberry.Private[Siblings]

    @property
    def _entity(self) -> Entity:
        return self.siblings.entity(self.id)

    @strawberry.field
    def label(self) -> str:
        return self.known_label or self._entity.label

    @strawberry.field(description="present, absent or lost. One that is not present is where it was last seen.")
    def status(self) -> str:
        return self._entity.status

    @strawberry.field(description="The centre.")
    def position(self) -> Point:
        return point(self._entity.position)

    @strawberry.field
    def size(self) -> Size:
        length, width, height = self._entity.size
        return Size(length=length, width=width, height=height)

    @strawberry.field
    def rotation(self) -> Quaternion:
        w, x, y, z = self._entity.rotation
        return Quaternion(w=w, x=x, y=y, z=z)

    @strawberry.field(description="Counter-clockwise from +x. Null for a tilted box.")
    def yaw_deg(self) -> float | None:
        return self._entity.yaw_deg

    @strawberry.field
    def facing_deg(self) -> float | None:
        return self._entity.facing_deg

    @strawberry.field
    def confidence(self) -> float | None:
        return self._entity.confidence

    @strawberry.field(description="The true position is within this many metres, 95 times in 100.")
    def uncertainty(self) -> float | None:
        return self._entity.uncertainty

    @strawberry.field(description="Null for an entity that comes from a layout.")
    def last_seen(self) -> datetime | None:
        return self._entity.last_seen

    @strawberry.field
    def attributes(self) -> JSON:
        return JSON(self._entity.attributes)


@strawberry.type
class Neighbour:
    distance: float = strawberry.field(description="The gap between surfaces, in the world's unit.")
    entity: EntityNode


@strawberry.type
class EntityPage:
    items: list[EntityNode]
    next: str | None = strawberry.field(description="Pass it as `after` for the next page. Null on the last page.")
    read: strawberry.Private[list[Entity]]

    @strawberry.field(description="The same page as observation rows: much faster than fields, for bulk geometry.")
    def rows(self) -> JSON:
        return JSON([entity.as_row() for entity in self.read])


@strawberry.type
class LabelCount:
    label: str
    count: int
