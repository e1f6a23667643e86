"""A task is a job: how a message becomes one, and how one reads as a task. These block."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any
from uuid import uuid4

from a2a.helpers import new_data_part, new_raw_part, new_text_part
from a2a.types import Artifact, Message, Part, Role, Task, TaskState, TaskStatus
from a2a.utils.errors import InvalidParamsError, TaskNotFoundError, UnsupportedOperationError
from google.protobuf.json_format import MessageToDict, ParseDict

from graph_service.api.a2a.requests import Request, drop_bytes, read_request
from graph_service.api.access import Caller
from graph_service.api.choice import likely_worlds
from graph_service.api.uploads import saved_files
from graph_service.database.connection import Database
from graph_service.errors import BadInput, GroundgraphError, NotFound
from graph_service.job_store.job import Job, State
from graph_service.jobs.client import Jobs
from graph_service.language.answer import CONFIDENT
from graph_service.tasks.brief import read_brief
from graph_service.tasks.classification import classify

STATES: dict[State, "TaskState"] = {
    "queued": TaskState.TASK_STATE_SUBMITTED,
    "running": TaskState.TASK_STATE_WORKING,
    "waiting": TaskState.TASK_STATE_INPUT_REQUIRED,
    "succeeded": TaskState.TASK_STATE_COMPLETED,
    "failed": TaskState.TASK_STATE_FAILED,
    "cancelled": TaskState.TASK_STATE_CANCELED,
}

_RETRIES = 3
"""Fewer than other jobs get, since the caller is usually waiting."""
_MAX_CONTEXT_CHARACTERS = 200
_FACTS = ("run", "metric", "higher_is_better", "validation_score", "standard_error", "split", "sha256", "warnings")


class Tasks:
    """Those of one caller."""

    def __init__(self, database: Database, caller: Caller) -> None:
        self._database, self._caller = caller.database(database), caller
        self.jobs = Jobs(database.settings, caller)

    def job(self, task_id: str) -> Job:
        try:
            job = self.jobs.get(task_id)
        except NotFound:
            raise TaskNotFoundError from None
        if job.conversation is None:
            raise TaskNotFoundError
        return job

    def receive(self, message: Message, metadata: dict[str, Any]) -> Job:
        if message.task_id:
            return self._go_on(self.job(message.task_id), message, metadata)
        context = message.context_id or str(uuid4())
        check_context(context)
        conversation = {"context": context, "history": [_remembered(message)]}
        try:
            request = read_request(message, metadata)
            with saved_files([(name, BytesIO(content)) for name, content in request.files]) as paths:
                is_a_competition = classify(request.text, [path.name for path in paths]) == "ml"
                return (self._compete if is_a_competition else self._ask)(request, paths, conversation)
        except GroundgraphError as error:
            refusal: dict[str, Any] = {"reason": str(error), "is_bad_input": isinstance(error, BadInput)}
            return self.jobs.submit(
                "ask", None, "", {}, state="failed", context=context, conversation=conversation, **refusal
            )

    def task(self, job: Job, *, with_artifacts: bool = True) -> Task:
        task = Task(id=job.id, context_id=job.conversation["context"], status=status_of(job))
        for stored in job.conversation["history"]:
            task.history.append(ParseDict(stored | {"taskId": task.id, "contextId": task.context_id}, Message()))
        if job.state == "succeeded" and with_artifacts:
            task.artifacts.append(self._submission(job) if job.kind == "compete" else _answer(job))
        return task

    def _ask(self, request: Request, paths: Sequence[Path], conversation: dict[str, Any]) -> Job:
        stated, brief = request.options, read_brief(request.text, request.options.output_format)
        names = [stated.world] if stated.world else likely_worlds(self._database)
        # Files may be all that the task is about.
        names = ["default"] if len(names) > 1 and (paths or brief.data()) and self._caller.may_see("default") else names
        shared = ("at", "timezone", "options", "speaker", "asker", "output_format", "clarify")
        options = {name: getattr(stated, name) for name in shared} | {"question": request.text, "attachments": paths}
        stored: dict[str, Any] = {
            "context": conversation["context"],
            "conversation": conversation | {"has_format": bool(brief.output_format)},
        }
        if len(names) > 1:
            question = f"Which world is this about? There are: {', '.join(names)}."
            stored |= {"state": "waiting", "result": {"question": question, "choices": names}}
        world = names[0] if len(names) == 1 else None
        return self.jobs.submit("ask", world, request.text, options, retries=_RETRIES, **stored)

    def _compete(self, request: Request, paths: Sequence[Path], conversation: dict[str, Any]) -> Job:
        if not paths:
            raise BadInput("Attach the competition: one archive, or its files, such as train.csv and test.csv.")
        stated = {name: getattr(request.options, name) for name in ("metric", "targets", "minutes")}
        return self.jobs.submit(
            "compete", None, request.text, stated | {"files": paths, "description": request.text}, retries=_RETRIES,
            context=conversation["context"], conversation=conversation,
        )  # fmt: skip

    def _go_on(self, job: Job, message: Message, metadata: dict[str, Any]) -> Job:
        if message.context_id not in ("", job.conversation["context"]):
            raise InvalidParamsError(message="The task belongs to another context.")
        if job.state != "waiting":
            raise UnsupportedOperationError(message="This task is not waiting for a reply. Send a new task.")
        reply, is_the_world = read_request(message, metadata), job.world is None
        text = (reply.options.world or reply.text.strip()) if is_the_world else reply.text
        history = [*job.conversation["history"], _remembered(status_of(job).message), _remembered(message)]
        with saved_files([(name, BytesIO(content)) for name, content in reply.files]) as paths:
            conversation = job.conversation | {"history": history}
            return self.jobs.reply(job.id, text, paths, is_the_world=is_the_world, conversation=conversation)

    def _submission(self, job: Job) -> Artifact:
        facts = {name: job.result[name] for name in _FACTS}
        file = new_raw_part(self.jobs.read_file(job.id, "submission.csv"), "text/csv", "submission.csv")
        return _artifact("submission", [file, new_data_part(facts)], facts)


def status_of(job: Job) -> TaskStatus:
    status = TaskStatus(state=TaskState.TASK_STATE_REJECTED if job.is_bad_input else STATES[job.state])
    status.timestamp.FromDatetime(job.changed)
    said = {"waiting": job.result and job.result.get("question"), "running": job.progress}
    if text := said.get(job.state, job.reason):
        status.message.CopyFrom(message_of(job, text))
    if job.state == "waiting":
        status.message.metadata.update({"choices": job.result["choices"]})
    return status


def message_of(job: Job, text: str) -> Message:
    return Message(
        message_id=str(uuid4()), role=Role.ROLE_AGENT, task_id=job.id, context_id=job.conversation["context"],
        parts=[new_text_part(text)],
    )  # fmt: skip


def check_context(context: str) -> None:
    if len(context) > _MAX_CONTEXT_CHARACTERS or not context.isprintable():
        raise InvalidParamsError(message=f"A context's id is at most {_MAX_CONTEXT_CHARACTERS} printable characters.")


def _remembered(message: Message) -> dict[str, Any]:
    """Without its metadata, where callers put keys that are meant for others."""
    kept = Message()
    kept.CopyFrom(message)
    kept.ClearField("metadata")
    drop_bytes(kept)
    return MessageToDict(kept)


def _answer(job: Job) -> Artifact:
    whole = job.result
    # A caller that required a format may join all the parts, so it gets that alone.
    if job.conversation["has_format"]:
        return _artifact("answer", [new_text_part(whole["text"])], whole)
    lines = [whole["text"]]
    if whole["answer"] is not None and whole["confidence"] <= CONFIDENT and "\n" not in whole["text"]:
        lines += [f"Confidence {whole['confidence']:.2f}.", *whole["evidence"]["notes"]]
    return _artifact("answer", [new_text_part("\n".join(lines)), new_data_part(whole)], whole)


def _artifact(name: str, parts: list[Part], metadata: dict[str, Any]) -> Artifact:
    return Artifact(artifact_id=name, name=name, parts=parts, metadata=metadata)
