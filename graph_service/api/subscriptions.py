"""A world's events as they happen."""

import asyncio
import time
from collections.abc import AsyncGenerator
from datetime import datetime
from typing import Any

import strawberry
from strawberry.scalars import JSON

from graph_service.api.queries import world_named
from graph_service.api.workers import in_worker
from graph_service.errors import BadInput, NotFound
from graph_service.safety.events import KINDS

_POLL_S = 0.1
_SILENCE_POLL_S = 1.0
_PAGE = 500


@strawberry.type
class Event:
    number: float = strawberry.field(description="A whole number that rises. Pass the last one seen as `after`.")
    kind: str
    time: datetime
    summary: str
    detail: JSON


@strawberry.type
class Subscription:
    @strawberry.subscription(graphql_type=Event, description="Those that follow `after`; without it, from now on.")
    async def events(
        self, info: strawberry.Info, world: str = "default", after: float | None = None, kinds: list[str] | None = None
    ) -> AsyncGenerator[Any, None]:
        for kind in kinds or ():
            if kind not in KINDS:
                raise NotFound.among("kind of event", kind, KINDS)
        watched = world_named(info, world)
        newest = await in_worker(watched.last_event_number)
        if after is not None and not 0 <= after <= newest:
            raise BadInput(f"`after` must be 0 to {newest}, the number of this world's newest event.")
        passed, listened = newest if after is None else int(after), -_SILENCE_POLL_S
        while True:
            if time.monotonic() - listened >= _SILENCE_POLL_S:
                await in_worker(watched.announce_silences)
                listened = time.monotonic()
            page = await in_worker(watched.events, passed, _PAGE)
            for event in page:
                passed = event.number
                if kinds is None or event.kind in kinds:
                    yield event
            if len(page) < _PAGE:
                await asyncio.sleep(_POLL_S)
