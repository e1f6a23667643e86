"""The GraphQL schema, and how its operations are run."""

from datetime import datetime
from typing import Any

import strawberry
from graphql import GraphQLError
from strawberry.extensions import ValidationCache
from strawberry.schema.config import StrawberryConfig
from strawberry.tools import merge_types
from strawberry.types import ExecutionContext, ExecutionResult

from graph_service.api import perceiving, runs
from graph_service.api.mutations import Mutation
from graph_service.api.queries import Query
from graph_service.api.query_limits import QueryLimits
from graph_service.api.roots import guarded
from graph_service.api.scalars import DATE_TIME
from graph_service.api.subscriptions import Subscription
from graph_service.api.workers import in_worker
from graph_service.errors import GroundgraphError


class _Schema(strawberry.Schema):
    async def execute(self, *arguments: Any, **options: Any) -> ExecutionResult:
        # Resolvers block, so a whole operation goes to one worker: a single hop, however many fields it has.
        return await in_worker(self.execute_sync, *arguments, **options)

    def process_errors(self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None) -> None:
        """A caller's mistake gets a code, and only our own faults are logged."""
        for error in errors:
            if isinstance(error.original_error, GroundgraphError):
                error.extensions = {"code": type(error.original_error).__name__}
        faults = [error for error in errors if error.path and not isinstance(error.original_error, GroundgraphError)]
        super().process_errors(faults, execution_context)


schema = _Schema(
    guarded(merge_types("Query", (Query, runs.Query))),
    guarded(merge_types("Mutation", (Mutation, perceiving.Mutation)), writes=True),
    guarded(Subscription),
    config=StrawberryConfig(scalar_map={datetime: DATE_TIME}),
    extensions=[
        QueryLimits,
        lambda: ValidationCache(256),
    ],
)
