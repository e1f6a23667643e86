"""Derives states and entities from what was observed. Serves new and late data, looks, corrections and undo alike."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from graph_service.database.connection import Queries, Transaction
from graph_service.scene import frames
from graph_service.scene.changes import MOST_LISTED, Changes
from graph_service.scene.clock import DAWN_US, FOREVER_US
from graph_service.scene.coverage import Look
from graph_service.scene.dossier import Dossier, read_dossiers
from graph_service.scene.nodes import NodeWriter
from graph_service.scene.sighting import Sighting
from graph_service.scene.standing import Standing
from graph_service.scene.timeline import Belief, State, advance, fold, unpack
from graph_service.scene.world_record import WorldRecord


@dataclass(slots=True)
class History:
    """The part of one entity's history that is open to change: every state that ends at `since_us` or later."""

    dossier: Dossier
    since_us: int
    seed: Belief | None = None
    sightings: list[Sighting] = field(default_factory=list)
    stored: list[tuple[int, int, list[Sighting]]] = field(default_factory=list)
    """From, until and sightings of each state as it was read."""

    def drop(self, unwanted: Callable[[Sighting], bool]) -> list[Sighting]:
        """Removes the observed sightings that are unwanted, and returns them."""
        dropped = [seen for seen in self.sightings if not seen.is_derived and unwanted(seen)]
        self.sightings = [seen for seen in self.sightings if seen.is_derived or not unwanted(seen)]
        return dropped


def read_histories(
    transaction: Transaction, world: WorldRecord, dossiers: Mapping[str, Dossier], since_us: Mapping[str, int]
) -> dict[str, History]:
    histories = {entity_id: History(dossiers[entity_id], since) for entity_id, since in since_us.items()}
    wanted = [[entity_id, since] for entity_id, since in since_us.items() if not dossiers[entity_id].is_new]
    for entity_id, states in transaction.run("reads/states", world=world.name, wanted=wanted) if wanted else ():
        history = histories[entity_id]
        # Before the horizon the looks and frames are gone, so what was derived from them cannot be redone.
        redone_from_us = max(history.since_us, world.horizon_us or history.since_us)
        for index, (from_us, until_us, _, packed) in enumerate(states):
            seed, sightings = unpack(packed)
            if index == 0:
                history.seed = seed
            history.stored.append((from_us, until_us, sightings))
            history.sightings += (seen for seen in sightings if not seen.is_derived or seen.time_us < redone_from_us)
    return histories


def rebuild(transaction: Transaction, world: WorldRecord, histories: Sequence[History], nodes: NodeWriter) -> None:
    """Replaces each history's stored states, and its entity. An entity of which nothing is left is deleted."""
    if not histories:
        return
    _mark_where_frames_take_over(transaction, world, [each for each in histories if each.dossier.number is not None])
    looks = _looks_since(transaction, world, min(each.since_us for each in histories))
    if replaced := [[each.dossier.id, each.since_us] for each in histories if each.stored]:
        transaction.run("writes/delete_states", world=world.name, wanted=replaced)
    shown_by_frames = []
    for history in histories:
        dossier = history.dossier
        later_looks = [look for look in looks if look.until_us >= history.since_us]
        states = fold(dossier.id, history.seed, history.sightings, later_looks)
        newest = states[-1] if states else None
        if dossier.number is not None:
            _note_standing(dossier, newest)
        nodes.add_states(dossier, states)
        _note_changes(world.changes, history, states)
        if newest is not None and newest.belief.status != "moving":
            nodes.set_from_state(dossier, newest)
        else:
            shown_by_frames.append(dossier)
            if history.stored:
                world.mark_edges_stale([dossier.id])
    _show_newest_rows(transaction, world, shown_by_frames, nodes)
    _store_moments(transaction, world)


def rebuild_since(
    transaction: Transaction,
    world: WorldRecord,
    ids: Iterable[str],
    since_us: int,
    edit: Callable[[History], object] | None = None,
) -> None:
    """Rebuilds those of these entities that exist, after `edit` has had its way with each one's history."""
    dossiers = {key: each for key, each in read_dossiers(transaction, world.name, ids).items() if not each.is_new}
    histories = list(read_histories(transaction, world, dossiers, dict.fromkeys(dossiers, since_us)).values())
    if edit is not None:
        for history in histories:
            edit(history)
    nodes = NodeWriter(transaction, world)
    rebuild(transaction, world, histories, nodes)
    nodes.flush()


def belief_of(row: frames.FrameRow) -> Belief:
    belief, _ = advance(None, row.sighting)
    assert belief is not None
    return belief


def _note_changes(changes: Changes, history: History, states: list[State]) -> None:
    dossier, since_us = history.dossier, history.since_us
    changes.rebuilt.add(dossier.id)
    for state in states:
        if state.from_us >= since_us:
            changes.moments[state.from_us].add(dossier.id)
        for seen in state.sightings[1:]:
            if seen.time_us >= since_us:
                changes.moments.setdefault(seen.time_us, set())
    starts_us = (states and states[0].from_us, history.stored and history.stored[0][0], dossier.first_frame_us)
    if since_us < FOREVER_US:
        changes.touch(max(since_us, min((each for each in starts_us if isinstance(each, int)), default=since_us)))


def _store_moments(transaction: Transaction, world: WorldRecord) -> None:
    """So that history can be replayed change by change, without reading the whole world at every step."""
    if moments := world.changes.moments:
        rows = [[time_us, list(ids) if len(ids) <= MOST_LISTED else None] for time_us, ids in moments.items()]
        transaction.run("writes/moments", world=world.name, moments=rows, most=MOST_LISTED)
        if starts_us := [time_us for time_us, ids in moments.items() if ids]:
            world.layout_changed_us, world.layout_serial = (
                max(world.layout_changed_us, *starts_us),
                world.layout_serial + 1,
            )
        world.last_moment_us = max(*moments, DAWN_US if world.last_moment_us is None else world.last_moment_us)


def _note_standing(dossier: Dossier, newest: State | None) -> None:
    dossier.standing = dossier.moving_since_us = None
    if newest is not None:
        belief = newest.belief
        dossier.standing = Standing.of(belief).packed()
        if belief.status == "moving":
            dossier.moving_since_us = newest.from_us


def _mark_where_frames_take_over(transaction: Transaction, world: WorldRecord, histories: Sequence[History]) -> None:
    by_number = {each.dossier.number: each for each in histories if each.seed or each.sightings}
    wanted = [
        [number, max(after_us + 1, each.dossier.first_frame_us or 0), each.dossier.last_frame_us]
        for number, each in by_number.items()
        for after_us in {each.since_us - 1, *(seen.time_us for seen in each.sightings if seen.time_us >= each.since_us)}
    ]
    for number, time_us in transaction.run("reads/next_frame_times", world=world.name, wanted=wanted) if wanted else ():
        by_number[number].sightings.append(Sighting(time_us, "moving"))


def _looks_since(transaction: Transaction, world: WorldRecord, since_us: int) -> list[Look]:
    if world.last_look_us is None or world.last_look_us < since_us:
        return []
    return [
        Look.from_stored(row["look"]) for row in transaction.run("reads/looks", world=world.name, since_us=since_us)
    ]


def _show_newest_rows(transaction: Transaction, world: WorldRecord, dossiers: list[Dossier], nodes: NodeWriter) -> None:
    newest = newest_rows(transaction, world.name, dossiers, FOREVER_US)
    for dossier in dossiers:
        if row := newest.get(dossier.id):
            dossier.last_frame_us = row.sighting.time_us
            nodes.set_from_frame(dossier, belief_of(row), row.hold_us)
    if unseen := [dossier.id for dossier in dossiers if dossier.id not in newest]:
        delete_entities(transaction, world, unseen)


def newest_rows(queries: Queries, world: str, dossiers: Sequence[Dossier], at_us: int) -> dict[str, frames.FrameRow]:
    """Each entity's last frame row up to a time, where it has one."""
    wanted = [
        [dossier.id, dossier.number, dossier.first_frame_us, min(dossier.last_frame_us, at_us)]
        for dossier in dossiers
        if dossier.last_frame_us is not None
    ]
    records = queries.run("reads/newest_rows", world=world, wanted=wanted) if wanted else []
    return {entity_id: frames.row_from_cells(cells) for entity_id, cells in records}


def delete_entities(transaction: Transaction, world: WorldRecord, ids: list[str]) -> None:
    [row] = transaction.run("writes/delete_entities", world=world.name, ids=ids)
    world.entity_count -= row["deleted"]
    world.changes.rebuilt.update(ids)
    world.changes.deleted = True
    world.stale_edges = sorted(set(world.stale_edges).difference(ids))
    world.mark_edges_stale(row["bereft"])
