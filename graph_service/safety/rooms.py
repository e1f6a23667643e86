"""A map's rooms, as zones. Their names are counters, so a name alone does not say that two rooms are one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import orjson

from graph_service.safety.terms import zone_term
from graph_service.safety.zones import Zone, add_zones, list_zones
from graph_service.scene.editor import Editor
from graph_service.scene.scene import Scene
from perception.formats.reading import Room

_SHARED_BY_ONE_ROOM = 0.5


def add_rooms(editor: Editor, world: str, rooms: Sequence[Room]) -> None:
    """A room that lies where a known zone of its type does, and is about as large, takes that zone's place and name."""
    editor.change(world, lambda _, record: record.require_unit("m"), create=True)
    known = list_zones(Scene(editor.database, world))
    taken = {zone_term(zone.name) for zone in known}
    zones = []
    for room in rooms:
        geometry = {"type": "MultiPolygon", "coordinates": orjson.loads(orjson.dumps(room.polygons))}
        zone = Zone(room.name, room.type, geometry, room.z_low, room.z_high)
        if same := next((each for each in known if _is_same_room(each, zone)), None):
            known.remove(same)
            name = same.name
        else:
            names = (room.name if number == 1 else f"{room.name}.{number}" for number in count(1))
            name = next(name for name in names if zone_term(name) not in taken)
            taken.add(zone_term(name))
        zones.append(replace(zone, name=name))
    add_zones(editor, world, zones)


def _is_same_room(known: Zone, new: Zone) -> bool:
    from shapely.geometry import shape

    # Only a mapper's outlines are MultiPolygons with both heights; one that a person drew is left as it is.
    if (
        known.type != new.type
        or known.geometry["type"] != "MultiPolygon"
        or known.z_low is None
        or known.z_high is None
    ):
        return False
    first, second = shape(known.geometry), shape(new.geometry)
    is_same_storey = known.z_low <= ((new.z_low or 0) + (new.z_high or 0)) / 2 <= known.z_high
    return is_same_storey and (first & second).area > _SHARED_BY_ONE_ROOM * (first | second).area
