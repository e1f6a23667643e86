"""What is known of language models, in GraphQL. It is only read here: canaries and limits are set locally."""

from datetime import datetime
from typing import Any

import strawberry

from graph_service.api.scalars import page_size
from graph_service.models import Models


@strawberry.type(description="One measure of one model.")
class ModelFigure:
    model: str
    measure: str = strawberry.field(
        description="errors, failed_plans, unmeasured, outvoted, deviation_m or deviation_px."
    )
    samples: int
    mean: float = strawberry.field(description="Of all samples.")
    recent_samples: int
    level: float = strawberry.field(description="Of the recent samples: a deviation's median, or else a share.")
    worst: float | None = strawberry.field(description="The largest recent deviation.")
    limit: float
    past_limit: bool


@strawberry.type
class Canary:
    number: int
    tier: str
    model: str
    incumbent: str
    share: float
    state: str = strawberry.field(description="running, rolled back, stopped or promoted.")
    started: datetime
    ended: datetime | None
    reason: str | None = strawberry.field(description="Why it was rolled back.")
    compared: int
    wins: int
    losses: int
    unsettled: int


@strawberry.type
class TierLineup:
    tier: str
    model: str
    canary: Canary | None


@strawberry.type
class ModelEvent:
    number: int
    kind: str
    time: datetime
    summary: str


@strawberry.type(name="Models")
class ModelsType:
    models: strawberry.Private[Models]

    @strawberry.field(graphql_type=list[TierLineup])
    def tiers(self) -> Any:
        return self.models.tiers()

    @strawberry.field(graphql_type=list[ModelFigure])
    def figures(self, model: str | None = None) -> Any:
        return self.models.figures(model)

    @strawberry.field(graphql_type=list[Canary], description="Newest first.")
    def canaries(self, first: int = 20) -> Any:
        return self.models.canaries(page_size(first))

    @strawberry.field(graphql_type=list[ModelEvent], description="Alerts and rollbacks, oldest first.")
    def events(self, after: int = 0, first: int = 100) -> Any:
        return self.models.events(after, page_size(first))


@strawberry.type
class Query:
    @strawberry.field(description="How the language models are doing, over all worlds.")
    def models(self, info: strawberry.Info) -> ModelsType:
        return ModelsType(models=Models(info.context["database"]))
