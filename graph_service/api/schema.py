"""The GraphQL schema, and how its operations are run."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any

import strawberry
from graphql import GraphQLError, get_operation_ast
from strawberry.schema.config import StrawberryConfig
from strawberry.tools import merge_types
from strawberry.types import ExecutionContext, ExecutionResult
from strawberry.types.execution import PreExecutionError
from strawberry.types.graphql import OperationType

from graph_service.api import jobs, models, perceiving, runs
from graph_service.api.mutations import Mutation
from graph_service.api.observing import observed_operation
from graph_service.api.plain_lists import PlainListExecutor
from graph_service.api.queries import Query
from graph_service.api.query_limits import QueryLimits, parse_within_limits
from graph_service.api.roots import guarded
from graph_service.api.scalars import DATE_TIME
from graph_service.api.subscriptions import Subscription
from graph_service.api.workers import in_worker
from graph_service.errors import BadInput, GroundgraphError

_LONGEST_MESSAGE = 4000
"""A message may quote whatever the caller sent."""


class _Schema(strawberry.Schema):
    @observed_operation
    async def execute(self, *arguments: Any, **options: Any) -> ExecutionResult:
        # Run as a query, a subscription would fail as if by a fault of ours.
        allowed = options.get("allowed_operation_types") or OperationType
        options["allowed_operation_types"] = {*allowed} - {OperationType.SUBSCRIPTION}
        # Resolvers block, so a whole operation goes to one worker: a single hop, however many fields it has.
        return await in_worker(self.execute_sync, *arguments, **options)

    async def stream(self, query: str | None, *arguments: Any, **options: Any) -> Any:
        """Left to itself, it runs a query or mutation that comes over a WebSocket on the event loop."""
        try:
            document = await in_worker(parse_within_limits, self._schema, query or "")
        except GraphQLError as error:
            return _once(PreExecutionError(data=None, errors=[error]))
        operation = get_operation_ast(document, options.get("operation_name"))
        kind = operation and OperationType(operation.operation.value)
        if kind is OperationType.SUBSCRIPTION or kind not in (
            options.get("allowed_operation_types") or [*OperationType]
        ):
            return await super().stream(query, *arguments, **options)
        return _once(await self.execute(query, *arguments, **options))

    def process_errors(self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None) -> None:
        """A caller's mistake gets a code, and only our own faults are logged."""
        for error in errors:
            if isinstance(error.original_error, UnicodeEncodeError):
                error.message = "An argument holds half of a surrogate pair, which is not text. Remove that character."
                error.original_error = BadInput(error.message)
            if isinstance(error.original_error, GroundgraphError):
                error.extensions = {"code": type(error.original_error).__name__}
            if len(error.message) > _LONGEST_MESSAGE:
                error.message = (
                    f"{error.message[: _LONGEST_MESSAGE // 2]} ... {error.message[-_LONGEST_MESSAGE // 2 :]}"
                )
        faults = [error for error in errors if error.path and not isinstance(error.original_error, GroundgraphError)]
        super().process_errors(faults, execution_context)


async def _once(result: ExecutionResult) -> AsyncIterator[ExecutionResult]:
    yield result


schema = _Schema(
    guarded(merge_types("Query", (Query, jobs.Query, runs.Query, models.Query))),
    guarded(merge_types("Mutation", (Mutation, jobs.Mutation, perceiving.Mutation)), writes=True),
    guarded(merge_types("Subscription", (Subscription, jobs.Subscription))),
    execution_context_class=PlainListExecutor,
    config=StrawberryConfig(scalar_map={datetime: DATE_TIME}),
    extensions=[QueryLimits],
)
