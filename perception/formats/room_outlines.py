"""A room's outline, from the free places that a mapper found in it. A map's own room boxes are often placeholders."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from perception.formats.reading import Room
from perception.observation import Vector

_USUAL_CLEARANCE_M = 1.0
"""Round a place on the floor that does not say how far it is from the walls."""
_HEADROOM_M = 2.5
_MARGIN_M = 0.3
_SMOOTHING_M = 0.02
_SMALLEST_PART_M2 = 0.01


class Place(NamedTuple):
    position: Vector
    clearance_m: float | None
    """How far the nearest obstacle is. A place on the floor has none."""
    boundary: Sequence[Vector]


class RoomParts(NamedTuple):
    name: str
    type: str
    places: list[Place]
    paths: list[tuple[Vector, Vector]]
    """Between its places, and from them to its things."""
    things: list[Vector]

    @property
    def points(self) -> list[Vector]:
        return [*(place.position for place in self.places), *self.things]


def outline_rooms(rooms: Sequence[RoomParts]) -> list[Room]:
    """Where two rooms of one storey would overlap, each point goes to the room with the nearest place or thing."""
    heights = [_heights(room) for room in rooms]
    middles = [median(place.position[2] for place in room.places) for room in rooms]
    spreads = [_spread(room) for room in rooms]
    outlined = []
    for index, room in enumerate(rooms):
        rivals = [
            other
            for at, other in enumerate(rooms)
            if at != index
            and heights[index][0] <= middles[at] <= heights[index][1]
            and spreads[at].intersects(spreads[index])
        ]
        figure = spreads[index].simplify(_SMOOTHING_M) & _nearest_to(room, rivals, spreads[index])
        polygons = [
            [[(x, y) for x, y in ring.coords] for ring in (part.exterior, *part.interiors)]
            for part in shapely.get_parts(figure)
            if part.area > _SMALLEST_PART_M2
        ]
        if polygons:
            outlined.append(Room(room.name, room.type, polygons, *heights[index]))
    return outlined


def _heights(room: RoomParts) -> tuple[float, float]:
    lows = [place.position[2] - (place.clearance_m or _MARGIN_M) for place in room.places]
    highs = [place.position[2] + (place.clearance_m or _HEADROOM_M) for place in room.places]
    return min(lows + [z - _MARGIN_M for *_, z in room.things]), max(highs + [z + _MARGIN_M for *_, z in room.things])


def _spread(room: RoomParts) -> BaseGeometry:
    parts: list[BaseGeometry] = [
        shapely.MultiPoint([corner[:2] for corner in (place.position, *place.boundary)]).convex_hull.buffer(
            _MARGIN_M if place.boundary else place.clearance_m or _USUAL_CLEARANCE_M
        )
        for place in room.places
    ]
    parts += [shapely.LineString([start[:2], end[:2]]).buffer(_MARGIN_M) for start, end in room.paths]
    # Grown and shrunk again, to close the gaps between places; what they enclose, such as a table, is in the room.
    closed = shapely.union_all(parts).buffer(_USUAL_CLEARANCE_M).buffer(-_USUAL_CLEARANCE_M)
    return shapely.union_all([shapely.Polygon(part.exterior) for part in shapely.get_parts(closed)])


def _nearest_to(room: RoomParts, rivals: Sequence[RoomParts], within: BaseGeometry) -> BaseGeometry:
    if not rivals:
        return within.envelope
    is_own = {(round(x, 3), round(y, 3)): each is room for each in (*rivals, room) for x, y, _ in each.points}
    cells = shapely.voronoi_polygons(shapely.MultiPoint(list(is_own)), extend_to=within, ordered=True)
    return shapely.union_all([cell for cell, own in zip(cells.geoms, is_own.values(), strict=False) if own])
