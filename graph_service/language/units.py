"""The units that questions use."""

from typing import Literal, NamedTuple

from graph_service.language.answer import CannotTell
from graph_service.language.plan import Unit
from graph_service.scene.unit import LengthUnit, mismatch

Dimension = Literal["length", "pixels", "speed", "duration", "mass"]


class Scale(NamedTuple):
    dimension: Dimension
    si: float
    spellings: str


UNITS: dict[Unit, Scale] = {
    "m": Scale("length", 1, "m|meter|meters|metre|metres|mtrs"),
    "cm": Scale("length", 0.01, "cm|centimeter|centimeters|centimetre|centimetres"),
    "mm": Scale("length", 0.001, "mm|millimeter|millimeters|millimetre|millimetres"),
    "km": Scale("length", 1000, "km|kilometer|kilometers|kilometre|kilometres"),
    "ft": Scale("length", 0.3048, "ft|foot|feet"),
    "in": Scale("length", 0.0254, "inch|inches"),
    "yd": Scale("length", 0.9144, "yd|yard|yards"),
    "px": Scale("pixels", 1, "px|pixel|pixels"),
    "m/s": Scale("speed", 1, "mps"),
    "km/h": Scale("speed", 1 / 3.6, "kph|kmh"),
    "mph": Scale("speed", 0.44704, "mph"),
    "s": Scale("duration", 1, "s|sec|secs|seconds"),
    "min": Scale("duration", 60, "min|mins|minute|minutes"),
    "h": Scale("duration", 3600, "h|hr|hrs|hour|hours"),
    "kg": Scale("mass", 1, "kg|kgs|kilo|kilos|kilogram|kilograms"),
    "lb": Scale("mass", 0.45359237, "lb|lbs|pound|pounds"),
    "t": Scale("mass", 1000, "tonne|tonnes"),
}
SPELLINGS: dict[str, Unit] = {word: name for name, scale in UNITS.items() for word in scale.spellings.split("|")}
_BUILT_IN: dict[str, Unit] = {
    **dict.fromkeys(("length", "width", "height", "longest", "elevation"), "m"),
    "speed": "m/s",
}


def unit_of(quantity: str, lengths: Unit = "m") -> Unit | None:
    """An attribute says its unit at the end of its name, as `weight_kg` does."""
    if _BUILT_IN.get(quantity) == "m":
        return lengths
    return _BUILT_IN.get(quantity) or (SPELLINGS.get(quantity.rpartition("_")[2].lower()) if "_" in quantity else None)


def require_fitting(unit: Unit | None, world_unit: LengthUnit) -> None:
    """Pixels never pass for metres, nor metres for pixels."""
    if unit and UNITS[unit].dimension in {"length", "pixels"} - {UNITS[world_unit].dimension}:
        raise CannotTell(mismatch(world_unit))


def converted(value: float, unit: Unit, to: Unit) -> float | None:
    """None where they measure different things."""
    if UNITS[unit].dimension != UNITS[to].dimension:
        return None
    # Ten feet must not come out a hair under 3.048 m.
    return float(f"{value * UNITS[unit].si / UNITS[to].si:.12g}")
