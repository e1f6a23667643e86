"""The fields of the observation table, and the units that their columns may be in."""

import math
import re
from typing import NamedTuple

POSITION = ("x", "y", "z")
CORNERS = ("x_min", "y_min", "z_min", "x_max", "y_max", "z_max")
SIZE = ("length", "width", "height")
QUATERNION = ("qw", "qx", "qy", "qz")
ANGLES = ("yaw", "facing")
DISTANCES = (*POSITION, *CORNERS, *SIZE, "uncertainty")
NUMERIC = (*DISTANCES, *ANGLES, *QUATERNION, "confidence")
FIELDS = ("label", "id", "track_id", "world", "time", *NUMERIC)


class Unit(NamedTuple):
    name: str
    scale: float
    """Metres, degrees, seconds or wholes in one of it."""


def _units(*rows: tuple[float, str]) -> dict[str, Unit]:
    return {spelling: Unit(names.split()[0], scale) for scale, names in rows for spelling in names.split()}


# A closed list: pint would read the "pc" of width_pc as parsecs and the "px" of x_px as a length.
_LENGTH_UNITS = _units(
    (1.0, "m metre metres meter meters"),
    (0.001, "mm millimetre millimetres millimeter millimeters"),
    (0.01, "cm centimetre centimetres centimeter centimeters"),
    (0.1, "dm decimetre decimetres decimeter decimeters"),
    (1000.0, "km kilometre kilometres kilometer kilometers"),
    (0.0254, "in inch inches"),
    (0.3048, "ft foot feet"),
    (1200 / 3937, "usft ftus"),
    (0.9144, "yd yard yards"),
)
_ANGLE_UNITS = _units((1.0, "deg degree degrees °"), (180 / math.pi, "rad radian radians"))
_TIME_UNITS = _units(
    (1.0, "s sec secs second seconds"),
    (1e-3, "ms msec millis millisecond milliseconds"),
    (1e-6, "us µs μs usec micros microsecond microseconds"),
    (1e-9, "ns nsec nanos nanosecond nanoseconds"),
    (1.0, "utc"),
)
_SHARE_UNITS = _units((0.01, "percent pct %"))
PIXELS = frozenset({"px", "pix", "pixel", "pixels"})

_BRACKETED_UNIT = re.compile(r"(.+?)[\s_]*[(\[]\s*([^()\[\]]+?)\s*[)\]]")
_SUFFIXED_UNIT = re.compile(r"(.+?)(?:[\s_/-]+|(?=[%°]))([^\s_/.-]+)")


def units_of(field: str) -> dict[str, Unit]:
    """Every spelling of every unit that a column of this field may be in."""
    if field in DISTANCES:
        return _LENGTH_UNITS
    if field in ANGLES:
        return _ANGLE_UNITS
    return {"time": _TIME_UNITS, "confidence": _SHARE_UNITS}.get(field, {})


def split_unit(name: str) -> tuple[str, str | None]:
    """("width", "in") from "width (in)" or "width_in". The last word is returned whether or not it is a unit."""
    match = _BRACKETED_UNIT.fullmatch(name) or _SUFFIXED_UNIT.fullmatch(name)
    return (match[1], match[2]) if match else (name, None)


def field_named(name: str) -> tuple[str, Unit | None] | None:
    """The field that a stripped, lower-case header names by itself, and the unit that it states."""
    plain = re.sub(r"[\s-]+", "_", name)
    # Corner columns are most often an image's pixels, so only a source file can say that they are not.
    if plain in FIELDS and plain not in CORNERS:
        return plain, None
    stem, suffix = split_unit(name)
    if stem in FIELDS and stem not in CORNERS and suffix and (unit := units_of(stem).get(suffix)):
        return stem, unit
    return None
