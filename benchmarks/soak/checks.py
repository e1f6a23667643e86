"""Each yields what is wrong."""

from collections import Counter
from collections.abc import Iterator, Mapping

from benchmarks.soak import story
from benchmarks.soak.traffic import Traffic
from graph_service import Database, Jobs, World

_TICKS_A_READ = 5000
_GROWTH, _SLACK_MB = 1.1, 15


def of_writes(database: Database, acknowledged: list[int]) -> Iterator[str]:
    world, ticks = World(story.WORLD, database), max(acknowledged) + 1
    for person, id in enumerate(story.PEOPLE):
        stored: Counter[tuple[float, ...]] = Counter()
        for first in range(0, ticks, _TICKS_A_READ):
            path = world.trajectory(id, story.time_of(first), story.time_of(first + _TICKS_A_READ - 1))
            stored.update((each.time.timestamp(), *each.position[:2]) for each in path.waypoints)
        sent = Counter((story.time_of(tick), *story.place_of(person, tick)) for tick in acknowledged)
        yield from _differences(f"sightings of {id}", sent, stored)
    # From the nodes themselves, so that a double which is absent, or shares an id, counts too.
    nodes = world.read_cypher("MATCH (e:Entity {world: $world}) RETURN e.label AS label, count(e) AS count").rows
    yield from _differences("entities", Counter(story.counts_after(ticks)), Counter(dict(map(dict.values, nodes))))
    incidents = Counter((each.entities[0], each.start.timestamp()) for each in world.incidents(partial=True))
    yield from _differences("incidents", Counter(story.incidents_after(ticks)), incidents)


def of_jobs(database: Database, traffic: Traffic) -> Iterator[str]:
    jobs = Jobs(database)
    ended = {id: jobs.get(id) for id in (*traffic.loads, *traffic.questions)}
    yield from (f"Job {id} {job.state}: {job.reason}" for id, job in ended.items() if job.state != "succeeded")
    for place, name in enumerate(story.JOB_WORLDS):
        world = World(name, database)
        sessions = world.sessions() if world.exists() else []
        # A job may also have been queued, though the reply was lost.
        loaded = [int(each.source.removesuffix(".csv")) for each in sessions if each.finished]
        sent = {number for number in traffic.loads.values() if number % 2 == place} | set(loaded)
        yield from _differences(f"loads of {name}", Counter(sent), Counter(loaded))
        if loaded != sorted(loaded):
            yield f"The loads of {name} ran out of order."
        boxes = Counter(round(each.position[1] / 5) for each in (world.entities() if sessions else ()))
        yield from _differences(f"boxes of {name}", Counter(dict.fromkeys(sent, story.ROWS_A_JOB)), boxes)
    stored = Counter(each.id for each in World(story.WORLD, database).answers(limit=10**6))
    if stored.total() > traffic.questions_sent:
        yield f"{stored.total()} answers are stored, for {traffic.questions_sent} questions."
    for id in traffic.questions:
        if (result := ended[id].result) and (result["answer"], stored[result["id"]]) != (1, 1):
            yield f"Job {id} answered {result['text']}, and is stored {stored[result['id']]} times."


def of_memory(before: Mapping[str, float], after: Mapping[str, float]) -> Iterator[str]:
    """Neo4j is left out: Java grows to the heap that it is allowed, whatever it needs."""
    for name in before:
        if name != "Neo4j" and after[name] > before[name] * _GROWTH + _SLACK_MB:
            yield f"{name} grew from {before[name]:.0f} MB to {after[name]:.0f} MB."


def _differences(what: str, expected: Counter, found: Counter) -> Iterator[str]:
    for how, difference in (("Lost", expected - found), ("Extra", found - expected)):
        if difference:
            yield f"{how} {what}: {difference.total()}, such as {list(difference)[:5]}."
