"""Takes a session back out of a world. Cut short, running it again completes it."""

from functools import partial
from typing import Any

from graph_service.database.connection import Transaction
from graph_service.errors import BadInput, NotFound
from graph_service.scene import cargo
from graph_service.scene.clock import DAWN_US, FOREVER_US, as_at
from graph_service.scene.edges import settle
from graph_service.scene.editor import Editor
from graph_service.scene.rebuild import rebuild_since
from graph_service.scene.world_record import WorldRecord

_UNDONE_TOGETHER = 5000


def undo(editor: Editor, name: str, session: int) -> int:
    """Returns how many tracks it had."""
    since_us = editor.change(name, partial(_begin, session))
    while editor.change(name, partial(_undo_some_looks, session)):
        pass
    while editor.change(name, partial(_delete_some_frames, session)):
        pass
    total = 0
    while count := editor.change(name, partial(_undo_some_tracks, session, since_us)):
        total += count
    editor.change(name, partial(_finish, session, since_us))
    settle(editor, name)
    return total


def _begin(session: int, transaction: Transaction, world: WorldRecord) -> int:
    rows = transaction.run("writes/begin_undo", world=world.name, session=session)
    if not rows:
        raise NotFound(f'World "{world.name}" has no session {session}. `groundgraph sessions` lists them.')
    stored: dict[str, Any] = rows[0]["session"]
    since_us = min(stored.get("first_us", FOREVER_US), stored["layout_us"] if stored.get("has_layout") else FOREVER_US)
    if world.horizon_us is not None and since_us < world.horizon_us:
        raise BadInput(f"Session {session} reaches back before the history that is kept, so it cannot be undone.")
    world.unfinished_loads = sorted({*world.unfinished_loads, session})
    world.last_written_session = None
    world.changes.everything_since_us = since_us if since_us < FOREVER_US else DAWN_US
    for carrier, ids in rows[0]["picks"]:
        cargo.unload(transaction, world, carrier, ids)
    return int(since_us)


def _undo_some_looks(session: int, transaction: Transaction, world: WorldRecord) -> bool:
    world.changes.more_to_come = True
    [row] = transaction.run("writes/delete_some_looks", world=world.name, session=session, limit=100)
    if row["since_us"] is not None:
        rebuild_since(transaction, world, row["missed"], row["since_us"])
    return row["since_us"] is not None


def _delete_some_frames(session: int, transaction: Transaction, world: WorldRecord) -> bool:
    world.note_history_rewritten()
    [row] = transaction.run("writes/delete_some_frames", world=world.name, session=session, limit=_UNDONE_TOGETHER)
    return bool(row["deleted"])


def _undo_some_tracks(session: int, since_us: int, transaction: Transaction, world: WorldRecord) -> int:
    world.changes.more_to_come = True
    rows = transaction.run("writes/delete_some_tracks", world=world.name, session=session, limit=_UNDONE_TOGETHER)
    ids = [row["id"] for row in rows]
    rebuild_since(transaction, world, ids, since_us, lambda history: history.drop(lambda seen: seen.session == session))
    return len(ids)


def _finish(session: int, since_us: int, transaction: Transaction, world: WorldRecord) -> None:
    [row] = transaction.run("writes/delete_session", world=world.name, session=session)
    world.changes.everything_since_us = since_us if since_us < FOREVER_US else DAWN_US
    world.clock_us = row["clock_us"]
    world.complete_since_us = DAWN_US if row["complete_since_us"] is None else row["complete_since_us"]
    world.unfinished_loads = [number for number in world.unfinished_loads if number != session]
    world.first_layout_session = row["first_layout"]
    if world.clock_us is not None:
        # With the clock set back, some who were lost are held again.
        held = transaction.run("reads/held_movers", world=world.name, at=as_at(world.clock_us))
        rebuild_since(transaction, world, [each["id"] for each in held], FOREVER_US)
