"""Who entered a zone, who left it, and how long they stayed."""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from graph_service.errors import BadInput
from graph_service.safety.zone_fixes import Fix, ZoneHistory
from graph_service.safety.zones import zones_named
from graph_service.scene.clock import DAWN_US, US_PER_S, optional_datetime
from graph_service.scene.scene import Scene

_LONGEST_JITTER_US = 5 * US_PER_S
_CARE_M = 5.0

Ending = Literal["left", "lost", "inside"]


@dataclass(frozen=True)
class Visit:
    id: str
    label: str
    zone: str
    entered: datetime | None
    """When it was first seen inside. None if it was already there when the period, or the world, began."""
    left: datetime | None
    """When it was first seen outside, or seen to be gone. None unless `ending` is "left"."""
    seconds: float | None
    """Within the period, and for what was lost, until its last sighting. None where there is no start to count from."""
    ending: Ending


@dataclass
class _Stay:
    entered_us: int
    last_inside: Fix
    last: Fix
    outside_since_us: int | None = None

    def is_over_at(self, fix: Fix) -> bool:
        self.last = fix
        if fix.depth is not None and fix.depth >= 0:
            self.last_inside, self.outside_since_us = fix, None
            return False
        if self.outside_since_us is None:
            self.outside_since_us = fix.time_us
        return fix.depth is None or fix.depth < -fix.margin_m or self.has_stayed_out(fix.time_us)

    def has_stayed_out(self, time_us: int) -> bool:
        return self.outside_since_us is not None and time_us - self.outside_since_us > _LONGEST_JITTER_US


def visits(
    scene: Scene,
    zone: str,
    *,
    label: str | None = None,
    entity: str | None = None,
    start_us: int | None = None,
    end_us: int | None = None,
) -> list[Visit]:
    """In order of entry. A thing is in a zone while its centre is. `zone` is a name, or a type that several share."""
    areas = [each for each in zones_named(scene, zone) if not each.is_line]
    if not areas:
        raise BadInput(f'Zone "{zone}" is a line. Ask for its crossings.')
    found = (each for area in areas for each in _visits(ZoneHistory.of(scene, area, label, entity, start_us, end_us)))
    return sorted(found, key=lambda each: (each.entered.timestamp() if each.entered else -math.inf, each.id))


def _visits(history: ZoneHistory) -> list[Visit]:
    if history.start_us > history.end_us:
        return []
    stays: dict[str, _Stay] = {}
    ended: list[_Stay] = []
    for fix in history.fixes(_CARE_M, stays):
        stay = stays.get(fix.id)
        if stay and (fix.time_us > stay.last.until_us or stay.has_stayed_out(fix.time_us) or stay.is_over_at(fix)):
            ended.append(stays.pop(fix.id))
        if fix.id not in stays and fix.depth is not None and fix.depth >= 0:
            stays[fix.id] = _Stay(fix.time_us, fix, fix)
    return [visit for stay in (*ended, *stays.values()) if (visit := _visit(stay, history))]


def _visit(stay: _Stay, history: ZoneHistory) -> Visit | None:
    fix = stay.last_inside
    now_us = history.end_us if stay.last.is_still else history.clock_us
    ending: Ending
    if stay.outside_since_us is not None:
        ending, until_us = "left", stay.outside_since_us
    elif stay.last.until_us >= now_us:
        ending, until_us = "inside", now_us
    else:
        ending, until_us = "lost", max(fix.seen_us, fix.time_us)
    if until_us < history.start_us:
        return None
    from_us = max(stay.entered_us, history.start_us)
    return Visit(
        fix.id,
        fix.label,
        history.zone.name,
        optional_datetime(stay.entered_us) if stay.entered_us >= history.start_us else None,
        optional_datetime(stay.outside_since_us),
        None if from_us == DAWN_US else (until_us - from_us) / US_PER_S,
        ending,
    )
