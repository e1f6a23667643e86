"""What the benchmarks share: a server of their own, and timing."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from graph_service import Database, Settings
from graph_service.database.embedded import EmbeddedServer

SHARED_DATA = Path(os.environ.get("GROUNDGRAPH_BENCHMARK_DATA") or Path(__file__).parents[2] / "shared" / "data")
COMMAND = (sys.executable, "-m", "graph_service")


@contextmanager
def own_database() -> Iterator[Database]:
    """A new, empty server; or the one in GROUNDGRAPH_BENCHMARK_HOME, kept so that a large site is loaded only once."""
    kept = os.environ.get("GROUNDGRAPH_BENCHMARK_HOME")
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(home=Path(kept or scratch).resolve(), cache=Settings.from_environment().cache)
        try:
            with Database(settings) as database:
                yield database
        finally:
            if not kept:
                EmbeddedServer(settings).stop()


def environment_of(database: Database) -> dict[str, str]:
    """For a command that is to use this database and no model."""
    others = {
        name: value for name, value in os.environ.items() if not name.startswith(("NEO4J_", "GROUNDGRAPH_MODEL_"))
    }
    return others | {"GROUNDGRAPH_HOME": str(database.settings.home)}


@contextmanager
def serving(database: Database, *options: str) -> Iterator[tuple[str, int]]:
    """Runs `groundgraph serve`, and gives its address and process id."""
    command = [*COMMAND, "serve", "--port", "0", "--json", *options]
    with subprocess.Popen(command, env=environment_of(database), stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["viewer"], process.pid
        finally:
            process.terminate()


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def percentiles(times_ms: Sequence[float]) -> tuple[float, float]:
    """p50 and p99."""
    median, worst = np.percentile(times_ms, [50, 99])
    return float(median), float(worst)


def show(what: str, figure: str) -> None:
    print(f"{what:<65} {figure}", flush=True)
