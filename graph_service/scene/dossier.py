"""What a writer keeps on an `Entity` node besides the belief itself."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from graph_service.database.connection import Queries
from graph_service.scene.world_record import WorldRecord

TrackKey = tuple[str, bool]
"""What the source called it, and whether that is a tracker's counter."""

_KEPT = (
    "number",
    "first_frame_us",
    "last_frame_us",
    "moving_since_us",
    "corrected_label",
    "standing",
    "carrying",
    "must_report",
)


@dataclass(slots=True)
class Dossier:
    id: str
    is_new: bool = True
    label: str | None = None
    number: int | None = None
    """How frames name it. Only entities that are in frames have one."""
    first_frame_us: int | None = None
    last_frame_us: int | None = None
    moving_since_us: int | None = None
    """Where it has states too: when the frames last took over from them."""
    corrected_label: str | None = None
    standing: str | None = None
    """Where it has states too: their last size, rotation and attributes as JSON, which fill in its frame rows."""
    carrying: str | None = None
    must_report: bool | None = None
    tracks: dict[TrackKey, int] = field(default_factory=dict)
    """Its tracks in the writing session."""
    new_tracks: list[tuple[int, str, bool]] | None = None

    @property
    def has_states(self) -> bool:
        return not self.is_new and (self.number is None or self.standing is not None)

    def kept_properties(self) -> dict[str, Any]:
        if self.number is None and self.corrected_label is None and self.carrying is None:
            return {}
        return {name: value for name in _KEPT if (value := getattr(self, name)) is not None}


Acquaintances = dict[str, tuple[int, Dossier]]
"""By id, the session that last put a moving thing in a frame, and its dossier as that left it."""

_MOST_ACQUAINTANCES = 50_000
_MOST_WORLDS = 64
_acquaintances: dict[str, tuple[int | None, Acquaintances]] = {}


@contextmanager
def acquaintances_in(world: WorldRecord) -> Iterator[Acquaintances]:
    """Saves a live source from reading back what it wrote a frame ago. Any other write to the world empties it."""
    version, known = _acquaintances.pop(world.name, (None, {}))
    if version != world.previous_version or len(known) > _MOST_ACQUAINTANCES:
        known = {}
    yield known
    if len(_acquaintances) >= _MOST_WORLDS:
        _acquaintances.clear()
    if not world.changes.rebuilt:
        _acquaintances[world.name] = world.version, known


def read_dossiers(queries: Queries, world: str, ids: Iterable[str], session: int = 0) -> dict[str, Dossier]:
    """A dossier for each id; a new one for an id that the world does not have."""
    dossiers = {entity_id: Dossier(entity_id) for entity_id in ids}
    if dossiers:
        [row] = queries.run("reads/dossiers", world=world, ids=list(dossiers), session=session)
        for entity_id, label, *kept, tracks in row["dossiers"]:
            numbers = {(key, is_counter): number for key, is_counter, number in tracks}
            dossiers[entity_id] = Dossier(entity_id, False, label, *kept, tracks=numbers)  # type: ignore[misc]
    return dossiers
