import subprocess
import sys

import pytest


@pytest.fixture
def spawn(environment):
    """Starts the command, and leaves it running until the test ends."""
    started = []

    def start(*arguments, **variables):
        command = [sys.executable, "-m", "graph_service", *map(str, arguments)]
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        started.append(subprocess.Popen(command, env=environment | variables, text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
