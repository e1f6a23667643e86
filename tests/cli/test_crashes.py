import json
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest

from graph_service import Database, Settings, World
from graph_service.database.embedded import EmbeddedServer
from tests.scene.rows import T0, box, point

WALKERS = 20
NAMINGS = {"ids": lambda n: {"id": f"e{n}"}, "counters": lambda n: {"track_id": n}, "no ids": lambda n: {}}
HALTING_IN_THE_SECOND_BATCH = """
import itertools, runpy
from graph_service.scene import loading
write_batch, batches = loading.write_batch, itertools.count()
def halting(*arguments, **named):
    written = write_batch(*arguments, **named)
    if next(batches):
        print("halted", flush=True)
        input()
    return written
loading.write_batch = halting
runpy.run_module("graph_service", run_name="__main__")
"""


def frame(step, naming):
    t = step / 10
    walkers = [point(None, t, 4 * n, t) | NAMINGS[naming](n) for n in range(WALKERS)]
    return [*walkers, box(None, -5, t=t) | NAMINGS[naming](WALKERS)]


def text_of(steps, naming):
    return "".join(json.dumps(frame(step, naming)) + "\n" for step in range(steps))


def assert_whole(world, steps):
    stored = "MATCH (f:Frame {world: $world}) WHERE f.time_us > 0 RETURN sum(size(f.x))"
    assert world.database.run_own_cypher(stored, {"world": world.name}, may_write=False)[0][0] == WALKERS * steps
    assert world.scene.record().entity_count == world.count() == WALKERS + 1
    assert {len(world.trajectory(each.id).waypoints) for each in world.entities()} == {steps}


def stream_until_acknowledged(stream, text, wanted):
    """Feeds it without pause, so that whatever is killed next is killed at work."""

    def feed():
        with suppress(OSError, ValueError):
            for line in text.splitlines(keepends=True):
                print(line, end="", file=stream.stdin, flush=True)
                time.sleep(0.01)

    threading.Thread(target=feed, daemon=True).start()
    while (acknowledged := json.loads(stream.stdout.readline())["acknowledged"]) < wanted:
        pass
    return acknowledged


@pytest.mark.parametrize("naming", NAMINGS)
def test_a_killed_stream_keeps_what_it_acknowledged_and_a_rerun_adds_no_duplicates(spawn, groundgraph, world, naming):
    text, stream = text_of(300, naming), spawn("stream", "--ack", "--world", world.name)
    acknowledged = stream_until_acknowledged(stream, text, 10)
    stream.kill()
    stream.wait()
    assert world.scene.record().clock_us >= (T0 * 10 + acknowledged - 1) * 100_000
    assert groundgraph("stream", "--world", world.name, stdin=text).returncode == 0
    assert_whole(world, 300)


@pytest.mark.parametrize("naming", ["ids", "no ids"])
def test_a_killed_load_is_listed_as_unfinished_and_a_rerun_completes_it(environment, world, table, naming):
    file = table(row for step in range(1500) for row in frame(step, naming))
    command = [sys.executable, "-c", HALTING_IN_THE_SECOND_BATCH, "load", file, "--world", world.name]
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as loader:
        said = loader.stdout.readline()
        loader.kill()
    assert (said.strip(), [each.observations > 0 for each in world.sessions()]) == (b"halted", [True])
    assert [each.finished for each in world.sessions()] == [False]
    assert world.load(file).entities == WALKERS + 1
    assert [each.finished for each in world.sessions()] == [True]
    assert_whole(world, 1500)


def test_what_was_acknowledged_survives_a_killed_neo4j_and_a_restart(spawn, groundgraph, settings, tmp_path):
    own = Settings(home=tmp_path / "home", cache=settings.cache)
    server, home = EmbeddedServer(own), {"GROUNDGRAPH_HOME": str(own.home), "NEO4J_URI": ""}
    texts = {name: text_of(200, naming) for name, naming in (("named", "ids"), ("anonymous", "no ids"))}
    try:
        server.ensure_running()
        streams = {name: spawn("stream", "--ack", "--world", name, **home) for name in texts}
        acknowledged = {name: stream_until_acknowledged(streams[name], texts[name], 10) for name in texts}
        psutil.Process(server.pid()).kill()
        for stream in streams.values():
            stream.kill()
        while server.pid():
            time.sleep(0.1)
        with Database(own) as database:
            for name, text in texts.items():
                assert World(name, database).at(T0 + (acknowledged[name] - 1) / 10 + 1).count("person") == WALKERS
                assert groundgraph("stream", "--world", name, stdin=text, **home).returncode == 0
            assert groundgraph("stop", **home).returncode == 0
            for name in texts:
                assert_whole(World(name, database), 200)
    finally:
        server.stop()
