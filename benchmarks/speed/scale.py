"""Every operation through each door, on a world and on one with ten times its boxes and history.

Memory is Python's peak: what a call allocates, what the server grows by, or a command's whole process.
"""

import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import islice
from statistics import median
from string import Template
from typing import NamedTuple

import orjson

from benchmarks.harness import milliseconds, show
from benchmarks.site_data import side_m, write_site
from benchmarks.speed import movers
from benchmarks.speed.bench import Bench
from benchmarks.speed.doors import memory_samples, run_command
from benchmarks.speed.operations import GROWTH, OPERATIONS, Case, Operation
from benchmarks.speed.timing import lasting
from benchmarks.speed.verdicts import duration, verdict
from graph_service.scene.clock import US_PER_S, to_datetime

_RATE_HZ = 1
_BOXES_PER_FRAME = 50
# Growth counts as too fast past this multiple of the work's, and by more than these amounts, which noise can reach.
_SLACK, _NOISE_MS, _NOISE_BYTES = 1.5, 1, 5e6


class Cost(NamedTuple):
    ms: float
    peak_bytes: int | None


Door = Callable[[Case], int | None]
"""Does the operation once, and gives Python's peak memory if that is measured meanwhile."""


def scale(bench: Bench) -> None:
    sizes, too_fast = (bench.options.small, GROWTH * bench.options.small), []
    with ExitStack() as cleanup:
        small, large = (_case(bench, boxes, cleanup) for boxes in sizes)
        print(f"{'':<22}{sizes[0]:>8,} and {sizes[1]:,} boxes: time, and Python's peak memory", flush=True)
        for name in bench.options.only or OPERATIONS:
            operation = OPERATIONS[name]
            for door_name, door in _doors(bench, operation):
                # Making a whole large world only to warm up would take too long.
                for case in (small,) if "$spare" in operation.command else (small, large):
                    _once(operation, door, case)
                costs = [_cost(operation, door, case, bench.options.seconds / 40) for case in (small, large)]
                if door_name == "Python":
                    traced = [_once(operation, partial(_traced, operation), case) for case in (small, large)]
                    costs = [Cost(cost.ms, each.peak_bytes) for cost, each in zip(costs, traced, strict=True)]
                if not _print_row(f"{name:<11}{door_name:<10}", operation.work, *costs):
                    too_fast.append(f"{name} ({door_name})")
    figure = f"grows faster than its work: {', '.join(too_fast) or 'none'}"
    show(f"Every operation at {GROWTH} times the size", f"{figure}; {verdict('none', not too_fast)}")


def _case(bench: Bench, boxes: int, cleanup: ExitStack) -> Case:
    """Its rooms include tilted boxes. The movers keep to the same ground in both worlds."""
    world, spare = (cleanup.enter_context(bench.scratch_world()) for _ in range(2))
    (folder := bench.folder / world.name).mkdir()
    stream = movers.frames(bench.options.small, bench.options.seed, after_us=movers.START_US, rate_hz=_RATE_HZ)
    steps = max(boxes // _BOXES_PER_FRAME, 2)
    write_site(folder / "layout.csv", boxes, bench.options.seed, upright_only=False)
    movers.write_tracks(folder / "tracks.parquet", islice(stream, steps))
    world.load(folder / "layout.csv")
    world.load(folder / "tracks.parquet")
    world.add_rules([rule.stated(_RATE_HZ) for rule in movers.RULES], since=movers.START_US / US_PER_S)
    start, end = (to_datetime(movers.START_US + step * US_PER_S // _RATE_HZ).isoformat() for step in (1, steps))
    return Case(world, spare, folder, folder / "layout.csv", side_m(boxes), stream, start, end)


def _doors(bench: Bench, operation: Operation) -> Iterator[tuple[str, Door]]:
    def procedure(case: Case) -> None:
        list(bench.bolt.run(operation.procedure, world=case.world.name, box=case.box, other=case.other))

    def python(case: Case) -> None:
        operation.python(case)

    def graphql(case: Case) -> int:
        query = _filled(operation.graphql, case)
        with memory_samples(bench.graphql.pid) as samples:
            if "$file" in query:
                bench.graphql.upload(query, case.layout)
            elif "$after" in query:
                after = None
                while after := bench.graphql(query, after=after)["world"]["entities"]["next"]:
                    pass
            else:
                bench.graphql(query, **({"document": case.document} if "$document" in query else {}))
        return max(samples) - samples[0]

    def command(case: Case) -> int:
        arguments = [_filled(word, case) for word in operation.command.split()]
        lines = b"".join(orjson.dumps(row) + b"\n" for row in case.document) if arguments[0] == "stream" else b""
        return run_command(bench.database, *arguments, "--json", stdin=lines).peak_bytes

    if operation.procedure:
        yield "procedure", procedure
    yield "Python", python
    if operation.graphql:
        yield "GraphQL", graphql
    yield "CLI", command


def _filled(text: str, case: Case) -> str:
    fields = vars(case) | {"world": case.world.name, "spare": case.spare.name, "document": "$document"}
    return Template(text).safe_substitute(fields)


def _traced(operation: Operation, case: Case) -> int:
    """Tracing slows Python down, so this is a call of its own."""
    tracemalloc.start()
    try:
        operation.python(case)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _once(operation: Operation, door: Door, case: Case) -> Cost:
    operation.before(case)
    peaks = []
    ms = milliseconds(lambda: peaks.append(door(case)))
    operation.after(case)
    return Cost(ms, peaks[0])


def _cost(operation: Operation, door: Door, case: Case, seconds: float) -> Cost:
    times_ms, peaks = zip(*(_once(operation, door, case) for _ in lasting(seconds)), strict=True)
    return Cost(median(times_ms), None if None in peaks else max(peaks))


def _print_row(title: str, work: int, small: Cost, large: Cost) -> bool:
    """Says whether time and memory grew no faster than the work."""
    row = f"{title}{duration(small.ms):>10}{duration(large.ms):>10}{large.ms / small.ms:>6.1f} times, for {work:>2}"
    faults = ["TIME"] if large.ms > _SLACK * work * small.ms + _NOISE_MS else []
    if small.peak_bytes is not None and large.peak_bytes is not None:
        row += f"{small.peak_bytes / 1e6:>8.1f} MB{large.peak_bytes / 1e6:>8.1f} MB"
        faults += ["MEMORY"] if large.peak_bytes > _SLACK * work * small.peak_bytes + _NOISE_BYTES else []
    print(f"{row}  {' and '.join(faults)} GREW TOO FAST" if faults else row, flush=True)
    return not faults
