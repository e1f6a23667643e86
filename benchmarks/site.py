"""Loading a large site, and the cost of reading it through each door."""

import argparse
import http.client
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import neo4j
import psutil

from benchmarks.harness import milliseconds, own_database, show
from benchmarks.site_data import load_site, write_site
from graph_service import Database, World
from graph_service.database.embedded import EmbeddedServer

SMALL = 10_000
RADIUS_M = 1.0
CALLS = 4000
COMMAND = shutil.which("groundgraph", path=Path(sys.executable).parent) or "groundgraph"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boxes", type=int, default=1_000_000)
    boxes = parser.parse_args().boxes
    with own_database() as database:
        environment = os.environ | {"GROUNDGRAPH_HOME": str(database.settings.home)}
        if not any(each.name == f"site-{boxes}" for each in World.all(database)):
            time_loading(boxes, environment)
        sites = {SMALL: load_site(database, SMALL), boxes: load_site(database, boxes)}
        time_near(database, sites)
        time_graphql(sites[boxes], boxes, environment)
        for size, site in sites.items():
            command = [COMMAND, "count", "--world", site.name]
            times = [
                milliseconds(lambda run=command: subprocess.run(run, env=environment, check=True, capture_output=True))
                for _ in range(9)
            ]
            show(f"`groundgraph count` from a shell, {size:,} boxes", f"{statistics.median(times) / 1000:.2f} s")


def time_loading(boxes: int, environment: dict[str, str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "site.csv"
        write_site(path, boxes)
        start, peak = time.perf_counter(), 0
        loader = psutil.Popen([COMMAND, "load", str(path), "--world", f"site-{boxes}"], env=environment)
        while loader.poll() is None:
            peak = max(peak, loader.memory_info().rss)
            time.sleep(0.1)
        seconds = time.perf_counter() - start
    if loader.returncode:
        sys.exit("The load failed.")
    show(
        f"`groundgraph load` of {boxes:,} boxes, with edges",
        f"{boxes / seconds:,.0f} a second, {peak / 1e6:.0f} MB in Python",
    )


def time_near(database: Database, sites: dict[int, World]) -> None:
    address, chance = EmbeddedServer(database.settings).ensure_running(), random.Random(2)
    auth = (address.username, address.password_file.read_text().strip())
    with neo4j.GraphDatabase.driver(address.bolt, auth=auth) as driver, driver.session(database="neo4j") as session:

        def by_procedure(size: int) -> Callable[[], object]:
            query = "CALL ground.near($world, $id, $radius)"
            return lambda: list(
                session.run(query, world=sites[size].name, id=f"b{chance.randrange(size)}", radius=RADIUS_M)
            )

        largest = max(sites)
        calls = {
            "a bare RETURN 1": lambda: list(session.run("RETURN 1")),
            **{f"CALL ground.near, {size:,} boxes": by_procedure(size) for size in sites},
            f"World.near, {largest:,} boxes": lambda: sites[largest].near(f"b{chance.randrange(largest)}", RADIUS_M),
            f"World.nearest, {largest:,} boxes": lambda: sites[largest].nearest(f"b{chance.randrange(largest)}", 5),
        }
        # Taken in turn, so that a change in the machine's speed falls on all alike. The first half warms the server.
        rounds = [[milliseconds(call) for call in calls.values()] for _ in range(2 * CALLS)][CALLS:]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(calls, medians, strict=True):
        show(name, f"{median:.2f} ms, {median / medians[0]:.2f} times RETURN 1")
    show("near on the large site, against the small one", f"{medians[2] / medians[1]:.2f} times")


def time_graphql(site: World, boxes: int, environment: dict[str, str]) -> None:
    chance = random.Random(3)
    query = """query ($w: String!, $id: String!) {
        world(name: $w) { near(id: $id, radius: 1) { distance entity { id label } } } }"""
    with subprocess.Popen(
        [COMMAND, "serve", "--port", "0", "--json"], env=environment, stdout=subprocess.PIPE
    ) as server:
        try:
            url = json.loads(server.stdout.readline())["graphql"]
            connection = http.client.HTTPConnection(url.split("/")[2])

            def call() -> None:
                body = json.dumps({"query": query, "variables": {"w": site.name, "id": f"b{chance.randrange(boxes)}"}})
                connection.request("POST", "/graphql", body, {"Content-Type": "application/json"})
                if "errors" in json.load(connection.getresponse()):
                    sys.exit("GraphQL gave an error.")

            show(
                f"near through GraphQL, {boxes:,} boxes",
                f"{statistics.median(milliseconds(call) for _ in range(CALLS)):.2f} ms",
            )
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
