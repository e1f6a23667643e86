"""What a generated suite is made of."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Thing(NamedTuple):
    """A point, in metres, that faces some way."""

    id: str
    label: str
    x: float
    y: float
    facing_deg: int


class Button(NamedTuple):
    """In CSS pixels, with y down."""

    id: str
    left: int
    top: int
    width: int
    height: int


class Case(NamedTuple):
    question: str
    answer: str | float | bool
    options: tuple[str, ...] = ()
    needs_code: bool = False
    """No plan can say it, so a model that is asked alone gets it as the code agent."""


@dataclass(frozen=True)
class Suite:
    things: list[Thing]
    buttons: list[Button]
    lines: list[dict[str, Any]]
    """As in a file for `eval`."""
