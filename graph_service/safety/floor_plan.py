"""Boxes as a walker meets them: footprints, the gaps between them, and the sides from which a thing is reached."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise, product
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation
from shapely import Geometry

from graph_service.scene.entity import Entity

Shapes = NDArray[Any]
Floats = NDArray[np.float64]

STEP_OVER_M = 0.1
HEADROOM_M = 2.032
SKIN_M = 1e-7
"""Solids are grown by this much, so that rounding leaves no crack between boxes that touch."""
SAME_M = 1e-6
_THICKEST_WALL_M = 0.5
_CENTRED_M = 0.01
_PASSAGE = re.compile(r"(door|doorway|exit|gate)s?[\W\d_]*$", re.IGNORECASE)
_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_EDGES = [(a, b) for a, b in combinations(range(8), 2) if (a ^ b).bit_count() == 1]


@dataclass(frozen=True)
class End:
    """Where a route starts or finishes."""

    id: str
    footprint: Geometry
    uncertainty: float
    facing_deg: float | None
    is_on_this_floor: bool
    is_passage: bool
    """Doors and exits open on both sides of their wall."""


@dataclass(frozen=True)
class Side:
    """Free floor at which an end is reached, and how far behind that the end lies."""

    shape: Geometry
    depth_m: float = 0.0


class Obstacles:
    """Convex footprints, by place."""

    def __init__(self, ids: Sequence[str], shapes: Shapes) -> None:
        self._ids, self._shapes = np.array(ids, dtype=object), shapes
        self._tree = shapely.STRtree(shapes)

    def around(self, place: Geometry, distance_m: float, ends: Sequence[End]) -> Shapes:
        """Without the ends themselves, or what stands wholly on them."""
        found = self._tree.query(place, "dwithin", distance_m)
        footprints = grown(np.array([end.footprint for end in ends]), SAME_M)
        found = np.setdiff1d(found, self._tree.query(footprints, "covers")[1])
        own = {end.id for end in ends}
        return self._shapes[[index for index in found if self._ids[index] not in own]]


class FloorPlan:
    """A layout as it could be at best and at worst. Coordinates are from `origin`, to keep their precision."""

    def __init__(self, layout: Sequence[Entity], origin: Sequence[float]) -> None:
        self.origin = np.array([round(origin[0]), round(origin[1]), 0.0])
        boxes = [each for each in layout if each.size[0] or each.size[1]]
        corners = self._corners(boxes)
        bottoms, tops = corners[:, :, 2].min(axis=1), corners[:, :, 2].max(axis=1)
        shapes = _outlines(corners)
        for index, box in enumerate(boxes):
            if box.yaw_deg is None:
                shapes[index] = _outline_at_walking_height(corners[index]) or shapes[index]
        error = np.array([each.uncertainty or 0.0 for each in boxes])
        has_no_height = tops == bottoms
        surely = (tops - error > STEP_OVER_M + SAME_M) & (bottoms + error < HEADROOM_M - SAME_M)
        maybe = ((tops + error > STEP_OVER_M + SAME_M) | has_no_height) & (bottoms - error < HEADROOM_M - SAME_M)
        least, most, inexact = shapes.copy(), shapes.copy(), error > 0
        least[inexact], most[inexact] = grown(shapes[inexact], -error[inexact]), grown(shapes[inexact], error[inexact])
        ids = np.array([each.id for each in boxes], dtype=object)
        self.at_best = Obstacles(list(ids[surely]), least[surely])
        is_exact = not inexact.any() and bool((surely == maybe).all())
        self.at_worst = self.at_best if is_exact else Obstacles(list(ids[maybe]), most[maybe])

    def ends(self, entities: Sequence[Entity]) -> list[End]:
        corners = self._corners(entities)
        return [
            End(
                each.id,
                footprint,
                each.uncertainty or 0.0,
                each.facing_deg,
                bool(heights.min() <= HEADROOM_M and heights.max() >= -STEP_OVER_M),
                bool(_PASSAGE.search(each.label)),
            )
            for each, footprint, heights in zip(entities, _outlines(corners), corners[:, :, 2], strict=True)
        ]

    def _corners(self, entities: Sequence[Entity]) -> Floats:
        if not entities:
            return np.empty((0, 8, 3))
        turns = Rotation.from_quat([each.rotation for each in entities], scalar_first=True).as_matrix()
        unturned = np.array([each.size for each in entities])[:, None, :] * _CORNERS
        centres = np.array([each.position for each in entities]) - self.origin
        return np.asarray(np.einsum("nij,nkj->nki", turns, unturned) + centres[:, None, :])


class Gaps:
    """The lines from each corner of a convex shape to the shapes near it. Nothing wider than one can cross it."""

    def __init__(self, shapes: Shapes, widest_m: float) -> None:
        points, owners = shapely.get_coordinates(shapes, return_index=True)
        corners = np.asarray(shapely.points(points))
        corner, other = shapely.STRtree(shapes).query(corners, "dwithin", widest_m)
        apart = owners[corner] != other
        corner, other = corner[apart], other[apart]
        pairs = np.minimum(owners[corner], other) * len(shapes) + np.maximum(owners[corner], other)
        order = np.argsort(pairs)
        self._pairs = pairs[order]
        self._lines = shapely.shortest_line(corners[corner[order]], shapes[other[order]])
        self.widths_m: Floats = shapely.length(self._lines).round(9)

    def drop_within(self, place: Geometry, least_m: float) -> None:
        """Forgets the gaps of at least that width between shapes that face each other only in `place`."""
        reach_out = self._pairs[~shapely.covers(place, self._lines)]
        kept = (self.widths_m < least_m - SAME_M) | np.isin(self._pairs, reach_out)
        self._pairs, self._lines, self.widths_m = self._pairs[kept], self._lines[kept], self.widths_m[kept]

    def narrower_than(self, width_m: float) -> Shapes:
        """The floor between each two shapes that is too narrow, as convex shapes."""
        narrow = (self.widths_m < width_m - SAME_M) & (self.widths_m > 0)
        if not narrow.any():
            return np.empty(0, dtype=object)
        groups = np.unique(self._pairs[narrow], return_inverse=True)[1]
        return np.asarray(shapely.convex_hull(shapely.multilinestrings(self._lines[narrow], indices=groups)))


def grown(shapes: Any, by_m: Any) -> Any:
    return shapely.buffer(shapes, by_m, cap_style="square", join_style="mitre")


def solid(*groups: Shapes) -> Geometry:
    return shapely.union_all(grown(np.concatenate(groups), SKIN_M))


def sides_of(end: End, shapes: Shapes, blocked: Geometry) -> list[Side]:
    """Where `end` can be touched. There are several where the layout does not say which way it opens."""
    exposed = [part for part in shapely.get_parts(shapely.difference(end.footprint, blocked)) if not part.is_empty]
    if exposed:
        # A bench drawn a little way through its wall is not reached from the next room.
        sizes = [part.area or part.length for part in exposed]
        sides = [Side(part) for part, size in zip(exposed, sizes, strict=True) if size >= max(sizes) / 2]
    else:
        sides = _faces_of_host(end, shapes, blocked)
    return [side for side in sides if _is_in_front(end, side.shape)] or sides


def _faces_of_host(end: End, shapes: Shapes, blocked: Geometry) -> list[Side]:
    centre = shapely.centroid(end.footprint)
    hosts = grown(shapes[shapely.dwithin(shapes, centre, SAME_M)], 4 * SKIN_M)
    if not len(hosts):
        return []
    # What touches both a rack and the wall behind it is in the rack.
    thicknesses = 2 * shapely.area(hosts) / shapely.length(hosts)
    host = hosts[thicknesses.argmax()]
    corners = shapely.points(shapely.get_coordinates(end.footprint))
    faces = []
    for edge in map(shapely.LineString, pairwise(shapely.get_coordinates(host))):
        along = shapely.line_locate_point(edge, corners)
        shadow = shapely.MultiPoint(list(shapely.line_interpolate_point(edge, [along.min(), along.max()]))).convex_hull
        face = Side(shapely.difference(shadow, blocked), float(shapely.distance(shadow, end.footprint)))
        is_joint = shapely.is_empty(face.shape) and edge.length <= _THICKEST_WALL_M
        if not is_joint:
            faces.append(face)
    in_front = [face for face in faces if not shapely.is_empty(face.shape) and _is_in_front(end, face.shape)]
    # A rack is open wherever there is floor. A wall is not opened from behind because its front is blocked.
    is_wall = thicknesses.max() <= _THICKEST_WALL_M and not end.is_passage
    faces = in_front or [face for face in faces if is_wall or not shapely.is_empty(face.shape)]
    nearest = min((face.depth_m for face in faces), default=0.0)
    slack = _THICKEST_WALL_M if end.is_passage else _CENTRED_M
    return [face for face in faces if face.depth_m <= nearest + slack and not shapely.is_empty(face.shape)]


def _is_in_front(end: End, shape: Geometry) -> bool:
    if end.facing_deg is None or end.is_passage:
        return False
    centre, there = shapely.get_coordinates(shapely.centroid([end.footprint, shape]))
    facing, towards = math.radians(end.facing_deg), there - centre
    return bool(towards @ (math.cos(facing), math.sin(facing)) > math.hypot(*towards) / 2)


def _outlines(corners: Floats) -> Shapes:
    if not len(corners):
        return np.empty(0, dtype=object)
    return np.asarray(shapely.convex_hull(shapely.linestrings(corners[:, :, :2])))


def _outline_at_walking_height(corners: Floats) -> Geometry:
    points = [corner for corner in corners if STEP_OVER_M <= corner[2] <= HEADROOM_M]
    for (a, b), height in product(_EDGES, (STEP_OVER_M, HEADROOM_M)):
        start, end = corners[a], corners[b]
        if (start[2] - height) * (end[2] - height) < 0:
            points.append(start + (end - start) * (height - start[2]) / (end[2] - start[2]))
    return shapely.MultiPoint([point[:2] for point in points]).convex_hull
