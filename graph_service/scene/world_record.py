"""The `World` node, as a writer holds it: locked, changed in memory, and saved with the transaction."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from math import hypot
from typing import Any, TypeVar

from graph_service import __version__
from graph_service.database.connection import Database, Queries, Transaction, raise_if_misnamed
from graph_service.errors import BadInput
from graph_service.scene.clock import DAWN_US
from graph_service.scene.vocabulary import Vocabulary, vocabulary_with

T = TypeVar("T")

_LONGEST_NAME = 256
# Relinking one entity by search costs about what fifty cost when the whole world is relinked in bulk.
_BULK_ADVANTAGE = 50
_STALE_EDGES_RANGE = (500, 20_000)
_WORTH_BULK = 12


@dataclass
class WorldRecord:
    name: str
    clock_us: int | None = None
    """The newest time stated in the world."""
    complete_since_us: int = DAWN_US
    """A moving thing not seen since then was missed by a complete look."""
    longest_hold_us: int = 0
    largest_uncertainty: float = 0.0
    entity_count: int = 0
    session_count: int = 0
    serial: int = 0
    """The last number given to a track, frame, mover, action or correction."""
    last_made_up_id: int = 0
    first_layout_session: int | None = None
    last_written_session: int | None = None
    unfinished_loads: list[int] = field(default_factory=list)
    has_aliases: bool = False
    last_look_us: int | None = None
    stale_edges: list[str] = field(default_factory=list)
    all_edges_stale: int | None = None
    """A serial, so that a relink can tell whether it is still the newest that was asked for."""
    edges_refreshed_us: int = 0
    retention_us: int | None = None
    horizon_us: int | None = None
    """History before this time has been dropped."""
    own_vocabulary: str = "{}"
    vocabulary_release: str | None = None

    @property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_with(self.own_vocabulary)

    def next_serial(self) -> int:
        self.serial += 1
        return self.serial

    def holds(self, seen_us: int, hold_us: int) -> bool:
        """Whether a moving thing last seen then is still present."""
        return seen_us + hold_us >= (self.clock_us or seen_us) and seen_us >= self.complete_since_us

    def mark_edges_stale(self, ids: Iterable[str]) -> None:
        stale = {*self.stale_edges, *ids}
        fewest, most = _STALE_EDGES_RANGE
        is_all_new = len(stale) >= max(self.entity_count, _WORTH_BULK)
        if is_all_new or len(stale) > min(max(self.entity_count // _BULK_ADVANTAGE, fewest), most):
            self.stale_edges, self.all_edges_stale = [], self.next_serial()
        else:
            self.stale_edges = sorted(stale)

    def declare_labels(self, transaction: Transaction, labels: Iterable[str]) -> None:
        """Stores what each label means, where procedures can read it."""
        rows = []
        for label in labels:
            meaning = self.vocabulary.meaning(label)
            usual_reach = hypot(*meaning.size[:2]) / 2 if meaning.size else 0.0
            terms = sorted(meaning.terms)
            rows.append({"name": label, "terms": terms, "top_speed": meaning.top_speed, "usual_reach": usual_reach})
        if rows:
            transaction.run("writes/labels", world=self.name, labels=rows)

    def publish_vocabulary(self, transaction: Transaction) -> None:
        [row] = transaction.run("writes/vocabulary", world=self.name, terms=self.vocabulary.terms)
        self.declare_labels(transaction, row["labels"])
        self.vocabulary_release = __version__


_FIELDS = frozenset(each.name for each in fields(WorldRecord))


def read_world(queries: Queries, name: str) -> WorldRecord | None:
    """A copy to read from. It holds no lock."""
    rows = queries.run("reads/world", world=name)
    return _record(rows[0]["stored"]) if rows else None


def check_name(name: str) -> None:
    if not 0 < len(name) <= _LONGEST_NAME or name != name.strip() or not name.isprintable():
        raise BadInput(f"A world's name is 1 to {_LONGEST_NAME} printable characters, with no space at either end.")


def _record(stored: Mapping[str, Any]) -> WorldRecord:
    return WorldRecord(**{key: value for key, value in stored.items() if key in _FIELDS})


def change_world(
    database: Database, name: str, change: Callable[[Transaction, WorldRecord], T], *, create: bool = False
) -> T:
    """Runs `change` in one transaction, under the world's lock. It may be run again, as `Database.write` says."""
    check_name(name)

    def work(transaction: Transaction) -> T:
        [row] = transaction.run("writes/lock_world", world=name)
        if row["stored"]["writes"] == 1 and not create:
            raise _NoSuchWorld
        if row["being_deleted"]:
            raise BadInput(f'World "{name}" is being deleted. If that was interrupted, delete it again.')
        world = _record(row["stored"])
        before = vars(world).copy()
        if world.vocabulary_release != __version__:
            world.publish_vocabulary(transaction)
        result = change(transaction, world)
        changed = {key: value for key, value in vars(world).items() if value != before[key]}
        transaction.run("writes/save_world", world=name, changed=changed)
        return result

    try:
        return database.write(work)
    except _NoSuchWorld:
        raise_if_misnamed(database, world=name)
        return change_world(database, name, change)


class _NoSuchWorld(Exception):
    """Rolls back the node that locking has just created."""
