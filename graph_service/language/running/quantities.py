"""The figures that a thing has: its dimensions, its speed and its attributes."""

import operator
from collections.abc import Callable
from typing import Any

from graph_service.language import plan as p
from graph_service.language.colours import COLOUR_ATTRIBUTES, colour_name
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.thing import Thing
from graph_service.scene import history
from graph_service.scene.clock import US_PER_S, to_us
from perception.observation import AttributeValue

BUILT_IN_QUANTITIES = ("height", "length", "width", "depth", "longest", "size", "slenderness", "dimensions",
                       "elevation", "speed", "label", *COLOUR_ATTRIBUTES)  # fmt: skip
COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "is": operator.eq, "more": operator.gt, "less": operator.lt, "at_least": operator.ge, "at_most": operator.le,
}  # fmt: skip
MOVING_M_PER_S = 0.2
_SPEED_WINDOW_US = 3 * US_PER_S


def quantity_of(inquiry: Inquiry, thing: Thing, name: str) -> AttributeValue | None:
    """None where it is not known. A point has no size, which is not a size of 0."""
    if name in COLOUR_ATTRIBUTES:
        return colour_name(thing)
    if name in thing.entity.attributes:
        return thing.entity.attributes[name]
    if inquiry.unit == "px":
        return _on_a_page(thing, name)
    if name == "speed":
        return _speed(inquiry, thing)
    if name in ("elevation", "label"):
        return thing.z if name == "elevation" else thing.label
    return _dimension(thing, name) if any(thing.entity.size) else None


def number_of(inquiry: Inquiry, thing: Thing, name: str) -> float | None:
    value = quantity_of(inquiry, thing, name)
    return float(value) if isinstance(value, int | float) and not isinstance(value, bool) else None


def has(inquiry: Inquiry, condition: p.Has, thing: Thing) -> float | None:
    value, wanted = quantity_of(inquiry, thing, condition.quantity), condition.value
    if isinstance(value, str) and isinstance(wanted, str) and condition.compare == "is":
        return float(value.lower() == wanted.lower())
    if value is None or isinstance(value, str) or isinstance(wanted, str):
        return None
    return float(COMPARE[condition.compare](value, wanted))


def _dimension(thing: Thing, name: str) -> float | str | None:
    sides = list(thing.entity.size)
    height = sides.pop(thing.upright_axis)
    short, long = sorted(sides)
    # A door, a screen or a picture is wide along its face, however thin it is.
    is_a_panel = short < 0.25 * min(long, height)
    dimensions: dict[str, float | str] = {
        "height": height,
        "length": long,
        "width": long if is_a_panel else short,
        "depth": short,
        "longest": max(long, height),
        "size": long * short + (long + short) * height,
        "slenderness": long / max(short, 1e-3),
        "dimensions": f"{long:.3g} x {short:.3g} x {height:.3g} m",
    }
    return dimensions.get(name)


def _on_a_page(thing: Thing, name: str) -> float | str | None:
    width, height, _ = thing.entity.size
    figures = {"width": width, "length": width, "height": height, "longest": max(width, height), "size": width * height}
    return {"dimensions": f"{width:g} x {height:g} px", "label": thing.label}.get(name) or figures.get(name)


def _speed(inquiry: Inquiry, thing: Thing) -> float | None:
    if not inquiry.labels.moves(thing.label) and thing.entity.last_seen is None:
        return 0.0
    if thing.entity.last_seen is None:
        return None
    scene, seen_us = inquiry.surroundings.scene, to_us(thing.entity.last_seen)
    trail = history.trajectory(scene.queries, scene.world, thing.id, seen_us - _SPEED_WINDOW_US, seen_us, 1000)
    speed = trail.waypoints[-1].speed if trail.waypoints else None
    return 0.0 if speed is None and not inquiry.labels.moves(thing.label) else speed
