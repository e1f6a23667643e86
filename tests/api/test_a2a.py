import asyncio
import base64
import threading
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
from a2a.types import CancelTaskRequest, GetTaskRequest, Role, SendMessageRequest, TaskState

from graph_service import Database
from graph_service.api.a2a import agent
from graph_service.api.app import create_app
from graph_service.errors import Cancelled
from tests.mle.layouts import content_of
from tests.scripted_model import Say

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
    return await create_client(url, ClientConfig(httpx_client=httpx.AsyncClient(timeout=120, trust_env=False)))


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


def test_it_asks_which_world_where_there_is_doubt(database, new_world, monkeypatch):
    first, second = new_world(), new_world()
    second.observe([{"label": "pallet", "x": 0, "y": 0}])
    monkeypatch.setattr("graph_service.api.a2a.handlers.likely_worlds", lambda _: [first.name, second.name])

    async def run():
        http = httpx.AsyncClient(transport=httpx.ASGITransport(create_app(database)))
        client = await create_client("http://localhost", ClientConfig(httpx_client=http, streaming=False))
        [asked] = [event.task async for event in client.send_message(request_of("How many pallets are there?"))]
        return asked, *[event.task async for event in client.send_message(request_of(second.name, task=asked))]

    asked, done = asyncio.run(run())
    assert list(asked.status.message.metadata["choices"]) == [first.name, second.name]
    assert get_artifact_text(done.artifacts[0]) == "1"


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


def test_cancelling_stops_the_work(settings, world, scripted_model, monkeypatch):
    asked, stopped, handle = threading.Event(), threading.Event(), agent.handle
    world.observe([{"label": "pallet", "x": 0, "y": 0}])

    def busy(request):
        asked.set()
        scripted_model.released.wait(120)
        return Say("Try again.", 429)

    def watched(*arguments):
        with pytest.raises(Cancelled):
            handle(*arguments)
        stopped.set()

    scripted_model.script.append(busy)
    monkeypatch.setattr(agent, "handle", watched)

    async def run(database):
        http = httpx.AsyncClient(transport=httpx.ASGITransport(create_app(database)))
        client = await create_client("http://localhost", ClientConfig(httpx_client=http, streaming=False, polling=True))
        [task] = [event.task async for event in client.send_message(request_of("Why so glum?", world=world.name))]
        assert await asyncio.to_thread(asked.wait, 120)
        cancelled = await client.cancel_task(CancelTaskRequest(id=task.id))
        scripted_model.released.set()
        assert await asyncio.to_thread(stopped.wait, 120)
        return cancelled

    with Database(replace(settings, fast_model="openai/fast")) as database:
        assert asyncio.run(run(database)).status.state == TaskState.TASK_STATE_CANCELED
    assert len(scripted_model.requests) == 1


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
