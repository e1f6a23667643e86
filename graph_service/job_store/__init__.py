"""Where jobs are kept: SQLite in the home folder, or PostgreSQL. Importing this loads no database library."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from graph_service.errors import GroundgraphError
from graph_service.settings import Settings
from graph_service.telemetry import metrics

if TYPE_CHECKING:
    from graph_service.job_store.store import Store

SQLITE = "sqlite:///"


def url_of(settings: Settings) -> str:
    """By default each Neo4j has a file of its own, so that a job never reaches a worker of another server."""
    if settings.jobs_url:
        return settings.jobs_url
    server = f"{settings.neo4j_uri} {settings.neo4j_database}".encode()
    name = hashlib.sha256(server).hexdigest()[:16] if settings.neo4j_uri else "embedded"
    return f"{SQLITE}{settings.home / 'jobs' / name}.sqlite"


def work_folder(settings: Settings) -> Path:
    """Holds a folder for each job that is running on this machine."""
    address = url_of(settings).rpartition("@")[2]
    return settings.home / "jobs" / f"work-{hashlib.sha256(address.encode()).hexdigest()[:8]}"


def exists(settings: Settings) -> bool:
    url = url_of(settings)
    return not url.startswith(SQLITE) or Path(url.removeprefix(SQLITE)).exists()


def open_store(settings: Settings) -> "Store":
    from graph_service.job_store.store import store_at

    return store_at(url_of(settings))


def erase(settings: Settings, world: str, mentioning: str | None = None) -> None:
    """Stops and removes all of a world's jobs, or removes the ended and waiting ones that mention a word."""
    if exists(settings):
        open_store(settings).erase(world, mentioning)


def update_metrics(settings: Settings) -> None:
    """While the store cannot be read, each is NaN."""
    from graph_service.job_store.job import KINDS, STATES

    counts: dict[tuple[str, ...], int] = {}
    workers = unlisted = 0.0
    try:
        if exists(settings):
            counts, workers = open_store(settings).counts(), len(open_store(settings).living_workers())
    except GroundgraphError:
        workers = unlisted = float("nan")
    metrics.WORKERS.set(workers)
    for kind in KINDS:
        for state in STATES:
            metrics.JOBS.set(counts.get((kind, state), unlisted), kind, state)
