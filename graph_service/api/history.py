"""Sessions, changes, trajectories and actions in GraphQL. These types read the Python API's objects as they are."""

from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from graph_service.api.entities import Point, point
from graph_service.scene import diff, history


@strawberry.type
class Session:
    number: int
    kind: str
    source: str
    coverage: JSON | None
    started: datetime
    finished: bool
    observations: float
    first_time: datetime | None
    last_time: datetime | None
    alignment: JSON | None


@strawberry.type
class Change:
    id: str
    label: str
    distance: float | None

    @strawberry.field
    @staticmethod
    def before(change: strawberry.Parent[diff.Change]) -> Point | None:
        return change.before and point(change.before)

    @strawberry.field
    @staticmethod
    def after(change: strawberry.Parent[diff.Change]) -> Point | None:
        return change.after and point(change.after)


@strawberry.type
class Diff:
    added: list[Change]
    removed: list[Change]
    moved: list[Change]


def _position(placed: strawberry.Parent[history.Waypoint | history.Stay]) -> Point:
    return point(placed.position)


@strawberry.type
class Waypoint:
    time: datetime | None
    position: Point = strawberry.field(resolver=_position)
    speed: float | None = strawberry.field(description="In m/s since the waypoint before.")
    session: int


@strawberry.type(description="Where an entity dwelt.")
class Stay:
    start: datetime
    end: datetime
    seconds: float
    position: Point = strawberry.field(resolver=_position)


@strawberry.type
class Trajectory:
    waypoints: list[Waypoint]
    truncated: bool = strawberry.field(description="There is more, and all these figures are for the part returned.")
    distance: float
    mean_speed: float | None
    top_speed: float | None
    stays: list[Stay]


@strawberry.type
class Action:
    kind: str
    entity: str
    label: str
    by: str | None
    time: datetime
    along: list[str]


@strawberry.type
class WorldSummary:
    name: str
    entities: int
    sessions: int
    now: datetime | None
    retention_s: float | None
    unfinished_sessions: list[int]
