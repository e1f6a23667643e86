"""Where things were in relation to one zone, in order of time: what visits and crossings are worked out from."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from heapq import merge
from typing import NamedTuple

from graph_service.errors import BadInput
from graph_service.safety.zones import Zone
from graph_service.scene.clock import DAWN_US, FOREVER_US
from graph_service.scene.scene import Scene
from graph_service.scene.vocabulary import term_of

JITTER_M = 0.25
"""A thing has not surely passed a boundary until it is this far beyond it, or its uncertainty if that is more."""
_FRAMES_PER_PAGE = 1000


class Fix(NamedTuple):
    time_us: int
    seen_us: int
    """A still thing may be seen again in the same place."""
    until_us: int
    """After this it is no longer known to be there."""
    is_still: bool
    id: str
    label: str
    uncertainty: float | None
    x: float
    y: float
    depth: float | None
    """As `fragments/zone_depth.cypher` gives it. None, as x and y are, for a thing that was seen to be gone."""

    @property
    def margin_m(self) -> float:
        return max(JITTER_M, self.uncertainty or 0.0)


@dataclass(frozen=True)
class ZoneHistory:
    scene: Scene
    zone: Zone
    term: str | None
    entity: str | None
    start_us: int
    end_us: int
    """No later than the last thing that the world knows of."""
    clock_us: int
    """Moving things are held by this. A layout may be newer, as loading one does not advance the clock."""
    longest_hold_us: int

    @classmethod
    def of(
        cls, scene: Scene, zone: Zone, label: str | None, entity: str | None, start_us: int | None, end_us: int | None
    ) -> "ZoneHistory":
        term = None if label is None else term_of(label)
        scene.raise_if_misnamed(label=term, ids=[] if entity is None else [entity], may_be_gone=True)
        if start_us is not None and end_us is not None and start_us > end_us:
            raise BadInput("The start must not be after the end.")
        world = scene.record()
        if start_us is not None:
            Scene(scene.queries, scene.world, start_us).raise_if_misnamed()
        else:
            start_us = DAWN_US if world.horizon_us is None else world.horizon_us
        ends = [each for each in (end_us, scene.at_us, max(world.latest_us, start_us)) if each is not None]
        clock_us = min(*ends, FOREVER_US if world.clock_us is None else world.clock_us)
        return cls(scene, zone, term, entity, start_us, min(ends), clock_us, world.longest_hold_us)

    def fixes(self, care_m: float, followed: Collection[str]) -> Iterator[Fix]:
        """Of what comes within `care_m`, and of the ids that are in `followed` as the reading goes on."""
        asked: dict[str, object] = {
            "world": self.scene.world,
            "zone": self.zone.name,
            "label": self.term,
            "id": self.entity,
        }
        asked |= {"care": care_m, "until_us": self.end_us}
        [[stored]] = self.scene.queries.run("reads/states_at_zone", **asked, from_us=self.start_us)
        states = list(map(Fix._make, stored))
        still = {fix.id for fix in states}

        def movers() -> Iterator[Fix]:
            last_us = self.start_us - self.longest_hold_us - 1
            while last_us is not None:
                [[rows, last_us]] = self.scene.queries.run(
                    "reads/movers_at_zone", **asked, from_us=last_us + 1, page=_FRAMES_PER_PAGE,
                    followed=[*still, *followed],
                )  # fmt: skip
                # Of two sightings at one time, the later written stands.
                yield from {(fix.time_us, fix.id): fix for fix in map(Fix._make, rows)}.values()

        return merge(states, movers(), key=lambda fix: fix.time_us)
