"""Writes what cameras saw, a moment to a transaction, with what they covered."""

import math
from collections.abc import Sequence
from functools import partial
from uuid import uuid4

import numpy as np

from graph_service.database.connection import Transaction
from graph_service.scene import edges, live, sessions
from graph_service.scene.clock import DAWN_US, US_PER_S, wall_clock_us
from graph_service.scene.coverage import CameraView, Detected, Look
from graph_service.scene.editor import Editor
from graph_service.scene.looks import mark_missed, record_look
from graph_service.scene.world_record import WorldRecord
from graph_service.scene.writer import Batch, write_batch
from perception.observation import Observation
from perception.vision.detection import Search
from perception.vision.moments import Moment
from perception.vision.observer import View

_USUAL_RANGE_M = 40.0
_SMALLEST_PX = 32
_DETECTOR_SIDE_PX = 1333
_MOST_VIEWS = 64
_UPRIGHT_DEG = 5.0
_HOLD_STEPS = 2.5
_LONGEST_HOLD_US = 30 * US_PER_S


class CameraWriter:
    """One session. Pictures are each a look; in video a look lasts some seconds, so that one miss removes nothing."""

    def __init__(
        self, editor: Editor, world: str, search: Search, source: str, *, every_s: float | None, is_live: bool = False,
        run: str | None = None,
    ) -> None:  # fmt: skip
        self._search = search
        self._editor, self._world, self._source, self._is_live = editor, world, source[:200], is_live
        self._is_video = every_s is not None
        self._step_us = round((every_s or 0) * US_PER_S)
        self._run = f"{run or ''}/{uuid4().hex}"
        self._last_us: int | None = None
        self._window: list[tuple[int, Detected | None]] = []
        self._has_written = False

    def write(self, moment: Moment, observations: list[Observation]) -> list[str | None]:
        """The entity of each observation."""
        coverage, time_us = coverage_of(moment.views), moment.time_us
        look = None
        if self._is_video and time_us is not None:
            self._step_us = self._step_us if self._last_us is None else time_us - self._last_us
            self._last_us = time_us
            self._window.append((time_us, coverage))
            if time_us - self._window[0][0] >= live.STREAM_LOOK_US and len(self._window) >= 3:
                # A thing must be missed throughout, and a blank frame misses everything.
                is_unbroken = all(each for _, each in self._window)
                look = (self._window[0][0], self._window[len(self._window) // 2][1] if is_unbroken else None)
                self._window = []
        commit = partial(self._commit, moment, observations, coverage, look)
        ids = live.commit(self._editor, self._world, commit).ids
        self._has_written = True
        return ids

    def finish(self) -> None:
        if self._has_written:
            edges.refresh_edges(self._editor, self._world)

    def _commit(
        self, moment: Moment, observations: list[Observation], coverage: Detected | None,
        window: tuple[int, Detected | None] | None, transaction: Transaction, world: WorldRecord,
    ) -> live.Committed:  # fmt: skip
        was_stale, world.changes.is_live = world.all_edges_stale, True
        kind: sessions.Kind = "stream" if self._is_video else "observe"
        run = self._run if self._is_video else f"{self._run}/{uuid4().hex}"
        session = sessions.continue_or_begin(transaction, world, kind, self._source, coverage, run)
        hold_us = min(max(US_PER_S, round(_HOLD_STEPS * self._step_us)), _LONGEST_HOLD_US)
        time_us = moment.time_us
        if time_us is None:
            time_us = DAWN_US if world.entity_count == 0 else wall_clock_us()
        batch = Batch(
            observations, session, hold_us, layout_us=time_us if moment.time_us is None else None,
            records_unchanged=True, whole_look=None if self._is_video else coverage,
        )  # fmt: skip
        _note_sought(world, self._search, coverage.labels if coverage else ())
        written = write_batch(transaction, world, batch)
        if moment.time_us is not None:
            world.pass_time_to(time_us)
        from_us, looked_at = (window or (time_us, None)) if self._is_video else (time_us, coverage)
        missed: list[str] = []
        if looked_at is not None and time_us != DAWN_US:
            look = Look(session, from_us, time_us, looked_at)
            missed = record_look(transaction, world, look)
            mark_missed(transaction, world, look, missed)
        if not self._is_live:
            return live.Committed(written.ids, relink=False, relink_whole=False, world=world)  # left to `finish`
        for view in moment.views:
            if not view.is_blank:  # a covered camera counts as silent
                self._note_heard(transaction, world, view, hold_us)
        return live.linked(transaction, world, written, missed, was_stale)

    def _note_heard(self, transaction: Transaction, world: WorldRecord, view: View, hold_us: int) -> None:
        """Each camera is watched by itself, since the others cannot vouch for what it no longer sees."""
        is_named = view.shot.source.mount is not None
        name = view.camera.name if is_named else view.shot.picture.name
        session = sessions.continue_or_begin(transaction, world, "stream", name, coverage_of([view]), self._run)
        transaction.run(
            "writes/source_heard", world=world.name, session=session, now_us=wall_clock_us(), starts_watch=True,
            silence_us=max(round(live.USUAL_SILENCE_S * US_PER_S), 2 * hold_us), labels=view.labels, lag_us=None,
        )  # fmt: skip


def _note_sought(world: WorldRecord, search: Search, labels: Sequence[str]) -> None:
    """So that finding no forklift, where none was looked for, is not taken to mean that there is none."""
    meaning = world.vocabulary.meaning
    terms = {term for label in labels for term in meaning(label).terms}.difference(world.sought_terms)
    if sought := {*world.sought_terms, *filter(search.finds_every, terms)}:
        world.sought_terms = sorted(sought)
        world.unsought_movers = [each for each in world.vocabulary.terms if meaning(each).moves and each not in sought]


def coverage_of(views: Sequence[View]) -> Detected | None:
    """None where nothing in particular was looked for, or nothing could be seen."""
    if not (views := [view for view in views if not view.is_blank]):
        return None
    labels = tuple(label for label in views[0].labels if all(label in view.labels for view in views))
    if not labels:
        return None
    # The detector shrinks a large image, so its pixels are what count.
    focal_px = min(each.camera.fx * min(1, _DETECTOR_SIDE_PX / max(each.camera.size or (1,))) for each in views)
    return Detected(
        tuple(map(view_of, views[:: math.ceil(len(views) / _MOST_VIEWS)])),
        labels,
        tuple(dict.fromkeys(view.camera.name for view in views)),
        round(math.degrees(_SMALLEST_PX / focal_px), 3),
    )


def view_of(view: View) -> CameraView:
    """The widest upright pyramid that lies within the picture."""
    camera, mount = view.camera, view.shot.source.mount
    width, height = camera.size or (2 * camera.cx, 2 * camera.cy)
    rays = camera.rays([(0, camera.cy), (width, camera.cy), (camera.cx, 0), (camera.cx, height)])
    reaches = np.nan_to_num(np.hypot(rays[:, 0], rays[:, 1]), nan=1.0).clip(0.01, 10)
    across, down = float(reaches[:2].min()), float(reaches[2:].min())
    right, _, ahead = camera.rotation.T
    if abs(right[2]) > math.sin(math.radians(_UPRIGHT_DEG)):
        across = down = min(across, down) / math.sqrt(2)
    # A camera that looks straight down has its yaw in its right-hand side alone.
    yaw = math.atan2(ahead[1], ahead[0]) if abs(ahead[2]) < 0.999 else math.atan2(right[0], -right[1])
    x, y, z = (round(value, 3) for value in camera.position.tolist())
    angles = (yaw, -math.asin(np.clip(ahead[2], -1, 1)), 2 * math.atan(across), 2 * math.atan(down))
    yaw_deg, pitch_deg, across_deg, down_deg = (round(math.degrees(each), 2) + 0.0 for each in angles)
    return CameraView((x, y, z), yaw_deg, pitch_deg, across_deg, down_deg, (mount and mount.range_m) or _USUAL_RANGE_M)
