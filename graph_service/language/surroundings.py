"""One question's reads: bounded sets of things, and the database's measurements between them."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from graph_service.language.answer import CannotTell
from graph_service.language.catalogue import Catalogue
from graph_service.language.thing import OUT_OF_REACH, Contact, Thing
from graph_service.safety.check import check
from graph_service.scene.entity import Entity
from graph_service.scene.scene import Scene
from perception.observation import Vector

MOST_THINGS = 5000
MOST_PAIRS = 100_000
_MOST_COMPARISONS = 2_000_000


class TooMany(CannotTell):
    def __init__(self) -> None:
        super().__init__(
            f"it takes in more than {MOST_THINGS:,} things or {MOST_PAIRS:,} pairs. "
            "Name a thing by its id, or a zone, to look around"
        )


class Surroundings:
    """Labels here are stored labels, and None means all. An id is the same `Thing` every time."""

    def __init__(self, scene: Scene, catalogue: Catalogue) -> None:
        self.scene, self.catalogue = scene, catalogue
        self._things = dict(catalogue.by_id)
        self._contacts: dict[tuple[Thing, Thing], Contact] = {}

    @property
    def is_small(self) -> bool:
        return self.catalogue.things is not None

    @cached_property
    def pairs_in_violation(self) -> set[frozenset[str]]:
        return {frozenset(each.entities) for each in check(self.scene).violations} if self.catalogue.rules else set()

    def labelled(self, labels: Sequence[str] | None) -> list[Thing]:
        if self.catalogue.things is not None:
            return [thing for thing in self.catalogue.things if labels is None or thing.label in labels]
        return self._read("things", labels=labels, limit=MOST_THINGS)

    def count(self, labels: Sequence[str] | None) -> int:
        """Without reading them. With no labels, of everything but walls, floors and ceilings."""
        known = self.catalogue.labels
        wanted = [label for label in known.stored if not known.is_structure(label)] if labels is None else labels
        [row] = self.scene.queries.run("questions/count", world=self.scene.world, at=self.scene.at, labels=wanted)
        return int(row["count"])

    def around(self, centres: Sequence[Thing], reach_m: float, labels: Sequence[str] | None = None) -> list[Thing]:
        """All that is within reach, and some that is a little further."""
        if self.is_small:
            return [each for each in self.labelled(labels) if any(each.may_be_within(to, reach_m) for to in centres)]
        boxes = [thing.box for thing in centres]
        return self._read("around", boxes=boxes, reach=float(reach_m), labels=labels, limit=MOST_THINGS)

    def named(self, ids: Sequence[str]) -> list[Thing]:
        """Those that are present."""
        if len(ids) > MOST_THINGS:
            raise TooMany
        if not self.is_small and (unread := [id_ for id_ in ids if id_ not in self._things]):
            self._read("named", ids=unread)
        return [thing for id_ in ids if (thing := self._things.get(id_)) and thing.entity.status == "present"]

    def known_among(self, ids: Sequence[str]) -> list[str]:
        """Present or not. Those that are present are kept, as they are about to be asked for."""
        [(things, known)] = self.scene.queries.run("questions/named", world=self.scene.world, at=self.scene.at, ids=ids)
        self._things = {thing.id: thing for thing in map(Thing.from_row, things)} | self._things
        return list(known)

    def remembered(self, ids: Sequence[str]) -> list[Thing]:
        """Present, or else where they were last seen."""
        self.named(ids)
        if gone := [id_ for id_ in ids if id_ not in self._things]:
            self._things |= {each.id: each for each in self.imagined(list(self.scene.by_id(gone).values()))}
        return [self._things[id_] for id_ in ids if id_ in self._things]

    def movers(self, labels: Sequence[str] | None, start_us: int, end_us: int) -> list[Thing]:
        found = self._read("movers", labels=labels, start_us=start_us, end_us=end_us, limit=MOST_THINGS)
        if len(found) > MOST_THINGS:
            raise TooMany
        return found

    def imagined(self, entities: Sequence[Entity]) -> list[Thing]:
        poses = [[list(map(float, part)) for part in (each.position, each.size, each.rotation)] for each in entities]
        [row] = self.scene.queries.run("questions/boxes", poses=poses)
        return [Thing(box, entity) for box, entity in zip(row["boxes"], entities, strict=True)]

    def point(self, name: str, position: Vector, facing_deg: float | None = None) -> Thing:
        entity = Entity(name, name, "present", position, (0, 0, 0), (1, 0, 0, 0), facing_deg, None, None, None, {})
        return self.imagined([entity])[0]

    def measure(self, things: Sequence[Thing], others: Sequence[Thing], reach_m: float = math.inf) -> None:
        """One round trip for all the pairs that may be within reach. `contact` then gives each."""
        if len(things) * len(others) > _MOST_COMPARISONS:
            raise TooMany
        pairs = [
            (thing, other)
            for thing in things
            for other in others
            if thing is not other and (thing, other) not in self._contacts and thing.may_be_within(other, reach_m)
        ]
        if len(pairs) > MOST_PAIRS:
            raise TooMany
        self._contacts.update(zip(pairs, self.contacts(pairs), strict=True))

    def contacts(self, pairs: Sequence[tuple[Thing, Thing]]) -> list[Contact]:
        if not pairs:
            return []
        places = {thing: place for place, thing in enumerate({each for pair in pairs for each in pair})}
        [row] = self.scene.queries.run(
            "questions/contacts",
            boxes=[thing.box for thing in places],
            pairs=[[places[thing], places[other]] for thing, other in pairs],
        )
        return list(map(Contact._make, row["contacts"]))

    def contact(self, thing: Thing, other: Thing) -> Contact:
        return self._contacts.get((thing, other), OUT_OF_REACH)

    def gaps(self, things: Sequence[Thing], others: Sequence[Thing], reach_m: float = math.inf) -> list[float]:
        """From each thing to the nearest of the others but itself. It may be infinite where that is out of reach."""
        self.measure(things, others, reach_m)
        return [min((self.contact(thing, other).gap for other in others), default=math.inf) for thing in things]

    def shares_seen(self, eye: Vector, things: Sequence[Thing], unhiding: Iterable[str]) -> list[float]:
        """How much of each thing has a clear line to the eye."""
        views = [[list(eye), _sample_points(thing), [thing.id, *unhiding]] for thing in things]
        rows = self.scene.queries.run("questions/sight", world=self.scene.world, at=self.scene.at, views=views)
        return [row["seen"] for row in rows]

    def _read(self, query: str, **parameters: Any) -> list[Thing]:
        scene = self.scene
        [row] = scene.queries.run(f"questions/{query}", world=scene.world, at=scene.at, **parameters)
        if row["things"] is None:
            raise TooMany
        found = {self._things.setdefault(thing.id, thing) for thing in map(Thing.from_row, row["things"])}
        return sorted(found, key=lambda thing: thing.id)


def _sample_points(thing: Thing) -> list[list[float]]:
    if not any(thing.entity.size):
        return [[thing.x, thing.y, thing.z]]
    (u_x, u_y), (half_u, half_v) = thing.axis, thing.half
    steps = [(0.0, 0.0), (0.8 * half_u, 0.0), (-0.8 * half_u, 0.0), (0.0, 0.8 * half_v), (0.0, -0.8 * half_v)]
    return [
        [thing.x + u * u_x - v * u_y, thing.y + u * u_y + v * u_x, thing.z + (0.3 * thing.height if u or v else 0.0)]
        for u, v in steps
    ]
