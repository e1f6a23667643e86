"""The fast tier, through real litellm, against a scripted OpenAI-compatible server on loopback."""

import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from graph_service import Database, World
from graph_service.reasoning import model
from tests.scene.rows import box

OPEN_QUESTION = "Why might the crate be a hazard?"


class ScriptedModel(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        status, content = self.server.script.pop(0)
        if status is None:
            self.server.released.wait(5)
            return
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}
        usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
        body = json.dumps({"id": "1", "object": "chat.completion", "model": "m", "choices": [choice], "usage": usage})
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel) as scripted:
        scripted.script, scripted.requests, scripted.released = [], [], threading.Event()
        threading.Thread(target=scripted.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("OPENAI_API_BASE", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{scripted.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "made-up")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield scripted
        scripted.released.set()
        scripted.shutdown()


@pytest.fixture
def yard(world, settings, server):
    world.observe([box("c1", 0, wobbly=True), box("c2", 3)])
    with Database(replace(settings, fast_model="openai/scripted")) as database:
        yield World(world.name, database)


def test_with_no_model_an_open_question_says_why_it_has_no_answer(world):
    world.observe([box("c1", 0)])
    answer = world.ask(OPEN_QUESTION)
    assert (answer.answer, answer.confidence, answer.tokens) == (None, 0, 0)
    assert answer.text.startswith("I cannot tell, because ")


def test_what_can_be_computed_or_is_not_there_costs_no_tokens(yard, server):
    assert yard.ask("How far is c1 from c2?").answer == 2
    assert yard.ask("How far is c1 from the forklift?").answer is None
    assert yard.ask("Are there any violations?").answer is None
    assert yard.ask("How many crates were there tomorrow?").answer is None
    assert server.requests == []


def test_the_model_gets_the_facts_and_is_not_believed_about_its_confidence(yard, server):
    server.script.append((200, '```json\n{"answer": "c1", "reason": "It wobbles.", "confidence": 1.0}\n```'))
    answer = yard.ask(OPEN_QUESTION)
    assert (answer.answer, answer.confidence, answer.tier, answer.tokens) == ("c1", 0.5, "fast", 107)
    assert "wobbly=true" in server.requests[0]["messages"][1]["content"]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ((429, ""), "RateLimitError"),
        ((500, ""), "failed"),
        ((None, ""), "Timeout"),
        ((200, "Sure! It is dangerous."), "not the JSON"),
        ((200, None), "not the JSON"),
        ((200, '{"answer": NaN}'), "not an answer"),
        ((200, '{"answer": ["c9"]}'), "not in the facts"),
        ((200, '{"answer": "maybe"}'), "none of the options"),
        ((200, '{"answer": null}'), "could not tell"),
    ],
)
def test_a_models_failure_is_an_honest_cannot_tell(yard, server, monkeypatch, reply, reason):
    monkeypatch.setattr(model, "TIMEOUT_S", 0.5 if reply[0] is None else 30)
    server.script.append(reply)
    answer = yard.ask(OPEN_QUESTION, options=["it wobbles", "it does not"])
    assert (answer.answer, answer.confidence) == (None, 0)
    assert reason in answer.evidence.reason
