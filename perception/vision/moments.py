"""Pictures, videos and streams as moments: everything that the cameras showed at one time, each thing once."""

import heapq
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from perception.errors import UnreadableInput
from perception.observation import Observation
from perception.rows import parse_rows
from perception.source import Source
from perception.vision import streams, video
from perception.vision.camera_file import Mount
from perception.vision.fusion import fuse
from perception.vision.inputs import Input
from perception.vision.observer import Observer, Shot, Sighting, View
from perception.vision.pictures import open_picture
from perception.vision.tracking import Tracker

MAX_PICTURES_IN_A_SCAN = 500

_AT_ONCE = 8
_TOGETHER_US = 1_000_000
_KEPT_SIDE_PX = 1280


class Moment(NamedTuple):
    time_us: int | None
    views: list[View]
    things: list[tuple[str | None, Sighting]]
    """Each with its track's id, in video."""

    def observations(self) -> list[Observation]:
        return [
            thing.lifted.observation(
                thing.label,
                time_us=self.time_us,
                track_id=track_id,
                confidence=thing.score,
                attributes=thing.attributes | {"camera": thing.camera},
            )
            for track_id, thing in self.things
        ]

    def cameras(self) -> list[Observation]:
        """Each as a point, where it last stood."""
        last = {view.camera.name: view.camera for view in self.views}
        rows = [
            {"id": name, "label": "camera", "uncertainty": camera.position_doubt_m}
            | dict(zip("xyz", camera.position.tolist(), strict=True))
            for name, camera in last.items()
        ]
        return [each._replace(time_us=self.time_us) for each in parse_rows(rows, Source())]


def of_pictures(
    observer: Observer,
    inputs: Sequence[Input],
    time_us: int | None,
    timezone: str | None,
    on_picture: Callable[[], object],
) -> Iterator[Moment]:
    """A moving camera's pictures are one scan. A fixed camera's are successive looks, each with the other cameras'."""

    def shots() -> Iterator[Shot]:
        for each in inputs:
            try:
                picture = open_picture(each.path, timezone)
                yield Shot(picture if time_us is None else picture._replace(time_us=time_us), each)
            except UnreadableInput as error:
                observer.refuse(str(each.path), str(error))
            on_picture()

    if sum(not _is_fixed(each.mount) for each in inputs) > MAX_PICTURES_IN_A_SCAN:
        raise UnreadableInput(f"A moving camera's scan takes at most {MAX_PICTURES_IN_A_SCAN} pictures. Give fewer.")
    observer.level(inputs)
    views = observer.views(shots(), at_once=_AT_ONCE, is_alone=len(inputs) == 1)
    if len({each.mount for each in inputs}) == 1 and _is_fixed(inputs[0].mount):
        yield from (_still([view]) for view in views)
        return
    yield from map(_still, _scans(list(map(_without_bulk, views))))


def of_videos(
    observer: Observer, inputs: Sequence[Input], start_us: int | None, every_s: float, most_frames: int | None
) -> Iterator[Moment]:
    recordings = {}
    for each in inputs:
        try:
            recordings[each] = video.probe(each.path)
        except UnreadableInput as error:
            observer.refuse(str(each.path), str(error))
    if undated := [each for each in recordings.values() if not each.is_dated and start_us is None]:
        observer.warnings[
            f"{undated[0].path}: does not say when it began, so it is taken to end when the file was last written."
        ] = None
    if start_us is not None or undated:
        # With no dates of their own, cameras begin together, and each one's files follow on.
        ends_us = dict.fromkeys(
            (each.mount for each in recordings), start_us if start_us is not None else undated[0].start_us
        )
        for each, recording in recordings.items():
            if start_us is not None or not recording.is_dated:
                recordings[each] = recording._replace(start_us=ends_us[each.mount])
                ends_us[each.mount] += round(recording.seconds * video.US_PER_S)
    if most_frames:
        every_s = max(every_s, sum(each.seconds for each in recordings.values()) / most_frames)

    def shots(source: Input) -> Iterator[Shot]:
        try:
            for count, picture in enumerate(video.frames(recordings[source], every_s)):
                if most_frames and count > most_frames:
                    raise UnreadableInput(
                        f"{source.path}: is longer than it says. Only {most_frames} frames were read."
                    )
                yield Shot(picture, source)
        except UnreadableInput as error:
            observer.refuse(str(source.path), str(error))

    in_order = heapq.merge(*map(shots, recordings), key=lambda shot: shot.picture.time_us or 0)
    yield from _tracked(observer, _in_steps(observer.views(in_order, at_once=_AT_ONCE), every_s))


def of_streams(
    observer: Observer, cameras: Sequence[tuple[str, Mount | None]], every_s: float, stop: threading.Event,
    tell: Callable[[str], object],
) -> Iterator[Moment]:  # fmt: skip
    sources = [Input(Path(streams.without_secrets(url)), mount, is_live=True) for url, mount in cameras]
    with closing(streams.newest_frames([url for url, _ in cameras], every_s, stop, tell)) as frames:
        shots = ([Shot(picture, sources[place]) for place, picture in taken.items()] for taken in frames)
        yield from _tracked(observer, (list(observer.views(each, at_once=_AT_ONCE)) for each in shots))


def _is_fixed(mount: Mount | None) -> bool:
    return mount is not None and mount.is_placed and not mount.moving and not mount.pose


def _without_bulk(view: View) -> View:
    """A scan is held whole until it is fused, and needs its pictures only for a preview."""
    view.shot.picture.image.thumbnail((_KEPT_SIDE_PX, _KEPT_SIDE_PX))
    return view


def _scans(views: list[View]) -> list[list[View]]:
    fixed = [view for view in views if _is_fixed(view.shot.source.mount)]
    scans: list[list[View]] = []
    if all(view.shot.picture.time_us is not None for view in fixed):
        for view in sorted(fixed, key=_time_of):
            is_later = not scans or _time_of(view) - _time_of(scans[-1][0]) > _TOGETHER_US
            if is_later or any(each.shot.source.mount is view.shot.source.mount for each in scans[-1]):
                scans.append([])
            scans[-1].append(view)
    else:
        turns: Counter[Mount | None] = Counter()
        for view in fixed:
            turns[view.shot.source.mount] += 1
            scans += [[]] if turns[view.shot.source.mount] > len(scans) else []
            scans[turns[view.shot.source.mount] - 1].append(view)
    moving = [view for view in views if not _is_fixed(view.shot.source.mount)]
    return [*scans[:-1], (scans[-1] if scans else []) + moving] if views else []


def _still(views: list[View]) -> Moment:
    is_timed = all(view.shot.picture.time_us is not None for view in views)
    return Moment(max(map(_time_of, views)) if is_timed else None, views, [(None, each) for each in _fused(views)])


def _in_steps(views: Iterable[View], every_s: float) -> Iterator[list[View]]:
    together: list[View] = []
    for view in views:
        if together and video.step_of(_time_of(view), every_s) != video.step_of(_time_of(together[0]), every_s):
            yield together
            together = []
        together.append(view)
    yield together


def _tracked(observer: Observer, steps: Iterable[list[View]]) -> Iterator[Moment]:
    tracker, last_us = Tracker(observer.knowledge.top_speed_of), -(2**62)
    for views in filter(None, steps):
        last_us = max(last_us + 1, *map(_time_of, views))
        yield Moment(last_us, views, list(tracker.follow(_fused(views), last_us)))


def _fused(views: list[View]) -> list[Sighting]:
    return fuse([(view.camera, view.sightings) for view in views if not view.is_blank])


def _time_of(view: View) -> int:
    return view.shot.picture.time_us or 0
