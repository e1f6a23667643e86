"""The span, the metrics and the log line of each request, and of each GraphQL operation."""

import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextvars import ContextVar
from functools import wraps
from time import perf_counter
from typing import Any, ParamSpec

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from strawberry.types import ExecutionResult

from graph_service.api.health import PROBE_PATHS
from graph_service.telemetry import Span, metrics, span, trace_context, tracing

P = ParamSpec("P")

_TRACED = frozenset(("/graphql", "/mcp", "/a2a"))
_ROUTES = _TRACED | {*PROBE_PATHS, "/metrics", "/"}
_METHODS = frozenset(("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"))
_STATUS_AT = {"websocket.accept": 101, "websocket.close": 403}
_LOG = logging.getLogger(__name__)

_socket_trace: ContextVar[str | None] = ContextVar("socket_trace", default=None)


class Observing:
    """Outermost, so that refusals are counted too. A path or method that a caller made up is never a label."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, _flushing_at_the_end(send))
        route = scope["path"] if scope["path"] in _ROUTES else "other"
        is_socket = scope["type"] == "websocket"
        method = "WEBSOCKET" if is_socket else scope["method"] if scope["method"] in _METHODS else "_OTHER"
        started, status = perf_counter(), 0

        async def noting_status(message: Message) -> None:
            nonlocal status
            if not status:
                status = message.get("status") or _STATUS_AT.get(message["type"], 0)
                metrics.REQUESTS.add(1, route, method, str(status))
            await send(message)

        request = _span_of(scope, route, method)
        if is_socket:
            # It may stay open for days and poll all the while, so only its operations join the trace.
            with request:
                _socket_trace.set(trace_context())
            return await self._app(scope, receive, noting_status)
        with request:
            try:
                await self._app(scope, receive, noting_status)
            finally:
                if not status:
                    metrics.REQUESTS.add(1, route, method, "500")
                _finish(request, route, method, status or 500, perf_counter() - started)


def observed_operation(
    execute: Callable[P, Awaitable[ExecutionResult]],
) -> Callable[P, Coroutine[Any, Any, ExecutionResult]]:
    @wraps(execute)
    async def observed(*arguments: P.args, **options: P.kwargs) -> ExecutionResult:
        name = {"graphql.operation.name": str(options.get("operation_name") or "")[:100] or None}
        with span("GraphQL operation", name, parent=_socket_trace.get()) as current:
            result = await execute(*arguments, **options)
            if result.errors:
                current.fail(type(result.errors[0].original_error or result.errors[0]).__name__)
        metrics.OPERATIONS.add(1, "failed" if result.errors else "answered")
        return result

    return observed


def _span_of(scope: Scope, route: str, method: str) -> Span:
    if route not in _TRACED or not tracing.is_on():
        return Span()
    parent = dict(scope["headers"]).get(b"traceparent", b"").decode("latin-1")
    return span(f"{method} {route}", {"http.request.method": method, "http.route": route}, kind="server", parent=parent)


def _finish(request: Span, route: str, method: str, status: int, seconds: float) -> None:
    metrics.REQUEST_SECONDS.observe(seconds, route)
    request.set({"http.response.status_code": status})
    if status >= 500:
        request.fail(str(status))
    level = logging.WARNING if status >= 500 and route not in PROBE_PATHS else logging.DEBUG
    if _LOG.isEnabledFor(level):
        fields = {"route": route, "method": method, "status": status, "seconds": round(seconds, 6)}
        _LOG.log(level, "%s %s %d", method, route, status, extra={"fields": fields})


def _flushing_at_the_end(send: Send) -> Send:
    """uvicorn ends by raising its signal again, so nothing that waits for Python's exit would run."""

    async def flushing(message: Message) -> None:
        if message["type"].startswith("lifespan.shutdown"):
            tracing.flush()
        await send(message)

    return flushing
