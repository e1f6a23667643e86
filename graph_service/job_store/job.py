"""What callers see of a job."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple, get_args

Kind = Literal["load", "perceive", "ask", "compete"]
State = Literal["queued", "running", "waiting", "succeeded", "failed", "cancelled"]

KINDS: tuple[Kind, ...] = get_args(Kind)
STATES: tuple[State, ...] = get_args(State)
WRITING: tuple[Kind, ...] = ("load", "perceive")
"""In one world these run one at a time, in the order of their submission."""
ACTIVE: tuple[State, ...] = ("queued", "running")
ENDED: tuple[State, ...] = ("succeeded", "failed", "cancelled")


@dataclass(frozen=True)
class Job:
    id: str
    kind: Kind
    world: str | None
    title: str
    state: State
    """A job that is "waiting" has asked something back: its `result` has the question and the choices."""
    submitted: datetime
    submitter: str
    changed: datetime
    attempts: int
    progress: str | None
    """The newest line."""
    reason: str | None
    """Why it failed; or, while it is to be tried again, why the last attempt did."""
    is_bad_input: bool
    result: Any = field(repr=False)
    files: list[str]
    """The names of those that it made."""
    conversation: Any = field(repr=False)
    """What an A2A task has beyond a job."""


class Line(NamedTuple):
    number: int
    text: str


class Scope(NamedTuple):
    """The jobs of these worlds, and those of no world that this caller submitted."""

    submitter: str
    worlds: tuple[str, ...]
