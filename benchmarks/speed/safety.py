"""Live frames, the check of the whole site, and a replay of history, each beside PostGIS."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from statistics import median
from typing import Any

from benchmarks.harness import milliseconds, percentiles, show
from benchmarks.site_data import site_file
from benchmarks.speed import movers, postgis
from benchmarks.speed.bench import Bench
from benchmarks.speed.movers import MOVERS, MOVING_RULES, RULES, START_US, Frame
from benchmarks.speed.timing import in_turn, lasting, warm_in_turn
from benchmarks.speed.verdicts import beside, duration, insist_equal
from graph_service import World
from graph_service.safety.check import Finding
from graph_service.scene.clock import US_PER_S, to_us

OBSERVE = """mutation ($world: String!, $rows: JSON!) {
  observe(world: $world, rows: $rows) { observations incidentsOpened { rule } } }"""
_LIVE_HZ = 10
_WARMING_FRAMES = 600
# Enough to cover the part of a site that the movers keep to.
_REPLAY_BOXES = 10_000


def frame(bench: Bench) -> None:
    world, peer, seconds = bench.site, bench.peer_site, bench.options.seconds
    start_us, stream = _go_live(bench)
    doors: dict[str, Callable[[list[dict[str, Any]]], object]] = {
        "the observe mutation": lambda rows: bench.graphql(OBSERVE, world=world.name, rows=rows),
        "World.observe": world.observe,
    }
    # Neo4j first plans its queries, and Java then takes hundreds of frames to compile what they use.
    for _ in range(_WARMING_FRAMES):
        _feed(world.observe, peer, stream, 0)
    for door, observe in doors.items():
        _feed(observe, peer, stream, seconds / 2)
        peer.tune()
        ours, theirs = _feed(observe, peer, stream, 2 * seconds)
        _insist_same_violations(world.check().violations, peer)
        insist_equal("incidents", _incidents(world, start_us), peer.incidents(start_us))
        show(f"Frames of {MOVERS} movers among {bench.options.boxes:,} boxes", f"{len(ours):,} timed")
        for name, our_ms, their_ms, goal in zip(
            ("p50", "p99"), percentiles(ours), percentiles(theirs), (2, 4), strict=True
        ):
            beside(f"A frame through {door}, {name}", our_ms, "PostGIS", their_ms, goal=goal)


def check(bench: Bench) -> None:
    world, peer, seconds = bench.site, bench.peer_site, bench.options.seconds
    _feed(world.observe, peer, _go_live(bench)[1], 0)
    _insist_same_violations(world.check().violations, peer)
    our_ms, their_ms = map(median, warm_in_turn([world.check, peer.violations], seconds / 2))
    beside(f"Checking {bench.options.boxes:,} boxes, from kept outcomes", our_ms, "PostGIS", their_ms, goal=20)
    _insist_same_violations(world.check(afresh=True).violations, peer)
    [afresh_ms] = map(median, in_turn([partial(world.check, afresh=True)], seconds / 2))
    beside("The same, evaluated afresh", afresh_ms, "PostGIS", their_ms)


def replay(bench: Bench) -> None:
    options, peer = bench.options, bench.empty_peer_site()
    boxes, steps = min(options.boxes, _REPLAY_BOXES), max(round(options.minutes * 60 * options.rate), 2)
    layout, tracks = site_file(bench.database, boxes, options.seed), bench.folder / "tracks.parquet"
    rules = [rule.stated(options.rate) for rule in MOVING_RULES]

    def history(length: int) -> Iterator[Frame]:
        return islice(movers.frames(boxes, options.seed, after_us=START_US, rate_hz=options.rate), length)

    def replay_ms(world: World, length: int) -> float:
        movers.write_tracks(tracks, history(length))
        world.load(layout)
        world.load(tracks)
        return milliseconds(partial(world.add_rules, rules, since=START_US / US_PER_S))

    with bench.scratch_world() as warming_up:
        replay_ms(warming_up, min(steps, 50))
    with bench.scratch_world() as world:
        our_ms = replay_ms(world, steps)
        peer.load(layout)
        peer.load_tracks(history(steps))
        peer.add_rules(MOVING_RULES, movers.gap_us(options.rate), world.counts)
        their_ms = milliseconds(peer.replay)
        insist_equal("incidents", _incidents(world, START_US), peer.incidents(START_US, table="replayed"))
    what = f"Replaying {options.minutes:g} minutes of {MOVERS} movers at {options.rate} Hz"
    beside(what, our_ms, "PostGIS", their_ms, goal=2)


def _go_live(bench: Bench) -> tuple[int, Iterator[Frame]]:
    """Gives both sides the rules. The frames begin once all earlier incidents have closed, as a kept site has some."""
    world, options = bench.site, bench.options
    if not world.rules():
        stated = [rule.stated(_LIVE_HZ) for rule in RULES]
        show(f"Adding {len(RULES)} rules", duration(milliseconds(partial(world.add_rules, stated))))
    bench.peer_site.add_rules(RULES, movers.gap_us(_LIVE_HZ), world.counts)
    start_us = (world.scene.record().clock_us or START_US) + 60 * US_PER_S
    return start_us, movers.frames(options.boxes, options.seed, after_us=start_us, rate_hz=_LIVE_HZ)


def _feed(
    observe: Callable[[list[dict[str, Any]]], object], peer: postgis.Site, stream: Iterator[Frame], seconds: float
) -> tuple[list[float], list[float]]:
    """Each frame goes to both in turn, so that a busy moment on the machine falls on both."""
    ours, theirs = [], []
    for _ in lasting(seconds):
        time_us, rows = next(stream)
        ours.append(milliseconds(partial(observe, rows)))
        theirs.append(milliseconds(partial(peer.observe, time_us, rows)))
    return ours, theirs


def _insist_same_violations(ours: Iterable[Finding], peer: postgis.Site) -> None:
    theirs = {row[:3]: row[3] for row in peer.violations()}
    insist_equal("violations", {(each.rule, *each.entities): each.measured for each in ours}, theirs)


def _incidents(world: World, after_us: int) -> postgis.Incidents:
    listed = (each for rule in MOVING_RULES for each in world.incidents(rule=rule.name, start=after_us / US_PER_S))
    return {
        (each.rule, *each.entities, to_us(each.start)): each.worst for each in listed if to_us(each.start) > after_us
    }
