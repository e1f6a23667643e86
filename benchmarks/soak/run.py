"""The rounds of kills, then a calm in which memory is compared, then the checks."""

import time
from collections.abc import Iterator
from itertools import count

from benchmarks.harness import show
from benchmarks.soak import checks, story
from benchmarks.soak.deployment import Deployment, Member, Stalled, deployed, wait_until
from benchmarks.soak.traffic import READERS, WRITERS, Traffic
from graph_service import Database, Jobs, World
from graph_service.job_store.job import ACTIVE

_KILLING_SHARE = 0.6
"""A process that is killed every minute could hide a leak, so the rest of the time nothing is."""
_WRITES_A_ROUND = 2 * WRITERS


def soak(minutes: float) -> list[str]:
    """What went wrong. With 0 minutes, each process is killed once."""
    with deployed(is_brief=not minutes) as deployment:
        with Database(deployment.settings) as database:
            World(story.WORLD, database).add_rules([story.RULE])
            World(story.WORLD, database).observe(story.rows_of(0))
        traffic, jobs = Traffic(deployment.apis, pause_s=0.1 if minutes else 3), Jobs(deployment.settings)
        began = time.monotonic()
        try:
            with traffic:
                kills = _kill_in_turn(deployment, traffic, began + 60 * minutes * _KILLING_SHARE)
                _let_work(deployment, traffic)
                # Processes that are seconds old are still warming up, so the short form does not judge memory.
                calm_s = 60 * minutes * (1 - _KILLING_SHARE)
                before, after = _memory_in_a_calm(deployment, traffic, calm_s) if minutes else ({}, {})
            wait_until(lambda: not jobs.newest(states=ACTIVE), "the last jobs")
        except Stalled as error:
            return [*traffic.faults[:10], str(error)]
        attempts = [jobs.get(id).attempts for id in (*traffic.loads, *traffic.questions)]
        show("seconds, and kills", f"{time.monotonic() - began:.0f}, {kills}")
        for kind in ("writes", "reads", "jobs", "unanswered"):
            show(kind, f"{traffic.tally[kind]:,}")
        show("jobs that took more than one attempt", f"{sum(each > 1 for each in attempts)}")
        show("incidents", f"{len(story.incidents_after(len(traffic.acknowledged))):,}")
        for name in before:
            show(f"MB of {name}, early and late in the calm", f"{before[name]:.0f}, {after[name]:.0f}")
        with Database(deployment.settings) as database:
            wrong = [*checks.of_writes(database, traffic.acknowledged), *checks.of_jobs(database, traffic)]
        return [*traffic.faults[:10], *wrong, *checks.of_memory(before, after)]


def _kill_in_turn(deployment: Deployment, traffic: Traffic, until: float) -> int:
    for rounds in count(1):
        for member in deployment.members:
            _let_work(deployment, traffic)
            if member in deployment.workers:
                wait_until(member.process.children, f"{member.name} to be running a job")
            print(f"Killing {member.name}.", flush=True)
            for step in (Member.kill, Member.start, Member.await_ready):
                step(member)
        _let_work(deployment, traffic)
        print("Killing Neo4j.", flush=True)
        deployment.kill_neo4j()
        deployment.start_neo4j()
        if time.monotonic() > until:
            return rounds * (len(deployment.members) + 1)
    raise AssertionError


def _memory_in_a_calm(deployment: Deployment, traffic: Traffic, seconds: float) -> Iterator[dict[str, float]]:
    # A process grows when it first imports what a kind of request needs.
    wait_until(lambda: all(each.served >= {"writes", "reads", "jobs"} for each in deployment.apis), "each to serve all")
    for share in (0.25, 0.75):
        time.sleep(share * seconds)
        _let_work(deployment, traffic)
        yield deployment.megabytes()


def _let_work(deployment: Deployment, traffic: Traffic) -> None:
    writes, reads = traffic.tally["writes"] + _WRITES_A_ROUND, traffic.tally["reads"] + READERS

    def has_worked() -> bool:
        if dead := [each.name for each in deployment.members if not each.is_alive]:
            raise Stalled(f"{dead[0]} died by itself.")
        if traffic.faults:
            raise Stalled("Stopped at the first fault.")
        return traffic.tally["writes"] >= writes and traffic.tally["reads"] >= reads

    wait_until(has_worked, "writes and reads")
