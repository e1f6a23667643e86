import asyncio
import base64
from dataclasses import replace

import httpx
import pandas as pd
import pytest
from a2a.client import ClientConfig, create_client
from a2a.helpers import (
    get_artifact_text,
    get_message_text,
    new_data_part,
    new_message,
    new_raw_part,
    new_text_part,
    new_url_part,
)
from a2a.types import CancelTaskRequest, GetTaskRequest, ListTasksRequest, Role, SendMessageRequest, TaskState
from a2a.utils.errors import InvalidParamsError, TaskNotFoundError
from starlette.applications import Starlette

from graph_service import Database, Jobs
from graph_service.api.a2a.server import routes
from graph_service.api.access import CALLER, Caller
from tests.mle.layouts import content_of

SCAN = b"id,label,x,y,length,width,height\ne,exit,0,0,1,1,1\np1,pallet,2,0,1,1,1\np2,pallet,4.048,0,1,1,1\n"
WITHIN = "How many pallets are within 2 m of the exit?"


def request_of(*parts, task=None, **metadata):
    message = new_message(
        [new_text_part(part) if isinstance(part, str) else part for part in parts], role=Role.ROLE_USER
    )
    message.task_id = task.id if task else ""
    message.metadata.update(metadata)
    return SendMessageRequest(message=message)


async def connected(url):
    return await create_client(url, ClientConfig(httpx_client=httpx.AsyncClient(timeout=300, trust_env=False)))


@pytest.fixture
def send(service):
    """Returns the task as it ends up, and the progress that was streamed."""

    async def run(request):
        async with await connected(str(service.base_url)) as client:
            events = [event async for event in client.send_message(request)]
            task = await client.get_task(GetTaskRequest(id=request.message.task_id or events[0].task.id))
        statuses = (event.status_update.status for event in events)
        return task, [get_message_text(each.message) for each in statuses if each.state == TaskState.TASK_STATE_WORKING]

    return lambda *parts, **options: asyncio.run(run(request_of(*parts, **options)))


def test_the_official_client_completes_a_task_with_a_file_and_a_format(send, world):
    text = "# Question\nHow far is p2 from the exit?\n\n# Input Data\nscan.csv\n\n# Output Format\nA number, in feet\n"
    task, progress = send(text, new_raw_part(SCAN, "text/csv", "scan.csv"), world=world.name)
    [artifact] = task.artifacts
    assert task.status.state == TaskState.TASK_STATE_COMPLETED
    assert ([part.text for part in artifact.parts], artifact.metadata["confidence"]) == (["10"], 1)
    assert "Load the attached tables" in progress
    assert SCAN not in task.SerializeToString()
    assert not world.exists()


def test_it_asks_which_thing_is_meant_and_goes_on_with_the_reply(send, world):
    chairs = [{"id": id_, "label": "chair", "x": x, "y": 0, "colour": id_} for id_, x in (("red", 2), ("blue", 7))]
    chairs = [each | {"id": f"c{place}"} for place, each in enumerate(chairs)]
    world.observe([*chairs, {"id": "d", "label": "door", "x": 0, "y": 0}])
    task, _ = send("How far is the chair from the door?", new_data_part({"world": world.name}))
    assert task.status.state == TaskState.TASK_STATE_INPUT_REQUIRED
    task, _ = send("the blue one", task=task)
    assert get_artifact_text(task.artifacts[0]) == "7 m"


def test_a_task_outlasts_its_process_and_is_seen_only_by_callers_for_its_world(settings, new_world, tmp_path):
    first, second, third = (new_world() for _ in range(3))
    for world in (first, second):
        world.observe([{"label": "pallet", "x": 0, "y": 0}])
    reader, stranger = Caller("r", False, (first.name, second.name)), Caller("s", True, (third.name,))

    async def call(caller, method, request):
        """Each call goes to a new application, and there is no worker."""
        app = Starlette(routes=routes(database, needs_token=False))
        transport = httpx.ASGITransport(lambda scope, *rest: app(scope | {CALLER: caller}, *rest))
        config = ClientConfig(httpx_client=httpx.AsyncClient(transport=transport), streaming=False, polling=True)
        reply = getattr(await create_client("http://localhost", config), method)(request)
        return [event.task async for event in reply][-1] if method == "send_message" else await reply

    async def run():
        asked = await call(reader, "send_message", request_of("How many pallets are there?"))
        assert list(asked.status.message.metadata["choices"]) == sorted([first.name, second.name])
        with pytest.raises(InvalidParamsError, match="not for the world"):
            await call(reader, "send_message", request_of(third.name, task=asked))
        queued = await call(reader, "send_message", request_of(second.name, task=asked))
        assert (queued.id, queued.status.state) == (asked.id, TaskState.TASK_STATE_SUBMITTED)
        assert Jobs(database).get(asked.id).world == second.name

        for method, request in (("get_task", GetTaskRequest), ("cancel_task", CancelTaskRequest)):
            with pytest.raises(TaskNotFoundError):
                await call(stranger, method, request(id=asked.id))
        assert not (await call(stranger, "list_tasks", ListTasksRequest())).tasks
        assert [each.id for each in (await call(reader, "list_tasks", ListTasksRequest())).tasks] == [asked.id]
        refused = await call(stranger, "send_message", request_of("How many pallets are there?", world=first.name))
        assert refused.status.state == TaskState.TASK_STATE_REJECTED
        cancelled = await call(reader, "cancel_task", CancelTaskRequest(id=asked.id))
        assert cancelled.status.state == TaskState.TASK_STATE_CANCELED

    with Database(replace(settings, jobs_url=f"sqlite:///{tmp_path}/jobs.sqlite")) as database:
        asyncio.run(run())


def test_a_file_by_address_is_refused_unread(send, tmp_path, world):
    (tmp_path / "scan.csv").write_bytes(SCAN)
    task, _ = send(WITHIN, new_url_part((tmp_path / "scan.csv").as_uri()), world=world.name)
    assert task.status.state == TaskState.TASK_STATE_REJECTED
    assert "must be sent as bytes" in get_message_text(task.status.message)


def test_a_client_of_version_0_3_is_served_too(service, world):
    card = service.get("/.well-known/agent-card.json").json()
    file = {"kind": "file", "file": {"bytes": base64.b64encode(SCAN).decode(), "mimeType": "text/csv"}}
    message = {
        "messageId": "1",
        "role": "user",
        "parts": [{"kind": "text", "text": WITHIN}, file],
        "metadata": {"world": world.name},
    }
    call = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": message}}
    task = service.post(card["url"], json=call).json()["result"]
    assert (task["status"]["state"], task["artifacts"][0]["parts"][0]["text"]) == ("completed", "1")


def test_an_archive_of_a_competition_comes_back_as_a_submission(send):
    words = [f"word{number % 30}" for number in range(90)]
    rows = pd.DataFrame({"id": range(90), "said": words, "spelt": words})
    files = {
        "train.csv": rows[:80],
        "test.csv": rows[80:][["id", "said"]],
        "sample.csv": rows[80:].assign(spelt="")[["id", "spelt"]],
    }
    archive = new_raw_part(
        content_of("", {f"home/data/{name}": each for name, each in files.items()}), "application/zip", "c.zip"
    )
    task, _ = send("Make a submission.", archive)
    assert task.status.state == TaskState.TASK_STATE_REJECTED
    assert "metric" in get_message_text(task.status.message)
    task, progress = send("Submissions are scored on accuracy.", archive)
    [artifact] = task.artifacts
    assert artifact.parts[0].raw.decode() == rows[80:][["id", "spelt"]].to_csv(index=False)
    assert (artifact.parts[0].filename, artifact.metadata["metric"]) == ("submission.csv", "accuracy")
    assert any("fits done" in line for line in progress)
