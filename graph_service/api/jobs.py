"""Durable jobs in GraphQL. Their files come only as uploads."""

import asyncio
from collections.abc import AsyncGenerator
from datetime import datetime
from typing import Any

import strawberry
from strawberry.scalars import JSON

from graph_service.api import asking
from graph_service.api.mutations import document, mapping
from graph_service.api.perceiving import check_detector
from graph_service.api.roots import checks_worlds_itself
from graph_service.api.uploads import Upload, saved
from graph_service.api.workers import in_worker
from graph_service.errors import BadInput
from graph_service.job_store.job import ACTIVE
from graph_service.jobs.client import POLL_S, Jobs

MAX_MINUTES = 240
MOST_FRAMES = 20_000


def _jobs(info: strawberry.Info) -> Jobs:
    return Jobs(info.context["database"].settings, info.context["caller"])


@strawberry.type
class JobLine:
    number: int
    text: str


@strawberry.type
class Job:
    id: str
    kind: str = strawberry.field(description="load, perceive, ask or compete.")
    world: str | None
    title: str
    state: str = strawberry.field(description="queued, running, waiting, succeeded, failed or cancelled.")
    submitted: datetime
    changed: datetime
    attempts: int
    progress: str | None = strawberry.field(description="The newest line.")
    reason: str | None = strawberry.field(description="Why it failed, or why its last attempt did.")
    is_bad_input: bool
    result: JSON | None
    files: list[str] = strawberry.field(description="Those that it made. `jobFile` gives each.")


@strawberry.type
class JobNews:
    job: Job
    lines: list[JobLine]


@strawberry.type
class Query:
    @strawberry.field(graphql_type=list[Job], description="Newest first. `before` is a job's id.")
    @checks_worlds_itself
    def jobs(
        self, info: strawberry.Info, world: str | None = None, states: list[str] | None = None,
        before: str | None = None, first: int = 50,
    ) -> Any:  # fmt: skip
        return _jobs(info).newest(world=world, states=states or (), before=before, limit=first)

    @strawberry.field(graphql_type=Job)
    @checks_worlds_itself
    def job(self, info: strawberry.Info, id: str) -> Any:
        return _jobs(info).get(id)

    @strawberry.field(description="A text file that a job made.")
    @checks_worlds_itself
    def job_file(self, info: strawberry.Info, id: str, name: str = "submission.csv") -> str:
        try:
            return _jobs(info).read_file(id, name).decode()
        except UnicodeDecodeError:
            raise BadInput(f"{name} is not text. `groundgraph jobs show --out` fetches it.") from None


@strawberry.type
class Mutation:
    @strawberry.mutation(graphql_type=Job, description="As `load`, in the background.")
    def submit_load(
        self, info: strawberry.Info, files: list[Upload], world: str = "default", complete: bool = False,
        timezone: str | None = None, source: JSON | None = None,
    ) -> Any:  # fmt: skip
        with saved(files) as paths:
            return _jobs(info).load(
                *paths, world=world, complete=complete, timezone=timezone, source=mapping(source, "source")
            )

    @strawberry.mutation(graphql_type=Job, description="As `perceive`, in the background, and for longer videos.")
    def submit_perceive(
        self, info: strawberry.Info, files: list[Upload], world: str = "default", camera: JSON | None = None,
        labels: list[str] | None = None, detector: str | None = None, time: datetime | None = None,
        timezone: str | None = None, every: str = "0.5 s",
    ) -> Any:  # fmt: skip
        check_detector(detector)
        with saved(files) as paths:
            return _jobs(info).perceive(
                *paths, world=world, camera=None if camera is None else document(camera, "camera"), labels=labels or (),
                detector=detector, time=time, timezone=timezone, every=every, most_frames=MOST_FRAMES,
            )  # fmt: skip

    @strawberry.mutation(graphql_type=Job, description="As a world's `ask`, in the background.")
    def submit_question(
        self, info: strawberry.Info, question: str, world: str = "default", at: datetime | None = None,
        options: list[str] | None = None, speaker: asking.Speaker | None = None, asker: str | None = None,
        timezone: str | None = None, replies: list[str] | None = None, budget: asking.Budget | None = None,
        attachments: list[Upload] | None = None, output_format: str | None = None, agent: bool = False,
    ) -> Any:  # fmt: skip
        with saved(attachments or ()) as paths:
            return _jobs(info).ask(
                question, world=world, at=at, options=options or (), speaker=asking.speaker_of(speaker), asker=asker,
                timezone=timezone, replies=replies or (), budget=asking.budget_of(budget), attachments=paths,
                output_format=output_format, agent=agent,
            )  # fmt: skip

    @strawberry.mutation(graphql_type=Job, description="Makes a submission for one archive, or for loose files.")
    def submit_competition(
        self, info: strawberry.Info, files: list[Upload], minutes: float = 10, metric: str | None = None,
        targets: list[str] | None = None, description: str = "",
    ) -> Any:  # fmt: skip
        if not 0 < minutes <= MAX_MINUTES:
            raise BadInput(f"`minutes` must be above 0, and at most {MAX_MINUTES}.")
        with saved(files) as paths:
            return _jobs(info).compete(
                *paths, minutes=minutes, metric=metric, targets=targets or (), description=description
            )

    @strawberry.mutation(graphql_type=Job, description="Returns once its processes are gone.")
    @checks_worlds_itself
    def cancel_job(self, info: strawberry.Info, id: str) -> Any:
        return _jobs(info).cancel(id)


@strawberry.type
class Subscription:
    @strawberry.subscription(graphql_type=JobNews, description="Now and at each change, until it ends or asks back.")
    @checks_worlds_itself
    async def job_news(self, info: strawberry.Info, id: str, after: int = 0) -> AsyncGenerator[Any, None]:
        async for job, lines in news_of(_jobs(info), id, after):
            yield JobNews(job=job, lines=lines)


async def news_of(jobs: Jobs, id: str, after: int = 0) -> AsyncGenerator[tuple[Any, list[Any]], None]:
    state, pause_s = None, POLL_S / 4
    while state is None or state in ACTIVE:
        job, lines = await in_worker(jobs.news, id, after)
        if lines or job.state != state:
            yield job, lines
            pause_s = POLL_S / 4
        state, after = job.state, lines[-1].number if lines else after
        if state in ACTIVE:
            await asyncio.sleep(pause_s := min(1.2 * pause_s, 1))
