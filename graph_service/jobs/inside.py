"""The process of one attempt. It reports in JSON Lines on standard output.

Each line of input is a deadline. Past it the job may be given to another worker, so this process ends at once.
The end of input, which also comes when the worker is killed, tells it to stop.
"""

import json
import logging
import os
import select
import signal
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson

from graph_service import progress, telemetry
from graph_service.errors import BadInput, Cancelled, GroundgraphError, Unavailable
from graph_service.reasoning.budget import OverBudget
from graph_service.telemetry.redaction import hide_those_in_the_environment, redacted

GRACE_S = 3.0
"""For tidying up, once told to stop."""
TOO_LATE = signal.SIGALRM

_LONGEST_LINE = 500
_LONGEST_REASON = 5000


def run_attempt(orders: Path, prepare: Callable[[], object]) -> None:
    reports, reporting = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def report(**fields: object) -> None:
        with reporting:
            reports.write(orjson.dumps(fields, default=_plain, option=orjson.OPT_APPEND_NEWLINE))
            reports.flush()

    job, cancelled = json.loads(orders.read_bytes()), threading.Event()
    threading.Thread(target=_obey, args=(cancelled,), daemon=True).start()
    progress.send_to(lambda line: None if cancelled.is_set() else report(line=redacted(line)[:_LONGEST_LINE]))
    hide_those_in_the_environment()
    prepare()
    if job.get("is_counted"):
        telemetry.metrics.start()
    outcome = _outcome(job, cancelled)
    if not cancelled.is_set():
        report(**outcome, counted=telemetry.metrics.counted())


def _outcome(job: dict[str, Any], cancelled: threading.Event) -> dict[str, Any]:
    try:
        about = {"groundgraph.job.id": job["id"], "groundgraph.job.attempt": job["attempt"]}
        with telemetry.span(f"job {job['kind']}", about, kind="consumer", parent=job["trace"]):
            return _work(job, cancelled)
    except (KeyboardInterrupt, Cancelled):
        return {"error": "It was interrupted.", "may_pass": True}
    except (GroundgraphError, OSError, MemoryError) as error:
        may_pass = isinstance(error, Unavailable | OSError | MemoryError) and not isinstance(error, OverBudget)
        reason = redacted(str(error))[:_LONGEST_REASON] or "Out of memory."
        return {"error": reason, "may_pass": may_pass, "is_bad": isinstance(error, BadInput)}
    except Exception as error:
        logging.getLogger(__name__).exception("Job %s failed.", job["id"])
        return {"error": f"An internal error ({type(error).__name__}). The worker's log has the details."}


def _work(job: dict[str, Any], cancelled: threading.Event) -> dict[str, Any]:
    from graph_service.database.confined import ConfinedDatabase
    from graph_service.database.connection import Database
    from graph_service.jobs.kinds import WORK, Question, Work
    from graph_service.jobs.orders import unpacked
    from graph_service.world import World

    orders = job["orders"]
    with Database() as whole:
        database = whole if orders["worlds"] is None else ConfinedDatabase(whole, orders["worlds"])
        world = World(job["world"] or "default", database)
        work = Work(job["id"], job["attempt"], database, world, orders["is_remote"], Path(job["outputs"]), cancelled)
        result = WORK[job["kind"]](work, **unpacked(orders, Path(job["inputs"])))
    return {"result": result, "is_question": isinstance(result, Question)}


def _obey(cancelled: threading.Event) -> None:
    deadline = time.monotonic() + 60
    while select.select([0], [], [], max(deadline - time.monotonic(), 0))[0]:
        # A pipe takes a short line whole.
        if not (deadlines := os.read(0, 65_536)):
            cancelled.set()
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
            time.sleep(max(min(GRACE_S, deadline - time.monotonic()), 0))
            os.killpg(0, signal.SIGKILL)
        deadline = float(deadlines.split()[-1])
    os.killpg(0, TOO_LATE)


def _plain(value: Any) -> object:
    return value._asdict() if hasattr(value, "_asdict") else list(value) if isinstance(value, tuple) else str(value)
