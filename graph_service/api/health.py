"""What a supervisor, a load balancer and Prometheus ask. None of it waits for a worker, or long for Neo4j."""

import asyncio
from functools import partial

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from graph_service import job_store
from graph_service.api.access import caller_of
from graph_service.database.connection import Database
from graph_service.database.probe import Probe
from graph_service.errors import Forbidden
from graph_service.telemetry import metrics

PROBE_PATHS = ("/health", "/ready", "/live")
PATIENCE_S = 3

_FRESH = {"Cache-Control": "no-store"}


def routes(database: Database) -> list[Route]:
    probe = Probe(database)
    metrics.start()

    async def ready(request: Request) -> Response:
        try:
            fault = await asyncio.wait_for(asyncio.wrap_future(probe.fault()), PATIENCE_S)
        except TimeoutError:
            fault = f"Neo4j did not answer within {PATIENCE_S} s."
        if fault:
            return JSONResponse({"status": "unavailable", "reason": fault}, 503, _FRESH)
        return await _live(request)

    return [
        Route("/health", ready),
        Route("/ready", ready),
        Route("/live", _live),
        Route("/metrics", partial(_metrics, database)),
    ]


async def _live(request: Request) -> Response:
    return JSONResponse({"status": "ok"}, headers=_FRESH)


def _metrics(database: Database, request: Request) -> Response:
    try:
        caller_of(request.scope).require_every_world("Reading the metrics")
    except Forbidden as error:
        return PlainTextResponse(str(error), 403)
    job_store.update_metrics(database.settings)
    return Response(metrics.exposition(), media_type="text/plain; version=0.0.4; charset=utf-8", headers=_FRESH)
