"""Checks of the job store and its workers, which leave a store that is not set up as it is."""

from collections.abc import Iterator

from graph_service import job_store
from graph_service.doctor.finding import Finding
from graph_service.errors import GroundgraphError
from graph_service.settings import Settings


def jobs(settings: Settings) -> Iterator[Finding]:
    if not job_store.exists(settings):
        yield Finding("job store", "ok", f"The first job makes it, at {job_store.url_of(settings)}.")
        return
    try:
        yield from _read(job_store.url_of(settings))
    except GroundgraphError as error:
        remedy = "Start its server or correct GROUNDGRAPH_JOBS_URL. Move a damaged SQLite file away, losing its jobs."
        yield Finding("job store", "broken", str(error), remedy)


def _read(url: str) -> Iterator[Finding]:
    import sqlalchemy as sa

    from graph_service.job_store import tables
    from graph_service.job_store.connection import Connection

    connection = Connection(url, set_up=False)
    with connection.transaction() as transaction:
        is_set_up = sa.inspect(transaction).has_table(tables.formats.name)
        stored_format = transaction.scalar(sa.select(tables.formats.c.number)) if is_set_up else None
        if stored_format is None:
            yield Finding("job store", "ok", f"{connection.name} is new. The first job sets it up.")
        elif stored_format > tables.FORMAT:
            yield Finding("job store", "broken", f"{connection.name} is of a later release.", "Upgrade Groundgraph.")
        else:
            count = sa.select(sa.func.count())
            alive = transaction.scalar(count.where(tables.workers.c.alive_until > connection.now()))
            queued = transaction.scalar(count.where(tables.jobs.c.state == "queued"))
            detail = f"{connection.name} answers. Jobs queued: {queued}. Workers alive: {alive}."
            if queued and not alive:
                yield Finding("job store", "missing", detail, "Run `groundgraph worker`, or `groundgraph serve`.")
            else:
                yield Finding("job store", "ok", detail)
    connection.engine.dispose()
