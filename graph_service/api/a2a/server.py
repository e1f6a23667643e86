"""The A2A routes: the agent card, and JSON-RPC in versions 1.0 and 0.3 of the protocol."""

from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.server.routes import create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import Task
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH, TERMINAL_TASK_STATES
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from graph_service.api.a2a.agent import Agent
from graph_service.api.a2a.card import agent_card
from graph_service.api.a2a.requests import drop_bytes
from graph_service.api.guard import A2A_PATH, MAX_UPLOAD_BYTES
from graph_service.database.connection import Database

MAX_KEPT_TASKS = 1000

_IDLE_S = 600


class _RecentTasks(InMemoryTaskStore):
    """The SDK's own store never forgets a task."""

    def __init__(self) -> None:
        super().__init__()
        self._sizes: dict[str, int] = {}

    async def save(self, task: Task, context: ServerCallContext) -> None:
        for message in task.history:
            drop_bytes(message)
        await super().save(task, context)
        sizes = self._sizes
        sizes.pop(task.id, None)
        sizes[task.id] = task.ByteSize() if task.status.state in TERMINAL_TASK_STATES else 0
        while len(sizes) > MAX_KEPT_TASKS or (len(sizes) > 1 and sum(sizes.values()) > MAX_UPLOAD_BYTES):
            del sizes[stalest := next(iter(sizes))]
            await self.delete(stalest, context)


def create_handler(database: Database) -> DefaultRequestHandler:
    return DefaultRequestHandler(
        Agent(database), _RecentTasks(), agent_card(A2A_PATH), interrupted_task_timeout=_IDLE_S
    )


def routes(handler: DefaultRequestHandler) -> list[Route]:
    async def card(request: Request) -> Response:
        """With the address by which the caller reached us, which a server behind a proxy cannot know beforehand."""
        return JSONResponse(agent_card_to_dict(agent_card(str(request.url.replace(path=A2A_PATH, query="")))))

    return [Route(AGENT_CARD_WELL_KNOWN_PATH, card), *create_jsonrpc_routes(handler, A2A_PATH, enable_v0_3_compat=True)]
