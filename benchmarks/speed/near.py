"""Everything within 1 m of a random box: one call over Bolt, and many at once through GraphQL."""

import os
import subprocess
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import orjson

from benchmarks.harness import serving, show
from benchmarks.speed import neo4j_graphql
from benchmarks.speed.bench import Bench
from benchmarks.speed.doors import GraphQL
from benchmarks.speed.timing import warm_in_turn
from benchmarks.speed.verdicts import beside, duration, insist_equal, verdict

_RADIUS_M = 1.0
_CLIENTS = 32
_COMPARED_BOXES = 200
_FIELDS = "{ distance entity { id label } }"
_OURS = f"query ($w: String!, $id: String!) {{ world(name: $w) {{ near(id: $id, radius: {_RADIUS_M}) {_FIELDS} }} }}"
_THEIRS = f"query ($w: String!, $id: String!) {{ near(world: $w, id: $id, radius: {_RADIUS_M}) {_FIELDS} }}"

Found = Iterable[tuple[str, str, float]]


def over_bolt(bench: Bench) -> None:
    world, peer, session = bench.site, bench.peer_site, bench.bolt

    def by_procedure(id: str) -> Found:
        return list(session.run("CALL ground.near($world, $id, $radius)", world=world.name, id=id, radius=_RADIUS_M))

    def by_python(id: str) -> Found:
        return [(each.id, each.label, each.distance) for each in world.near(id, _RADIUS_M)]

    ids = [bench.some_box() for _ in range(_COMPARED_BOXES)]
    for ours in (by_procedure, by_python):
        insist_equal("neighbours", _gaps(ours, ids), _gaps(partial(peer.near, radius_m=_RADIUS_M), ids))
    calls = [
        lambda: list(session.run("RETURN 1")),
        lambda: by_procedure(bench.some_box()),
        lambda: world.near(bench.some_box(), _RADIUS_M),
        lambda: peer.near(bench.some_box(), _RADIUS_M),
    ]
    bare_ms, procedure_ms, python_ms, their_ms = map(median, warm_in_turn(calls, bench.options.seconds))
    for door, our_ms in (("CALL ground.near", procedure_ms), ("World.near", python_ms)):
        figures = f"{duration(our_ms)}; RETURN 1 {duration(bare_ms)}; {our_ms / bare_ms:.2f} times as long"
        show(f"{door}, {bench.options.boxes:,} boxes", f"{figures}; {verdict('1.6 times', our_ms <= 1.6 * bare_ms)}")
    beside("CALL ground.near, beside PostGIS", procedure_ms, "PostGIS", their_ms)


def through_graphql(bench: Bench) -> None:
    """The peer runs as one process, and as one for each core. Its better figure counts."""
    name, cores = bench.site.name, os.cpu_count() or 1
    start_theirs = partial(neo4j_graphql.serving, bench.database.settings.cache, bench.neo4j_login)

    ids = [bench.some_box() for _ in range(_COMPARED_BOXES)]
    with start_theirs(1) as (url, pid):
        peer = GraphQL(f"{url}graphql", pid)
        ours = _gaps(lambda id: _found(bench.graphql(_OURS, w=name, id=id)["world"]["near"]), ids)
        insist_equal("neighbours", ours, _gaps(lambda id: _found(peer(_THEIRS, w=name, id=id)["near"]), ids))

    def rate(server: AbstractContextManager[tuple[str, int]], query: str) -> float:
        with server as (url, pid):
            GraphQL(f"{url}graphql", pid)(query, w=name, id=ids[0])
            _requests_per_s(bench, url, query, bench.options.seconds / 2)
            return _requests_per_s(bench, url, query, bench.options.seconds)

    their_rate = max(rate(start_theirs(processes), _THEIRS) for processes in sorted({1, cores}))
    our_rate = rate(serving(bench.database), _OURS)
    figures = f"{our_rate:,.0f} a second; @neo4j/graphql {their_rate:,.0f}; {our_rate / their_rate:.2f} times as many"
    show(f"near through GraphQL, {_CLIENTS} clients", f"{figures}; {verdict('2 times', our_rate >= 2 * their_rate)}")


def _found(neighbours: list[dict[str, Any]]) -> Found:
    return [(each["entity"]["id"], each["entity"]["label"], each["distance"]) for each in neighbours]


def _gaps(near: Callable[[str], Found], ids: list[str]) -> dict[tuple[str, str, str], float]:
    """Of boxes alone: a kept site also holds the movers of earlier runs."""
    return {(id, other, label): gap for id in ids for other, label, gap in near(id) if other.startswith("b")}


def _requests_per_s(bench: Bench, url: str, query: str, seconds: float) -> float:
    body = orjson.dumps({"query": query, "variables": {"w": bench.site.name, "id": "b%d"}}).decode()
    load = ["--threads", "1", "--connections", str(_CLIENTS), "--duration", f"{max(round(seconds), 1)}s"]
    script = ["--timeout", "60s", "--script", str(Path(__file__).with_name("random_box.lua"))]
    # Each run asks about other boxes, so that none finds its answers in a cache that the last one filled.
    arguments = [body, str(bench.options.boxes), bench.some_box().removeprefix("b")]
    command = ["wrk", *load, *script, f"{url}graphql", "--", *arguments]
    counted = orjson.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1])
    if counted["failed"] or not counted["requests"]:
        raise SystemExit(f"{url} gave {counted['requests']:,} replies, and {counted['failed']:,} requests failed.")
    return float(counted["requests"] / counted["seconds"])
