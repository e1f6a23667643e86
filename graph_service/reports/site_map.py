"""The report's map, as shapes in the page's own coordinates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, log10, sqrt

import numpy as np
import shapely
from shapely.geometry import shape as shape_of

from graph_service.database.library import constants
from graph_service.safety.incidents import Incident
from graph_service.safety.zones import list_zones
from graph_service.scene.clock import as_at
from graph_service.scene.entity import Entity
from graph_service.scene.footprint import footprint
from graph_service.scene.scene import Scene

WIDTH = 900
_TALLEST = 620
_MARGIN_M = 4.0
_MOST_BOXES = 3000
_DOT_PITCH = 14


@dataclass(frozen=True)
class SiteMap:
    height: int
    boxes: str
    """An SVG path, as the zones' outlines are."""
    zones: list[tuple[str, str, bool, int, int]]
    """Name, outline, whether it is a line, and where its name goes."""
    dots: list[tuple[int, int, float, int]]
    """Centre, radius and number of incidents."""
    scale_m: float
    scale_width: int


def draw_map(scene: Scene, incidents: Sequence[Incident], at_us: int | None) -> SiteMap | None:
    zones = list_zones(scene)
    outlines = [shape_of(zone.geometry) for zone in zones]
    places = [shapely.Point(each.position[:2]) for each in incidents]
    if not outlines and not places:
        return None
    west, south, east, north = shapely.total_bounds([*outlines, *places]) + np.array([-1, -1, 1, 1]) * _MARGIN_M
    per_m = min(WIDTH / (east - west), _TALLEST / (north - south))
    height = max(round((north - south) * per_m), 200)
    centre, middle = np.array([west + east, south + north]) / 2, np.array([WIDTH, height]) / 2

    def placed(shape: shapely.Geometry) -> shapely.Geometry:
        return shapely.transform(shape, lambda points: (points - centre) * (per_m, -per_m) + middle)

    tall = constants()["TALL_M"]
    [[boxes]] = scene.queries.run(
        "reads/floor_plan", world=scene.world, at=as_at(at_us), limit=_MOST_BOXES,
        low=[*(centre - middle / per_m).tolist(), -tall], high=[*(centre + middle / per_m).tolist(), tall],
    )  # fmt: skip
    things = map(Entity.from_description, boxes)
    spots: dict[tuple[int, ...], tuple[int, ...]] = {}
    crowds = Counter(
        spots.setdefault((x // _DOT_PITCH, y // _DOT_PITCH), (x, y)) for x, y in (_top(placed(p)) for p in places)
    )
    scale_m = 10 ** floor(log10(WIDTH / 4 / per_m))
    return SiteMap(
        height,
        "".join(_path(placed(footprint(each.position, each.size, each.rotation))) for each in things),
        [
            (zone.name, _path(outline), zone.is_line, *_top(outline))
            for zone, outline in zip(zones, map(placed, outlines), strict=True)
        ],
        [(x, y, round(min(5 * sqrt(count), 20), 1), count) for (x, y), count in crowds.most_common()],
        scale_m,
        round(scale_m * per_m),
    )


def _path(shape: shapely.Geometry) -> str:
    lines = [line for part in shapely.get_parts(shape) for line in (shapely.get_rings(part) if part.area else [part])]
    return "".join("M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in shapely.get_coordinates(line)) for line in lines)


def _top(shape: shapely.Geometry) -> tuple[int, int]:
    """Its corner that is nearest the top left of the page."""
    x, y = min(shapely.get_coordinates(shape), key=sum)
    return round(x), round(y)
