"""The protocol's methods. It holds nothing of a task, so any process can answer for any of them."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from a2a import types
from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers import RequestHandler, validate_request_params
from a2a.types import Task, TaskState
from a2a.utils import errors
from a2a.utils.task import apply_history_length, validate_history_length, validate_page_size
from google.protobuf.json_format import MessageToDict

from graph_service.api.a2a.tasks import STATES, Tasks, check_context, message_of, status_of
from graph_service.api.access import CALLER
from graph_service.api.jobs import news_of
from graph_service.api.workers import in_worker
from graph_service.database.connection import Database
from graph_service.errors import BadInput, GroundgraphError
from graph_service.job_store.job import ACTIVE, ENDED, Job
from graph_service.jobs.client import MAX_LISTED

_USUAL_PAGE = 50


class Handler(RequestHandler):
    def __init__(self, database: Database) -> None:
        self._database = database

    @validate_request_params
    async def on_message_send(self, params: types.SendMessageRequest, context: ServerCallContext) -> Task:
        with _protocol_errors():
            tasks = self._tasks(context)
            job = await _received(tasks, params)
            if not params.configuration.return_immediately:
                async for job, _ in news_of(tasks.jobs, job.id):  # noqa: B007, B020
                    pass
            return apply_history_length(await in_worker(tasks.task, job), params.configuration)

    @validate_request_params
    async def on_message_send_stream(
        self, params: types.SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        with _protocol_errors():
            tasks = self._tasks(context)
            job = await _received(tasks, params)
            yield apply_history_length(await in_worker(tasks.task, job, with_artifacts=False), params.configuration)
            async for event in _updates(tasks, job, is_from_the_start=not params.message.task_id):
                yield event

    @validate_request_params
    async def on_subscribe_to_task(
        self, params: types.SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        with _protocol_errors():
            tasks = self._tasks(context)
            job = await in_worker(tasks.job, params.id)
            if job.state in ENDED:
                raise errors.UnsupportedOperationError(message="This task has ended. Get it instead.")
            yield await in_worker(tasks.task, job)
            async for event in _updates(tasks, job, is_from_the_start=False):
                yield event

    @validate_request_params
    async def on_get_task(self, params: types.GetTaskRequest, context: ServerCallContext) -> Task:
        validate_history_length(params)
        with _protocol_errors():
            tasks = self._tasks(context)
            return apply_history_length(await in_worker(lambda: tasks.task(tasks.job(params.id))), params)

    @validate_request_params
    async def on_list_tasks(
        self, params: types.ListTasksRequest, context: ServerCallContext
    ) -> types.ListTasksResponse:
        validate_history_length(params)
        check_context(params.context_id)
        size = params.page_size if params.HasField("page_size") else _USUAL_PAGE
        validate_page_size(size)
        with _protocol_errors():
            return await in_worker(_page, self._tasks(context), params, size)

    @validate_request_params
    async def on_cancel_task(self, params: types.CancelTaskRequest, context: ServerCallContext) -> Task:
        with _protocol_errors():
            tasks = self._tasks(context)
            if (await in_worker(tasks.job, params.id)).state not in ENDED:
                job = await in_worker(tasks.jobs.cancel, params.id)
                if job.state == "cancelled":
                    return tasks.task(job)
            raise errors.TaskNotCancelableError

    async def on_get_extended_agent_card(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise errors.UnsupportedOperationError(message="There is no extended card.")

    async def _no_pushing(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise errors.PushNotificationNotSupportedError

    on_create_task_push_notification_config = on_get_task_push_notification_config = _no_pushing
    on_list_task_push_notification_configs = on_delete_task_push_notification_config = _no_pushing

    def _tasks(self, context: ServerCallContext) -> Tasks:
        return Tasks(self._database, context.state[CALLER])


async def _received(tasks: Tasks, params: types.SendMessageRequest) -> Job:
    validate_history_length(params.configuration)
    return await in_worker(tasks.receive, params.message, MessageToDict(params.metadata))


async def _updates(tasks: Tasks, first: Job, *, is_from_the_start: bool) -> AsyncGenerator[Event]:
    ids: dict[str, Any] = {"task_id": first.id, "context_id": first.conversation["context"]}
    earlier = [] if is_from_the_start else (await in_worker(tasks.jobs.news, first.id))[1]
    async for job, lines in news_of(tasks.jobs, first.id, earlier[-1].number if earlier else 0):
        for line in lines:
            working = types.TaskStatus(state=TaskState.TASK_STATE_WORKING, message=message_of(job, line.text))
            yield types.TaskStatusUpdateEvent(status=working, **ids)
        for artifact in (await in_worker(tasks.task, job)).artifacts if job.state == "succeeded" else ():
            yield types.TaskArtifactUpdateEvent(artifact=artifact, last_chunk=True, **ids)
        if job.state not in ACTIVE or (job.state == "running" and not lines):
            yield types.TaskStatusUpdateEvent(status=status_of(job), **ids)


def _page(tasks: Tasks, params: types.ListTasksRequest, size: int) -> types.ListTasksResponse:
    """Of the newest `MAX_LISTED` that the state and context choose."""
    state = TaskState.TASK_STATE_FAILED if params.status == TaskState.TASK_STATE_REJECTED else params.status
    states = [ours for ours, theirs in STATES.items() if theirs == state]
    since_ns = params.status_timestamp_after.ToNanoseconds()
    chosen = [
        job
        for job in tasks.jobs.newest(states=states, limit=MAX_LISTED, context=params.context_id, only_tasks=True)
        if params.status in (0, (status := status_of(job)).state) and status.timestamp.ToNanoseconds() >= since_ns
    ]
    rest = [job for job in chosen if not params.page_token or job.id < params.page_token]
    return types.ListTasksResponse(
        tasks=[
            apply_history_length(tasks.task(job, with_artifacts=params.include_artifacts), params)
            for job in rest[:size]
        ],
        next_page_token=rest[size - 1].id if len(rest) > size else "",
        page_size=size,
        total_size=len(chosen),
    )


@contextmanager
def _protocol_errors() -> Iterator[None]:
    try:
        yield
    except GroundgraphError as error:
        kind = errors.InvalidParamsError if isinstance(error, BadInput) else errors.InternalError
        raise kind(message=str(error)) from error
