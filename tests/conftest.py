import json
import os
import subprocess
import sys
import tempfile
import threading
from itertools import count
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from hypothesis.internal.conjecture import providers

from benchmarks.harness import SHARED_DATA
from graph_service import Database, Settings, World
from graph_service.database.embedded import EmbeddedServer
from tests.scripted_model import ScriptedModel
from tests.turns import turn

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")
# Hypothesis also draws from the literals of our modules that are imported so far, which depends on what ran before.
providers.is_local_module_file = lambda path: False


def pytest_configure(config):
    """One folder for the whole run, which its workers inherit."""
    # Sets have one order in every run's workers, and another in the commands that those start.
    os.environ["PYTHONHASHSEED"] = "2" if hasattr(config, "workerinput") else "1"
    if not hasattr(config, "workerinput"):
        folder = tempfile.TemporaryDirectory(prefix="groundgraph-")
        os.environ["TEST_RUN_FOLDER"] = folder.name
        own = Settings(home=Path(folder.name).resolve() / "home", cache=Settings.from_environment().cache)
        config.add_cleanup(folder.cleanup)
        config.add_cleanup(EmbeddedServer(own).stop)
        is_kept = os.environ.get("GROUNDGRAPH_TEST_HOME") or os.environ.get("GROUNDGRAPH_TEST_URI")
        if config.getoption("numprocesses") and not is_kept:
            # First, so that it has the usual ports and the tests that start servers never compete for them.
            Database(own).close()
    elif not os.environ.get("GROUNDGRAPH_TEST_HOME"):
        # The servers that tests start live for seconds, too briefly to repay Java's optimising compiler.
        os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    worker = getattr(item.config, "workerinput", {"workerid": "gw0", "workercount": 1})
    alone = item.get_closest_marker("alone") is not None
    with turn(Path(os.environ["TEST_RUN_FOLDER"]), int(worker["workerid"][2:]), worker["workercount"], alone=alone):
        return (yield)


def pytest_runtest_setup(item):
    if item.get_closest_marker("embedded") and os.environ.get("GROUNDGRAPH_TEST_URI"):
        pytest.skip("it needs the embedded server, with its procedures jar and Browser")


@pytest.fixture(scope="session", autouse=True)
def _patience_with_live_sources():
    """Neo4j can plan a query for longer than a source may usually be silent. A test of silence states its own."""
    with patch("graph_service.scene.live.USUAL_SILENCE_S", 3600):
        yield


@pytest.fixture(scope="session")
def has_plugin(settings):
    return not settings.neo4j_uri


@pytest.fixture(scope="session")
def settings():
    """A server for this run alone, unless GROUNDGRAPH_TEST_HOME names one to keep, or GROUNDGRAPH_TEST_URI another."""
    return Settings(
        home=Path(os.environ.get("GROUNDGRAPH_TEST_HOME") or Path(os.environ["TEST_RUN_FOLDER"]) / "home").resolve(),
        cache=Settings.from_environment().cache,
        neo4j_uri=os.environ.get("GROUNDGRAPH_TEST_URI"),
        neo4j_password=os.environ.get("GROUNDGRAPH_TEST_PASSWORD"),
    )


@pytest.fixture(scope="session")
def database(settings):
    with Database(settings) as opened:
        yield opened


@pytest.fixture(scope="session")
def new_world(database):
    run, numbers = uuid4().hex[:6], count()
    return lambda: World(f"test-{run}-{next(numbers)}", database)


@pytest.fixture
def world(new_world):
    return new_world()


@pytest.fixture
def cypher(database, world):
    """Reads the graph itself, with `$world` set."""
    return lambda query, **parameters: [
        tuple(row) for row in database.run_own_cypher(query, {"world": world.name, **parameters}, may_write=False)
    ]


@pytest.fixture(scope="session")
def table(tmp_path_factory):
    """Writes rows as a file."""
    folder, numbers = tmp_path_factory.mktemp("tables"), count()

    def write(rows):
        path = folder / f"{next(numbers)}.json"
        path.write_text(json.dumps(list(rows)), encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return SHARED_DATA


@pytest.fixture
def scripted_model(monkeypatch):
    """What litellm reaches under the names "openai/...". A child process needs its `variables`."""
    with ScriptedModel() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture(scope="session")
def environment(settings, database):
    """For a child process that should use the test server and nothing of the user's own."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("NEO4J_", "GROUNDGRAPH_"))}
    server = {"NEO4J_URI": settings.neo4j_uri or "", "NEO4J_PASSWORD": settings.neo4j_password or ""}
    return inherited | server | {"GROUNDGRAPH_HOME": str(settings.home), "GROUNDGRAPH_CACHE": str(settings.cache)}


@pytest.fixture(scope="session")
def groundgraph(environment):
    """Runs the command as a shell would."""

    def run(*arguments, stdin=None, **variables):
        command = [sys.executable, "-m", "graph_service", *map(str, arguments)]
        return subprocess.run(
            command, input=stdin, env=environment | variables, capture_output=True, encoding="utf-8", timeout=300
        )

    return run
