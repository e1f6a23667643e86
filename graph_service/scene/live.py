"""Live input: each call is one transaction for each world it names, and returns once that is committed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any
from uuid import NAMESPACE_URL, uuid4, uuid5

from graph_service.database.connection import Transaction
from graph_service.errors import BadInput
from graph_service.scene import edges, retention, sessions
from graph_service.scene.clock import US_PER_S, wall_clock_us
from graph_service.scene.coverage import Coverage, Look
from graph_service.scene.dossier import acquaintances_in
from graph_service.scene.editor import Editor
from graph_service.scene.looks import mark_missed, record_look
from graph_service.scene.unit import LengthUnit
from graph_service.scene.world_record import WorldRecord, check_name
from graph_service.scene.writer import Batch, Written, write_batch
from graph_service.telemetry import metrics, span
from perception.observation import Observation
from perception.source import Source

if TYPE_CHECKING:
    from perception.streams import Delivery

MAX_LIVE_ROWS = 50_000

# One frame in which a detector misses a pallet must not make it absent, so a stream's look lasts this long.
STREAM_LOOK_US = 5 * US_PER_S
_CURRENT_US = 60 * US_PER_S
USUAL_SILENCE_S = 10.0


@dataclass
class Observed:
    observations: int = 0
    entities: int = 0
    ids: list[str | None] = field(default_factory=list)
    """The entity of each row. None for a row that is older than the history that its world keeps."""
    incidents_opened: list[Any] = field(default_factory=list)

    @property
    def expired(self) -> int:
        return self.ids.count(None)


@dataclass(frozen=True)
class Feed:
    """Who is speaking. Calls that name the same `run` share a session, and so a tracker's counters."""

    kind: sessions.Kind
    name: str
    source: Source
    coverage: Coverage | None = None
    run: str | None = None
    unit: LengthUnit = "m"


@dataclass(frozen=True)
class Committed:
    ids: list[str | None]
    relink: bool
    relink_whole: bool
    world: WorldRecord
    movers_to_relink: Sequence[str] = ()


def observe(editor: Editor, default_world: str, observations: Sequence[Observation], feed: Feed) -> Observed:
    """With coverage, the call is one look."""
    arrival_us = wall_clock_us()
    stamped = [seen._replace(time_us=arrival_us) if seen.time_us is None else seen for seen in observations]
    by_world = _by_world(stamped, default_world) or {default_world: []}
    for name, rows in by_world.items():
        editor.database.require_world(name)
        _check_addressing(name, rows)
    result = Observed(len(stamped))
    ids: dict[str, Iterator[str | None]] = {}
    for name, rows in by_world.items():
        times_us = [seen.time_us or 0 for seen in rows] or [arrival_us]
        committed = _write(editor, name, rows, feed, (min(times_us), max(times_us)) if feed.coverage else None)
        ids[name] = iter(committed.ids)
        result.entities += len(set(committed.ids) - {None})
        result.incidents_opened += committed.world.changes.incidents_opened
    result.ids = [next(ids[seen.world or default_world]) for seen in stamped]
    return result


def follow(editor: Editor, default_world: str, deliveries: Iterable["Delivery"], feed: Feed) -> Iterator["Delivery"]:
    """Writes a stream, and yields each delivery once it is committed and acknowledged."""
    feed = Feed(feed.kind, feed.name, feed.source, feed.coverage, feed.run or uuid4().hex)
    looking_since_us: dict[str, int] = {}
    try:
        for delivery in map(_without_misaddressed, deliveries):
            for name, rows in _by_world(delivery.observations, default_world).items():
                times_us = [seen.time_us or 0 for seen in rows]
                period = (looking_since_us.setdefault(name, min(times_us)), max(times_us))
                look_ends = feed.coverage is not None and period[1] - period[0] >= STREAM_LOOK_US
                _write(editor, name, rows, feed, period if look_ends else None)
                if look_ends:
                    looking_since_us[name] = period[1]
            if not delivery.observations and not delivery.rejected:
                for name in looking_since_us:
                    _write(editor, name, [], feed, None)
            delivery.acknowledge()
            yield delivery
    except KeyboardInterrupt:
        pass
    for name in looking_since_us:
        edges.refresh_edges(editor, name)


def subscriber_id(editor: Editor, world: str, topic: str) -> str:
    """The same for each run, so that the broker keeps what is missed; and another for each store, world and topic."""
    store = editor.database.settings.neo4j_uri or str(editor.database.settings.home)
    return f"groundgraph-{uuid5(NAMESPACE_URL, repr((store, world, topic))).hex}"


def _by_world(observations: Sequence[Observation], default_world: str) -> dict[str, list[Observation]]:
    by_world: defaultdict[str, list[Observation]] = defaultdict(list)
    for seen in observations:
        by_world[seen.world or default_world].append(seen)
    return by_world


def _check_addressing(name: str, rows: list[Observation]) -> None:
    check_name(name)
    if any(seen.world for seen in rows) and not all(seen.world for seen in rows):
        named = [(seen.id, seen.time_us) for seen in rows if seen.id is not None]
        if len(set(named)) < len(named):
            raise BadInput(f'One id occurs twice at one time in world "{name}". Give each thing its own id.')


def _without_misaddressed(delivery: "Delivery") -> "Delivery":
    """A message that stopped the stream would be sent again at every restart, and stop it again."""
    for name in {seen.world for seen in delivery.observations if seen.world}:
        try:
            check_name(name)
        except BadInput as error:
            others = [seen for seen in delivery.observations if seen.world != name]
            rejected = [*delivery.rejected, f"The rows for world {name!r} were left out. {error}"]
            delivery = replace(delivery, observations=others, rejected=rejected)
    return delivery


def _write(editor: Editor, name: str, rows: list[Observation], feed: Feed, look: tuple[int, int] | None) -> Committed:
    return commit(editor, name, partial(_commit, rows, feed, look))


def commit(editor: Editor, name: str, change: Callable[[Transaction, WorldRecord], Committed]) -> Committed:
    """Makes the change, and then does what it left for later."""
    with span("frame"):
        committed = editor.change(name, change, create=True)
    world = committed.world
    metrics.FRAMES.add(1)
    metrics.OBSERVATIONS.add(len(committed.ids), "live")
    metrics.INCIDENTS.add(len(world.changes.incidents_opened))
    if world.is_behind and not world.unfinished_loads and not world.is_being_replayed:
        editor.catch_up(name)
    if retention.is_due(world):
        retention.drop_expired(editor, name)
    if committed.relink:
        edges.refresh_edges(editor, name, whole_if_stale=committed.relink_whole)
    elif committed.movers_to_relink:
        edges.relink_movers_later(editor, name, committed.movers_to_relink)
    return committed


def _commit(
    rows: list[Observation], feed: Feed, period: tuple[int, int] | None, transaction: Transaction, world: WorldRecord
) -> Committed:
    whole_was_stale = world.all_edges_stale
    world.changes.is_live = True
    session = sessions.continue_or_begin(transaction, world, feed.kind, feed.name, feed.coverage, feed.run)
    whole_look = feed.coverage if feed.kind == "observe" else None
    batch = Batch(
        rows, session, round(feed.source.hold_s * US_PER_S), must_report=feed.source.must_report, whole_look=whole_look
    )
    missed: list[str] = []
    with acquaintances_in(world) as known:
        written = write_batch(transaction, world, replace(batch, unit=feed.unit, acquaintances=known))
        _note_heard(transaction, world, session, rows, feed)
        if period is not None and feed.coverage is not None:
            look = Look(session, *period, feed.coverage)
            missed = record_look(transaction, world, look)
            mark_missed(transaction, world, look, missed)
    return linked(transaction, world, written, missed, whole_was_stale)


def linked(
    transaction: Transaction, world: WorldRecord, written: Written, missed: Sequence[str], whole_was_stale: int | None
) -> Committed:
    return Committed(
        written.ids,
        relink=written.rearranged or bool(missed) or edges.is_due(world),
        relink_whole=world.all_edges_stale != whole_was_stale,
        movers_to_relink=edges.relink_movers(transaction, world),
        world=world,
    )


def _note_heard(
    transaction: Transaction, world: WorldRecord, session: int, rows: list[Observation], feed: Feed
) -> None:
    """A source that reports on the present is expected to go on. An empty frame says that it sees nobody."""
    now_us, labels = wall_clock_us(), {seen.label for seen in rows}
    is_current = bool(rows) and abs(now_us - (rows[-1].time_us or 0)) <= _CURRENT_US
    keeps_watch = feed.kind == "stream" or any(world.vocabulary.meaning(label).moves for label in labels)
    silence_s = feed.source.silence_s or max(USUAL_SILENCE_S, 2 * feed.source.hold_s)
    if rows and not is_current:
        return
    moving_us = [seen.time_us or 0 for seen in rows if world.vocabulary.meaning(seen.label).moves]
    lag_us = (world.clock_us or 0) - max(moving_us) if moving_us else 0
    watched = transaction.run(
        "writes/source_heard",
        world=world.name,
        session=session,
        now_us=now_us,
        silence_us=round(silence_s * US_PER_S),
        starts_watch=is_current and keeps_watch,
        labels=list(labels),
        # What it reports is then lost on arrival, and must not read as nobody being there.
        lag_us=lag_us if lag_us > feed.source.hold_s * US_PER_S else None,
    )
    if watched and not rows:
        world.clock_us = max(now_us, world.clock_us or now_us)
        world.changes.touch(world.clock_us, world.clock_us)
