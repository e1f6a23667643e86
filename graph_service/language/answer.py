"""What goes with a question, and what comes back."""

import math
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from graph_service.errors import BadInput, GroundgraphError
from perception.observation import MAX_COORDINATE_M

MAX_QUESTION_CHARACTERS = 1000
MAX_OPTIONS = 50
MAX_REPLIES = 5
CONFIDENT = 0.8

Tier = Literal["computed", "fast", "standard", "strong", "agent"]
Value = str | int | float | bool | list[str] | dict[str, Any] | None


class CannotTell(GroundgraphError):
    """Its message completes "I cannot tell, because ...". It becomes an answer, and never reaches a caller."""


class NotUnderstood(CannotTell):
    """The words are at fault and not the data, so a model may do better."""


@dataclass(frozen=True)
class Speaker:
    """The person or camera that asks. Angles are counter-clockwise from +x."""

    x: float
    y: float
    facing_deg: float | None = None
    z: float = 1.6
    gaze_deg: float | None = None

    def __post_init__(self) -> None:
        stated = (self.x, self.y, self.z, self.facing_deg or 0, self.gaze_deg or 0)
        if not all(math.isfinite(value) and abs(value) <= MAX_COORDINATE_M for value in stated):
            raise BadInput(f"A speaker's pose is finite numbers, at most {MAX_COORDINATE_M:,.0f} m from the origin.")


@dataclass(frozen=True)
class Context:
    options: tuple[str, ...] = ()
    speaker: Speaker | None = None
    asker: str | None = None
    """Who "I" is: an entity's id, or the name under which their actions were recorded."""
    timezone: str | None = None
    replies: tuple[str, ...] = ()
    """To the clarifying questions that this same question has drawn, oldest first."""

    def __post_init__(self) -> None:
        if len(self.options) > MAX_OPTIONS or len(self.replies) > MAX_REPLIES:
            raise BadInput(f"A question takes at most {MAX_OPTIONS} options and {MAX_REPLIES} replies.")
        for option in self.options:
            check_text(option, "An option")
        for reply in self.replies:
            check_text(reply, "A reply")


@dataclass(frozen=True)
class Candidate:
    id: str
    label: str
    probability: float
    reasons: list[str]


@dataclass(frozen=True)
class Clarification:
    question: str
    replies: dict[str, list[str]]
    """Each expected reply, and the ids that it leaves."""
    expected_bits: float


@dataclass(frozen=True)
class Evidence:
    plan: str | None = None
    entities: list[str] = field(default_factory=list)
    measurements: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was assumed, and what lowered the confidence."""
    not_understood: list[str] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    clarification: Clarification | None = None
    reason: str | None = None
    """Why there is no answer."""
    words_at_fault: bool = False
    """The parser may have fallen short and not the data, so a model may do better."""
    is_a_description: bool = False
    """The words were taken as a loose description of one thing."""
    as_of: datetime | None = None
    """The time in the world that it tells of. A world that is only a layout has none."""


@dataclass(frozen=True)
class Step:
    """One thing that was done on the way to an answer."""

    kind: Literal["plan", "model", "cell", "tool", "note"]
    purpose: str
    input: str = ""
    output: str = ""
    tier: Tier = "computed"
    model: str | None = None
    tokens: int = 0
    cost_usd: float | None = 0.0
    """None where the model's price is not known."""
    seconds: float = 0.0
    error: str | None = None


@dataclass(frozen=True)
class Answer:
    answer: Value
    confidence: float
    text: str
    """The answer as a person would read it."""
    evidence: Evidence
    unit: str | None = None
    tier: Tier = "computed"
    tokens: int = 0
    cost_usd: float | None = 0.0
    id: str | None = None
    """Under which it is stored, with its steps."""


def no_answer(reason: str, evidence: Evidence | None = None) -> Answer:
    return Answer(None, 0.0, f"I cannot tell, because {reason}.", replace(evidence or Evidence(), reason=reason))


def noted(answer: Answer, *notes: str) -> Answer:
    return replace(answer, evidence=replace(answer.evidence, notes=[*answer.evidence.notes, *notes]))


def check_text(text: object, what: str) -> None:
    if not isinstance(text, str) or not text.strip() or len(text) > MAX_QUESTION_CHARACTERS:
        raise BadInput(f"{what} is text of 1 to {MAX_QUESTION_CHARACTERS:,} characters.")
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise BadInput(f"{what} is not valid Unicode text.")
