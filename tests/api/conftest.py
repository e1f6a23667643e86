import json
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from uuid import uuid4

import httpx
import pytest
import uvicorn

from graph_service.api.app import KEEP_ALIVE_S, create_app
from graph_service.api.guard import Policy
from graph_service.tokens import Tokens


@pytest.fixture(scope="session")
def service(environment, tmp_path_factory):
    """A client of `groundgraph serve`."""
    command = [sys.executable, "-m", "graph_service", "serve", "--port", "0", "--json"]
    own_jobs = {"GROUNDGRAPH_JOBS_URL": f"sqlite:///{tmp_path_factory.mktemp('jobs')}/jobs.sqlite"}
    own_jobs["GROUNDGRAPH_WORKER_TIMEOUT_SECONDS"] = "600"  # a busy machine must not make its worker seem dead
    with subprocess.Popen(command, env=environment | own_jobs, stdout=subprocess.PIPE) as process:
        try:
            url = json.loads(process.stdout.readline())["graphql"].removesuffix("/graphql")
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            process.terminate()


@contextmanager
def serving(database, **policy):
    """In a thread, which saves starting another Python."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = create_app(database, policy=Policy(**policy), allow_writes=True)
        config = uvicorn.Config(app, log_config=None, timeout_keep_alive=KEEP_ALIVE_S, timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def guarded(database):
    """A client of a service that asks for tokens, as one behind a proxy at graph.example does."""
    with serving(database, allowed_hosts=("graph.example",)) as client:
        yield client


@pytest.fixture(scope="session")
def new_token(database):
    """Returns a token's name and secret."""
    names = []

    def create(**options):
        names.append(f"test-{uuid4().hex}")
        return names[-1], Tokens(database).create(names[-1], **options)[1]

    yield create
    database.write(lambda transaction: [transaction.run("tokens/revoke", name=name) for name in names])


@pytest.fixture
def graphql(service, world):
    """Sends a query in which WORLD stands for the test's world, and returns the whole reply."""

    def send(query, **variables):
        request = {"query": query.replace("WORLD", json.dumps(world.name)), "variables": variables}
        return service.post("/graphql", json=request).json()

    return send


@pytest.fixture
def upload(service, world):
    """As `graphql`, with (name, bytes) pairs as the variable `$files`."""

    def send(query, files, headers=None, **variables):
        request = {
            "query": query.replace("WORLD", json.dumps(world.name)),
            "variables": {"files": [None] * len(files), **variables},
        }
        places = {place: [f"variables.files.{place}"] for place in range(len(files))}
        form = {"operations": json.dumps(request), "map": json.dumps(places)}
        return service.post(
            "/graphql", data=form, files={str(n): each for n, each in enumerate(files)}, headers=headers
        )

    return send
