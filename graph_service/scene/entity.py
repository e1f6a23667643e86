"""An entity, as readers see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from graph_service.database.connection import Queries
from graph_service.scene.clock import optional_datetime
from graph_service.scene.pose import yaw_deg_of
from perception.observation import AttributeValue, Observation, Quaternion, Vector

Status = Literal["present", "absent", "lost"]


@dataclass(frozen=True, slots=True)
class Entity:
    """A box in metres, or a point where its size is zero. One that is not present is where it was last seen."""

    id: str
    label: str
    status: Status
    position: Vector
    size: Vector
    rotation: Quaternion
    facing_deg: float | None
    confidence: float | None
    uncertainty: float | None
    last_seen: datetime | None
    """None for an entity that comes from a layout."""
    attributes: dict[str, AttributeValue]

    @property
    def yaw_deg(self) -> float | None:
        """None for a tilted box."""
        return yaw_deg_of(self.rotation) if self.rotation[1] == self.rotation[2] == 0 else None

    def as_row(self) -> dict[str, Any]:
        """A row of the observation table that loads as this entity."""
        row: dict[str, Any] = {"id": self.id, "label": self.label, **dict(zip("xyz", self.position, strict=True))}
        if any(self.size):
            row |= zip(("length", "width", "height"), self.size, strict=True)
        if self.yaw_deg is None:
            row |= zip(("qw", "qx", "qy", "qz"), self.rotation, strict=True)
        elif any(self.size) or self.yaw_deg:
            row["yaw_deg"] = self.yaw_deg
        stated = {
            "facing_deg": self.facing_deg,
            "confidence": self.confidence,
            "uncertainty": self.uncertainty,
            "time": self.last_seen and self.last_seen.isoformat(),
        }
        row |= {column: value for column, value in stated.items() if value is not None}
        return row | {name: value for name, value in sorted(self.attributes.items()) if name not in row}

    def as_observation(self) -> Observation:
        return Observation(
            self.label, *self.position, self.size, self.rotation, self.facing_deg, self.id,
            None, None, None, self.confidence, self.uncertainty, dict(self.attributes),
        )  # fmt: skip

    @classmethod
    def from_description(cls, values: Sequence[Any]) -> "Entity":
        """From the list that `fragments/description.cypher` gives."""
        id_, label, status, centre, size, rotation, facing_deg, confidence, uncertainty, seen_us, attributes = values
        return cls(
            id_, label, status, tuple(centre), tuple(size), tuple(rotation),
            facing_deg, confidence, uncertainty, optional_datetime(seen_us), dict(attributes),
        )  # fmt: skip


def read_entities(queries: Queries, world: str, ids: Sequence[str]) -> list[Entity]:
    """Those that exist, in the order given and as they now stand, whether present or not."""
    [row] = queries.run("reads/entities", world=world, ids=ids)
    return [Entity.from_description(each) for each in row["entities"]]
