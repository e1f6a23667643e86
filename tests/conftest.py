import json
import os
import subprocess
import sys
from itertools import count
from pathlib import Path
from uuid import uuid4

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from benchmarks.harness import SHARED_DATA
from graph_service import Database, Settings, World
from graph_service.database.embedded import EmbeddedServer

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def settings(tmp_path_factory):
    """A server for this run alone, unless GROUNDGRAPH_TEST_HOME names one to keep running between runs."""
    kept = os.environ.get("GROUNDGRAPH_TEST_HOME")
    home = Path(kept) if kept else tmp_path_factory.mktemp("home")
    chosen = Settings(home=home, cache=Settings.from_environment().cache)
    yield chosen
    if not kept:
        EmbeddedServer(chosen).stop()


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


@pytest.fixture(scope="session")
def environment(settings, database):
    """For a child process that should use the test server and nothing of the user's own."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("NEO4J_", "GROUNDGRAPH_"))}
    return inherited | {"GROUNDGRAPH_HOME": str(settings.home), "GROUNDGRAPH_CACHE": str(settings.cache)}


@pytest.fixture(scope="session")
def groundgraph(environment):
    """Runs the command as a shell would."""

    def run(*arguments, stdin=None, **variables):
        command = [sys.executable, "-m", "graph_service", *map(str, arguments)]
        return subprocess.run(
            command, input=stdin, env=environment | variables, capture_output=True, encoding="utf-8", timeout=300
        )

    return run
