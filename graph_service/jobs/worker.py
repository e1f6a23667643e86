"""A worker: DBOS hands it turns from the queues, and it runs each as an attempt."""

import logging
import math
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from dbos import DBOS, DBOSPortableJSONSerializer

from graph_service.errors import Unavailable
from graph_service.job_store import open_store, queue, work_folder
from graph_service.job_store.files import INPUT
from graph_service.job_store.job import ACTIVE, KINDS
from graph_service.job_store.turns import Turns
from graph_service.jobs.attempt import Attempt
from graph_service.settings import Settings

AT_ONCE = {"ask": 4, "load": 2, "perceive": 1, "compete": 1}
RETRY_DELAYS_S = (2, 5, 10, 20, 60, 300)

_POLL_S = {"ask": 0.1, "load": 0.25, "perceive": 1.0, "compete": 1.0}
_LISTEN_S = 0.2
_SWEEP_S = 1.0
_TIDY_S = 600

_log = logging.getLogger(__name__)


class Worker:
    """DBOS is global, so a process has at most one. Its attempts take their settings from the environment."""

    def __init__(self, settings: Settings, kinds: Sequence[str] = KINDS) -> None:
        self.id = uuid4().hex[:12]
        self._settings, self._kinds, self.store = settings, kinds, open_store(settings)
        self._turns = Turns(self.store, self.id)
        self._folder = work_folder(settings)
        self._stopping, self._stopped = threading.Event(), threading.Event()
        self._trusted_until = 0.0

    def run(self, stop: threading.Event, on_ready: Callable[[], object] = lambda: None) -> None:
        """When it stops, the jobs that it was running go back to the queue."""
        self._stopping = stop
        self._say_alive()
        beating = threading.Thread(target=self._beat, daemon=True)
        beating.start()
        try:
            self._launch()
            on_ready()
            tidied = -math.inf
            while not stop.wait(_SWEEP_S):
                with _outlasted():
                    self._turns.recover()
                    self._turns.unpark()
                    if time.monotonic() > tidied + _TIDY_S:
                        self._tidy()
                        tidied = time.monotonic()
        finally:
            stop.set()
            DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=15)
            self._stopped.set()
            beating.join()
            with _outlasted():
                self._turns.say_alive(self._kinds, 0)

    def _launch(self) -> None:
        DBOS(
            config={
                "name": queue.APPLICATION,
                "system_database_url": self.store.connection.engine.url.render_as_string(hide_password=False),
                "sys_db_pool_size": 6,
                "application_version": queue.VERSION,
                "executor_id": self.id,
                "serializer": DBOSPortableJSONSerializer(),
                "enable_otlp": False,
                "log_level": "ERROR",
            }
        )

        @DBOS.step(name="run")
        def run(id: str, turn: int) -> None:
            # Should this fail, the job is left running under a turn that is over, and `recover` queues it again.
            with _outlasted():
                self._take(id, turn)
                self._turns.unpark()

        @DBOS.workflow(name=queue.WORKFLOW)
        def attempt(id: str, turn: int) -> None:
            run(id, turn)

        DBOS.listen_queues(list(self._kinds))
        DBOS.launch()
        for kind in KINDS:
            DBOS.register_queue(kind, worker_concurrency=AT_ONCE[kind], polling_interval_sec=_POLL_S[kind])

    def _take(self, id: str, turn: int) -> None:
        job = None if self._stopping.is_set() else self._turns.begin(id, turn)
        if job is None:
            return
        with Attempt(self._folder / _folder_name(job)) as attempt:
            try:
                self._supervise(job, attempt)
                attempt.stop()
                outcome = attempt.outcome
                if outcome and "result" in outcome:
                    made = {path.name: path for path in sorted(attempt.outputs.iterdir()) if path.is_file()}
                    self.store.files.put(id, turn, made)
                    outcome["files"] = list(made)
            except OSError as error:
                outcome = {"error": f"The worker's folder {self._folder}: {error.strerror}.", "may_pass": True}
        self._settle(job, outcome)
        self._turns.let_go(id, turn)

    def _supervise(self, job: Any, attempt: Attempt) -> None:
        self.store.files.save(job.id, INPUT, attempt.inputs)
        told = {name: getattr(job, name) for name in ("id", "kind", "world", "orders", "trace")}
        attempt.start(told | {"attempt": job.attempts})
        while not attempt.has_ended and not self._stopping.is_set():
            attempt.allow_until(self._trusted_until)
            lines = attempt.listen(_LISTEN_S)
            with _outlasted(quietly=True):
                if lines:
                    self._turns.tell(job.id, job.turn, lines)
                if not self._turns.is_wanted(job.id, job.turn):
                    return

    def _settle(self, job: Any, outcome: dict[str, Any] | None) -> None:
        turns, which = self._turns, (job.id, job.turn)
        if outcome is None and self._stopping.is_set():
            turns.queue_again(*which)
        elif outcome is None:
            turns.lose(*which)
        elif "result" in outcome:
            state: Any = "waiting" if outcome["is_question"] else "succeeded"
            turns.end(*which, state, result=outcome["result"], files=outcome["files"])
        elif outcome.get("may_pass") and job.failures < job.retries:
            delay_s = RETRY_DELAYS_S[min(job.failures, len(RETRY_DELAYS_S) - 1)]
            turns.tell(*which, [f"{outcome['error']} Trying again in {delay_s} s."])
            turns.queue_again(*which, delay_s=delay_s, failures=job.failures + 1, reason=outcome["error"])
        else:
            turns.end(*which, "failed", reason=outcome["error"], is_bad_input=outcome.get("is_bad", False))

    def _beat(self) -> None:
        while not self._stopped.wait(self._settings.worker_timeout_s / 10):
            with _outlasted():
                self._say_alive()

    def _say_alive(self) -> None:
        began, timeout_s = time.monotonic(), self._settings.worker_timeout_s
        self._turns.say_alive(self._kinds, timeout_s)
        self._trusted_until = began + 0.9 * timeout_s

    def _tidy(self) -> None:
        self.store.remove_older_than(self._settings.jobs_kept_days * 86_400)
        for folder in self._folder.glob("*"):
            job = self.store.stored(folder.name.partition("-")[0])
            if job is None or job.state not in ACTIVE or folder.name != _folder_name(job):
                shutil.rmtree(folder, ignore_errors=True)


def _folder_name(job: Any) -> str:
    """A competition resumes only where its paths are the same."""
    return str(job.id) if job.kind == "compete" else f"{job.id}-{job.turn}"


@contextmanager
def _outlasted(*, quietly: bool = False) -> Iterator[None]:
    """A worker goes on while the store is away."""
    try:
        yield
    except Unavailable as error:
        if not quietly:
            _log.warning("%s", error)
