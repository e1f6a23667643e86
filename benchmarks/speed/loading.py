"""Loading the site with each box's nearest neighbours, beside COPY and a nearest-neighbour join."""

import time
from collections.abc import Iterable
from functools import partial

from benchmarks.harness import milliseconds, show
from benchmarks.site_data import site_name
from benchmarks.speed.bench import Bench
from benchmarks.speed.doors import run_command
from benchmarks.speed.verdicts import beside, duration, insist_equal
from graph_service import World

_COMPARED_BOXES = 2000
_EDGES = """
UNWIND $ids AS id MATCH (:Entity {world: $world, id: id})-[edge:NEAR]->() RETURN id, collect(edge.distance)
"""


def load(bench: Bench) -> None:
    """Ours also writes ON and INSIDE edges, and each box's history, which the peer is not asked for."""
    boxes, table = bench.options.boxes, bench.site_file
    world = World(site_name(boxes, bench.options.seed), bench.database)
    if world.exists():
        show("Loading", "not timed: the kept home has this site. Give another --seed, --boxes or home")
        return
    start = time.perf_counter()
    peak_bytes = run_command(bench.database, "load", table, "--world", world.name).peak_bytes
    our_ms = (time.perf_counter() - start) * 1000
    peer = bench.peer_site = bench.empty_peer_site()
    copy_ms, link_ms = milliseconds(partial(peer.load, table)), milliseconds(peer.link_neighbours)
    peer.tune()
    ids = list({bench.some_box() for _ in range(_COMPARED_BOXES)})
    ours = bench.bolt.run(_EDGES, world=world.name, ids=ids).values()
    insist_equal("gaps to neighbours", _by_rank(ours), _by_rank(peer.neighbour_gaps(ids)))
    beside(f"`groundgraph load` of {boxes:,} boxes, with neighbours", our_ms, "PostGIS", copy_ms + link_ms, goal=1)
    show("  ours", f"{boxes / our_ms * 1000:,.0f} boxes a second, in {peak_bytes / 1e6:,.0f} MB of Python")
    show("  PostGIS", f"{duration(copy_ms)} to copy and index, {duration(link_ms)} to join")


def _by_rank(gaps_of_boxes: Iterable[tuple[str, list[float]]]) -> dict[tuple[str, int], float]:
    """Many boxes touch several others, and either side may keep any of those. So gaps are compared, not ids."""
    return {(id, rank): gap for id, gaps in gaps_of_boxes for rank, gap in enumerate(sorted(gaps))}
