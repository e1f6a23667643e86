"""What a viewer needs of a world, in GraphQL."""

from datetime import datetime
from functools import cached_property
from typing import Any

import strawberry
from strawberry.scalars import JSON

from graph_service.api import safety
from graph_service.api.entities import Point, point
from graph_service.api.scalars import page_size
from graph_service.views import hazards, timeline, window
from graph_service.views.looks import looks_of
from graph_service.world import World


@strawberry.input(name="Window", description="A part of the floor plan, by its least and greatest x and y.")
class WindowInput:
    west: float
    south: float
    east: float
    north: float


@strawberry.type
class Bounds:
    low: Point
    high: Point


@strawberry.type(description="Where things are now, from a sample of each tile.")
class Crowding:
    side: float
    tiles: JSON = strawberry.field(description="Rows of west, south, and how full it is from 0 to 1.")


@strawberry.type
class Mark:
    rule: str
    violated: bool = strawberry.field(description="Or else unknown.")
    ids: list[str]
    gap: float | None = strawberry.field(description="What was measured, where that is the gap between the two.")
    explanation: str


@strawberry.type
class Marks:
    rules: int
    violations: int
    unknown: int
    shown: list[Mark]


@strawberry.type(description="What lies in a window. Its size does not grow with the site.")
class View:
    world: strawberry.Private[World]
    within: strawberry.Private[window.Window]
    limit: strawberry.Private[int]

    @cached_property
    def _boxes(self) -> list[list[Any]] | None:
        return window.boxes_in(self.world.scene, self.within, self.limit)

    @strawberry.field(
        graphql_type=JSON | None,
        description="Rows of id, label, x, y, z, length, width, height, qw, qx, qy, qz. Null for more than `first`.",
    )
    def boxes(self) -> Any:
        return self._boxes

    @strawberry.field(description="For each label among the boxes, its kind and colour.")
    def looks(self) -> JSON:
        looks = looks_of((box[1] for box in self._boxes or ()), self.world.scene.record().vocabulary)
        return JSON({label: vars(look) for label, look in looks.items()})

    @strawberry.field(graphql_type=Crowding | None, description="In place of the boxes, where they are too many.")
    def crowding(self) -> Any:
        return window.crowding_in(self.world.scene, self.within) if self._boxes is None else None

    @strawberry.field(graphql_type=Marks, description="The whole world's check: `first` of each, those in view first.")
    def marks(self, first: int = 100) -> Any:
        return hazards.marks_of(self.world.scene, {box[0] for box in self._boxes or ()}, page_size(first))


@strawberry.type
class Period:
    start: datetime
    end: datetime


@strawberry.type
class SessionEnd:
    session: int
    source: str
    time: datetime = strawberry.field(description="At which the world is as that session left it.")
    is_first_layout: bool


@strawberry.type
class Timeline:
    periods: list[Period] = strawberry.field(description="Those that sessions cover, in order and apart.")
    sessions: list[SessionEnd]


@strawberry.type
class NewestIncidents:
    total: int
    items: list[safety.Incident]


@strawberry.type
class Square:
    x: float
    y: float
    incidents: int
    closest: float | None


@strawberry.type
class Viewing:
    world: strawberry.Private[World]

    @strawberry.field(description="Changes with every write, so a viewer need read again only then.")
    def revision(self) -> str:
        rows = self.world.database.run("questions/version", world=self.world.name)
        if not rows:
            self.world.scene.record()
        return str(rows[0]["version"])

    @strawberry.field(description="Of where each thing was last seen. From a sample, in a large world.")
    def bounds(self) -> Bounds | None:
        found = window.bounds_of(self.world.scene)
        return Bounds(low=point(found.low), high=point(found.high)) if found else None

    @strawberry.field(description="With no window, everywhere.")
    def view(self, within: WindowInput | None = None, first: int = window.MOST_BOXES) -> View:
        return View(world=self.world, within=window.Window(**vars(within) if within else {}), limit=page_size(first))

    @strawberry.field(graphql_type=Timeline)
    def timeline(self) -> Any:
        return timeline.timeline_of(self.world.scene)

    @strawberry.field(description="Of the rules in force, newest first, whatever the time read.")
    def newest_incidents(self, first: int = 100) -> NewestIncidents:
        total, found = hazards.newest_incidents(self.world.scene, page_size(first))
        return NewestIncidents(total=total, items=safety.incidents_of(self.world, found))

    @strawberry.field(
        graphql_type=list[Square],
        description="Incidents of the rules that keep a distance, by the square in which each was at its worst.",
    )
    def near_misses(self, side: float = 1.0) -> Any:
        return hazards.near_misses(self.world.scene, side)
