"""The names that a world knows, and all its things where it is small. Kept until the world is next written to."""

import threading
from collections import OrderedDict
from collections.abc import Iterable
from functools import cached_property
from weakref import WeakKeyDictionary

from graph_service.database.connection import Queries
from graph_service.language.labels import Labels
from graph_service.language.rulebook import RuleOutline
from graph_service.language.thing import Thing
from graph_service.safety.rules import list_rules
from graph_service.safety.zones import list_zones
from graph_service.scene.entity import Entity
from graph_service.scene.scene import Scene
from perception.observation import AttributeValue
from perception.pages.elements import MAX_ELEMENTS

SMALL_WORLD = 1000
"""Up to this many entities are read at once. A larger world is read a neighbourhood at a time."""
_SAMPLE = 200
_KEPT = 32

_recent: "WeakKeyDictionary[Queries, OrderedDict[tuple[object, ...], Catalogue]]" = WeakKeyDictionary()
_lock = threading.Lock()


class Catalogue:
    def __init__(self, scene: Scene) -> None:
        self.record = scene.record()
        [row] = scene.queries.run("questions/labels", world=scene.world)
        self.is_a_page = self.record.unit == "px"
        most = MAX_ELEMENTS if self.is_a_page else SMALL_WORLD
        self.things = _everything(scene, most) if self.is_a_page or self.record.entity_count <= most else None
        self.labels = Labels(row["labels"], self.record.vocabulary)
        areas = [zone for zone in list_zones(scene) if not zone.is_line] if self.record.has_zones else []
        self.zones = [zone.name for zone in areas]
        self.zone_words: dict[str, list[str]] = {}
        """Each name or type, and the zones that have it."""
        for zone in areas:
            for word in filter(None, (zone.name, zone.type)):
                self.zone_words.setdefault(word, []).append(zone.name)
        self.rules = [] if self.record.rules_serial is None else list(map(RuleOutline.of, list_rules(scene)))
        self._sample = scene.page(None, None, _SAMPLE) if self.things is None else [each.entity for each in self.things]

    @cached_property
    def attributes(self) -> dict[str, set[AttributeValue]]:
        """Each name with its values. In a large world, only those of its first entities."""
        return attributes_of(self._sample)

    @cached_property
    def by_id(self) -> dict[str, Thing]:
        return {thing.id: thing for thing in self.things or ()}

    @cached_property
    def ids_by_lower_case(self) -> dict[str, str]:
        return {id_.lower(): id_ for id_ in self.by_id}

    @property
    def knows_every_id(self) -> bool:
        return self.things is not None and len(self.things) == self.record.entity_count

    def how_many(self, word: str) -> int:
        """Things that a word may mean. In a large world, any label that it has is taken to be on several."""
        meant = self.labels.meant_by(word)
        return 2 * len(meant) if self.things is None else sum(thing.label in meant for thing in self.things)


def catalogue_of(scene: Scene) -> Catalogue:
    rows = scene.queries.run("questions/version", world=scene.world)
    key = (scene.world, scene.at_us, rows[0]["version"] if rows else None)
    with _lock:
        recent = _recent.setdefault(scene.queries, OrderedDict())
        if key in recent:
            recent.move_to_end(key)
            return recent[key]
    if scene.at_us is not None:
        scene.raise_if_misnamed()
    catalogue = Catalogue(scene)
    with _lock:
        recent[key] = catalogue
        if len(recent) > _KEPT:
            recent.popitem(last=False)
    return catalogue


def attributes_of(entities: Iterable[Entity]) -> dict[str, set[AttributeValue]]:
    found: dict[str, set[AttributeValue]] = {}
    for entity in entities:
        for name, value in entity.attributes.items():
            if value is not None:
                found.setdefault(name, set()).add(value)
    return found


def _everything(scene: Scene, most: int) -> list[Thing] | None:
    [row] = scene.queries.run("questions/things", world=scene.world, at=scene.at, labels=None, limit=most)
    return None if row["things"] is None else sorted(map(Thing.from_row, row["things"]), key=lambda thing: thing.id)
