"""Calling the product as its users do: over HTTP, and from a shell."""

import http.client
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx
import orjson
import psutil

from benchmarks.harness import COMMAND, environment_of
from graph_service import Database

_VIOLATIONS_FOUND = 1
# Servers hang up on a connection that has been idle for 5 s.
_IDLE_S = 2


class GraphQL:
    """One kept-alive connection, on the standard library's client, which adds least to a timing."""

    def __init__(self, url: str, pid: int) -> None:
        self.url, self.pid = url, pid
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc)
        self._used = time.monotonic()

    def __call__(self, query: str, /, **variables: Any) -> Any:
        if time.monotonic() - self._used > _IDLE_S:
            self._connection.close()
        body = orjson.dumps({"query": query, "variables": variables})
        self._connection.request("POST", "/graphql", body, {"Content-Type": "application/json"})
        reply = self._connection.getresponse().read()
        self._used = time.monotonic()
        return _data_of(reply)

    def upload(self, query: str, file: Path) -> Any:
        """The query takes it as `$file`."""
        operations = orjson.dumps({"query": query, "variables": {"file": None}}).decode()
        form = {"operations": operations, "map": '{"0": ["variables.file"]}'}
        files = {"0": (file.name, file.read_bytes())}
        return _data_of(httpx.post(self.url, data=form, files=files, timeout=None, trust_env=False).content)


def _data_of(reply: bytes) -> Any:
    parsed = orjson.loads(reply)
    if "errors" in parsed:
        raise SystemExit(f"GraphQL gave an error: {parsed['errors']}")
    return parsed["data"]


class Ran(NamedTuple):
    output: bytes
    peak_bytes: int


def run_command(database: Database, *arguments: object, stdin: bytes = b"") -> Ran:
    command, pipe = [*COMMAND, *map(str, arguments)], subprocess.PIPE
    with (
        subprocess.Popen(command, env=environment_of(database), stdin=pipe, stdout=pipe, stderr=pipe) as process,
        memory_samples(process.pid) as samples,
    ):
        output, messages = process.communicate(stdin)
    if process.returncode and (arguments[0], process.returncode) != ("check", _VIOLATIONS_FOUND):
        raise SystemExit(f"{' '.join(command)} failed: {messages.decode()}")
    return Ran(output, max(samples))


@contextmanager
def memory_samples(pid: int) -> Iterator[list[int]]:
    """A process's resident bytes: at the start, and then every 20 ms."""
    process, done = psutil.Process(pid), threading.Event()
    samples = [process.memory_info().rss]

    def sample() -> None:
        with suppress(psutil.NoSuchProcess):
            while not done.wait(0.02):
                samples.append(process.memory_info().rss)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()
