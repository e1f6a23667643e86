import email
import email.policy
import gzip
import json
import queue
import socket
import subprocess
import sys
import threading
import time
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import standardwebhooks
from aiosmtpd.controller import Controller
from websockets.sync.client import connect

from graph_service import BadInput
from graph_service.alerts.channels import read_channels
from graph_service.alerts.messages import as_plain_text
from graph_service.alerts.watching import watching

START = 1_700_000_000
SECRET = "whsec_" + b64encode(bytes(range(32))).decode()
RULES = [{"name": "hard-hats", "every": "person", "must": {"have": {"hard_hat": True}}}]
OPENED = "incident.opened"
WAIT_S = 120


class Endpoint(ThreadingHTTPServer):
    """Answers with the statuses in `replies`, and then with 204."""

    def __init__(self):
        self.received, self.replies = queue.Queue(), []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(handler):
                body = handler.rfile.read(int(handler.headers["content-length"]))
                self.received.put((handler.path, dict(handler.headers), body))
                handler.send_response(self.replies.pop(0) if self.replies else 204)
                handler.send_header("location", "/moved")
                handler.end_headers()

            def log_message(*_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"

    def next_event(self):
        _, headers, body = self.received.get(timeout=WAIT_S)
        return standardwebhooks.Webhook(SECRET).verify(body, headers)


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def mailbox():
    class Mailbox(queue.Queue):
        async def handle_DATA(self, server, session, envelope):
            self.put((email.message_from_bytes(envelope.content, policy=email.policy.default), time.time()))
            return "250 OK"

    box = Mailbox()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    box.url = f"mailto://127.0.0.1:{port}?from=site@example.com&to=safety@example.com"
    server = Controller(box, hostname="127.0.0.1", port=port, ready_timeout=WAIT_S)
    server.start()
    yield box
    server.stop()


@pytest.fixture
def site(world):
    world.add_rules(RULES)
    return world


@pytest.fixture
def channels_file(tmp_path, monkeypatch):
    monkeypatch.setenv("HOOK_SECRET", SECRET)

    def write(*channels):
        (tmp_path / "channels.yaml").write_text(json.dumps(channels), encoding="utf-8")
        return tmp_path / "channels.yaml"

    return write


@pytest.fixture
def watch(site, channels_file, monkeypatch):
    # A channel that is left before it has noted a delivery rightly makes it again.
    monkeypatch.setattr("graph_service.alerts.watching._STOP_WAIT_S", WAIT_S)
    return lambda *channels: watching(site.database, read_channels(channels_file(*channels), site.name))


def hook(url, name="hook", events=(OPENED,)):
    return {"name": name, "webhook": url, "secret": "${HOOK_SECRET}", "events": events}


def bareheaded(world, *names):
    world.observe([{"id": name, "label": "person", "x": 0, "y": 0, "hard_hat": False, "time": START} for name in names])


def test_a_webhook_is_signed_as_the_standard_says(site, watch, endpoint):
    bareheaded(site, "before-the-channel")
    with watch(hook(endpoint.url)):
        bareheaded(site, "ann")
        event = endpoint.next_event()
    assert (event["type"], event["data"]["world"], event["data"]["detail"]["entities"]) == (OPENED, site.name, ["ann"])


def test_a_refusal_is_retried_with_the_same_id_and_a_redirect_is_not_followed(site, watch, endpoint, monkeypatch):
    monkeypatch.setattr("graph_service.alerts.watching._FIRST_RETRY_S", 0.02)
    endpoint.replies = [500, 307]
    with watch(hook(endpoint.url)):
        bareheaded(site, "ann", "bob")
        attempts = [endpoint.received.get(timeout=WAIT_S) for _ in range(4)]
    ids = [headers["webhook-id"] for _, headers, _ in attempts]
    assert ids[0] == ids[1] == ids[2] != ids[3]
    assert {path for path, _, _ in attempts} == {"/hook"}


def test_a_restart_loses_nothing_and_the_backup_holds_no_secret(site, watch, endpoint, tmp_path):
    with watch(hook(endpoint.url)):
        bareheaded(site, "ann")
        endpoint.next_event()
    bareheaded(site, "bob")
    with watch(hook(endpoint.url)):
        assert endpoint.next_event()["data"]["detail"]["entities"] == ["bob"]
    site.backup(tmp_path / "backup")
    stored = gzip.decompress((tmp_path / "backup").read_bytes()).decode()
    assert '"Channel"' in stored
    assert SECRET.removeprefix("whsec_") not in stored
    assert endpoint.url not in stored


def test_an_endpoint_that_hangs_holds_up_no_other(site, watch, endpoint, monkeypatch):
    monkeypatch.setattr("graph_service.alerts.webhooks._TIMEOUT_S", 10 * WAIT_S)
    deaf = socket.create_server(("127.0.0.1", 0))
    with watch(hook(f"http://127.0.0.1:{deaf.getsockname()[1]}", "deaf"), hook(endpoint.url)), deaf:
        bareheaded(site, "ann", "bob")
        assert endpoint.next_event()["data"]["number"] < endpoint.next_event()["data"]["number"]


def test_a_cool_down_sums_up_what_it_held_back(site, watch, mailbox):
    with watch({"name": "mail", "notify": mailbox.url, "cool_down": "2 s"}):
        bareheaded(site, "<img src=x> @everyone")
        first, first_came = mailbox.get(timeout=WAIT_S)
        bareheaded(site, *(f"p{number}" for number in range(12)))
        second, second_came = mailbox.get(timeout=WAIT_S)
    assert second_came - first_came >= 2
    assert first["subject"] == f"{site.name}: incident opened, hard-hats"
    assert "＜img src=x＞ ＠everyone" in first.get_body(("plain",)).get_content()
    assert "12 x incident opened, hard-hats" in second.get_body(("plain",)).get_content()


def test_the_worlds_text_is_one_line_with_no_markup():
    assert as_plain_text("a\r\nBcc: <!here> [b](http://c) _d_ hard_hat") == (
        "a  Bcc: ＜!here＞ ［b］(http：//c) ＿d＿ hard_hat"
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"secret": SECRET}, "must name an environment variable"),
        ({"secret": "${NOT_SET_ANYWHERE}"}, "NOT_SET_ANYWHERE is not set"),
        ({"webhook": "hook"}, "must be an http"),
        ({"events": ["incident.opend"]}, f'Did you mean "{OPENED}"'),
        ({"event": []}, 'Did you mean "events"'),
        ({"notify": "x"}, "either `webhook` or `notify`"),
    ],
)
def test_a_bad_channel_is_refused_without_showing_its_secret(channels_file, endpoint, change, message):
    with pytest.raises(BadInput, match=f"channels.yaml, channel 1: .*{message}") as refusal:
        read_channels(channels_file(hook(endpoint.url) | change), "default")
    assert SECRET not in str(refusal.value)


@contextmanager
def running(environment, *arguments):
    command = [sys.executable, "-m", "graph_service", *map(str, arguments), "--json"]
    with subprocess.Popen(command, env=environment | {"HOOK_SECRET": SECRET}, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())
        finally:
            process.terminate()


@contextmanager
def subscribed(url, arguments):
    with connect(
        url.replace("http", "ws"), subprotocols=["graphql-transport-ws"], proxy=None, open_timeout=WAIT_S
    ) as link:
        link.send(json.dumps({"type": "connection_init"}))
        link.recv(WAIT_S)
        query = f"subscription {{ events({arguments}) {{ number kind summary detail }} }}"
        link.send(json.dumps({"type": "subscribe", "id": "1", "payload": {"query": query}}))
        yield lambda: json.loads(link.recv(WAIT_S))["payload"]


def test_the_service_announces_and_its_subscription_resumes(site, environment, channels_file, endpoint):
    file = channels_file(hook(endpoint.url) | {"world": site.name})
    with running(environment, "serve", "--port", 0, "--alerts", file) as service:
        with subscribed(service["graphql"], f'world: "{site.name}", after: 0') as receive:
            bareheaded(site, "ann")
            first = receive()["data"]["events"]
        bareheaded(site, "bob")
        with subscribed(service["graphql"], f'world: "{site.name}", after: {first["number"]}') as receive:
            second = receive()["data"]["events"]
        with subscribed(service["graphql"], 'world: "no-such-world"') as receive:
            assert "Unknown world" in str(receive())
        assert [each["detail"]["entities"] for each in (first, second)] == [["ann"], ["bob"]]
        assert endpoint.next_event()["data"]["summary"] == first["summary"]


def test_watch_announces_a_source_that_falls_silent(site, environment, channels_file, endpoint):
    with running(
        environment, "watch", channels_file(hook(endpoint.url, events=["source.silent"])), "--world", site.name
    ):
        row = {"id": "ann", "label": "person", "x": 0, "y": 0, "hard_hat": True}
        site.observe([row], source={"name": "camera-1", "silence": "0.2 s"})
        assert "camera-1" in endpoint.next_event()["data"]["summary"]
