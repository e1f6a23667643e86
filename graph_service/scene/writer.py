"""Writes one batch of observations into a world, inside one transaction."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from graph_service.database.connection import Transaction
from graph_service.scene import frames
from graph_service.scene.aliases import resolve_aliases
from graph_service.scene.cargo import cargo_following
from graph_service.scene.clock import wall_clock_us
from graph_service.scene.coverage import Coverage
from graph_service.scene.dossier import Acquaintances, Dossier, TrackKey, read_dossiers
from graph_service.scene.frames import FrameRow
from graph_service.scene.made_up_ids import reserve_made_up_ids
from graph_service.scene.nodes import NodeWriter
from graph_service.scene.rebuild import History, belief_of, read_histories, rebuild
from graph_service.scene.sighting import Kind, Sighting
from graph_service.scene.standing import Standings, give_bodies
from graph_service.scene.unit import LengthUnit
from graph_service.scene.world_record import WorldRecord
from perception.observation import Observation, Vector


@dataclass(frozen=True)
class Batch:
    """Observations of one session, all with a time or all without."""

    observations: Sequence[Observation]
    session: int
    hold_us: int = 0
    layout_us: int | None = None
    """From when rows with no time hold."""
    kind: Kind = "seen"
    as_states: bool = False
    """File even moving things as states, which hold until something newer is known."""
    records_unchanged: bool = False
    """Even a layout row that changes nothing is stored: a look follows, or late data may yet come before it."""
    more_to_come: bool = False
    must_report: bool = False
    """Its moving things are tagged, so losing one is a fault and not a walk out of view."""
    whole_look: Coverage | None = None
    """Set when this batch is all that the look saw, so that what it lacks may have moved."""
    taken: Collection[str] = ()
    """Entities that earlier batches of this same frame were matched to."""
    unit: LengthUnit = "m"
    acquaintances: Acquaintances | None = None


@dataclass
class Written:
    ids: list[str | None] = field(default_factory=list)
    """The entity of each observation. None for a row from before the retained history, which was not stored."""
    rearranged: bool = False
    """A still thing was added or stated to be somewhere."""


class _Pending(NamedTuple):
    dossier: Dossier
    track: TrackKey
    sighting: Sighting


def write_batch(transaction: Transaction, world: WorldRecord, batch: Batch) -> Written:
    world.require_unit(batch.unit)
    world.changes.more_to_come = batch.more_to_come
    return _BatchWriter(transaction, world, batch).write()


class _BatchWriter:
    def __init__(self, transaction: Transaction, world: WorldRecord, batch: Batch) -> None:
        self._transaction = transaction
        self._world = world
        self._batch = batch
        self._nodes = NodeWriter(transaction, world, batch.session)
        self._dossiers: dict[str, Dossier] = {}
        self._velocities: dict[str, Vector] = {}
        self._holds_us: dict[str, int] = {}
        self._tagged: set[str] = set()
        self._standings = Standings(transaction, world.name)
        self._written = Written()

    def write(self) -> Written:
        transaction, world = self._transaction, self._world
        still, moving = self._sightings([seen for seen in self._batch.observations if self._is_retained(seen)])
        moving = self._without_stored_rows(moving)
        since_us = self._first_changes(still, moving)
        histories = read_histories(transaction, world, self._dossiers, since_us)
        still = [pending for pending in still if self._is_news(pending.sighting, histories[pending.dossier.id])]
        if not still and not moving:
            return self._written

        times_us = [pending.sighting.time_us for pending in (*still, *moving)]
        if self._batch.layout_us is None:
            world.clock_us = max(times_us) if world.clock_us is None else max(world.clock_us, *times_us)
        for pending in still:
            histories[pending.dossier.id].sightings.append(self._tracked(pending))
        changed = {pending.dossier.id for pending in (*still, *moving)}
        rebuilt = {entity_id: history for entity_id, history in histories.items() if entity_id in changed}
        if self._batch.layout_us is not None:
            give_bodies(transaction, world.name, ((pending.dossier, pending.sighting) for pending in still))
        placed = self._write_frames(moving, rebuilt)
        rebuild(transaction, world, list(rebuilt.values()), self._nodes)
        self._nodes.flush()
        self._write_tracks_and_session(min(times_us), max(times_us), len(times_us))
        self._remember(placed)
        self._written.rearranged = any(pending.dossier.is_new or not pending.sighting.matched for pending in still)
        return self._written

    def _is_retained(self, seen: Observation) -> bool:
        horizon_us = self._world.horizon_us
        return horizon_us is None or seen.time_us is None or seen.time_us >= horizon_us

    def _sightings(self, observations: Sequence[Observation]) -> tuple[list[_Pending], list[_Pending]]:
        """Those to be filed as states, and those to be filed in frames."""
        batch, world = self._batch, self._world
        stated_ids = [seen.id for seen in observations]
        if world.has_aliases:
            observations, self._tagged = resolve_aliases(self._transaction, world.name, observations)
        reserve_made_up_ids(world, observations)
        named = observations
        if any(seen.id is None for seen in observations):
            from graph_service.scene.identity import identify  # scipy is slow to import

            named, self._velocities, self._holds_us = identify(
                self._transaction, world, observations, batch.session, batch.layout_us, batch.hold_us,
                whole_look=batch.whole_look, taken=batch.taken,
            )  # fmt: skip
        ids = [seen.id or "" for seen in named]
        self._read_dossiers(ids)
        in_turn = iter(ids)
        self._written.ids = [next(in_turn) if self._is_retained(seen) else None for seen in batch.observations]

        kind: Kind = batch.kind if batch.layout_us is None else "laid out"
        may_move = batch.layout_us is None and not batch.as_states
        still: list[_Pending] = []
        moving: list[_Pending] = []
        carriers = []
        for seen, entity_id, stated_id in zip(named, ids, stated_ids, strict=True):
            dossier = self._dossiers[entity_id]
            moves = may_move and world.vocabulary.meaning(dossier.corrected_label or seen.label).moves
            pending = self._pending(dossier, seen, kind, moves, stated_id)
            (moving if moves else still).append(pending)
            if dossier.carrying and kind != "taken":
                carriers.append((dossier.carrying, pending.sighting, moves))
        if carriers:
            sighted = {(pending.dossier.id, pending.sighting.time_us) for pending in (*still, *moving)}
            cargo = [(item, moves) for load, seen, moves in carriers for item in cargo_following(load, seen)]
            self._read_dossiers(item.id or "" for item, _ in cargo)
            for item, moves in cargo:
                dossier = self._dossiers[item.id or ""]
                if (item.id, item.time_us) not in sighted and not dossier.is_new:
                    (moving if moves else still).append(self._pending(dossier, item, kind, moves, item.id))
        return still, moving

    def _read_dossiers(self, ids: Iterable[str]) -> None:
        unread = [entity_id for entity_id in ids if entity_id not in self._dossiers]
        if known := self._batch.acquaintances:
            for entity_id in unread:
                session, dossier = known.pop(entity_id, (None, None))
                if dossier and session == self._batch.session:
                    self._dossiers[entity_id] = dossier
            unread = [entity_id for entity_id in unread if entity_id not in self._dossiers]
        self._dossiers |= read_dossiers(self._transaction, self._world.name, unread, self._batch.session)

    def _pending(self, dossier: Dossier, seen: Observation, kind: Kind, moves: bool, stated_id: str | None) -> _Pending:
        time_us = self._batch.layout_us if seen.time_us is None else seen.time_us
        assert time_us is not None
        size, rotation, attributes = seen.size, seen.rotation, seen.attributes
        if moves and dossier.has_states:
            # A frame row stands alone. Whatever it has no column for comes from the entity's layout row.
            standing = self._standings.at(dossier, time_us)
            if size is None:
                size, rotation = standing.size, rotation or standing.rotation
            attributes = {**standing.attributes, **attributes}
        sighting = Sighting(
            time_us, kind, self._batch.session, 0, seen.label, seen.x, seen.y, seen.z, size, rotation,
            seen.facing_deg, seen.confidence, seen.uncertainty, attributes, stated_id is None,
        )  # fmt: skip
        track = (stated_id, False) if stated_id else (seen.track_id or dossier.id, seen.track_id is not None)
        return _Pending(dossier, track, sighting.settled() if moves else sighting)

    def _without_stored_rows(self, moving: list[_Pending]) -> list[_Pending]:
        """Loading the same rows again changes nothing."""
        maybe_stored = {
            seen.time_us
            for dossier, _, seen in moving
            if dossier.last_frame_us is not None and seen.time_us <= dossier.last_frame_us
        }
        # Of two rows at one time the later stands, so only repeating that one says nothing new.
        standing = {
            (row.number, row.sighting.time_us): row.sighting
            for row in frames.rows_at(self._transaction, self._world.name, maybe_stored)
        }
        return [
            pending
            for pending in moving
            if (stored := standing.get((pending.dossier.number or 0, pending.sighting.time_us))) is None
            or not stored.says_the_same_as(pending.sighting)
        ]

    @staticmethod
    def _first_changes(still: list[_Pending], moving: list[_Pending]) -> dict[str, int]:
        """For each entity whose states may change, the time from which they may."""
        taking_over = (
            pending
            for pending in moving
            if pending.dossier.has_states
            and (pending.dossier.moving_since_us is None or pending.sighting.time_us < pending.dossier.moving_since_us)
        )
        since_us: dict[str, int] = {}
        for dossier, _, seen in (*still, *taking_over):
            since_us[dossier.id] = min(seen.time_us, since_us.get(dossier.id, seen.time_us))
        return since_us

    def _is_news(self, seen: Sighting, history: History) -> bool:
        if not history.stored:
            return True
        at_that_time = [each for each in history.sightings if each.time_us == seen.time_us and not each.is_derived]
        # Sightings with no id are averaged, so each of them counts once; of others, the last stands.
        repeatable = at_that_time if seen.matched else at_that_time[-1:]
        if seen.kind == "laid out" and not self._batch.records_unchanged and not at_that_time:
            repeatable = [each for start, end, held in history.stored if start <= seen.time_us < end for each in held]
        return not any(each.says_the_same_as(seen) for each in repeatable)

    def _tracked(self, pending: _Pending) -> Sighting:
        dossier, track, seen = pending
        if track not in dossier.tracks:
            dossier.tracks[track] = number = self._world.next_serial()
            dossier.new_tracks = [*(dossier.new_tracks or ()), (number, *track)]
        return Sighting._make((*seen[:3], dossier.tracks[track], *seen[4:]))

    def _write_frames(self, moving: list[_Pending], rebuilt: Collection[str]) -> dict[str, FrameRow]:
        """Gives the rows that are now their entities' newest."""
        rows, newest, reached_back = [], {}, {}
        for pending in moving:
            dossier, time_us = pending.dossier, pending.sighting.time_us
            if self._batch.must_report or dossier.id in self._tagged:
                dossier.must_report = True
            if dossier.number is None:
                dossier.number = self._world.next_serial()
            hold_us = self._holds_us.get(dossier.id, self._batch.hold_us)
            rows.append(FrameRow(dossier.number, hold_us, self._tracked(pending)))
            if dossier.first_frame_us is None or time_us < dossier.first_frame_us:
                dossier.first_frame_us = reached_back[dossier.id] = time_us
            if dossier.last_frame_us is None or time_us >= dossier.last_frame_us:
                dossier.last_frame_us, newest[dossier.id] = time_us, rows[-1]
        frames.append_rows(self._transaction, self._world, rows)
        late_labels = {row.sighting.label for row in rows} - {self._dossiers[entity_id].label for entity_id in newest}
        self._world.declare_labels(self._transaction, late_labels)
        for entity_id, row in newest.items():
            if entity_id not in rebuilt:
                velocity = self._velocities.get(entity_id)
                self._nodes.set_from_frame(self._dossiers[entity_id], belief_of(row), row.hold_us, velocity)
        if firsts := [item for item in reached_back.items() if item[0] not in newest and item[0] not in rebuilt]:
            self._transaction.run("writes/first_frame_times", world=self._world.name, firsts=firsts)
        return newest

    def _remember(self, placed: dict[str, FrameRow]) -> None:
        if (known := self._batch.acquaintances) is not None:
            for entity_id, row in placed.items():
                dossier = self._dossiers[entity_id]
                dossier.is_new, dossier.new_tracks = False, None
                dossier.label = dossier.corrected_label or row.sighting.label
                known[entity_id] = self._batch.session, dossier

    def _write_tracks_and_session(self, first_us: int, last_us: int, count: int) -> None:
        tracks = [[each.id, each.new_tracks] for each in self._dossiers.values() if each.new_tracks and not each.is_new]
        timed = self._batch.layout_us is None
        self._transaction.run(
            "writes/session_progress",
            world=self._world.name,
            session=self._batch.session,
            tracks=tracks,
            observations=count,
            first_us=first_us if timed else None,
            last_us=last_us if timed else None,
            now_us=wall_clock_us(),
        )
        self._world.last_written_session = self._batch.session
