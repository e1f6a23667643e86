import json
import subprocess
import sys

import httpx
import pytest


@pytest.fixture(scope="session")
def service(environment):
    """A client of `groundgraph serve`."""
    command = [sys.executable, "-m", "graph_service", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        try:
            url = json.loads(process.stdout.readline())["graphql"].removesuffix("/graphql")
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            process.terminate()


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
