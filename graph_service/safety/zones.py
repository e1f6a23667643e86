"""Zones: polygons with a range of heights, and lines to count crossings of."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import orjson

from graph_service.database.connection import Queries, Transaction
from graph_service.errors import BadInput, NotFound
from graph_service.safety.terms import zone_term
from graph_service.scene.clock import DAWN_US
from graph_service.scene.editor import Editor
from graph_service.scene.scene import Scene
from graph_service.scene.vocabulary import term_of
from graph_service.scene.world_record import WorldRecord
from perception.observation import MAX_COORDINATE_M


@dataclass(frozen=True)
class Zone:
    name: str
    type: str | None
    """A word that several zones share, such as "aisle", by which a rule can name them all."""
    geometry: dict[str, Any]
    """As in GeoJSON, in the world's metres: a Polygon, a MultiPolygon or a LineString."""
    z_low: float | None = None
    z_high: float | None = None

    @property
    def is_line(self) -> bool:
        return bool(self.geometry["type"] == "LineString")

    @property
    def terms(self) -> list[str]:
        return sorted({zone_term(word) for word in (self.name, self.type) if word})


class Member(NamedTuple):
    id: str
    label: str


def add_zones(editor: Editor, name: str, zones: list[Zone]) -> None:
    """One with a known name replaces the old. Zones have no history, so the rules are run over it again."""

    def change(transaction: Transaction, world: WorldRecord) -> None:
        known = {zone_term(zone.name): zone for zone in _read(transaction, world.name)}
        changed = [zone for zone in zones if known.get(zone_term(zone.name)) != zone]
        if not changed:
            return
        in_use = _rules_by_zone(transaction, world.name)
        for zone in changed:
            if earlier := known.get(zone_term(zone.name)):
                if in_use[earlier.name] and (zone.is_line or zone.terms != earlier.terms):
                    raise BadInput(
                        f'Rule "{in_use[earlier.name][0]}" names zone "{earlier.name}", '
                        "so it must stay an area of the same type."
                    )
                transaction.run("writes/delete_zone", world=world.name, name=earlier.name)
        transaction.run("writes/zones", world=world.name, zones=[_stored(zone) for zone in changed])
        _note_change(transaction, world)

    editor.change(name, change, create=True)
    editor.catch_up(name)


def remove_zone(editor: Editor, name: str, zone: str) -> None:
    editor.change(name, partial(_remove, zone))


def list_zones(scene: Scene) -> list[Zone]:
    zones = _read(scene.queries, scene.world)
    if not zones:
        scene.raise_if_misnamed()
    return zones


def zones_named(scene: Scene, word: str) -> list[Zone]:
    """The zone of that name, or all those of that type."""
    zones = list_zones(scene)
    if named := [zone for zone in zones if zone_term(word) in zone.terms]:
        return named
    raise NotFound.among("zone", word, (each for zone in zones for each in (zone.name, zone.type) if each))


def members(scene: Scene, zone: str, label: str | None = None) -> list[Member]:
    """What has its centre in the zone, in order of id."""
    if all(each.is_line for each in zones_named(scene, zone)):
        raise BadInput(f'"{zone}" is a line, so nothing is in it. Ask for its crossings.')
    term = None if label is None else term_of(label)
    rows = scene.queries.run("reads/zone_members", world=scene.world, at=scene.at, zone=zone_term(zone), label=term)
    if not rows:
        scene.raise_if_misnamed(label=term)
    return list(map(Member._make, rows))


def zone_names(queries: Queries, world: str) -> Counter[str]:
    """The words that name areas, each with how many it names."""
    return Counter(term for zone in _read(queries, world) if not zone.is_line for term in zone.terms)


def _remove(zone: str, transaction: Transaction, world: WorldRecord) -> None:
    in_use = _rules_by_zone(transaction, world.name)
    name = next((name for name in in_use if zone_term(name) == zone_term(zone)), None)
    if name is None:
        raise NotFound.among("zone", zone, in_use)
    if in_use[name]:
        raise BadInput(f'Rule "{in_use[name][0]}" names zone "{name}". Remove or change the rule first.')
    transaction.run("writes/delete_zone", world=world.name, name=name)


def _note_change(transaction: Transaction, world: WorldRecord) -> None:
    transaction.run("writes/zone_members", world=world.name)
    world.has_zones = world.changes.new_labels = True
    world.changes.everything_since_us = DAWN_US
    world.routes_stale = world.has_routes


def _rules_by_zone(queries: Queries, world: str) -> dict[str, list[str]]:
    return {zone["name"]: rules for zone, rules in queries.run("reads/zones", world=world)}


def _read(queries: Queries, world: str) -> list[Zone]:
    def height(stored: float) -> float | None:
        return stored if abs(stored) < MAX_COORDINATE_M else None

    return [
        Zone(zone["name"], zone["type"], orjson.loads(zone["geometry"]), height(zone["z_low"]), height(zone["z_high"]))
        for zone, _ in queries.run("reads/zones", world=world)
    ]


def _stored(zone: Zone) -> dict[str, Any]:
    coordinates, kind = zone.geometry["coordinates"], zone.geometry["type"]
    rings = (
        [coordinates]
        if zone.is_line
        else coordinates
        if kind == "Polygon"
        else [ring for part in coordinates for ring in part]
    )
    xs, ys = zip(*(corner for ring in rings for corner in ring), strict=True)
    return {
        "name": zone.name,
        "type": zone.type,
        "terms": zone.terms,
        "is_line": zone.is_line,
        "geometry": orjson.dumps(zone.geometry).decode(),
        "edges": [value for ring in rings for start, end in pairwise(ring) if start != end for value in (*start, *end)],
        "x_low": min(xs),
        "x_high": max(xs),
        "y_low": min(ys),
        "y_high": max(ys),
        "z_low": -MAX_COORDINATE_M if zone.z_low is None else zone.z_low,
        "z_high": MAX_COORDINATE_M if zone.z_high is None else zone.z_high,
    }
