"""Questions and their answers in GraphQL."""

import strawberry
from strawberry.scalars import JSON

from graph_service.language import answer


@strawberry.input(description="The person or camera that asks. Angles are counter-clockwise from +x.")
class Speaker:
    x: float
    y: float
    facing_deg: float | None = None
    z: float = 1.6
    gaze_deg: float | None = None


@strawberry.type
class Candidate:
    id: str
    label: str
    probability: float
    reasons: list[str]


@strawberry.type(description="Ask the same question again, with a reply to this in `replies`.")
class Clarification:
    question: str
    replies: JSON = strawberry.field(description="Each expected reply, and the ids that it leaves.")
    expected_bits: float


@strawberry.type
class Evidence:
    plan: str | None
    entities: list[str]
    measurements: list[str]
    notes: list[str] = strawberry.field(description="What was assumed, and what lowered the confidence.")
    not_understood: list[str]
    candidates: list[Candidate]
    clarification: Clarification | None
    reason: str | None = strawberry.field(description="Why there is no answer.")


@strawberry.type
class Answer:
    answer: JSON | None = strawberry.field(description="Null where it cannot be told.")
    confidence: float
    text: str
    unit: str | None
    tier: str
    tokens: int
    evidence: Evidence


def speaker_of(stated: Speaker | None) -> answer.Speaker | None:
    return None if stated is None else answer.Speaker(**vars(stated))
