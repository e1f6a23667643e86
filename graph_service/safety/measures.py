"""Works out walking distances and route widths for the present layout, for Cypher to compare."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import orjson
import shapely
from shapely.geometry import shape

from graph_service.database.connection import Row, Transaction
from graph_service.safety.routes import Span, free_widths, walking_distances
from graph_service.scene.editor import Editor
from graph_service.scene.entity import Entity
from graph_service.scene.scene import Scene
from graph_service.scene.world_record import WorldRecord
from perception.observation import Vector

_WALKED_THROUGH = frozenset(
    ("floor", "ceiling", "door", "exit", "doorway", "doorframe", "door frame", "stair", "rug", "carpet", "mat")
)


def refresh_measures(editor: Editor, world: WorldRecord) -> None:
    """Takes no lock while it computes, and stores nothing if the layout has changed meanwhile."""
    scene = Scene(editor.database, world.name)
    tests = scene.queries.run("reads/route_tests", world=world.name, at=None, needs=world.rule_needs)
    things = {each.id: each for each in scene.entities()} if any(test["subjects"] for test in tests) else {}
    meaning = world.vocabulary.meaning
    layout = [
        each
        for each in things.values()
        if not meaning(each.label).moves and _WALKED_THROUGH.isdisjoint(meaning(each.label).terms)
    ]
    # An obstacle that is given as a point may be anything up to its usual size, turned any way.
    at_worst = [_at_usual_size(each, meaning(each.label).size) for each in layout]
    measures = [row for test in tests for row in _measured(test, things, layout, at_worst)]
    editor.change(world.name, partial(_store, measures, bool(tests), (world.layout_serial, world.rules_serial)))


def _measured(test: Row, things: dict[str, Entity], best: list[Entity], worst: list[Entity]) -> Iterator[list[Any]]:
    subjects = [things[each] for each in test["subjects"] if each in things]

    def spans(layout: list[Entity], least_value: float) -> dict[str, Span]:
        targets = [things[each] for each, value in test["targets"] if value >= least_value and each in things]
        if test["kind"] == "walk":
            return walking_distances(layout, subjects, targets, limit_m=test["limit"])
        along = shapely.union_all([shape(orjson.loads(each)) for each in test["along"]]) if test["along"] else None
        return free_widths(layout, subjects, targets, limit_m=test["limit"], along=along)

    # A target that may or may not be what the rule asks for widens the span, as a point for an obstacle does.
    sure = spans(worst, 1.0)
    perhaps = spans(best, 0.5) if best != worst or any(value == 0.5 for _, value in test["targets"]) else sure
    for entity_id, span in sure.items():
        yield [
            test["number"],
            entity_id,
            min(span.low, perhaps[entity_id].low),
            max(span.high, perhaps[entity_id].high),
        ]


def _at_usual_size(obstacle: Entity, usual: Vector | None) -> Entity:
    if usual is None or any(obstacle.size):
        return obstacle
    (x, y, z), across = obstacle.position, math.hypot(usual[0], usual[1])
    return replace(obstacle, position=(x, y, max(z, usual[2] / 2)), size=(across, across, usual[2]))


def _store(
    measures: list[list[Any]],
    any_tests: bool,
    made_for: tuple[int, int | None],
    transaction: Transaction,
    world: WorldRecord,
) -> None:
    if (world.layout_serial, world.rules_serial) != made_for:
        return
    transaction.run("writes/end_measures", world=world.name, from_us=world.layout_changed_us)
    transaction.run("writes/measures", world=world.name, measures=measures, from_us=world.layout_changed_us)
    world.routes_stale, world.has_routes = False, any_tests
    world.changes.routes_measured = True
    world.changes.is_live = True
    world.changes.touch(world.layout_changed_us)
