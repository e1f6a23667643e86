"""What every tool's result has: its units, the age of its data, and word of whatever was cut."""

from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import Any

import orjson

from graph_service.scene.clock import US_PER_S, optional_datetime, to_us, wall_clock_us
from graph_service.world import World

Result = dict[str, Any]

MAX_ITEMS = 500
MAX_CHARACTERS = 40_000
UNITS = "metres, seconds, m/s and degrees; z is up; a distance is the gap between surfaces"
PAGE_UNITS = "a web page: every length, whatever its name, is in CSS pixels and not metres; y is down"

_LONGEST_TEXT = 20_000


def result(world: World | None, limit: int = MAX_ITEMS, /, **parts: object) -> Result:
    """Lists are cut to `limit`, and further until the whole is short enough."""
    units = PAGE_UNITS if world and world.unit == "px" else UNITS
    about = {"world": world.name, "units": units, "data": _age(world)} if world else {}
    while True:
        cuts: dict[str, str] = {}
        whole = {name: _plain(part, name, limit, cuts) for name, part in parts.items()}
        if limit == 0 or len(orjson.dumps(whole)) <= MAX_CHARACTERS:
            return about | whole | {"truncated": bool(cuts or whole.get("truncated"))} | ({"cut": cuts} if cuts else {})
        limit //= 2


def _age(world: World) -> Result:
    scene = world.scene
    record = scene.record()
    newest = optional_datetime(record.clock_us)
    about: Result = {"newest_observation": newest and newest.isoformat()}
    if newest is None and (sessions := world.sessions()):
        newest = max(session.started for session in sessions)
        about["layout_loaded"] = newest.isoformat()
    about["age_s"] = newest and round((wall_clock_us() - to_us(newest)) / US_PER_S, 1)
    if read_at := optional_datetime(scene.at_us):
        about["read_as_of"] = read_at.isoformat()
    if record.unfinished_loads:
        about["warning"] = "A load is running or was cut short, so the world holds only part of it."
    return about


def _plain(value: Any, path: str, limit: int, cuts: dict[str, str]) -> Any:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    elif is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value)}
    if isinstance(value, dict):
        return {str(key): _plain(item, f"{path}.{key}", limit, cuts) for key, item in value.items()}
    if isinstance(value, list | tuple):
        # A position, or the two parties of a violation, must stay whole however low the limit is.
        most = limit if path.isidentifier() else max(limit, 20)
        if len(value) > most:
            cuts[path] = f"the first {most} of {len(value)}"
        return [_plain(item, f"{path}[]", limit, cuts) for item in value[:most]]
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        cuts[path] = f"the first {_LONGEST_TEXT} of {len(value)} characters"
        return value[:_LONGEST_TEXT]
    if isinstance(value, float):
        return round(value, 6)
    if isinstance(value, datetime):
        return value.isoformat()
    return value if value is None or isinstance(value, str | int) else str(value)
