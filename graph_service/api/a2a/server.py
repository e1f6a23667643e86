"""The A2A routes: the agent card, and JSON-RPC in versions 1.0 and 0.3 of the protocol."""

from a2a.server.context import ServerCallContext
from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.server.routes import create_jsonrpc_routes
from a2a.server.routes.common import DefaultServerCallContextBuilder
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from graph_service.api.a2a.card import agent_card
from graph_service.api.a2a.handler import Handler
from graph_service.api.access import CALLER, caller_of
from graph_service.api.guard import A2A_PATH
from graph_service.database.connection import Database


class _WithCaller(DefaultServerCallContextBuilder):
    def build(self, request: Request) -> ServerCallContext:
        context = super().build(request)
        context.state[CALLER] = caller_of(request.scope)
        return context


def routes(database: Database, *, needs_token: bool) -> list[Route]:
    async def card(request: Request) -> Response:
        """With the address by which the caller reached us, which a server behind a proxy cannot know beforehand."""
        url = str(request.url.replace(path=A2A_PATH, query=""))
        return JSONResponse(agent_card_to_dict(agent_card(url, needs_token=needs_token)))

    calls = create_jsonrpc_routes(Handler(database), A2A_PATH, _WithCaller(), enable_v0_3_compat=True)
    return [Route(AGENT_CARD_WELL_KNOWN_PATH, card), *calls]
