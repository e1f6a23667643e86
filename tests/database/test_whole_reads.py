import random
from concurrent.futures import ThreadPoolExecutor, wait

from graph_service.database import whole_reads
from tests.scene.rows import T0, box, point

PEOPLE = 150


def frame(number):
    """Everyone leaps about, and so does a crate, whose history is rewritten each time."""
    chance = random.Random(number)
    rows = [point(f"p{i}", chance.uniform(-20, 20), chance.uniform(-20, 20), number / 10) for i in range(PEOPLE)]
    return [*rows, box("crate", chance.uniform(-20, 20), t=number / 10)]


def test_reads_beside_a_stream_never_see_a_frame_in_part(world, table, cypher, has_plugin):
    world.add_rules([{"name": "far", "every": "person", "must": {"keep": "100 m", "from": "forklift"}}])
    world.load(table([box("f", 0, label="forklift")]))
    world.observe(frame(0))
    reads = {
        "check": lambda: len(world.check().violations),
        "count": lambda: world.count("person"),
        "near": lambda: len(world.near("f", 100)) - 1,
        "past": lambda: world.at(T0).count() - 2,
    }
    if has_plugin:
        reads["called"] = lambda: cypher("CALL ground.check($world) YIELD rule RETURN count(*)")[0][0]
    found = {name: {read()} for name, read in reads.items()}
    with ThreadPoolExecutor(1) as writer:
        stream = writer.submit(lambda: [world.observe(frame(number)) for number in range(1, 30)])
        while not stream.done():
            for name, read in reads.items():
                found[name].add(read())
        stream.result()
    assert found == {name: {PEOPLE} for name in reads}


def test_a_read_that_writes_keep_disturbing_makes_them_wait(world, database, monkeypatch):
    monkeypatch.setattr(whole_reads, "_PATIENCE_S", 0)
    world.observe([point("p", 0, t=0)])
    writes = []

    def read(after):
        writes.append(writer.submit(world.observe, [point("p", 0, t=len(writes) + 1)]))
        wait(writes, timeout=None if len(writes) == 1 else 0.5)
        return [each.done() for each in writes], database._read("reads/world", {"world": world.name}, after)[1]

    with ThreadPoolExecutor(1) as writer:
        assert database._whole_reads.run(world.name, read, of_the_present=True) == [True, False]
        assert writes[1].result().observations == 1


def test_new_frames_and_other_worlds_do_not_disturb_a_read_of_history(new_world, database):
    world, other = new_world(), new_world()
    world.observe([point("p", 0, t=0)])
    tries = []

    def read(after):
        tries.append(world.observe([point("p", 1, t=1)]))
        other.observe([box("crate", 0)])
        return database._read("reads/world", {"world": world.name}, after)

    database._whole_reads.run(world.name, read, of_the_present=False)
    assert len(tries) == 1
