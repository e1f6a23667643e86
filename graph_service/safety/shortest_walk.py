"""The shortest walk between shapes: A* over the corners of obstacles, with sight lines found as they are needed."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely
from shapely import Geometry

from graph_service.safety.floor_plan import (
    SAME_M,
    SKIN_M,
    End,
    Floats,
    Gaps,
    Obstacles,
    Shapes,
    Side,
    grown,
    sides_of,
    solid,
)

NARROWEST_PASSAGE_M = 0.3


def shortest_walk(
    obstacles: Obstacles, subject: End, targets: Sequence[End], furthest_m: float, *, at_worst: bool
) -> float | None:
    """Infinite where there is no way, and None where none is shorter than `furthest_m`.

    `at_worst` settles each doubt, about where an end is and which way it opens, against the walker.
    """
    straight = shapely.distance(subject.footprint, np.array([target.footprint for target in targets]))
    bound = float(straight.min()) * 1.1 + 2
    while True:
        bound = min(bound, furthest_m)
        near = [target for target, distance in zip(targets, straight, strict=True) if distance <= bound]
        if not near:
            return None
        floor = _Floor(obstacles, subject, near, bound)
        starts, goals = floor.sides(subject), [floor.sides(target) for target in near]
        if not at_worst and not starts:
            # What is buried among boxes may be reached in a way that the floor plan does not show.
            return _less_error(float(straight.min()), subject, targets)
        errors = [(subject.uncertainty + target.uncertainty) * (1 if at_worst else -1) for target in near]
        walks = []
        for start in starts:
            lengths = iter(floor.walks(start, [side for sides in goals for side in sides], bound))
            walks.append(
                min(
                    (max if at_worst and not target.is_passage else min)(
                        [next(lengths) for _ in sides], default=math.inf
                    )
                    + error
                    for target, sides, error in zip(near, goals, errors, strict=True)
                )
            )
        walk = (max if at_worst and not subject.is_passage else min)(walks, default=math.inf)
        if not at_worst:
            for target, sides in zip(near, goals, strict=True):
                if not sides:
                    walk = min(
                        walk, _less_error(shapely.distance(subject.footprint, target.footprint), subject, [target])
                    )
        if walk < math.inf:
            unsearched = math.inf if at_worst else _less_error(bound, subject, targets)
            return max(min(walk, unsearched), 0.0)
        if floor.has_no_way(starts, [side for sides in goals for side in sides], len(near) == len(targets)):
            return math.inf
        if bound >= furthest_m:
            return None
        bound *= 1.5


def _less_error(length_m: float, subject: End, targets: Sequence[End]) -> float:
    return max(length_m - subject.uncertainty - max(target.uncertainty for target in targets), 0.0)


class _Floor:
    """All that a walk of at most `bound_m` from the subject to a target could meet."""

    def __init__(self, obstacles: Obstacles, subject: End, targets: Sequence[End], bound_m: float) -> None:
        self._targets = shapely.GeometryCollection([target.footprint for target in targets])
        reach = bound_m + 2 * NARROWEST_PASSAGE_M
        shapes = obstacles.around(subject.footprint, reach, [subject, *targets])
        shapes = shapes[shapely.distance(shapes, subject.footprint) + shapely.distance(shapes, self._targets) <= reach]
        self._shapes = np.concatenate([shapes, Gaps(shapes, NARROWEST_PASSAGE_M).narrower_than(NARROWEST_PASSAGE_M)])
        self._solid = solid(self._shapes)
        shapely.prepare(self._solid)
        # Walkers keep a hair's breadth off the solids, so that a line along a wall does not touch it.
        self._blocked = shapely.simplify(grown(self._solid, SKIN_M), SKIN_M / 100)
        everything = shapely.GeometryCollection([self._blocked, self._targets, subject.footprint])
        frame = shapely.envelope(grown(shapely.envelope(everything), 1.0))
        self._rooms = shapely.get_parts(shapely.orient_polygons(shapely.difference(frame, self._blocked)))
        self._is_outside = shapely.intersects(self._rooms, shapely.boundary(frame))

    def sides(self, end: End) -> list[Side]:
        return sides_of(end, self._shapes, self._blocked)

    def has_no_way(self, starts: Sequence[Side], goals: Sequence[Side], are_all_goals: bool) -> bool:
        here, there = self._rooms_at(starts), self._rooms_at(goals)
        return not (here & there).any() and (are_all_goals or not (here & self._is_outside).any())

    def walks(self, start: Side, goals: Sequence[Side], bound_m: float) -> list[float]:
        """To each goal; infinite where it is more than `bound_m`."""
        rooms = self._rooms_at([start])
        wanted = [index for index, goal in enumerate(goals) if (self._rooms_at([goal]) & rooms).any()]
        lengths = [math.inf] * len(goals)
        if not wanted:
            return lengths
        corners, edges = _corners(self._rooms[rooms])
        points = np.asarray(shapely.points(corners))
        to_go = shapely.distance(points, self._targets)
        useful = shapely.distance(points, start.shape) + to_go <= bound_m
        corners, edges, points, to_go = corners[useful], edges[useful], points[useful], to_go[useful]
        walked = self._straight(points, start.shape) + start.depth_m
        is_done = np.zeros(len(corners), dtype=bool)
        while len(corners):
            promise = np.where(is_done, math.inf, walked + to_go)
            here = int(promise.argmin())
            if promise[here] > bound_m:
                break
            is_done[here] = True
            steps = corners - corners[here]
            onward = walked[here] + np.hypot(*steps.T)
            [better] = np.nonzero((onward < walked) & (onward + to_go <= bound_m))
            better = better[_grazes(steps[better], edges[better]) & _grazes(steps[better], edges[[here]])]
            if len(better):
                ends = np.stack([np.broadcast_to(corners[here], (len(better), 2)), corners[better]], axis=1)
                better = better[~shapely.intersects(self._solid, shapely.linestrings(ends))]
                walked[better] = onward[better]
        for index in wanted:
            goal = goals[index]
            direct = self._straight(_pieces(start.shape), goal.shape).min() + start.depth_m
            roundabout = (walked[is_done] + self._straight(points[is_done], goal.shape)).min(initial=math.inf)
            length = 0.0 if shapely.intersects(start.shape, goal.shape) else min(direct, roundabout)
            if length + goal.depth_m <= bound_m + SAME_M:
                lengths[index] = float(length + goal.depth_m)
        return lengths

    def _straight(self, origins: Shapes, shape: Geometry) -> Floats:
        """From each origin to `shape`, by the shortest clear line to one of its edges."""
        lines = shapely.shortest_line(origins[:, None], _pieces(shape)[None, :])
        return np.asarray(np.where(shapely.intersects(self._solid, lines), math.inf, shapely.length(lines)).min(axis=1))

    def _rooms_at(self, sides: Sequence[Side]) -> Shapes:
        place = shapely.GeometryCollection([side.shape for side in sides])
        return np.asarray(shapely.dwithin(self._rooms, place, SKIN_M / 2))


def _pieces(shape: Geometry) -> Shapes:
    pieces: list[Geometry] = []
    for part in shapely.get_parts(shape):
        for line in shapely.get_rings(part) if part.area else [part]:
            pieces += [shapely.LineString(ends) for ends in pairwise(line.coords)] or [line]
    return np.array(pieces)


def _corners(rooms: Shapes) -> tuple[Floats, Floats]:
    """The corners that jut into the rooms, and the directions of the two edges that leave each."""
    corners, edges = [], []
    for ring in shapely.get_rings(rooms):
        points = shapely.get_coordinates(shapely.remove_repeated_points(ring))[:-1]
        back, ahead = np.roll(points, 1, axis=0) - points, np.roll(points, -1, axis=0) - points
        juts = back[:, 0] * ahead[:, 1] - back[:, 1] * ahead[:, 0] > 0
        corners.append(points[juts])
        edges.append(np.stack([back[juts], ahead[juts]], axis=1))
    directions = np.concatenate(edges)
    return np.concatenate(corners), directions / np.linalg.norm(directions, axis=2, keepdims=True)


def _grazes(steps: Floats, edges: Floats) -> Shapes:
    """A shortest walk passes a corner with both of its edges on one hand."""
    hands = steps[:, None, 0] * edges[:, :, 1] - steps[:, None, 1] * edges[:, :, 0]
    return np.asarray((hands.min(axis=1) >= -10 * SAME_M) | (hands.max(axis=1) <= 10 * SAME_M))
