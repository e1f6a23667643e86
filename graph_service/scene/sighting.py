"""A sighting: an observation once it belongs to a session, a track and a time. This is what is stored as the truth."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from perception.geometry import conjugate, rotate
from perception.observation import AttributeValue, Quaternion, Vector

NO_SIZE: Vector = (0.0, 0.0, 0.0)
NO_ROTATION: Quaternion = (1.0, 0.0, 0.0, 0.0)

Kind = Literal["seen", "laid out", "taken", "missed", "moving"]
"""`taken`: picked up by someone who is not tracked. The last two are derived, and redone by each rebuild:
`missed`, a look covered its place and it was not there; `moving`, from here on it is in the frames."""


class Sighting(NamedTuple):
    """Stored as a JSON list in this order, so fields are only ever added at the end."""

    time_us: int
    kind: Kind
    session: int = 0
    track: int = 0
    label: str = ""
    x: float = 0.0
    y: float = 0.0
    z: float | None = None
    size: Vector | None = None
    rotation: Quaternion | None = None
    facing_deg: float | None = None
    confidence: float | None = None
    uncertainty: float | None = None
    attributes: dict[str, AttributeValue | None] = {}  # noqa: RUF012  (never changed in place)
    matched: bool = False
    """It had no lasting id, so it was matched by geometry."""

    @property
    def is_derived(self) -> bool:
        return self.kind in ("missed", "moving")

    def says_the_same_as(self, other: "Sighting") -> bool:
        """Whatever its time, session and track."""
        return (
            self.kind == other.kind and self[4:-2] == other[4:-2] and same_attributes(self.attributes, other.attributes)
        )

    def settled(self) -> "Sighting":
        """With its defaults filled in and no unknown attributes, as a frame stores it."""
        size, rotation = self.size or NO_SIZE, self.rotation or NO_ROTATION
        z = standing_z(size, rotation) if self.z is None else self.z
        attributes = {name: value for name, value in self.attributes.items() if value is not None}
        return Sighting._make((*self[:7], z, size, rotation, *self[10:13], attributes, self.matched))

    @classmethod
    def from_json(cls, values: list[Any]) -> "Sighting":
        return cls(*as_tuples(values))


def same_attributes(a: Mapping[str, object], b: Mapping[str, object]) -> bool:
    """Unlike ==, it tells true from 1."""
    return a == b and all(isinstance(value, bool) == isinstance(b[name], bool) for name, value in a.items())


def as_tuples(values: list[Any]) -> list[Any]:
    return [tuple(value) if isinstance(value, list) else value for value in values]


def standing_z(size: Vector, rotation: Quaternion) -> float:
    """The height of the centre of a box that stands on z = 0."""
    if rotation[1] == rotation[2] == 0:
        return size[2] / 2
    up = rotate(conjugate(rotation), (0.0, 0.0, 1.0))
    return sum(abs(share) * extent for share, extent in zip(up, size, strict=True)) / 2
