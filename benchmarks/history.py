"""An hour of 200 movers at 10 Hz: what it adds to the store, and whether writing and reading slow down.

python -m benchmarks.history [--minutes N]
"""

import argparse
import random
import tempfile
from functools import partial
from pathlib import Path
from uuid import uuid4

import numpy as np
import pyarrow
import pyarrow.parquet

from benchmarks.harness import milliseconds, own_database, percentiles, show
from graph_service import Database, World
from graph_service.database.embedded import EmbeddedServer

MOVERS = 200
FRAMES_PER_S = 10
TIMED_FRAMES = 150
READS = 300
_START_S = 1_700_000_000
_FRAMES_PER_WRITE = 1000
_IDS = np.array([f"m{number}" for number in range(MOVERS)])


def frames(first: int, count: int) -> pyarrow.Table:
    """Each mover walks its own circle, of 2 to 10 m radius, on a floor of 100 m by 100 m."""
    east, north, radius, phase = np.random.default_rng(1).uniform((0, 0, 2, 0), (100, 100, 10, 7), (MOVERS, 4)).T
    seconds = np.arange(first, first + count)[:, None] / FRAMES_PER_S
    angle = phase + 1.4 * seconds / radius
    return pyarrow.table(
        {
            "time": np.repeat(_START_S + seconds, MOVERS),
            "id": np.tile(_IDS, count),
            "label": np.full(count * MOVERS, "person"),
            "x": np.ravel(east + radius * np.cos(angle)),
            "y": np.ravel(north + radius * np.sin(angle)),
        }
    )


def observe(world: World, first: int) -> str:
    times_ms = [
        milliseconds(partial(world.observe, frames(step, 1).to_pylist())) for step in range(first, first + TIMED_FRAMES)
    ]
    return "p50 {:.1f} ms, p99 {:.1f} ms".format(*percentiles(times_ms))


def load(world: World, first: int, end: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "frames.parquet"
        with pyarrow.parquet.ParquetWriter(path, frames(0, 1).schema) as file:
            for start in range(first, end, _FRAMES_PER_WRITE):
                file.write_table(frames(start, min(_FRAMES_PER_WRITE, end - start)))
        world.load(path)


def near_ms(world: World, seconds: float) -> tuple[float, float]:
    """The medians now and at random past times, taken in turns, after as many reads again to warm up."""
    chance = random.Random(1)
    now, past = [], []
    for _ in range(2 * READS):
        mover, then = f"m{chance.randrange(MOVERS)}", world.at(_START_S + chance.uniform(0, seconds))
        now.append(milliseconds(partial(world.near, mover, 5)))
        past.append(milliseconds(partial(then.near, mover, 5)))
    return percentiles(now[READS:])[0], percentiles(past[READS:])[0]


def store_bytes(database: Database) -> int:
    """With indexes, without transaction logs. Stopping the server writes everything out."""
    EmbeddedServer(database.settings).stop()
    files = (database.settings.home / "neo4j" / "data" / "databases" / "neo4j").rglob("*")
    return sum(path.stat().st_size for path in files if path.is_file())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=60)
    total = max(parser.parse_args().minutes, 1) * 60 * FRAMES_PER_S
    with own_database() as database:
        empty_bytes = store_bytes(database)
        world, young = (World(f"history-{uuid4().hex}", database) for _ in range(2))
        observe(world, 0)
        show(f"A live frame of {MOVERS} movers, at the start", observe(world, TIMED_FRAMES))
        loaded = range(2 * TIMED_FRAMES, total - TIMED_FRAMES)
        load_ms = milliseconds(partial(load, world, loaded.start, loaded.stop))
        show("Loading the middle from a file", f"{len(loaded) * MOVERS / load_ms * 1000:,.0f} sightings a second")
        show(f"A live frame after {total * MOVERS:,} sightings", observe(world, loaded.stop))
        # The server speeds up as it runs, which by itself would hide a slowing down.
        show("A live frame in a new world, on the same warm server", observe(young, 0))
        now_ms, past_ms = near_ms(world, (total - 1) / FRAMES_PER_S)
        show("near, now and at a past time", f"{now_ms:.2f} ms and {past_ms:.2f} ms: {past_ms / now_ms:.1f} times")
        sightings = (total + TIMED_FRAMES) * MOVERS
        show("Growth of the store", f"{(store_bytes(database) - empty_bytes) / sightings:.1f} bytes a sighting")


if __name__ == "__main__":
    main()
