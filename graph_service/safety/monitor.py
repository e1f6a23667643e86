"""Keeps outcomes and incidents in step with the scene: in the frame's own transaction, and only for what changed."""

import os
from collections.abc import Collection
from functools import partial

from graph_service.database.connection import Transaction
from graph_service.database.library import constants
from graph_service.progress import progress_bar
from graph_service.safety.episodes import Signals, key_of, widened
from graph_service.safety.evaluation import Evaluation, Step, evaluate
from graph_service.safety.ledger import read_episodes, write_episodes
from graph_service.safety.replay import Replay
from graph_service.safety.resolution import resolve_rules
from graph_service.scene.changes import MOST_LISTED
from graph_service.scene.clock import DAWN_US, FOREVER_US, US_PER_S, wall_clock_us
from graph_service.scene.editor import Editor
from graph_service.scene.world_record import REPLAYER_SILENCE_US, WorldRecord, read_world

_MOST_STEPS_IN_A_WRITE = 300
# A long replay takes no lock until it comes this near to the present, where lagging sources are still writing.
_LIVE_EDGE_US = 10 * US_PER_S
_ATTEMPTS = 3
_LANES = min(os.cpu_count() or 1, 8) + 1


class Monitor:
    def react(self, transaction: Transaction, world: WorldRecord) -> None:
        changes = world.changes
        if changes.forgotten is not None:
            transaction.run("writes/forget_safety", world=world.name, id=changes.forgotten)
            world.announced_silences = [key for key in world.announced_silences if key != f"tag {changes.forgotten}"]
        if world.rules_serial is None:
            return
        if changes.new_labels:
            resolve_rules(transaction, world)
        if world.has_routes and (changes.layout_from_us is not None or changes.deleted):
            from_us = world.layout_changed_us if changes.layout_from_us is None else changes.layout_from_us
            transaction.run("writes/end_measures", world=world.name, from_us=from_us)
            world.routes_stale = True
        if changes.everything_since_us is not None:
            world.outcomes_stale = True
            _defer(world, (changes.everything_since_us, FOREVER_US), None)
        elif changes.touches_history or changes.rebuilt:
            _follow(transaction, world)

    def catch_up(self, editor: Editor, name: str) -> None:
        for _ in range(_ATTEMPTS):
            world = read_world(editor.database, name)
            if world is None or not world.is_behind:
                return
            if world.routes_stale:
                from graph_service.safety.measures import refresh_measures  # shapely is slow to import

                refresh_measures(editor, world)
                world = read_world(editor.database, name) or world
            if world.outcomes_stale:
                editor.change(name, _check_everything)
            if world.replay_us:
                _replay_deferred(editor, world)


def _follow(transaction: Transaction, world: WorldRecord) -> None:
    changes = world.changes
    changed = changes.rebuilt if len(changes.rebuilt) <= MOST_LISTED else None
    now = None
    if changed is None and changes.more_to_come:
        world.outcomes_stale = True
    elif not (world.outcomes_stale and changes.more_to_come):
        now = evaluate(transaction, world, Step(None, changed, layout_changed=changes.routes_measured))
        _keep_outcomes(transaction, world, now)
    if not changes.touches_history:
        return
    # A row is held for a while, and is the start of a later row's speed, which is then held in turn.
    afterglow_us = max(world.longest_hold_us, constants()["SPEED_WINDOW_US"])
    period = (changes.from_us, min(FOREVER_US, changes.until_us + afterglow_us))
    # A deleted entity's standing episodes can no longer be found through it.
    replayed = None if changes.deleted else changed
    if changes.more_to_come or (world.replay_us and period[0] < world.latest_us - _LIVE_EDGE_US):
        _defer(world, period, replayed)
    elif now is None or replayed is None or not _follow_newest(transaction, world, now):
        replay = Replay(transaction, world, period, replayed)
        if len(replay.steps) > _MOST_STEPS_IN_A_WRITE:
            _defer(world, period, replayed)
        else:
            replay.finish(transaction, world)


def _follow_newest(transaction: Transaction, world: WorldRecord, now: Evaluation) -> bool:
    """Where only the newest time changed, the evaluation of the present is all that incidents need."""
    time_us = world.changes.from_us
    if time_us != world.latest_us:
        return False
    period = (time_us, FOREVER_US)
    before = read_episodes(transaction, world, period, now.changed, now.wide)
    earlier = [each.episode for each in before]
    # An earlier write of this same time may have begun or cleared something that this evaluation did not look at.
    if widened(earlier, *period) != period or any(
        sample.stands and time_us in (sample.from_us, sample.cleared_us) and not now.covers(episode.key)
        for episode in earlier
        for sample in episode.samples[-2:]
    ):
        return False

    def time_before() -> int:
        return int(transaction.run("reads/time_before", world=world.name, before_us=time_us)[0]["time_us"])

    # Until the routes of a new layout are worked out, nothing is known to have been put right.
    waiting = {key_of(finding) for finding in now.findings if not finding["violated"]} if world.routes_stale else set()
    violations = [finding for finding in now.violations if time_us == world.clock_us or not finding["moving"]]
    signals = Signals(earlier, time_us, time_before)
    signals.step(time_us, violations, lambda key: now.covers(key) and key not in waiting)
    write_episodes(transaction, world, before, signals.spliced(earlier, FOREVER_US))
    return True


def _keep_outcomes(transaction: Transaction, world: WorldRecord, now: Evaluation) -> None:
    transaction.run(
        "writes/outcomes", world=world.name, findings=now.findings, wide=now.wide, changed=list(now.changed or ())
    )


def _check_everything(transaction: Transaction, world: WorldRecord) -> None:
    _keep_outcomes(transaction, world, evaluate(transaction, world, Step(None, None)))
    world.outcomes_stale = False


def _defer(world: WorldRecord, period: tuple[int, int], changed: Collection[str] | None) -> None:
    from_us, until_us, _ = world.replay_us or (FOREVER_US, DAWN_US, 0)
    world.replay_us = [min(from_us, period[0]), max(until_us, period[1]), world.next_serial()]
    world.replay_everything |= changed is None or bool(changed)
    if not world.changes.is_live:
        world.replayer_heard_us = wall_clock_us()


def _note_replayer(transaction: Transaction, world: WorldRecord) -> int:
    """So that live frames go on, and do not each begin the same replay."""
    world.replayer_heard_us = wall_clock_us()
    return world.replayer_heard_us


def _replay_deferred(editor: Editor, world: WorldRecord) -> None:
    from_us, until_us, _ = world.replay_us
    heard_us = editor.change(world.name, _note_replayer)
    replay = Replay(editor.database, world, (from_us, until_us), None if world.replay_everything else ())
    with progress_bar("Running the rules over history", total=len(replay.steps), unit="frames") as progress:
        for done in replay.run(editor.database, world.latest_us - _LIVE_EDGE_US, lanes=_LANES):
            progress.update(done)
            if wall_clock_us() - heard_us > REPLAYER_SILENCE_US / 6:
                heard_us = editor.change(world.name, _note_replayer)
    editor.change(world.name, partial(_finish_replay, replay, (world.replay_us, world.rules_serial)))


def _finish_replay(
    replay: Replay, asked_for: tuple[list[int], int | None], transaction: Transaction, world: WorldRecord
) -> None:
    if (world.replay_us, world.rules_serial) == asked_for:
        # The transaction may be run again, and must then start from the same place.
        rest = replay.copy()
        rest.take_in_news(transaction)
        rest.finish(transaction, world)
        world.replay_us, world.replay_everything = [], False
        world.note_history_rewritten()
    world.replayer_heard_us = 0
