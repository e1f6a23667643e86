"""Times the product through each door, beside a peer doing the same work, with results checked equal first.

Set GROUNDGRAPH_BENCHMARK_HOME to a folder to keep the server, and the loaded site, for the next run.
"""

import argparse
import signal
import time
from contextlib import ExitStack

from benchmarks.harness import own_database
from benchmarks.speed import answers, commands, loading, near, safety, scale
from benchmarks.speed.bench import Bench, Options

# `load` is first, because any other part would load the site untimed.
PARTS = {
    "load": loading.load,
    "bolt": near.over_bolt,
    "graphql": near.through_graphql,
    "answer": answers.answer,
    "frame": safety.frame,
    "check": safety.check,
    "cli": commands.commands,
    "replay": safety.replay,
    "scale": scale.scale,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; with none, all")
    parser.add_argument("--boxes", type=int, default=1_000_000, help="the size of the site")
    parser.add_argument("--seed", type=int, default=1, help="of the site, the tracks and the questions")
    parser.add_argument("--seconds", type=float, default=10, help="a timed loop's length; half as long warms it up")
    parser.add_argument("--minutes", type=float, default=60, help="replay: the length of the tracks")
    parser.add_argument("--rate", type=int, default=1, help="replay: frames a second")
    parser.add_argument("--small", type=int, default=1000, help="scale: boxes in the smaller world")
    parser.add_argument("--only", nargs="+", default=[], choices=scale.OPERATIONS, help="scale: these operations")
    stated = vars(parser.parse_args())
    chosen = stated.pop("parts") or list(PARTS)
    if unknown := set(chosen) - set(PARTS):
        parser.error(f"There is no part {', '.join(sorted(unknown))}. The parts are {', '.join(PARTS)}.")
    # So that `timeout` and `kill` also stop the servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with own_database() as database, ExitStack() as cleanup:
        bench = Bench(Options(**stated), database, cleanup)
        for name in (name for name in PARTS if name in chosen):
            print(f"\n# {name}", flush=True)
            start = time.perf_counter()
            PARTS[name](bench)
            print(f"({time.perf_counter() - start:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
