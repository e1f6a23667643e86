"""The web application, and serving it."""

import json
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import orjson
import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.responses import HTMLResponse
from starlette.routing import Route, WebSocketRoute
from starlette.types import Receive, Scope, Send
from strawberry.asgi import GraphQL

from graph_service.api import health
from graph_service.api.a2a import server as a2a
from graph_service.api.access import CALLER, caller_of, context_of
from graph_service.api.guard import USUAL_POLICY, Guard, Policy
from graph_service.api.mcp import server as mcp
from graph_service.api.observing import Observing
from graph_service.api.schema import schema
from graph_service.api.sockets import MAX_MESSAGE_BYTES, MAX_SUBSCRIPTIONS
from graph_service.api.viewer_files import viewer_routes
from graph_service.database.connection import Database
from graph_service.errors import Unavailable
from graph_service.progress import announce
from graph_service.tokens import Tokens

KEEP_ALIVE_S = 75
"""Longer than clients and proxies keep an idle connection, so that none sends a request as it is being closed."""

# In a frame, another site could fill in a mutation and lure a click on it.
_NOT_IN_A_FRAME = {"content-security-policy": "frame-ancestors 'none'"}


class _GraphQL(GraphQL[Any, None]):
    def __init__(self, database: Database) -> None:
        super().__init__(schema, multipart_uploads_enabled=True, max_subscriptions_per_connection=MAX_SUBSCRIPTIONS)
        self._database = database

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """With no caller, all that can be had is the page in which a token is typed."""
        answer = super().__call__ if CALLER in scope else HTMLResponse(self.graphql_ide_html, headers=_NOT_IN_A_FRAME)
        await answer(scope, receive, send)

    async def get_context(self, request: Any, response: object) -> Any:
        return context_of(self._database, caller_of(request.scope))

    async def parse_multipart(self, request: Any) -> dict[str, str]:
        try:
            operations = await super().parse_multipart(request)
            return {**operations}
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            raise HTTPException(400, "`operations` and `map` are not a GraphQL multipart request.") from error

    def decode_json(self, data: str | bytes) -> object:
        try:
            return super().decode_json(data)
        except (RecursionError, ValueError) as error:  # nested too deeply, or a number of thousands of digits
            raise json.JSONDecodeError(str(error), "", 0) from None

    def encode_json(self, data: object) -> str:
        try:
            return orjson.dumps(data).decode()
        except orjson.JSONEncodeError:  # an error that quotes a caller's half of a surrogate pair
            return json.dumps(data)


def create_app(database: Database, *, policy: Policy = USUAL_POLICY, allow_writes: bool = False) -> Starlette:
    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with tools.session_manager.run():
            yield

    graphql = _GraphQL(database)
    tools = mcp.create_server(lambda: database, allow_writes=allow_writes)
    return Starlette(
        routes=[
            Route("/graphql", graphql),
            WebSocketRoute("/graphql", graphql),
            *health.routes(database),
            *mcp.http_app(tools).routes,
            *a2a.routes(database, needs_token=policy.needs_token),
            *viewer_routes(),
        ],
        lifespan=lifespan,
        middleware=[Middleware(Observing), Middleware(Guard, database=database, policy=policy)],
    )


def serve(
    database: Database, host: str, port: int, on_listening: Callable[[str], object], *, allow_writes: bool,
    policy: Policy = USUAL_POLICY,
) -> None:  # fmt: skip
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Unavailable(f"Cannot listen on {host}:{port} ({error.strerror}). Choose another with --port.") from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = listener.getsockname()[:2]
        policy = policy.on(address)
        if policy.needs_token:
            announce("Every caller needs a token. This is plain HTTP: on a network, put a proxy with TLS in front.")
        if policy.needs_token and not Tokens(database).all():
            announce("There are no tokens yet. Make one with `groundgraph tokens create NAME --write`.")
        app = create_app(database, policy=policy, allow_writes=allow_writes)
        on_listening(f"http://{f'[{host}]' if ':' in host else host}:{port}")
        config = uvicorn.Config(
            app, ws_max_size=MAX_MESSAGE_BYTES, timeout_keep_alive=KEEP_ALIVE_S, log_level="warning", log_config=None
        )
        uvicorn.Server(config).run([listener])
