"""Plays the warehouse's two minutes of tracks as a live feed, forwards and then backwards, for ever."""

import csv
import threading
import time
from itertools import cycle, groupby

from graph_service.resources import WAREHOUSE
from graph_service.world import World

_FRAME_S = 0.5


def work(world: World, stopped: threading.Event) -> None:
    with (WAREHOUSE / "tracks.csv").open(encoding="utf-8", newline="") as file:
        frames = [list(rows) for _, rows in groupby(csv.DictReader(file), key=lambda row: row["time"])]
    due = time.time()
    for frame in cycle(frames + frames[-2:0:-1]):
        world.observe([row | {"time": round(due, 3)} for row in frame], source={"name": "shift"})
        # After a stall the shift goes on from now. Hurrying to catch up would read as speeding.
        due = max(due + _FRAME_S, time.time())
        if stopped.wait(due - time.time()):
            return
