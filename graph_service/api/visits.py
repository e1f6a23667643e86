"""Visits and crossings in GraphQL. These types read the Python API's objects as they are."""

from datetime import datetime

import strawberry


@strawberry.type
class Visit:
    id: str
    label: str
    zone: str
    entered: datetime | None = strawberry.field(description="Null if it was already inside.")
    left: datetime | None = strawberry.field(description="Null unless it was seen to leave.")
    seconds: float | None
    ending: str = strawberry.field(description="left, lost or inside.")


@strawberry.type
class Crossing:
    id: str
    label: str
    line: str
    time: datetime
    direction: str = strawberry.field(description="left_to_right or right_to_left, seen from the line's first point.")
