"""What a period's report says, before it is laid out."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import groupby
from typing import NamedTuple

from graph_service.errors import BadInput, as_bad_input
from graph_service.safety.incidents import Incident, list_incidents
from graph_service.safety.rules import list_rules
from graph_service.scene.clock import US_PER_S, to_datetime, to_us
from graph_service.scene.entity import read_entities
from graph_service.scene.scene import Scene
from perception.times import find_timezone

MINUTE_US = 60 * US_PER_S
_DAY_US = 1440 * MINUTE_US
_USUAL_DAYS = 7
_MOST_DAYS = 366
_VEHICLES = frozenset({"vehicle", "robot"})
NO_ZONE = "outside any zone"


class Tally(NamedTuple):
    name: str
    now: int
    before: int


@dataclass(frozen=True)
class Period:
    start_us: int
    end_us: int
    """Not itself in the period."""
    incidents: list[Incident]
    """Those that were running at any time in it."""
    monitored: frozenset[int]
    """The minutes, counted from its start, that have a frame."""

    @property
    def hours(self) -> float:
        return (self.end_us - self.start_us) / (60 * MINUTE_US)

    @property
    def unmonitored_hours(self) -> float:
        return sum(end_us - start_us for start_us, end_us in self.unmonitored()) / (60 * MINUTE_US)

    @property
    def begun(self) -> list[Incident]:
        return [each for each in self.incidents if to_us(each.start) >= self.start_us]

    def minutes(self) -> Iterator[tuple[int, bool]]:
        """When each begins, and whether it was monitored."""
        for minute, start_us in enumerate(range(self.start_us, self.end_us, MINUTE_US)):
            yield start_us, minute in self.monitored

    def unmonitored(self) -> Iterator[tuple[int, int]]:
        for is_monitored, run in groupby(self.minutes(), key=lambda minute: minute[1]):
            if not is_monitored:
                minutes = list(run)
                yield minutes[0][0], min(minutes[-1][0] + MINUTE_US, self.end_us)


@dataclass(frozen=True)
class Report:
    world: str
    timezone: tzinfo
    timezone_name: str
    period: Period
    before: Period
    rules: list[str]
    gap_rules: frozenset[str]
    """Those whose measurement is a gap that must be kept."""
    vehicles: frozenset[str]
    caveats: list[str]

    def local(self, time: datetime | int) -> datetime:
        return (to_datetime(time) if isinstance(time, int) else time).astimezone(self.timezone)

    def by_rule(self) -> list[Tally]:
        return self._tally(lambda incident: [incident.rule], self.rules)

    def by_zone(self) -> list[Tally]:
        return self._tally(lambda incident: incident.zones or [NO_ZONE])

    def by_vehicle(self) -> list[Tally]:
        return self._tally(self.vehicles_in)

    def by_hour(self) -> list[Tally]:
        now, before = (Counter(self.local(each.start).hour for each in p.begun) for p in (self.period, self.before))
        return [Tally(f"{hour:02}", now[hour], before[hour]) for hour in range(24)]

    def vehicles_in(self, incident: Incident) -> list[str]:
        return [each for each in incident.entities if each in self.vehicles]

    def worst_gaps(self) -> list[Incident]:
        gaps = [each for each in self.period.incidents if each.rule in self.gap_rules]
        return sorted((each for each in gaps if each.worst is not None), key=lambda each: each.worst or 0.0)

    def _tally(self, names_of: Callable[[Incident], Iterable[str]], always: Iterable[str] = ()) -> list[Tally]:
        now, before = (
            Counter(name for incident in period.incidents for name in names_of(incident))
            for period in (self.period, self.before)
        )
        tallies = (Tally(name, now[name], before[name]) for name in {*always, *now, *before})
        return sorted(tallies, key=lambda tally: (-tally.now, -tally.before, tally.name))


def gather(scene: Scene, start_us: int | None, end_us: int | None, timezone: str | None) -> Report:
    with as_bad_input():
        zone = find_timezone(timezone or "UTC")
    world = scene.record()
    if end_us is None:
        if world.clock_us is None:
            raise BadInput(f'World "{world.name}" has nothing with a time in it. Give the period with --from and --to.')
        end_us = (world.clock_us // MINUTE_US + 1) * MINUTE_US
    start_us = end_us - _USUAL_DAYS * _DAY_US if start_us is None else start_us
    if not 0 < end_us - start_us <= _MOST_DAYS * _DAY_US:
        raise BadInput(f"A report's period must start before it ends, and last at most {_MOST_DAYS} days.")
    period, before = _period(scene, start_us, end_us), _period(scene, 2 * start_us - end_us, start_us)
    involved = sorted({each for incident in period.incidents + before.incidents for each in incident.entities})
    vehicles = frozenset(
        entity.id
        for entity in read_entities(scene.queries, scene.world, involved)
        if _VEHICLES & world.vocabulary.meaning(entity.label).terms
    )
    rules = list_rules(scene)
    [[gap_rules]] = scene.queries.run("reads/gap_rules", world=scene.world)
    caveats = {
        "This world has no rules, so nothing was checked.": not rules,
        "A load, an undo or a replay is unfinished, so incidents may be missing.": world.unfinished_loads
        or world.replay_us,
        "Some of this period or the one before is older than the history that this world keeps.": world.horizon_us
        and world.horizon_us > before.start_us,
    }
    stated = [caveat for caveat, applies in caveats.items() if applies]
    stated += [
        f'Rule "{rule.name}" has incidents only from {rule.since.astimezone(zone):%d %b %Y %H:%M}.'
        for rule in rules
        if rule.since and to_us(rule.since) > before.start_us
    ]
    names = [rule.name for rule in rules]
    return Report(world.name, zone, timezone or "UTC", period, before, names, frozenset(gap_rules), vehicles, stated)


def _period(scene: Scene, start_us: int, end_us: int) -> Period:
    [[monitored]] = scene.queries.run(
        "reads/minutes_with_frames", world=scene.world, from_us=start_us, until_us=end_us,
        minutes=math.ceil((end_us - start_us) / MINUTE_US),
    )  # fmt: skip
    incidents = list_incidents(scene, start_us=start_us, end_us=end_us - 1, partial=True)
    return Period(start_us, end_us, incidents, frozenset(monitored))
