import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace

import pytest

from graph_service import Jobs


@pytest.fixture
def jobs_url(tmp_path_factory):
    """One for each test: another's worker would take its jobs, and reading its files drops SQLite's locks."""
    return f"sqlite:///{tmp_path_factory.mktemp('jobs')}/jobs.sqlite"


@pytest.fixture
def jobs(settings, jobs_url):
    return Jobs(replace(settings, jobs_url=jobs_url))


@pytest.fixture
def start_worker(environment, jobs_url):
    with ExitStack() as stack:

        def start(**variables):
            # A busy machine must not make it seem dead.
            variables |= {"GROUNDGRAPH_JOBS_URL": jobs_url, "GROUNDGRAPH_WORKER_TIMEOUT_SECONDS": "600"}
            worker = subprocess.Popen(
                [sys.executable, "-m", "graph_service", "worker"],
                env=environment | variables,
                stdout=subprocess.DEVNULL,
            )
            stack.enter_context(worker)
            stack.callback(worker.terminate)
            return worker

        yield start
