"""The `World` node, as a writer holds it: locked, changed in memory, and saved with the transaction."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from math import hypot
from typing import Any

from graph_service import __version__
from graph_service.database.connection import Queries, Transaction
from graph_service.errors import BadInput
from graph_service.scene.changes import Changes
from graph_service.scene.clock import DAWN_US, US_PER_S, wall_clock_us
from graph_service.scene.unit import LengthUnit
from graph_service.scene.vocabulary import Vocabulary, vocabulary_with

REPLAYER_SILENCE_US = 60 * US_PER_S
"""After this long, a replay is taken to have been cut short, and the next live write takes it over."""

_LONGEST_NAME = 256
# Relinking one entity by search costs about what fifty cost when the whole world is relinked in bulk.
_BULK_ADVANTAGE = 50
_STALE_EDGES_RANGE = (500, 20_000)
_WORTH_BULK = 12


@dataclass
class WorldRecord:
    name: str
    version: int | None = None
    """Each transaction that locks the world gives it another."""
    previous_version: int | None = None
    """The one that this transaction found."""
    history_version: int | None = None
    """The version that last did more to history than add moving things' frames."""
    unit: LengthUnit = "m"
    view_deg: float | None = None
    """The direction from which left and right are meant, where its source has only one."""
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
    movers_linked_us: int = 0
    retention_us: int | None = None
    horizon_us: int | None = None
    """History before this time has been dropped."""
    own_vocabulary: str = "{}"
    vocabulary_release: str | None = None
    last_moment_us: int | None = None
    """The newest time at which a still thing was sighted or laid out."""
    sought_terms: list[str] = field(default_factory=list)
    """The words for all that a detector has looked for here."""
    unsought_movers: list[str] = field(default_factory=list)
    """Once one has, the words for the moving things that none has looked for."""
    has_zones: bool = False
    rules_serial: int | None = None
    """Changes whenever the rules, or the labels they name, do. None while there are no rules."""
    rule_needs: list[str] = field(default_factory=list)
    """The optional parts of the evaluation that some rule has needed."""
    outcomes_stale: bool = False
    replay_us: list[int] = field(default_factory=list)
    """From, until and a serial: history whose incidents have yet to be worked out again. Empty where there is none."""
    replay_everything: bool = False
    replayer_heard_us: int = 0
    """When, by the wall clock, whoever is replaying that history last said so."""
    has_routes: bool = False
    routes_stale: bool = False
    layout_changed_us: int = DAWN_US
    """The newest time at which a still thing's state began."""
    layout_serial: int = 0
    episode_count: int = 0
    event_count: int = 0
    announced_silences: list[str] = field(default_factory=list)
    changes: Changes = field(default_factory=Changes, init=False)
    _saved: dict[str, Any] = field(default_factory=dict, init=False)

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "WorldRecord":
        world = cls(**{key: value for key, value in stored.items() if key in _STORED})
        world._saved = vars(world).copy()
        return world

    def save(self, transaction: Transaction) -> None:
        """Lists must be replaced, not changed in place, for this to notice."""
        if changed := {key: value for key in _STORED if (value := getattr(self, key)) != self._saved[key]}:
            transaction.run("writes/save_world", world=self.name, changed=changed)
            self._saved |= changed

    @property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_with(self.own_vocabulary)

    @property
    def latest_us(self) -> int:
        """The clock, or a later layout."""
        return max(DAWN_US if each is None else each for each in (self.clock_us, self.last_moment_us))

    @property
    def is_behind(self) -> bool:
        """Something that a watcher derives has been left for later."""
        return self.rules_serial is not None and bool(self.replay_us or self.outcomes_stale or self.routes_stale)

    @property
    def is_being_replayed(self) -> bool:
        return bool(self.replay_us) and abs(wall_clock_us() - self.replayer_heard_us) < REPLAYER_SILENCE_US

    def pass_time_to(self, time_us: int) -> None:
        """A frame with nobody in it still says that time has passed."""
        if self.clock_us is None or time_us > self.clock_us:
            self.clock_us = time_us
            self.changes.touch(time_us, time_us)

    def require_unit(self, unit: LengthUnit) -> None:
        """Only a world that holds nothing yet can become a page's."""
        if self.unit == "px" != unit:
            raise BadInput(
                f'World "{self.name}" is a web page, in CSS pixels, and only measuring the page changes it. '
                "Give things that are in metres a --world of their own."
            )
        if self.unit != unit and (self.session_count or self.has_zones or self.rules_serial is not None):
            raise BadInput(
                f'World "{self.name}" is a place, in metres, and a page is in CSS pixels. Give it a --world of its own.'
            )

    def note_history_rewritten(self) -> None:
        """So that a read of the past that is under way begins again."""
        self.history_version = self.version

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
            words = {"name": label, "terms": sorted(meaning.terms)}
            rows.append(words | {"top_speed": meaning.top_speed, "usual_reach": usual_reach})
        if rows:
            [row] = transaction.run("writes/labels", world=self.name, labels=rows)
            self.changes.new_labels |= row["any_new"]

    def publish_vocabulary(self, transaction: Transaction) -> None:
        [row] = transaction.run("writes/vocabulary", world=self.name, terms=self.vocabulary.terms)
        self.declare_labels(transaction, row["labels"])
        self.vocabulary_release = __version__


_STORED = frozenset(each.name for each in fields(WorldRecord) if each.init)


def read_world(queries: Queries, name: str) -> WorldRecord | None:
    """A copy to read from. It holds no lock."""
    rows = queries.run("reads/world", world=name)
    return WorldRecord.from_stored(rows[0]["stored"]) if rows else None


def check_name(name: str) -> None:
    if not 0 < len(name) <= _LONGEST_NAME or name != name.strip() or not name.isprintable():
        raise BadInput(f"A world's name is 1 to {_LONGEST_NAME} printable characters, with no space at either end.")
