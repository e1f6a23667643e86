"""Gives an entity to each observation that came with no lasting id."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from graph_service.database.connection import Transaction
from graph_service.scene.clock import US_PER_S, as_at
from graph_service.scene.coverage import Coverage
from graph_service.scene.made_up_ids import make_up_id
from graph_service.scene.matching import MOVED_GATE_M, Thing, gate_of, match_in_place, match_moved
from graph_service.scene.sighting import NO_ROTATION, NO_SIZE, standing_z
from graph_service.scene.timeline import STILL_GATE_M
from graph_service.scene.world_record import WorldRecord
from perception.observation import Observation, Vector

_TILE_M = 8.0
# Over a shorter time than this, a step says more about the sensor's noise than about speed.
_STEADY_VELOCITY_US = 400_000


def identify(
    transaction: Transaction,
    world: WorldRecord,
    observations: Sequence[Observation],
    session: int,
    layout_us: int | None,
    hold_us: int,
    *,
    whole_look: Coverage | None,
    taken: Collection[str],
) -> tuple[list[Observation], dict[str, Vector], dict[str, int]]:
    """The observations, each with its entity's id; and the velocities and holds of the movers they joined."""
    identifier = _Identifier(transaction, world, session, None if layout_us is not None else hold_us)
    named = list(observations)

    def time_of(index: int) -> int:
        return (named[index].time_us if layout_us is None else layout_us) or 0

    frames = [(time_us, list(indexes)) for time_us, indexes in groupby(sorted(range(len(named)), key=time_of), time_of)]
    identifier.read_known([seen for seen in observations if seen.id is None])
    for time_us, indexes in frames:
        frame = [named[index] for index in indexes]
        identified = identifier.identify_frame(frame, time_us, whole_look if len(frames) == 1 else None, taken)
        for index, seen in zip(indexes, identified, strict=True):
            named[index] = seen
    return named, identifier.velocities, identifier.holds_us


class _Identifier:
    def __init__(self, transaction: Transaction, world: WorldRecord, session: int, hold_us: int | None) -> None:
        self._transaction = transaction
        self._world = world
        self._session = session
        self._hold_us = hold_us
        self._known: dict[str, Thing] = {}
        self._followed: set[str] = set()
        self._counters: dict[str, str] = {}
        self._counted: set[str] = set()
        self.velocities: dict[str, Vector] = {}
        self.holds_us: dict[str, int] = {}

    def read_known(self, anonymous: Sequence[Observation]) -> None:
        name = self._world.name
        if self._world.entity_count == 0:
            return
        self._known = {thing.id: thing for thing in self._read_around(anonymous, None)}
        if counters := list({seen.track_id for seen in anonymous if seen.track_id is not None}):
            movers = [thing.id for thing in self._known.values() if thing.hold_us is not None]
            [row] = self._transaction.run(
                "reads/counters", world=name, session=self._session, counters=counters, ids=movers
            )
            self._counters, self._counted = dict(row["bound"]), set(row["counted"])
        for row in self._transaction.run("reads/echoes", world=name) if self._world.has_aliases else ():
            meant = self._known.get(row["entity"]) or self._thing(row["meant"])
            if math.dist(meant.centre, row["entity_centre"]) <= STILL_GATE_M:
                echo = self._thing(row["echo"])
                self._known[echo.id] = replace(echo, stands_for=meant)

    def identify_frame(
        self, frame: list[Observation], time_us: int, look: Coverage | None, taken: Collection[str]
    ) -> list[Observation]:
        sightings = [self._sighting(seen, time_us) for seen in frame]
        ids = [seen.id for seen in frame]
        claimed = {entity_id for entity_id in ids if entity_id}
        for index, seen in enumerate(frame):
            bound = self._counters.get(seen.track_id or "")
            if seen.id is None and bound and bound not in claimed:
                ids[index] = bound
                claimed.add(bound)
        if None in ids:
            free = [
                thing for thing in self._held_at(frame, time_us) if thing.id not in claimed and thing.id not in taken
            ]
            self._match(frame, sightings, ids, free, time_us, look)
        return [self._settle(*each) for each in zip(frame, sightings, ids, strict=True)]

    def _match(
        self,
        frame: list[Observation],
        sightings: list[Thing],
        ids: list[str | None],
        free: list[Thing],
        time_us: int,
        look: Coverage | None,
    ) -> None:
        def rows_open() -> list[int]:
            return [index for index, entity_id in enumerate(ids) if entity_id is None]

        # What this session already saw at this very time is either this same row again, or another thing.
        again = {(thing.centre, thing.label): thing.id for thing in free if self._seen_just_then(thing, time_us)}
        for index in rows_open():
            ids[index] = again.pop((sightings[index].centre, sightings[index].label), None)
        matched = set(ids)
        has_counters = any(seen.track_id is not None for seen in frame)
        free = [thing for thing in free if thing.id not in matched and not self._excluded(thing, has_counters, time_us)]
        rows = rows_open()
        for row, column in match_in_place([sightings[index] for index in rows], free, time_us).items():
            ids[rows[row]] = free[column].id
        if look is not None:
            matched = set(ids)
            missing = [
                thing
                for thing in free
                if thing.id not in matched
                and not (thing.absent or thing.stands_for)
                and look.covers(thing.centre, thing.size, thing.rotation)
            ]
            rows = rows_open()
            for row, column in match_moved([sightings[index] for index in rows], missing).items():
                ids[rows[row]] = missing[column].id

    def _seen_just_then(self, thing: Thing, time_us: int) -> bool:
        return thing.seen_us == time_us and (thing.session == self._session or thing.hold_us is not None)

    def _excluded(self, thing: Thing, has_counters: bool, time_us: int) -> bool:
        if thing.hold_us is None:
            return False
        # A tracker that gives a new counter is saying that this is none of the movers it already follows.
        return (thing.seen_us == time_us and thing.session == self._session) or (
            has_counters and thing.id in self._counted
        )

    def _held_at(self, frame: list[Observation], time_us: int) -> list[Thing]:
        """The still things, and the moving ones as they were known at that time."""
        for gone in [
            each for each in self._known.values() if each.hold_us is not None and each.seen_us + each.hold_us < time_us
        ]:
            del self._known[gone.id]
        things = {each.id: each for each in self._known.values() if each.hold_us is None or each.seen_us <= time_us}
        clock_us = self._world.clock_us
        if self._hold_us is not None and clock_us is not None and time_us < clock_us:
            for then in self._read_around([seen for seen in frame if seen.id is None], time_us):
                known = things.get(then.id)
                if then.id not in self._followed or known is None or known.seen_us < then.seen_us:
                    things[then.id] = self._known[then.id] = then
        return list(things.values())

    def _settle(self, seen: Observation, sighting: Thing, entity_id: str | None) -> Observation:
        entity_id = entity_id or make_up_id(self._world, seen.label)
        known = self._known.get(entity_id)
        if known is not None and known.stands_for is not None:
            meant = known.stands_for
            (x, y, z), size = meant.centre, meant.size
            return seen._replace(
                id=meant.id, label=meant.label, x=x, y=y, z=z, size=size, rotation=meant.rotation, track_id=None
            )
        if seen.id is None and seen.track_id is not None:
            self._counters[seen.track_id] = entity_id
            self._counted.add(entity_id)
        sighting.id, sighting.session = entity_id, self._session
        if known is not None and seen.id is None:
            if sighting.meanings[0].kind in known.meanings[0].terms:
                sighting.label, sighting.meanings = known.label, known.meanings
            elif len(known.meanings) > 1:
                sighting.meanings = known.meanings
            if seen.size is None and any(known.size):
                seen = self._with_known_body(seen, sighting, known)
            if sighting.hold_us is not None and known.hold_us is not None:
                # A glimpse by a camera must not lose a thing whose tag reports only every few seconds.
                sighting.hold_us = self.holds_us[entity_id] = max(sighting.hold_us, known.hold_us)
        if known is not None and sighting.hold_us is not None and (velocity := _velocity(known, sighting)):
            sighting.velocity = self.velocities[entity_id] = velocity
        self._known[entity_id] = sighting
        self._followed.add(entity_id)
        return seen._replace(id=entity_id, label=sighting.label)

    @staticmethod
    def _with_known_body(seen: Observation, sighting: Thing, known: Thing) -> Observation:
        """A bare point on a thing of known size moves that body, and does not shrink it to a point."""
        sighting.size = known.size
        if sighting.hold_us is None:
            return seen._replace(z=known.centre[2])
        return seen._replace(z=known.centre[2], size=known.size, rotation=seen.rotation or known.rotation)

    def _sighting(self, seen: Observation, time_us: int) -> Thing:
        meaning = self._world.vocabulary.meaning(seen.label)
        size, rotation = seen.size or NO_SIZE, seen.rotation or NO_ROTATION
        centre = (seen.x, seen.y, standing_z(size, rotation) if seen.z is None else seen.z)
        hold_us = self._hold_us if meaning.moves else None
        return Thing(seen.label, (meaning,), centre, size, rotation, seen.uncertainty or 0.0, time_us, hold_us=hold_us)

    def _read_around(self, observations: Iterable[Observation], at_us: int | None) -> list[Thing]:
        """Known things near enough to any of these, looked up by the tile so that repeated places cost nothing."""
        reaches: dict[tuple[int, int], float] = {}
        for seen in observations:
            sighting = self._sighting(seen, 0)
            roaming = sighting.meanings[0].top_speed * self._world.longest_hold_us / US_PER_S
            reach = max(gate_of(sighting) + roaming, MOVED_GATE_M) + self._world.largest_uncertainty
            tile = (math.floor(seen.x / _TILE_M), math.floor(seen.y / _TILE_M))
            reaches[tile] = max(reach, reaches.get(tile, 0.0))
        tiles = [[(x + 0.5) * _TILE_M, (y + 0.5) * _TILE_M, _TILE_M / 2, reach] for (x, y), reach in reaches.items()]
        [row] = self._transaction.run("reads/known_around", world=self._world.name, at=as_at(at_us), tiles=tiles)
        return [self._thing(values) for values in row["things"]]

    def _thing(self, values: Sequence[Any]) -> Thing:
        """From the list that `fragments/matchable.cypher` gives."""
        id_, labels, centre, size, rotation, uncertainty, seen_us, hold_us, velocity, session, absent = values
        return Thing(
            labels[0], tuple(map(self._world.vocabulary.meaning, labels)), tuple(centre), tuple(size), tuple(rotation),
            uncertainty, seen_us, id_, hold_us, velocity and tuple(velocity), session, absent,
        )  # fmt: skip


def _velocity(before: Thing, after: Thing) -> Vector | None:
    elapsed_us = after.seen_us - before.seen_us
    if before.hold_us is None or elapsed_us <= 0:
        return before.velocity
    east, north = ((after.centre[axis] - before.centre[axis]) * US_PER_S / elapsed_us for axis in (0, 1))
    if before.velocity is None:
        return east, north, 0.0
    share = min(1.0, elapsed_us / _STEADY_VELOCITY_US)
    old_east, old_north, _ = before.velocity
    return old_east + share * (east - old_east), old_north + share * (north - old_north), 0.0
