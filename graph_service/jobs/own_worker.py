"""The worker that `serve` keeps, in a process of its own, so that it takes no time from requests."""

import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from graph_service import job_store
from graph_service.jobs.attempt import own_command
from graph_service.settings import Settings

_LOOK_S = 0.1
_RESTART_S = 5


@contextmanager
def own_worker(settings: Settings) -> Iterator[None]:
    """It starts once there is a job store, starts again if it dies, and ends with this process, however that ends."""
    done = threading.Event()

    def keep() -> None:
        while not done.wait(_LOOK_S):
            if job_store.exists(settings):
                command = own_command("worker", "--until-input-ends")
                with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as worker:
                    while worker.poll() is None and not done.wait(_LOOK_S):
                        pass
                done.wait(_RESTART_S)

    keeper = threading.Thread(target=keep, name="worker-keeper", daemon=True)
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join()
