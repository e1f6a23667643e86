"""What a person says outranks the sensors: relabel, merge, split, bind a tag, forget."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from graph_service.database.connection import Transaction, raise_if_misnamed
from graph_service.errors import BadInput
from graph_service.scene import cargo, frames
from graph_service.scene.clock import DAWN_US, US_PER_S
from graph_service.scene.dossier import Dossier, read_dossiers
from graph_service.scene.edges import settle
from graph_service.scene.editor import Editor
from graph_service.scene.entity import read_entities
from graph_service.scene.frames import FrameRow
from graph_service.scene.made_up_ids import make_up_id
from graph_service.scene.nodes import NodeWriter
from graph_service.scene.rebuild import History, delete_entities, read_histories, rebuild
from graph_service.scene.sighting import Sighting
from graph_service.scene.world_record import WorldRecord
from perception.observation import Vector

_FORGOTTEN_TOGETHER = 2000


def relabel(editor: Editor, name: str, entity_id: str, label: str) -> None:
    def change(transaction: Transaction, world: WorldRecord) -> None:
        [history] = _whole_histories(transaction, world, entity_id)
        dossier, meaning = history.dossier, world.vocabulary.meaning
        earlier, dossier.corrected_label = dossier.label or "", label
        if meaning(label).moves and not meaning(earlier).moves:
            _refile_in_frames(transaction, world, history)
        elif meaning(earlier).moves and not meaning(label).moves:
            rows = list(_rows(transaction, world, dossier))
            frames.take_rows(transaction, world.name, dossier.number or 0, rows)
            history.sightings += (row.sighting for row in rows)
        _conclude(transaction, world, [history], "relabel", f"{earlier} to {label}")

    editor.change(name, change)
    settle(editor, name)


def merge(editor: Editor, name: str, kept_id: str, other_id: str) -> None:
    """The other entity's sightings, and its id from now on, are the kept one's."""
    if kept_id == other_id:
        raise BadInput("Merging takes two different entities.")

    def change(transaction: Transaction, world: WorldRecord) -> None:
        kept, other = _whole_histories(transaction, world, kept_id, other_id)
        echo = _echo(transaction, world, kept_id, other_id)
        _hand_over(transaction, world, other, kept, lambda seen: True, {})
        kept.dossier.carrying = kept.dossier.carrying or other.dossier.carrying
        transaction.run("writes/merge", world=world.name, kept=kept_id, other=other_id, echo=echo)
        world.has_aliases = True
        _conclude(transaction, world, [kept, other], "merge", f"{other_id} into {kept_id}")

    editor.change(name, change)
    settle(editor, name)


def split(
    editor: Editor, name: str, entity_id: str, new_id: str | None, *,
    session: int | None, track: str | None, since_us: int | None,
) -> str:  # fmt: skip
    """Gives the sightings that meet all the given conditions to a new entity, and returns its id."""
    if session is None and track is None and since_us is None:
        raise BadInput("Say which sightings to split off: those of a session, of a track, or since a time.")

    def change(transaction: Transaction, world: WorldRecord) -> str:
        [history] = _whole_histories(transaction, world, entity_id)
        tracks = {
            row["track"]["number"]: row["track"]
            for row in transaction.run("reads/tracks", world=world.name, id=entity_id)
        }
        aliases = {row["id"] for row in transaction.run("reads/aliases_of", world=world.name, id=entity_id)}
        chosen = new_id or (track if track in aliases else None) or make_up_id(world, history.dossier.label or "")
        if not read_dossiers(transaction, world.name, [chosen])[chosen].is_new:
            raise BadInput(f'There is already an entity "{chosen}". Choose another id.')

        def goes(seen: Sighting) -> bool:
            return (
                session in (None, seen.session)
                and track in (None, tracks[seen.track]["key"])
                and (since_us is None or seen.time_us >= since_us)
            )

        observed = [seen for seen in history.sightings if not seen.is_derived]
        observed += (row.sighting for row in _rows(transaction, world, history.dossier))
        going, staying = (
            {seen.track for seen in observed if goes(seen)},
            {seen.track for seen in observed if not goes(seen)},
        )
        if not going or not staying:
            raise BadInput(
                f'That is {"all" if going else "none"} of the sightings of "{entity_id}". Split off only some.'
            )
        # A track that is cut in two goes on, with its counter, in the new entity.
        renumbered = {number: world.next_serial() for number in going & staying}
        parted = History(Dossier(chosen), DAWN_US)
        _hand_over(transaction, world, history, parted, goes, renumbered)
        _conclude(transaction, world, [history, parted], "split", f"{chosen} from {entity_id}")
        transaction.run(
            "writes/split", world=world.name, id=entity_id, new_id=chosen,
            whole=list(going - staying), cut=list(renumbered.items()),
        )  # fmt: skip
        return chosen

    chosen_id = editor.change(name, change)
    settle(editor, name)
    return chosen_id


def bind_tag(
    editor: Editor, name: str, tag: str, entity_id: str, label: str | None, size: Vector | None, offset: Vector
) -> None:
    """Rows whose id is `tag` become sightings of the entity. `offset` is from its centre to the tag."""

    def change(transaction: Transaction, world: WorldRecord) -> None:
        known = {each.id: each for each in read_entities(transaction, world.name, [entity_id, tag])}
        if tag in known and tag != entity_id:
            raise BadInput(f'"{tag}" is already an entity. Merge it into "{entity_id}" first, then bind it.')
        entity = known.get(entity_id)
        body_label, body_size = label or (entity and entity.label), size or (entity and entity.size)
        if not body_label or not body_size:
            raise BadInput(f'There is no entity "{entity_id}" yet, so give its label and size.')
        alias = {"entity": entity_id, "is_tag": True, "label": body_label, "size": body_size, "offset": offset}
        transaction.run("writes/alias", world=world.name, id=tag, alias=alias)
        world.has_aliases = True
        _log(transaction, world, "bind", [entity_id], f"tag {tag} to {entity_id}")

    editor.change(name, change, create=True)


def unbind_tag(editor: Editor, name: str, tag: str) -> None:
    def change(transaction: Transaction, world: WorldRecord) -> None:
        if not transaction.run("writes/delete_tag", world=world.name, id=tag):
            raise BadInput(f'"{tag}" is not a bound tag in world "{world.name}".')

    editor.change(name, change)


def forget(editor: Editor, name: str, entity_id: str) -> None:
    """Erases an entity and all its history. Cut short, running it again completes it."""
    editor.database.deferred.flush()
    while editor.change(name, partial(_forget_some, entity_id)):
        pass
    settle(editor, name)


def _forget_some(entity_id: str, transaction: Transaction, world: WorldRecord) -> bool:
    raise_if_misnamed(transaction, world=world.name, id=entity_id, may_be_gone=True)
    dossier = read_dossiers(transaction, world.name, [entity_id])[entity_id]
    rows = list(islice(_rows(transaction, world, dossier), _FORGOTTEN_TOGETHER))
    frames.take_rows(transaction, world.name, dossier.number or 0, rows)
    if len(rows) == _FORGOTTEN_TOGETHER:
        transaction.run("writes/first_frame_times", world=world.name, firsts=[[entity_id, rows[-1].sighting.time_us]])
        return True
    for name in (
        *(row["id"] for row in transaction.run("reads/aliases_of", world=world.name, id=entity_id)),
        entity_id,
    ):
        [row] = transaction.run("writes/forget_mentions", world=world.name, id=name)
        for carrier in row["carriers"]:
            cargo.unload(transaction, world, carrier, [name])
    transaction.run("writes/delete_states", world=world.name, wanted=[[entity_id, DAWN_US]])
    delete_entities(transaction, world, [entity_id])
    world.changes.forgotten = entity_id
    return False


def _whole_histories(transaction: Transaction, world: WorldRecord, *ids: str) -> list[History]:
    raise_if_misnamed(transaction, world=world.name, ids=ids, may_be_gone=True)
    dossiers = read_dossiers(transaction, world.name, ids)
    return list(read_histories(transaction, world, dossiers, dict.fromkeys(ids, DAWN_US)).values())


def _rows(transaction: Transaction, world: WorldRecord, dossier: Dossier) -> Iterator[FrameRow]:
    if dossier.number is not None:
        yield from frames.rows_of(
            transaction, world.name, dossier.number, dossier.first_frame_us or 0, dossier.last_frame_us or 0
        )


def _hand_over(
    transaction: Transaction, world: WorldRecord, giver: History, taker: History,
    goes: Callable[[Sighting], bool], new_tracks: dict[int, int],
) -> None:  # fmt: skip
    handed = [seen._replace(track=new_tracks.get(seen.track, seen.track)) for seen in giver.drop(goes)]
    # Of two sightings at one time the later listed wins, and that should be the taker's own.
    taker.sightings = handed + taker.sightings
    if sightings := [row.sighting for row in _rows(transaction, world, giver.dossier) if goes(row.sighting)]:
        _make_room_in_frames(world, taker.dossier, sightings)
        places = [[seen.time_us, seen.track, new_tracks.get(seen.track, seen.track)] for seen in sightings]
        transaction.run(
            "writes/renumber_rows",
            world=world.name,
            number=giver.dossier.number,
            new_number=taker.dossier.number,
            places=places,
        )


def _make_room_in_frames(world: WorldRecord, dossier: Dossier, sightings: list[Sighting]) -> None:
    stated = [*(seen.time_us for seen in sightings), dossier.first_frame_us, dossier.last_frame_us]
    times_us = [time_us for time_us in stated if time_us is not None]
    dossier.number = dossier.number or world.next_serial()
    dossier.first_frame_us, dossier.last_frame_us = min(times_us), max(times_us)


def _refile_in_frames(transaction: Transaction, world: WorldRecord, history: History) -> None:
    if sightings := history.drop(lambda seen: seen.kind == "seen"):
        _make_room_in_frames(world, history.dossier, sightings)
        number = history.dossier.number or 0
        frames.append_rows(transaction, world, [FrameRow(number, US_PER_S, seen.settled()) for seen in sightings])


def _echo(transaction: Transaction, world: WorldRecord, kept_id: str, other_id: str) -> dict[str, Any]:
    """Where one scan took one still thing for two, the next scan will too; so the second place is remembered."""
    [row] = transaction.run("reads/matchable", world=world.name, ids=[kept_id, other_id])
    (_, _, kept_centre, _, _, _, kept_us, *_), (_, labels, centre, size, rotation, _, seen_us, hold_us, *_) = row[
        "things"
    ]
    if hold_us is not None or kept_us != seen_us:
        return {}
    return {"label": labels[-1], "centre": centre, "size": size, "rotation": rotation, "entity_centre": kept_centre}


def _conclude(transaction: Transaction, world: WorldRecord, histories: list[History], kind: str, detail: str) -> None:
    nodes = NodeWriter(transaction, world)
    rebuild(transaction, world, histories, nodes)
    nodes.flush()
    _log(transaction, world, kind, [history.dossier.id for history in histories], detail)


def _log(transaction: Transaction, world: WorldRecord, kind: str, ids: list[str], detail: str) -> None:
    transaction.run(
        "writes/correction", world=world.name, number=world.next_serial(), kind=kind, ids=ids, detail=detail
    )
