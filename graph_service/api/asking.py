"""Questions and their answers in GraphQL."""

from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from graph_service.language import answer
from graph_service.reasoning import budget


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
    as_of: datetime | None = strawberry.field(description="The time in the world that it tells of.")


@strawberry.type
class Answer:
    answer: JSON | None = strawberry.field(description="Null where it cannot be told.")
    confidence: float
    text: str
    unit: str | None
    tier: str
    tokens: int
    cost_usd: float | None = strawberry.field(description="Null if a model with no known price was used.")
    id: str | None = strawberry.field(description="Under which it is stored, with its steps.")
    evidence: Evidence


@strawberry.type(description="One thing that was done on the way to an answer.")
class Step:
    kind: str
    purpose: str
    input: str
    output: str
    tier: str
    model: str | None
    tokens: int
    cost_usd: float | None
    seconds: float
    error: str | None


@strawberry.type
class StoredAnswer:
    id: str
    question: str
    asked: datetime
    answer: Answer
    steps: list[Step]


@strawberry.type
class Proposal:
    rule: JSON
    sentence: str
    place: str
    read_by: str = strawberry.field(description='"wording" or "model".')
    warnings: list[str]


@strawberry.type
class Unturned:
    sentence: str
    place: str
    reason: str


@strawberry.type
class Proposals:
    rules: list[Proposal]
    unturned: list[Unturned] = strawberry.field(
        description="Sentences that seem to require something, and gave no rule."
    )
    yaml: str = strawberry.field(description="For `addRules`, once a person has checked it.")
    tokens: int


@strawberry.input(description="What one question may spend on models. A limit can be lowered, and not raised.")
class Budget:
    tokens: int | None = None
    usd: float | None = None
    seconds: float | None = None


def budget_of(stated: Budget | None) -> budget.Budget:
    usual, limits = budget.Budget(), vars(stated) if stated else {}
    return budget.Budget(
        **{name: min(limit, getattr(usual, name)) for name, limit in limits.items() if limit is not None}
    )


def speaker_of(stated: Speaker | None) -> answer.Speaker | None:
    return None if stated is None else answer.Speaker(**vars(stated))
