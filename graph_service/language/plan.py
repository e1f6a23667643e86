"""The plan language: what a question asks, as data. The parser writes plans, and a model can fill in the same schema.

Lengths are metres, speeds are metres a second, and a distance is the gap between surfaces.
"""

from collections.abc import Iterator
from typing import Annotated, Literal, TypeVar

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

T = TypeVar("T")

SPEAKER = "(speaker)"
"""Stands in a plan's ids for whoever asks."""

Relation = Literal[
    "on", "supports", "above", "under", "inside", "contains", "next_to", "near", "far", "against", "with",
    "left", "right", "front", "behind", "between", "facing", "opposite", "same_wall", "end_of", "middle_of",
    "visible_from", "blocking",
]  # fmt: skip
State = Literal[
    "corner", "middle", "room_middle", "end", "alone", "empty", "on_floor", "moving", "moved", "added", "removed",
    "blocked", "graspable", "container", "standing", "off_feet",
]  # fmt: skip
Comparison = Literal["is", "more", "less", "at_least", "at_most"]
Arithmetic = Literal["sum", "difference", "ratio", "percent", "more", "less", "same"]
Unit = Literal["m", "cm", "mm", "km", "ft", "in", "yd", "px", "m/s", "km/h", "mph", "s", "min", "h", "kg", "lb", "t"]
Quantity = Annotated[
    str,
    Field(description="An attribute, or: size, length, width, height, longest, elevation, slenderness, speed."),
]


class Node(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Select(Node):
    """Things. With neither labels nor ids, anything but the building itself."""

    labels: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    where: tuple["Condition", ...] = ()
    one: bool = Field(default=False, description='"The exit": if several fit, each is tried and the answers compared.')


class Test(Node):
    negated: bool = False


class Has(Test):
    op: Literal["has"] = "has"
    quantity: Quantity
    compare: Comparison = "is"
    value: bool | float | str = True


class Coloured(Test):
    op: Literal["coloured"] = "coloured"
    colour: str


class Is(Test):
    op: Literal["is"] = "is"
    state: State


class Related(Test):
    op: Literal["related"] = "related"
    relation: Relation
    to: Select
    second: Select | None = Field(default=None, description="The other side of `between`.")


class Within(Test):
    op: Literal["within"] = "within"
    metres: float = Field(ge=0)
    of: Select
    inclusive: bool = True
    unit: Literal["m", "px"] = Field(default="m", description="On a web page it is px, and `metres` counts those.")


class InZone(Test):
    op: Literal["in_zone"] = "in_zone"
    zone: str


class Ranked(Test):
    """The nth from the top or bottom, among what passes the other conditions."""

    op: Literal["ranked"] = "ranked"
    by: str = Field(description="A quantity, or: distance (with `of`), leftness, depth, incidents.")
    most: bool
    nth: int = Field(default=1, ge=1, le=1000)
    keep: int = Field(default=1, ge=1, le=1000)
    of: Select | None = None
    rules: tuple[str, ...] = Field(default=(), description="Whose incidents are counted. With none, any rule's.")


class Exceeds(Test):
    op: Literal["exceeds"] = "exceeds"
    quantity: Quantity
    more: bool
    than: Select


class Among(Test):
    op: Literal["among"] = "among"
    of: Select


class Linked(Test):
    """Its attribute holds the other's id or, reversed, the other's attribute holds its id."""

    op: Literal["linked"] = "linked"
    attribute: str
    to: Select
    reverse: bool = False


class Breaks(Test):
    """It is in a violation now or, over a period, in an incident."""

    op: Literal["breaks"] = "breaks"
    rules: tuple[str, ...] = Field(default=(), description="With none, any rule.")
    other: Select | None = None


class HandledLast(Test):
    op: Literal["handled_last"] = "handled_last"
    by_asker: bool = True


class AnyOf(Test):
    op: Literal["any"] = "any"
    of: tuple["Condition", ...] = Field(min_length=2)


Condition = Annotated[
    Has | Coloured | Is | Related | Within | InZone | Ranked | Exceeds | Among | Linked | Breaks | HandledLast | AnyOf,
    Field(discriminator="op"),
]


class Find(Node):
    """One thing's id."""

    op: Literal["find"] = "find"
    select: Select
    literal: bool = Field(default=True, description="False for a loose description, whose best fit is wanted.")


class Gather(Node):
    op: Literal["list", "count"]
    select: Select


class Exists(Node):
    op: Literal["exists"] = "exists"
    select: Select
    compare: Comparison = "at_least"
    number: int = Field(default=1, ge=0)


class Holds(Node):
    """Whether everything selected passes every condition."""

    op: Literal["holds"] = "holds"
    select: Select
    conditions: tuple[Condition, ...] = Field(min_length=1)


class Distance(Node):
    """Where a side is several things, the least. Over a period, the closest that they came."""

    op: Literal["distance"] = "distance"
    a: Select
    b: Select


class Measure(Node):
    op: Literal["measure"] = "measure"
    select: Select
    quantity: Quantity
    combine: Literal["total", "mean"] | None = None
    may_mean_elevation: bool = Field(default=False, description='"How high" is a height only of what is on the floor.')


class Locate(Node):
    op: Literal["where", "zone_of", "last_seen"]
    select: Select


class Direction(Node):
    """Which way a thing lies from the plan's viewpoint."""

    op: Literal["direction"] = "direction"
    select: Select
    sectors: Literal["sides", "sides_and_back", "quadrants", "four"] = "four"
    back_from_deg: float = Field(default=135, gt=0, le=180)


class Breaches(Node):
    """Violations now or, over a period, incidents."""

    op: Literal["breaches"] = "breaches"
    give: Literal["count", "any", "none", "list", "rules", "first", "last"]
    rules: tuple[str, ...] = ()
    involving: Select | None = None
    zone: str | None = None
    open_only: bool = False


class Travel(Node):
    op: Literal["travelled", "top_speed", "mean_speed"]
    select: Select


class Dwell(Node):
    op: Literal["dwell"] = "dwell"
    select: Select
    zone: str
    give: Literal["seconds", "entered", "left"] = "seconds"


class Spot(Node):
    """A free, supported pose at which to put something."""

    op: Literal["spot"] = "spot"
    relation: Literal["on", "under", "next_to", "left", "right", "front", "behind", "between"]
    anchor: Select
    second: Select | None = None
    thing: Select | None = None


class Inventory(Node):
    op: Literal["inventory"] = "inventory"
    of: Literal["things", "rules", "zones"]
    count: bool = False


class Combine(Node):
    """Of two questions that give figures: a + b, a - b, a / b, a as a percentage of b, a > b, a < b or a = b."""

    op: Literal["combine"] = "combine"
    how: Arithmetic
    a: "Question"
    b: "Question"


Question = Annotated[
    Find | Gather | Exists | Holds | Distance | Measure | Locate | Direction | Breaches | Travel | Dwell | Spot
    | Inventory | Combine,
    Field(discriminator="op"),
]  # fmt: skip


class View(Node):
    """Whose left and right are meant. With none, the speaker's, or else an anchor's own front."""

    standing_at: Select | None = None
    facing: Select | None = None
    at_its_front: bool = False


class Period(Node):
    """Open at an end that is not given."""

    start: AwareDatetime | None = None
    end: AwareDatetime | None = None
    worded: Literal["ever", "never", "not"] | None = Field(
        default=None, description="The word that settles a condition which held for only part of the period."
    )


class Plan(Node):
    question: Question
    view: View | None = None
    at: AwareDatetime | None = None
    during: Period | None = None
    unit: Unit | None = None


def parts_of(node: object, kind: type[T]) -> Iterator[T]:
    """Every node of that kind, at any depth."""
    if isinstance(node, kind):
        yield node
    for part in vars(node).values() if isinstance(node, Node) else node if isinstance(node, tuple) else ():
        yield from parts_of(part, kind)


Select.model_rebuild()
