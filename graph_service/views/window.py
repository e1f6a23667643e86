"""What lies in a part of the floor plan. No read here grows with the site."""

from dataclasses import dataclass
from itertools import product
from math import ceil
from typing import Any, NamedTuple

from graph_service.database.library import constants
from graph_service.errors import BadInput
from graph_service.scene.scene import Scene
from perception.observation import Vector

MOST_BOXES = 5000

_EDGE = constants()["EDGE_OF_GRID_M"]
_SAMPLED_ROWS = 100
_TILES_ACROSS = 48
_SAMPLED_SHARES = (0.17, 0.5, 0.83)
_CROWDED = 12


class Window(NamedTuple):
    west: float = -_EDGE
    south: float = -_EDGE
    east: float = _EDGE
    north: float = _EDGE

    def checked(self) -> "Window":
        if not (self.west < self.east and self.south < self.north):
            raise BadInput("A window is west, south, east and north, with west below east and south below north.")
        return Window(*(min(max(float(side), -_EDGE), _EDGE) for side in self))


class Bounds(NamedTuple):
    low: Vector
    high: Vector


@dataclass(frozen=True)
class Crowding:
    side: float
    tiles: list[tuple[float, float, float]]
    """West, south, and how full it is from 0 to 1. Empty ones are left out."""


def boxes_in(scene: Scene, window: Window, limit: int = MOST_BOXES) -> list[list[Any]] | None:
    """Rows of id, label, centre, size and quaternion; or None where there are more than `limit`."""
    west, south, east, north = window.checked()
    rows = scene.queries.run(
        "views/boxes", world=scene.world, at=scene.at, limit=limit, low=[west, south, -_EDGE], high=[east, north, _EDGE]
    )
    boxes: list[list[Any]] | None = rows[0]["boxes"]
    if not boxes:
        scene.raise_if_misnamed()
    return boxes


def bounds_of(scene: Scene) -> Bounds | None:
    """Of where each thing was last seen. Past MOST_BOXES things it is from a sample, and may miss a stray one."""
    [(low, high)] = scene.queries.run("views/bounds", world=scene.world, limit=MOST_BOXES, rows=_SAMPLED_ROWS)
    if low[0] is None:
        scene.raise_if_misnamed()
        return None
    return Bounds(tuple(low), tuple(high))


def crowding_in(scene: Scene, window: Window) -> Crowding:
    """Where things are now, from a sample of each tile."""
    west, south, east, north = window.checked()
    if bounds := bounds_of(scene):
        west, south = max(west, bounds.low[0]), max(south, bounds.low[1])
        east, north = min(east, bounds.high[0]), min(north, bounds.high[1])
    side = max(east - west, north - south, 1.0) / _TILES_ACROSS
    across, up = (range(max(ceil(span / side - 1e-9), 1)) for span in (east - west, north - south))
    tiles = [(west + column * side, south + row * side) for column, row in product(across, up)]
    [(counts,)] = scene.queries.run(
        "views/crowding", world=scene.world, tiles=tiles, side=side, shares=_SAMPLED_SHARES, enough=_CROWDED
    )
    return Crowding(side, [(*tile, count / _CROWDED) for tile, count in zip(tiles, counts, strict=True) if count])
