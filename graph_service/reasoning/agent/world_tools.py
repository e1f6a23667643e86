"""`world`: reads of one world. The docstrings of its public methods are what the model reads."""

from dataclasses import asdict, replace
from itertools import islice
from typing import Annotated, Any

from pydantic import Field

from graph_service.errors import BadInput
from graph_service.language.answer import Context
from graph_service.language.computing import PARTLY_LOADED, compute
from graph_service.reasoning.agent import doubts
from graph_service.safety.check import check
from graph_service.safety.zones import list_zones, members
from graph_service.scene.clock import DAWN_US, FOREVER_US, to_us
from graph_service.scene.history import trajectory
from graph_service.scene.scene import Scene
from graph_service.scene.vocabulary import term_of
from graph_service.scene.world_record import read_world

MOST_ROWS = 20_000

Radius = Annotated[float, Field(ge=0, le=1e6)]


class WorldTools:
    def __init__(self, scene: Scene, context: Context, grounds: doubts.Grounds) -> None:
        self._scene, self._context, self._grounds = scene, context, grounds

    def at(self, time: str | float | None) -> "WorldTools":
        record = read_world(self._scene.queries, self._scene.world)
        # An empty world would count 0 of everything, which reads as a measurement.
        if record is None or not record.entity_count:
            raise BadInput("The world holds nothing, so it can tell nothing.")
        if record.unfinished_loads:
            self._grounds.doubts[PARTLY_LOADED] = doubts.PARTLY_KNOWN
        if record.sought_terms:
            self._grounds.doubts["Things in this world were found by a detector."] = doubts.FROM_A_DETECTOR
        scene = self._scene if time is None else replace(self._scene, at_us=to_us(time, self._context.timezone))
        return WorldTools(scene, self._context, self._grounds)

    def entities(self, label: str | None = None) -> Any:
        """[{id, label, position, size, rotation, facing_deg, attributes}]: the box's centre, and a w x y z rotation."""
        return [
            asdict(each) for each in _all_of(list(islice(self._scene.entities(self._sought(label)), MOST_ROWS + 1)))
        ]

    def entity(self, id: str) -> Any:
        """The same for one thing, whose `status` may be absent or lost."""
        return asdict(self._scene.entity(self._used(id)))

    def count(self, label: str | None = None) -> Any:
        """A label includes its synonyms and kinds."""
        return sum(self._scene.counts(self._sought(label)).values())

    def distance(self, a: str, b: str) -> Any:
        """The gap between the surfaces of two things, by id. This is what "distance" means."""
        return self._scene.distance(self._used(a), self._used(b))

    def near(self, id: str, radius_m: Radius, label: str | None = None) -> Any:
        """[{id, label, distance}], nearest first."""
        return [each._asdict() for each in _all_of(self._scene.near(self._used(id), radius_m, self._sought(label)))]

    def nearest(self, id: str, k: Annotated[int, Field(ge=1, le=MOST_ROWS)] = 1, label: str | None = None) -> Any:
        """The same, for the k nearest."""
        return [each._asdict() for each in self._scene.nearest(self._used(id), k, self._sought(label))]

    def trajectory(self, id: str, start: str | float | None = None, end: str | float | None = None) -> Any:
        """{waypoints: [{time, position, speed}], distance, mean_speed, top_speed, stays}. Times are ISO 8601."""
        scene, timezone = self._scene, self._context.timezone
        start_us = DAWN_US if start is None else to_us(start, timezone)
        end_us = to_us(end, timezone) if end is not None else scene.at_us or FOREVER_US - 1
        followed = trajectory(scene.queries, scene.world, self._used(id), start_us, end_us, MOST_ROWS)
        if followed.truncated:
            raise BadInput(f"That is over {MOST_ROWS:,} waypoints. Give a shorter time from start to end.")
        return asdict(followed)

    def zones(self) -> Any:
        """[{name, type, geometry}], as in GeoJSON."""
        return [asdict(zone) for zone in list_zones(self._scene)]

    def in_zone(self, zone: str, label: str | None = None) -> Any:
        """[{id, label}]."""
        return [each._asdict() for each in _all_of(members(self._scene, zone, self._sought(label)))]

    def check(self) -> Any:
        """{violations, unknown}: lists of {rule, entities, measured}. Unknown never means safe."""
        checked = check(self._scene)
        if not checked.rules:
            raise BadInput("The world has no rules, so a check says nothing.")
        if checked.unknown:
            self._grounds.doubts["Some rules could not be checked."] = doubts.ESTIMATED
        return asdict(checked)

    def ask(self, question: str) -> Any:
        """{answer, unit, confidence} for a simple question in English, such as "Which chair is left of the desk?"."""
        answer = compute(self._scene, question, replace(self._context, options=(), replies=()))
        if answer.answer is None:
            raise BadInput(answer.text)
        if answer.confidence < doubts.AT_BEST:
            self._grounds.doubts[f'The answer to "{question}" was in doubt.'] = answer.confidence
        self._grounds.entities |= dict.fromkeys(answer.evidence.entities)
        return {"answer": answer.answer, "unit": answer.unit, "confidence": answer.confidence}

    def _sought(self, label: str | None) -> str | None:
        if not label:
            return label
        record = self._scene.record()
        if record.unit == "px" and "element" not in record.vocabulary.meaning(label).terms:
            raise BadInput(f'"{label}" is no kind of element. Look at the `text` of world.entities().')
        sought = record.sought_terms
        if sought and term_of(label) not in sought and not any(self._scene.counts(label).values()):
            raise BadInput(f'Nothing is recorded as "{label}", and no camera has looked for one.')
        return label

    def _used(self, entity_id: str) -> str:
        self._grounds.entities[entity_id] = None
        return entity_id


def _all_of(rows: list[Any]) -> list[Any]:
    if len(rows) > MOST_ROWS:
        raise BadInput(f"That is over {MOST_ROWS:,} things. Narrow it by label or by distance.")
    return rows
