"""The times at which a world has something to show."""

from dataclasses import dataclass
from datetime import datetime

from graph_service.scene.clock import DAWN_US, US_PER_S, to_datetime
from graph_service.scene.scene import Scene

_JOINED_WITHIN_US = 60 * US_PER_S


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime


@dataclass(frozen=True)
class SessionEnd:
    session: int
    source: str
    time: datetime
    """At which the world is as that session left it."""
    is_first_layout: bool
    """It holds for all earlier times, so `time` is merely one before any other."""


@dataclass(frozen=True)
class Timeline:
    periods: list[Period]
    """Those that sessions cover, in order and apart."""
    sessions: list[SessionEnd]


def timeline_of(scene: Scene) -> Timeline:
    kept_from_us = scene.record().horizon_us or DAWN_US
    sessions = [row["session"] for row in scene.queries.run("reads/sessions", world=scene.world, id=None)]
    spans: dict[int, list[tuple[int, int]]] = {}
    for session in sessions:
        timed = (session.get("first_us", DAWN_US), session.get("last_us", DAWN_US))
        layout_us = session["layout_us"] if session.get("has_layout") else DAWN_US
        spans[session["number"]] = [span for span in (timed, (layout_us, layout_us)) if span[0] > DAWN_US]
    stated = sorted(span for each in spans.values() for span in each)
    before_all_us = stated[0][0] - US_PER_S if stated else None

    ends = []
    for session in sessions:
        end_us = max((end for _, end in spans[session["number"]]), default=None)
        is_first_layout = end_us is None and bool(session.get("has_layout"))
        if (time_us := before_all_us if is_first_layout else end_us) is not None and time_us >= kept_from_us:
            ends.append(SessionEnd(session["number"], session["source"], to_datetime(time_us), is_first_layout))

    joined: list[list[int]] = []
    for start_us, end_us in ((max(start, kept_from_us), end) for start, end in stated if end >= kept_from_us):
        if joined and start_us - joined[-1][1] <= _JOINED_WITHIN_US:
            joined[-1][1] = max(joined[-1][1], end_us)
        else:
            joined.append([start_us, end_us])
    return Timeline([Period(*map(to_datetime, each)) for each in joined], sorted(ends, key=lambda each: each.time))
