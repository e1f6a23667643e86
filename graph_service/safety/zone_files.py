"""Reads zones from GeoJSON or from a YAML list."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import mapping, shape

from graph_service.errors import BadInput
from graph_service.safety.terms import key_of, keys_of, within, zone_term
from graph_service.safety.zones import Zone
from perception.observation import MAX_COORDINATE_M
from perception.quantities import parse_length

MAX_ZONES = 2000
MAX_CORNERS = 2000

# No site is under 10 cm across, but in degrees that is about 10 km.
_SMALLEST_SPAN_M = 0.1


def parse_zones(stated: object, origin: str) -> list[Zone]:
    is_geojson = isinstance(stated, Mapping) and stated.get("type") in ("FeatureCollection", "Feature")
    if isinstance(stated, Mapping):
        stated = stated.get("features", stated.get("zones", [stated]))
    if not isinstance(stated, list) or not 0 < len(stated) <= MAX_ZONES:
        raise BadInput(
            f"{origin}: expected GeoJSON features, or a list of zones with a name and a polygon: 1 to {MAX_ZONES:,}."
        )
    zones: dict[str, Zone] = {}
    for number, entry in enumerate(stated, 1):
        with within(f"{origin}, zone {number}"):
            zone = _from_feature(entry) if is_geojson else _from_entry(entry)
            if zones.setdefault(zone_term(zone.name), zone) is not zone:
                raise BadInput(
                    f'two zones are named "{zone.name}". Rename one, and give both a `type` to name them together.'
                )
    return list(zones.values())


def _from_feature(feature: object) -> Zone:
    if not isinstance(feature, Mapping) or not isinstance(feature.get("properties") or {}, Mapping):
        raise BadInput("expected a GeoJSON feature.")
    properties = {key_of(key): value for key, value in (feature.get("properties") or {}).items()}
    heights = properties.get("z") or [properties.get("z_min"), properties.get("z_max")]
    return _zone(properties.get("name", feature.get("id")), properties.get("type"), feature.get("geometry"), heights)


def _from_entry(entry: object) -> Zone:
    stated = keys_of(entry, required=("name",), optional=("type", "polygon", "holes", "line", "z"))
    if ("polygon" in stated) == ("line" in stated) or not isinstance(stated.get("holes", []), list):
        raise BadInput("give either a `polygon`, with any `holes` as a list, or a `line`.")
    geometry = (
        {"type": "LineString", "coordinates": stated["line"]}
        if "line" in stated
        else {"type": "Polygon", "coordinates": [stated["polygon"], *stated.get("holes", [])]}
    )
    return _zone(stated["name"], stated.get("type"), geometry, stated.get("z", [None, None]))


def _zone(name: object, type_: object, geometry: Any, heights: object) -> Zone:
    for word in (name, "type" if type_ is None else type_):
        if not isinstance(word, str | int) or not 0 < len(zone_term(str(word))) <= 256 or not str(word).isprintable():
            raise BadInput("it needs a `name`, which like its `type` is 1 to 256 printable characters.")
    if not isinstance(heights, list) or len(heights) != 2:
        raise BadInput("`z` must be [lowest, highest].")
    low, high = map(_height, heights)
    if low is not None and high is not None and low >= high:
        raise BadInput("`z` must be [lowest, highest].")
    return Zone(str(name).strip(), None if type_ is None else str(type_).strip(), _checked(geometry), low, high)


def _height(stated: Any) -> float | None:
    if stated is None or isinstance(stated, str):
        return parse_length(stated) if stated else None
    if type(stated) not in (int, float) or not abs(stated) < MAX_COORDINATE_M:
        raise BadInput(f"{stated!r} is not a height.")
    return float(stated)


def _checked(geometry: Any) -> dict[str, Any]:
    if not isinstance(geometry, Mapping) or geometry.get("type") not in ("Polygon", "MultiPolygon", "LineString"):
        raise BadInput("its geometry must be a Polygon, a MultiPolygon or a LineString.")
    try:
        with np.errstate(invalid="ignore"):  # a NaN is refused below
            figure = shapely.force_2d(shape(dict(geometry)))
    except (ShapelyError, AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError):
        raise BadInput(
            "its corners must be [x, y] in metres: at least three for a polygon, and two for a line."
        ) from None
    corners = shapely.get_coordinates(figure)
    if not 0 < len(corners) <= MAX_CORNERS or not (abs(corners) <= MAX_COORDINATE_M).all():
        raise BadInput(f"it needs 2 to {MAX_CORNERS:,} corners, each within {MAX_COORDINATE_M:,.0f} m of the origin.")
    if not figure.is_valid:
        raise BadInput(
            f"its shape is not valid: {shapely.is_valid_reason(figure)}. Sides must not cross; holes lie inside."
        )
    if (corners.max(axis=0) - corners.min(axis=0)).max() < _SMALLEST_SPAN_M:
        raise BadInput("it is under 10 cm across. If its corners are longitude and latitude, convert them to metres.")
    checked: dict[str, Any] = orjson.loads(orjson.dumps(mapping(figure)))
    return checked
