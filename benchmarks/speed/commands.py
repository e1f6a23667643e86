"""Commands from a shell, on the site, with Neo4j running."""

from functools import partial
from statistics import median

import orjson

from benchmarks.speed.answers import QUESTIONS
from benchmarks.speed.bench import Bench
from benchmarks.speed.doors import run_command
from benchmarks.speed.timing import warm_in_turn
from benchmarks.speed.verdicts import insist_equal, within


def commands(bench: Bench) -> None:
    world, a, b = bench.site, bench.some_box(), bench.some_box()

    def run(*arguments: str) -> bytes:
        return run_command(bench.database, *arguments, "--world", world.name, "--json").output

    insist_equal("counts, by the command and by Python,", orjson.loads(run("count"))["labels"], world.counts())
    timed = [
        ("count",),
        ("count", "chair"),
        ("near", a, "1"),
        ("nearest", a, "5"),
        ("distance", a, b),
        ("entity", a),
        ("ask", QUESTIONS[0].format(a)),
        ("check",),
        ("sessions",),
    ]
    times = warm_in_turn([partial(run, *arguments) for arguments in timed], 1.5 * bench.options.seconds)
    for arguments, times_ms in zip(timed, times, strict=True):
        within(f"groundgraph {' '.join(arguments)}", median(times_ms), goal_ms=400)
