"""The processes under test. Each has a home of its own, as on a machine of its own."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks import postgres
from graph_service import Database, Settings
from graph_service.database.embedded import EmbeddedServer
from graph_service.database.embedded.home import Home

PATIENCE_S = 300

_WORKER_TIMEOUT_S = 6


class Stalled(Exception):
    pass


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise Stalled(f"Waited {PATIENCE_S} s for {what}.")
        time.sleep(0.05)


class Member:
    def __init__(self, name: str, arguments: list[str], variables: dict[str, str], folder: Path) -> None:
        self.name, self._arguments, self._variables, self._folder = name, arguments, variables, folder
        self._process: subprocess.Popen[str] | None = None
        self.url: str | None = None
        self.served: set[str] = set()
        """The kinds of request that it has answered since it started."""

    def start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", "graph_service", *self._arguments],
            env=self._variables | {"GROUNDGRAPH_HOME": str(self._folder / self.name)},
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def await_ready(self) -> None:
        if not (line := self._process.stdout.readline()):
            raise Stalled(f"{self.name} did not start.")
        self.served = set()
        self.url = json.loads(line)["graphql"] if "serve" in self._arguments else None

    def kill(self) -> None:
        self.url = None
        if self._process:
            with self._process:
                self._process.kill()

    @property
    def process(self) -> psutil.Process:
        return psutil.Process(self._process.pid)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None


class Deployment:
    def __init__(self, folder: Path, jobs_url: str) -> None:
        self._own = Settings(home=folder / "neo4j", cache=Settings.from_environment().cache, jobs_url=jobs_url)
        self.neo4j = EmbeddedServer(self._own)
        self._variables = {
            key: each for key, each in os.environ.items() if not key.startswith(("NEO4J_", "GROUNDGRAPH_"))
        }
        self._variables["GROUNDGRAPH_JOBS_URL"] = jobs_url
        self._variables["GROUNDGRAPH_WORKER_TIMEOUT_SECONDS"] = str(_WORKER_TIMEOUT_S)
        self._variables["GROUNDGRAPH_LOG_LEVEL"] = "error"
        serve = ["serve", "--port", "0", "--no-worker", "--json"]
        self.apis = [Member(f"api-{number}", serve, self._variables, folder) for number in (1, 2)]
        self.workers = [Member(f"worker-{number}", ["worker"], self._variables, folder) for number in (1, 2)]
        self.members = [self.apis[0], self.workers[0], self.apis[1], self.workers[1]]

    @property
    def settings(self) -> Settings:
        return replace(self._own, neo4j_uri=self._variables["NEO4J_URI"], neo4j_password=self._password)

    def start_neo4j(self) -> None:
        """The others take it for an external server. They start again only if its port has been taken meanwhile."""
        Database(self._own).close()
        self._password = self.neo4j.password_file.read_text(encoding="utf-8").strip()
        if (uri := self.neo4j.address().bolt) != self._variables.get("NEO4J_URI"):
            self._variables |= {"NEO4J_URI": uri, "NEO4J_PASSWORD": self._password}
            for step in (Member.kill, Member.start, Member.await_ready):
                for member in self.members:
                    step(member)

    def kill_neo4j(self) -> None:
        server = psutil.Process(self.neo4j.pid())
        server.kill()

        def has_ended() -> bool:
            try:
                return server.status() == psutil.STATUS_ZOMBIE and server.num_threads() <= 1
            except psutil.NoSuchProcess:
                return True

        wait_until(has_ended, "Neo4j to die")

    def megabytes(self) -> dict[str, float]:
        processes = {member.name: member.process for member in self.members}
        processes["Neo4j"] = psutil.Process(self.neo4j.pid())
        return {name: process.memory_info().rss / 1e6 for name, process in processes.items()}


@contextmanager
def deployed(*, is_brief: bool) -> Iterator[Deployment]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))).resolve()
        if is_brief:
            # A server that lives for seconds spends more on Java's optimising compiler than it gets back.
            (folder / "neo4j").mkdir(mode=0o700)
            Home(folder / "neo4j").overrides.write_text("server.jvm.additional=-XX:TieredStopAtLevel=1\n")
        deployment = Deployment(folder, stack.enter_context(postgres.own_cluster()))
        stack.callback(lambda: deployment.neo4j.pid() and deployment.kill_neo4j())
        for member in deployment.members:
            stack.callback(member.kill)
        deployment.start_neo4j()
        yield deployment
