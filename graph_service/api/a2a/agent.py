"""A task's life: submitted, working, perhaps waiting for a reply, and then done, refused, failed or cancelled."""

import asyncio
from functools import partial

from a2a.helpers import new_task, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskUpdater
from a2a.types import Message, TaskState

from graph_service.api.a2a.handlers import Finished, Question, handle
from graph_service.api.a2a.requests import Request, drop_bytes, read_request
from graph_service.api.guard import MAX_UPLOAD_BYTES
from graph_service.api.workers import in_cancellable_worker
from graph_service.database.connection import Database
from graph_service.errors import BadInput, GroundgraphError

MAX_RUNNING = 4
"""Tasks can be long, and must leave workers for GraphQL and MCP."""
MAX_WAITING = 200


class Agent(AgentExecutor):
    def __init__(self, database: Database) -> None:
        self._database = database
        self._room = asyncio.Semaphore(MAX_RUNNING)
        self._waiting: dict[str, tuple[Request, Question]] = {}

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        task_id, context_id, message = context.task_id or "", context.context_id or "", context.message or Message()
        updater, is_new = TaskUpdater(event_queue, task_id, context_id), context.current_task is None
        sent = Message()
        sent.CopyFrom(message)
        drop_bytes(message)
        if is_new:
            await event_queue.enqueue_event(
                new_task(task_id, context_id, TaskState.TASK_STATE_SUBMITTED, None, [message])
            )
        try:
            request = read_request(sent, context.metadata)
            del sent
            request = request if is_new else self._resumed(task_id, request)
            async with self._room:
                await updater.start_work()
                outcome = await self._work(request, updater)
        except GroundgraphError as error:
            end = updater.reject if isinstance(error, BadInput) else updater.failed
            await end(updater.new_agent_message([new_text_part(str(error))]))
            return
        if isinstance(outcome, Question):
            self._wait(task_id, request, outcome)
            asked = updater.new_agent_message([new_text_part(outcome.text)], {"choices": outcome.choices})
            await updater.requires_input(asked)
        else:
            await updater.add_artifact(outcome.parts, name=outcome.name, metadata=outcome.metadata, last_chunk=True)
            await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        """The SDK then cancels `execute`, which tells its worker to stop."""
        self._waiting.pop(context.task_id or "", None)
        await TaskUpdater(event_queue, context.task_id or "", context.context_id or "").cancel()

    async def _work(self, request: Request, updater: TaskUpdater) -> Finished | Question:
        loop = asyncio.get_running_loop()
        news: asyncio.Queue[str | None] = asyncio.Queue()

        def progress(line: str) -> None:
            loop.call_soon_threadsafe(news.put_nowait, line)

        work = asyncio.create_task(in_cancellable_worker(partial(handle, self._database, request, progress)))
        work.add_done_callback(lambda _: news.put_nowait(None))
        try:
            while (line := await news.get()) is not None:
                await updater.start_work(updater.new_agent_message([new_text_part(line)]))
            return await work
        finally:
            work.cancel()

    def _wait(self, task_id: str, request: Request, question: Question) -> None:
        """Those that have waited longest are forgotten first."""
        waiting = self._waiting
        waiting[task_id] = request, question
        while len(waiting) > MAX_WAITING or (
            sum(len(content) for each, _ in waiting.values() for _, content in each.files) > MAX_UPLOAD_BYTES
        ):
            del waiting[next(iter(waiting))]

    def _resumed(self, task_id: str, reply: Request) -> Request:
        if task_id not in self._waiting:
            raise BadInput("This task is no longer waiting for a reply. Send it again as a new task.")
        request, question = self._waiting.pop(task_id)
        if question.is_about_the_world:
            request.options.world = reply.options.world or reply.text.strip()
        else:
            request.replies.append(reply.text)
        request.files += reply.files
        return request
