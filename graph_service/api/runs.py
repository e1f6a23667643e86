"""Machine-learning runs in GraphQL. These types read the Python API's objects as they are, less their local paths."""

from datetime import datetime
from typing import Any

import strawberry

from graph_service.api.scalars import page_of, page_size
from graph_service.competitions import Competitions


def _competitions(info: strawberry.Info) -> Competitions:
    return Competitions(info.context["database"])


@strawberry.type(description="A file of a competition, or a folder of them.")
class Dataset:
    name: str
    sha256: str
    bytes: float
    files: int


@strawberry.type
class LeakFinding:
    kind: str
    is_leak: bool
    columns: list[str]
    rows: int
    detail: str


@strawberry.type
class Library:
    name: str
    version: str


@strawberry.type
class Submission:
    sha256: str
    rows: int
    score: float
    standard_error: float
    method: str
    leaked_rows: int = strawberry.field(description="Answers that were copied from a leak.")


@strawberry.type
class ScriptError:
    kind: str
    signature: str = strawberry.field(description="The same wherever the error comes again.")
    message: str
    output: str


@strawberry.type
class Patch:
    diff: str = strawberry.field(description="A unified diff from the parent's script.")
    made_by: str = strawberry.field(description="rule, memory, model or move.")
    summary: str
    signature: str | None = strawberry.field(description="The error that it is for. Null for a refinement.")
    worked: bool | None = strawberry.field(description="Whether the script then got past that error.")


@strawberry.type(description="One script, run on every fold. It has a score or an error, unless it was cut short.")
class Attempt:
    id: str
    number: int
    parent: str | None = strawberry.field(description="The id of the attempt that it repairs or refines.")
    strategy: str
    origin: str = strawberry.field(description="strategy, user, model, repair, refinement or reproduction.")
    script: str
    script_sha256: str
    started: datetime
    ended: datetime | None
    seconds: float | None
    score: float | None
    standard_error: float | None
    weight: float = strawberry.field(description="Its share in the submission.")
    patch: Patch | None
    error: ScriptError | None

    @strawberry.field(description="Null for a fold on which the metric is undefined.")
    def fold_scores(self) -> list[float | None]:
        attempt: Any = self
        return [score if abs(score) < float("inf") else None for score in attempt.fold_scores]


@strawberry.type
class ModelCall:
    id: str
    attempt: str | None = strawberry.field(description="The id of the attempt that it was asked about.")
    purpose: str
    tier: str
    model: str | None
    prompt: str
    reply: str | None
    tokens: int
    cost_usd: float | None
    started: datetime
    seconds: float


@strawberry.type
class LineageStep:
    kind: str
    id: str
    detail: str


@strawberry.type
class Run:
    id: str
    competition: str
    status: str = strawberry.field(description="running, succeeded, failed or interrupted.")
    reason: str | None
    progress: str | None = strawberry.field(description="What it is doing, while it runs.")
    kind: str
    problem: str
    targets: list[str]
    metric: str
    higher_is_better: bool
    split: str | None
    exploit_leaks: bool
    started: datetime
    ended: datetime | None
    seconds: float | None
    minutes: float | None = strawberry.field(description="The time that it was allowed.")
    validation_score: float | None
    standard_error: float | None
    warnings: list[str]
    reproduces: str | None
    datasets: list[Dataset]
    findings: list[LeakFinding]
    libraries: list[Library]
    submission: Submission | None

    @strawberry.field(graphql_type=list[Attempt], description="In the order that they began.")
    def attempts(self, info: strawberry.Info) -> Any:
        return _competitions(info).attempts(self.id)

    @strawberry.field(graphql_type=list[ModelCall])
    def model_calls(self, info: strawberry.Info) -> Any:
        return _competitions(info).model_calls(self.id)

    @strawberry.field(graphql_type=list[LineageStep], description="How its submission was made, in order.")
    def lineage(self, info: strawberry.Info) -> Any:
        return _competitions(info).lineage(self.id)


@strawberry.type
class LeakyRun:
    run: str
    competition: str
    kind: str
    rows: int
    detail: str
    known: bool = strawberry.field(description="False if only another run's audit of the same files found it.")
    exploited: bool


@strawberry.type
class Fix:
    diff: str
    summary: str
    signature: str
    worked: int
    tried: int
    runs: list[str]


@strawberry.type
class Query:
    @strawberry.field(graphql_type=list[Run], description="Machine-learning runs, newest first.")
    def runs(self, info: strawberry.Info, competition: str | None = None, first: int = 100, offset: int = 0) -> Any:
        return _competitions(info).runs(competition, limit=page_size(first), offset=offset)

    @strawberry.field(graphql_type=Run, description="By its id or its submission's SHA-256, or the start of either.")
    def run(self, info: strawberry.Info, id: str) -> Any:
        return _competitions(info).find(id)

    @strawberry.field(graphql_type=list[LeakyRun], description="Which runs used data with a leak, newest first.")
    def leaky_runs(
        self, info: strawberry.Info, kind: str | None = None, first: int | None = None, offset: int = 0
    ) -> Any:
        return page_of(_competitions(info).leaky_runs(kind), first, offset)

    @strawberry.field(graphql_type=list[Fix], description="Which patches fixed an error, given part of its message.")
    def fixes(self, info: strawberry.Info, error: str, first: int = 20) -> Any:
        return page_of(_competitions(info).fixes(error), first, 0)
