"""200 movers among fixed boxes, with three rules and history, beside PostGIS doing the same work."""

import argparse
import math
import random
from collections.abc import Callable, Iterator, Set
from functools import partial
from itertools import islice
from statistics import median
from typing import Any

from benchmarks import postgis
from benchmarks.harness import milliseconds, own_database, percentiles, show
from benchmarks.site_data import load_site, side_m, site_boxes
from graph_service import World
from graph_service.scene.clock import US_PER_S, to_us

PEOPLE, FORKLIFTS = 180, 20
FRAME_US = 100_000
BUSY_SIDE_M = 150.0
# No whole number of frames, so that neither side's reading of "exactly" decides an incident.
INCIDENT_GAP_US = 950_000
RULES = (
    ("forklift-clearance", "worker", "forklift", 3.0),
    ("forklifts-off-doors", "forklift", "door", 0.5),
    ("doors-clear", "chair", "door", 0.5),
)
# Some scanned rooms have a "person" standing in them, so the moving people are workers.
_MOVERS = ("worker", "forklift")
_START_US = 1_700_000_000 * US_PER_S
_CHECKS = 7

Frame = tuple[int, list[dict[str, Any]]]


def frames(side: float, time_us: int) -> Iterator[Frame]:
    """They wander over one part of the site, so that they meet as often whatever its size."""
    chance, truck = random.Random(1), {"length": 2.5, "width": 1.2, "height": 2.2}
    movers: list[dict[str, Any]] = [{"id": f"p{n}", "label": "worker", "z": 1.0} for n in range(PEOPLE)]
    movers += [{"id": f"f{n}", "label": "forklift", "z": 1.1, **truck} for n in range(FORKLIFTS)]
    for mover in movers:
        mover |= {"x": chance.uniform(0, side), "y": chance.uniform(0, side), "yaw_deg": chance.uniform(0, 360)}
    while True:
        time_us += FRAME_US
        for mover in movers:
            is_outside = not (0 <= mover["x"] <= side and 0 <= mover["y"] <= side)
            homeward = math.degrees(math.atan2(side / 2 - mover["y"], side / 2 - mover["x"]))
            mover["yaw_deg"] = homeward if is_outside else mover["yaw_deg"] + chance.gauss(0, 5)
            step = (1.4 if mover["label"] == "worker" else 2.5) * FRAME_US / US_PER_S
            mover["x"] += step * math.cos(math.radians(mover["yaw_deg"]))
            mover["y"] += step * math.sin(math.radians(mover["yaw_deg"]))
        yield time_us, [mover | {"time": time_us / US_PER_S} for mover in movers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boxes", type=int, default=1_000_000)
    parser.add_argument("--frames", type=int, default=2000, help="how many are timed")
    parser.add_argument("--warm-up", type=int, default=500, help="frames before those")
    options = parser.parse_args()
    with own_database() as database, postgis.own_cluster() as connection:
        world = load_site(database, options.boxes, upright_only=True)
        show("Adding the three rules", f"{milliseconds(partial(world.add_rules, _stated_rules())):,.0f} ms")
        rules = [postgis.Clearance(name, _party(world, a), _party(world, b), limit) for name, a, b, limit in RULES]
        site = postgis.Site(connection, site_boxes(options.boxes, upright_only=True), rules, INCIDENT_GAP_US)
        # A kept world goes on from its last run, once that run's incidents have closed.
        start_us = (world.scene.record().clock_us or _START_US) + 60 * US_PER_S
        stream = frames(min(side_m(options.boxes), BUSY_SIDE_M), start_us)
        _feed(world, site, islice(stream, options.warm_up))
        site.tune()
        _compare(world, site, start_us)
        ours, theirs = map(percentiles, _feed(world, site, islice(stream, options.frames)))
        _compare(world, site, start_us)
        for name, our_ms, their_ms in zip(("p50", "p99"), ours, theirs, strict=True):
            _beside(f"A frame of {PEOPLE + FORKLIFTS} movers among {options.boxes:,} boxes, {name}", our_ms, their_ms)
        join_ms = _typical_ms(site.violations)
        _beside("check of the whole site, from kept outcomes", _typical_ms(world.check), join_ms)
        _beside("A fresh evaluation of the whole site", _typical_ms(partial(world.check, afresh=True)), join_ms)


def _stated_rules() -> list[dict[str, Any]]:
    incident = {"gap": f"{INCIDENT_GAP_US / US_PER_S} s"}
    return [
        {"name": name, "every": subject, "must": {"keep": f"{limit} m", "from": other}, "incident": incident}
        for name, subject, other, limit in RULES
    ]


def _party(world: World, label: str) -> postgis.Party:
    return postgis.Party("mover", [label]) if label in _MOVERS else postgis.Party("fixed", sorted(world.counts(label)))


def _feed(world: World, site: postgis.Site, stream: Iterator[Frame]) -> tuple[list[float], list[float]]:
    """Each frame goes to both in turn, so that a busy moment on the machine falls on both."""
    ours, theirs = [], []
    for time_us, rows in stream:
        ours.append(milliseconds(partial(world.observe, rows)))
        theirs.append(milliseconds(partial(site.observe, time_us, rows)))
    return ours, theirs


def _compare(world: World, site: postgis.Site, start_us: int) -> None:
    ours = {(each.rule, *each.entities): each.measured for each in world.check().violations}
    theirs = {(rule, subject, other): gap for rule, subject, other, gap in site.violations()}
    _insist_equal("violations", ours.keys(), theirs.keys())
    if any(abs(ours[pair] - gap) > 1e-6 for pair, gap in theirs.items()):
        raise SystemExit("The two measure different gaps.")
    moving = {name for name, subject, _, _ in RULES if subject in _MOVERS}
    incidents = {
        (each.rule, *each.entities, to_us(each.start)) for name in moving for each in world.incidents(rule=name)
    }
    _insist_equal("incidents", {each for each in incidents if each[-1] > start_us}, site.incidents())


def _insist_equal(what: str, ours: Set[Any], theirs: Set[Any]) -> None:
    if ours != theirs:
        raise SystemExit(
            f"The {what} differ. Only ours: {list(ours - theirs)[:5]}. Only PostGIS: {list(theirs - ours)[:5]}."
        )
    show(f"The same {what} on both", f"{len(ours):,}")


def _typical_ms(work: Callable[[], object]) -> float:
    return median(milliseconds(work) for _ in range(_CHECKS))


def _beside(what: str, our_ms: float, their_ms: float) -> None:
    show(what, f"{our_ms:,.1f} ms; PostGIS {their_ms:,.1f} ms; {their_ms / our_ms:.2f} times as fast")


if __name__ == "__main__":
    main()
