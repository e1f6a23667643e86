import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace

import pytest

from graph_service import Jobs


@pytest.fixture(scope="module")
def jobs_url(tmp_path_factory):
    """A store of its own, so that no other test's worker takes these jobs."""
    return f"sqlite:///{tmp_path_factory.mktemp('jobs')}/jobs.sqlite"


@pytest.fixture(scope="module")
def jobs(settings, jobs_url):
    return Jobs(replace(settings, jobs_url=jobs_url))


@pytest.fixture
def start_worker(environment, jobs_url):
    with ExitStack() as stack:

        def start(**variables):
            worker = subprocess.Popen(
                [sys.executable, "-m", "graph_service", "worker"],
                env=environment | {"GROUNDGRAPH_JOBS_URL": jobs_url} | variables,
                stdout=subprocess.DEVNULL,
            )
            stack.enter_context(worker)
            stack.callback(worker.terminate)
            return worker

        yield start
