"""Checks what a source file says, key by key."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from typing import Any

from perception import cells
from perception.errors import UnreadableInput
from perception.fields import ANGLES, CORNERS, DISTANCES, FIELDS, NUMERIC, POSITION, SIZE, Unit, field_named, units_of
from perception.frames import AXES, Frame
from perception.geometry import axis_quaternion, multiply
from perception.json_paths import path_steps
from perception.observation import MAX_COORDINATE_M, AttributeValue, Quaternion
from perception.placement import unit_quaternion
from perception.quantities import parse_duration, parse_length
from perception.times import find_timezone
from perception.wording import quoted, suggestion

_UNIT_GROUPS = {"distances": DISTANCES, "position": (*POSITION, *CORNERS), "size": SIZE, "angles": ANGLES}
_ANGLE_AXES = {"yaw_deg": (0.0, 0.0, 1.0), "pitch_deg": (0.0, 1.0, 0.0), "roll_deg": (1.0, 0.0, 0.0)}


def source_settings(mapping: object, origin: str) -> dict[str, Any]:
    """The arguments of the `Source` that `mapping` describes."""
    settings: dict[str, Any] = {}
    with _within(origin):
        entries = _mapping(mapping, known=_KEYS)
    for key, value in entries.items():
        if value is not None:
            setting, read = _KEYS[key]
            with _within(f"{origin}, {key}"):
                settings[setting] = read(value)
    with _within(origin):
        _read_columns(settings)
    return settings


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except UnreadableInput as error:
        raise UnreadableInput(f"{place}: {error}") from None


def _mapping(value: object, known: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise UnreadableInput(f"{quoted(value)} is not a mapping. Write it as key: value, one to a line.")
    entries = {_text(key).lower(): entry for key, entry in value.items()}
    if len(entries) < len(value):
        raise UnreadableInput("two keys differ only in letter case. Keep one of them.")
    for key in entries:
        if known is not None and key not in known:
            raise UnreadableInput(f"{quoted(key)} is not a key here. {suggestion(key, known)}")
    return entries


def _text(value: object) -> str:
    if isinstance(value, bool):
        raise UnreadableInput("YAML reads yes, no, on and off as true or false. Put the word in quotes.")
    if (text := cells.name(value)) is None:
        raise UnreadableInput("a name is empty. Fill it in, or remove it.")
    return text


def _texts(value: object) -> tuple[str, ...]:
    return tuple(map(_text, value if isinstance(value, list | tuple) else [value]))


def _choice(value: object, choices: Collection[str]) -> str:
    word = re.sub("[_ ]", "-", _text(value).lower()).replace("center", "centre")
    if word not in choices:
        raise UnreadableInput(f"{quoted(value)} is not known. {suggestion(value, choices)}")
    return word


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise UnreadableInput(f"{quoted(value)} is not true or false.")
    return value


def _number(value: object) -> float:
    if (number := cells.number(value, None)) is None:
        raise UnreadableInput("a number is missing. Fill it in.")
    return number


def _metres(value: object) -> float:
    if isinstance(value, str) and re.search("[a-zA-Z'\"]$", value):
        return -parse_length(value[1:]) if value.startswith("-") else parse_length(value)
    return _number(value)


def _timezone(value: object) -> str:
    find_timezone(name := _text(value))
    return name


def _coverage(value: object) -> dict[str, Any]:
    _mapping(value)
    return dict(value) if isinstance(value, Mapping) else {}


def _path(value: object) -> str:
    if path_steps(path := _text(value)) is None:
        raise UnreadableInput(f"{quoted(path)} is not a path. Write one such as result.objects or frames[0].objects.")
    return path


def _delimiter(value: object) -> str:
    delimiter = {"tab": "\t", "space": " "}.get(str(value), str(value))
    if len(delimiter) != 1 or delimiter in '"\r\n\0':
        raise UnreadableInput(f'{quoted(value)} cannot part cells. Give one character, "tab" or "space".')
    return delimiter


def _labels(value: object) -> dict[str, str | None]:
    return {old: None if new is None else _text(new) for old, new in _mapping(value).items()}


def _units(value: object) -> dict[str, Unit]:
    entries = _mapping(value, known=[*_UNIT_GROUPS, *filter(units_of, FIELDS)])
    units: dict[str, Unit] = {}
    for key in (*_UNIT_GROUPS, *FIELDS):
        if key in entries:
            fields = _UNIT_GROUPS.get(key, (key,))
            with _within(key):
                units |= dict.fromkeys(fields, _unit(fields[0], _text(entries[key])))
    return units


def _unit(field: str, text: str) -> Unit:
    known = units_of(field)
    if text.lower() in known:
        return known[text.lower()]
    if text[0].isdigit() and (field == "time" or field in DISTANCES):
        scale = parse_duration(text) if field == "time" else parse_length(text)
        if 1e-9 <= scale <= 1e9:
            return Unit(f"steps of {text}", scale)
    choices = dict.fromkeys(unit.name for unit in known.values())
    raise UnreadableInput(f"{quoted(text)} is not a unit for it. {suggestion(text, choices)}")


def _constants(value: object) -> dict[str, AttributeValue | None]:
    constants: dict[str, AttributeValue | None] = {}
    for key, entry in _mapping(value).items():
        field, unit = field_named(key) or (key, None)
        with _within(key):
            if field in ANGLES and unit is None:
                raise UnreadableInput(f"it has no unit. Write {field}_deg or {field}_rad.")
            if unit and field in NUMERIC:
                constants[field] = _number(entry) * unit.scale
            elif field in NUMERIC:
                constants[field] = _metres(entry) if field in DISTANCES else _number(entry)
            elif field == "time" and unit:
                raise UnreadableInput("a constant time takes no unit. Write it as time, in ISO 8601.")
            else:
                constants[field] = _text(entry) if field in FIELDS else cells.attribute(entry)
    return constants


def _read_columns(settings: dict[str, Any]) -> None:
    """Moves a unit in a key (yaw_rad: heading) to the units, and checks the columns against the constants."""
    columns: dict[str, str] = {}
    for key, header in settings.get("columns", {}).items():
        field, unit = field_named(key) or (key, None)
        if field in columns or field in settings.get("constants", {}):
            raise UnreadableInput(f"{quoted(field)} is given twice under columns and constants. Keep one of them.")
        with _within(f"columns: {key}"):
            columns[field] = _text(header)
        if unit:
            settings.setdefault("units", {})[field] = unit
    settings["columns"] = columns
    if columns.keys() & set(CORNERS) and settings.get("box_origin", "centre") != "centre":
        raise UnreadableInput("origin has no meaning for boxes given by two corners. Remove it.")


def _frame(value: object) -> Frame:
    if isinstance(value, str):
        value = {"axes": value}
    entries = _mapping(value, known=["name", "axes", "position", *_ANGLE_AXES, "quaternion"])
    position = entries.get("position", (0, 0, 0))
    if not isinstance(position, list | tuple) or len(position) != 3:
        raise UnreadableInput(f"position {quoted(position)} is not three lengths. Write it as [x, y, z].")
    x, y, z = map(_metres, position)
    if max(abs(x), abs(y), abs(z)) > MAX_COORDINATE_M:
        raise UnreadableInput(f"position is over {MAX_COORDINATE_M:,.0f} m from the origin. Check its unit.")
    return Frame(
        name=_text(entries["name"]) if "name" in entries else None,
        axes=AXES[_choice(entries.get("axes", "z-up"), AXES)],
        position=(x, y, z),
        world_from_body=_orientation(entries),
    )


def _orientation(entries: Mapping[str, Any]) -> Quaternion:
    if "quaternion" not in entries:
        return reduce(
            multiply, (axis_quaternion(axis, _number(entries.get(key, 0))) for key, axis in _ANGLE_AXES.items())
        )
    if entries.keys() & _ANGLE_AXES:
        raise UnreadableInput("it has both a quaternion and angles. Keep one of them.")
    if not isinstance(entries["quaternion"], Mapping):
        raise UnreadableInput("the order of the quaternion's parts is not stated. Write {w: 1, x: 0, y: 0, z: 0}.")
    parts = _mapping(entries["quaternion"], known=tuple("wxyz"))
    return unit_quaternion(*(_number(parts.get(part)) for part in "wxyz"))


_KEYS: dict[str, tuple[str, Callable[[Any], object]]] = {
    "name": ("name", _text),
    "hold": ("hold_s", parse_duration),
    "must_report": ("must_report", _flag),
    "silence": ("silence_s", parse_duration),
    "timezone": ("timezone", _timezone),
    "coverage": ("coverage", _coverage),
    "rows": ("rows_path", _path),
    "columns": ("columns", _mapping),
    "constants": ("constants", _constants),
    "units": ("units", _units),
    "labels": ("labels", _labels),
    "ignore": ("ignored", lambda value: frozenset(name.lower() for name in _texts(value))),
    "time_format": ("time_format", _text),
    "origin": ("box_origin", lambda value: _choice(value, ("centre", "bottom-centre", "corner"))),
    "frame": ("frame", _frame),
    "decimal": ("decimal_mark", lambda value: _choice(value, (".", ","))),
    "delimiter": ("delimiter", _delimiter),
    "header": ("header", _texts),
    "sheet": ("sheet", _text),
}
