"""Reads and writes episodes, keeping each incident's number, note and announcements across a splice."""

import zlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import orjson

from graph_service.database.connection import Queries, Transaction
from graph_service.safety import events
from graph_service.safety.episodes import Episode, Key, Sample
from graph_service.safety.incidents import read_incidents
from graph_service.scene.clock import FOREVER_US
from graph_service.scene.world_record import WorldRecord


@dataclass(frozen=True)
class Stored:
    number: int
    episode: Episode
    was_incident: bool
    was_open: bool


def read_episodes(
    queries: Queries,
    world: WorldRecord,
    period: tuple[int, int],
    changed: Collection[str] | None,
    wide: Collection[str],
) -> list[Stored]:
    [row] = queries.run(
        "reads/episodes",
        world=world.name,
        from_us=period[0],
        until_us=period[1],
        latest_us=world.latest_us,
        changed=None if changed is None else list(changed),
        wide=list(wide),
    )
    return [
        Stored(
            number, Episode(Key(rule, version, tuple(pair), gap_us, after_us), _unpacked(samples)), is_incident, is_open
        )
        for number, rule, version, pair, gap_us, after_us, is_incident, is_open, samples in row["episodes"]
    ]


def write_episodes(
    transaction: Transaction, world: WorldRecord, before: list[Stored], after: dict[Key, list[Episode]]
) -> None:
    earlier: defaultdict[Key, list[Stored]] = defaultdict(list)
    for stored in sorted(before, key=lambda each: (not each.was_incident, each.number)):
        earlier[stored.episode.key].append(stored)
    rows: list[dict[str, Any]] = []
    heirs: dict[str, int] = {}
    opened, closed = [], []
    unclaimed = {stored.number: stored for stored in before}
    for key, episodes in after.items():
        for episode in episodes:
            forerunners = [
                each for each in earlier[key] if each.number in unclaimed and _overlap(each.episode, episode)
            ]
            old = unclaimed.pop(forerunners[0].number) if forerunners else None
            is_incident, is_open = episode.is_incident(world.latest_us), episode.is_open(world.clock_us)
            if old == Stored(old.number if old else 0, episode, is_incident, is_open):
                continue
            number = old.number if old else _next_number(world)
            heirs |= {str(each.number): number for each in forerunners[1:]}
            rows.append(
                {
                    "number": number,
                    "is_new": not old,
                    "is_incident": is_incident,
                    "properties": _properties(world, episode),
                }
            )
            was_announced = old is not None and old.was_incident
            if is_incident and (not was_announced or (is_open and old is not None and not old.was_open)):
                opened.append(number)
            if is_incident and not is_open and (not was_announced or (old is not None and old.was_open)):
                closed.append(number)
    withdrawn = [number for number, stored in unclaimed.items() if stored.was_incident and str(number) not in heirs]
    withdrawn += (row["number"] for row in rows if not row["is_incident"] and _was_incident(before, row["number"]))
    announcing = world.changes.is_live
    if announcing and withdrawn:
        events.announce_incidents(
            transaction, world, "withdrawn", read_incidents(transaction, world.name, numbers=withdrawn)
        )
    if rows or unclaimed:
        transaction.run("writes/episodes", world=world.name, episodes=rows, deleted=list(unclaimed), heirs=heirs)
    if announcing and (opened or closed):
        incidents = {each.number: each for each in read_incidents(transaction, world.name, numbers=opened + closed)}
        world.changes.incidents_opened = [incidents[number] for number in opened]
        events.announce_incidents(transaction, world, "opened", world.changes.incidents_opened)
        events.announce_incidents(transaction, world, "closed", [incidents[number] for number in closed])


def _next_number(world: WorldRecord) -> int:
    world.episode_count += 1
    return world.episode_count


def _was_incident(before: list[Stored], number: int) -> bool:
    return any(stored.number == number and stored.was_incident for stored in before)


def _overlap(a: Episode, b: Episode) -> bool:
    return a.start_us <= b.matters_until_us and b.start_us <= a.matters_until_us


def _properties(world: WorldRecord, episode: Episode) -> dict[str, Any]:
    key, worst = episode.key, episode.worst
    return key._asdict() | {
        "start_us": episode.start_us,
        "last_us": episode.last.until_us,
        "open": episode.is_open(world.clock_us),
        "due_us": episode.due_us(world.latest_us, world.clock_us),
        "matters_until_us": episode.matters_until_us,
        "standing_rule": key.rule if episode.last.until_us == FOREVER_US else None,
        "entities": worst.entities,
        "worst": worst.measured,
        "worst_us": worst.worst_us,
        "explanation": worst.explanation,
        "position": worst.position,
        "samples": zlib.compress(orjson.dumps(episode.samples, default=tuple), 1),
    }


def _unpacked(packed: bytes) -> list[Sample]:
    return [Sample(*values) for values in orjson.loads(zlib.decompress(packed))]
