"""The widest route between shapes: gaps are closed from the narrowest up, until no way is left."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely
from shapely import Geometry

from graph_service.safety.floor_plan import SAME_M, End, Gaps, Obstacles, Shapes, grown, sides_of, solid

_MARGINS_M = (4.0, 12.0, 36.0, 108.0)
_MOST_SHAPES = 3000
_JOINS_ROUTE_M = 1.0
_NARROWEST_DOOR_M = 0.4
_DOOR_RECESS_M = 0.5


def widest_route(
    obstacles: Obstacles, subject: End, targets: Sequence[End], along: Geometry | None, enough_m: float
) -> tuple[float, float]:
    """Bounds on its narrowest point. They differ where the search ends early, as it may on finding `enough_m`."""
    if along is not None:
        if not shapely.dwithin(along, subject.footprint, _JOINS_ROUTE_M):
            return 0.0, math.inf
        targets = [target for target in targets if shapely.dwithin(along, target.footprint, _JOINS_ROUTE_M)]
        if not targets:
            return 0.0, math.inf
    widest_m = 2 * enough_m
    nearest = min(targets, key=lambda target: shapely.distance(target.footprint, subject.footprint))
    direct = shapely.GeometryCollection([subject.footprint, nearest.footprint]).convex_hull
    low, high = 0.0, math.inf
    for margin in _MARGINS_M:
        window = grown(direct, margin)
        near = [target for target in targets if shapely.intersects(window, target.footprint)]
        shapes = obstacles.around(window, widest_m, [subject, *near])
        if len(shapes) > _MOST_SHAPES and margin > _MARGINS_M[0]:
            break
        floor = _Floor(shapes, subject, near, window, along, widest_m, has_other_targets=len(near) < len(targets))
        low, high = floor.bounds()
        if low == high or low >= enough_m:
            break
    return low, high


class _Floor:
    def __init__(
        self,
        shapes: Shapes,
        subject: End,
        targets: Sequence[End],
        window: Geometry,
        along: Geometry | None,
        widest_m: float,
        *,
        has_other_targets: bool,
    ) -> None:
        self._window, self._widest_m, self._has_other_targets = window, widest_m, has_other_targets
        doorways = {target.id: _Doorway(target.footprint) for target in targets if _Doorway.fits(target)}
        for doorway in doorways.values():
            shapes = doorway.cut_into(shapes)
        self._solid = solid(shapes)
        blocked = grown(self._solid, SAME_M / 10)
        self._start = shapely.GeometryCollection([side.shape for side in sides_of(subject, shapes, blocked)])
        goals: list[Geometry] = [doorway.threshold for doorway in doorways.values()]
        for target in targets:
            if target.id not in doorways:
                goals += [side.shape for side in sides_of(target, shapes, blocked)]
        self._goal = shapely.GeometryCollection(goals)
        if along is None:
            self._ground = grown(shapely.GeometryCollection([window, self._solid]).envelope, 1.0)
        else:
            spurs = [_spur(end.footprint, along) for end in (subject, *targets)]
            self._ground = shapely.union_all([along, *spurs])
            rings = shapely.get_rings(shapely.get_parts(along))
            kerbs = np.array([shapely.LineString(ends) for ring in rings for ends in pairwise(ring.coords)])
            shapes = np.concatenate([shapes, kerbs[shapely.dwithin(kerbs, window, widest_m)]])
        self._gaps = Gaps(shapes, widest_m)
        for doorway in doorways.values():
            self._gaps.drop_within(doorway.plane(widest_m), doorway.width_m)
        self._free: dict[float, Geometry] = {}

    def bounds(self) -> tuple[float, float]:
        """What a route inside the window has, and what no route can beat, even with nothing outside the window."""
        if self._start.is_empty:
            return 0.0, math.inf
        gaps = self._gaps.widths_m
        widths = [*np.unique(gaps[(gaps > SAME_M) & (gaps < self._widest_m)]).tolist(), self._widest_m]
        if self._is_open(self._widest_m, inside_window=True):
            return self._widest_m, math.inf
        possible = widths[: bisect_left(widths, True, key=lambda width: not self._is_open(width, inside_window=False))]
        if not possible:
            return 0.0, 0.0
        high = math.inf if possible[-1] == self._widest_m else possible[-1]
        if self._is_open(possible[-1], inside_window=True):
            return possible[-1], high
        found = bisect_left(possible, True, key=lambda width: not self._is_open(width, inside_window=True))
        return (possible[found - 1] if found else 0.0), high

    def _is_open(self, width_m: float, *, inside_window: bool) -> bool:
        if width_m not in self._free:
            closed = shapely.union(self._solid, solid(self._gaps.narrower_than(width_m)))
            self._free[width_m] = shapely.difference(self._ground, closed)
        free = self._free[width_m]
        rooms = shapely.get_parts(shapely.intersection(free, self._window) if inside_window else free)
        rooms = rooms[shapely.intersects(rooms, self._start) & (shapely.area(rooms) > SAME_M)]
        may_find_another = self._has_other_targets and not inside_window
        leads_away = may_find_another and not shapely.covers(self._window, rooms).all()
        return bool(leads_away or shapely.intersects(rooms, self._goal).any())


class _Doorway:
    """A door is reached by passing between its jambs. Touching the corner that a pallet leaves bare is not enough."""

    def __init__(self, footprint: Geometry) -> None:
        corners = shapely.get_coordinates(shapely.oriented_envelope(footprint))
        edges = np.diff(corners[:3], axis=0)
        lengths = np.linalg.norm(edges, axis=1)
        self.width_m = float(lengths.max())
        self._depth_m = float(lengths.min()) if len(lengths) > 1 else 0.0
        self._along = edges[lengths.argmax()] / self.width_m
        self._centre = shapely.get_coordinates(shapely.centroid(footprint))[0]
        self.threshold = self._rectangle(self.width_m - 10 * SAME_M, 0.0)

    @classmethod
    def fits(cls, target: End) -> bool:
        if not shapely.length(target.footprint):
            return False
        doorway = cls(target.footprint)
        return target.is_passage and doorway.width_m >= max(_NARROWEST_DOOR_M, 2 * doorway._depth_m)

    def plane(self, reach_m: float) -> Geometry:
        return self._rectangle(self.width_m + 2 * reach_m, self._depth_m + 2 * _DOOR_RECESS_M)

    def cut_into(self, shapes: Shapes) -> Shapes:
        """Opens the wall that holds the door, and adds the jambs."""
        ends = [self._centre + self._along * self.width_m / 2 * hand for hand in (-1, 1)]
        is_host = shapely.dwithin(shapes, shapely.Point(ends[0]), SAME_M)
        is_host &= shapely.dwithin(shapes, shapely.Point(ends[1]), SAME_M)
        opening = self._rectangle(self.width_m, self._depth_m + 2 * _DOOR_RECESS_M)
        # What reaches further out than a wall does is standing in the doorway.
        is_host &= shapely.covers(self.plane(1e4), shapes)
        pieces = shapely.get_parts(shapely.difference(shapes[is_host], opening))
        across = np.array([-self._along[1], self._along[0]]) * self._depth_m / 2
        jambs = [shapely.MultiPoint([end - across, end + across]).convex_hull for end in ends]
        return np.concatenate([shapes[~is_host], shapely.convex_hull(pieces[~shapely.is_empty(pieces)]), jambs])

    def _rectangle(self, width_m: float, depth_m: float) -> Geometry:
        along, across = self._along * width_m / 2, np.array([-self._along[1], self._along[0]]) * depth_m / 2
        return shapely.MultiPoint([self._centre + a * along + b * across for a in (-1, 1) for b in (-1, 1)]).convex_hull


def _spur(footprint: Geometry, along: Geometry) -> Geometry:
    """Joins a marked route to an end that lies just off it."""
    landing = shapely.intersection(along, shapely.buffer(footprint, shapely.distance(footprint, along) * 1.01 + 0.01))
    return shapely.buffer(shapely.GeometryCollection([footprint, landing]).convex_hull, 0.01)
