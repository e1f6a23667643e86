import csv
import math
import random
from collections import defaultdict
from datetime import UTC, datetime
from itertools import combinations
from time import sleep

import pytest
from pytest import approx

from graph_service import Database, Unavailable, World
from graph_service.safety import replay
from graph_service.safety.events import events_after
from graph_service.safety.monitor import Monitor
from tests.safety.scenes import START, at, box, outcomes, point, rule, spans

CLEARANCE = rule("person", {"keep": "3 m", "from": "forklift"}, "clearance")
FORKLIFT = box("f", "forklift", 0, size=(2, 1, 2))


def approach(world, *moments):
    """Each is seconds and the person's gap to the forklift."""
    return [world.observe(at(seconds, FORKLIFT, point("p", "person", 1 + gap))) for seconds, gap in moments]


def test_an_incident_runs_from_its_first_violating_observation_to_its_last(world):
    world.add_rules([CLEARANCE])
    written = approach(world, (0, 4), (0.5, 2), (1, 1), (1.5, 2.5), (2, 4))
    assert [len(each.incidents_opened) for each in written] == [0, 1, 0, 0, 0]
    assert spans(world.incidents()) == [("clearance", ("f", "p"), 0.5, None)]
    approach(world, (2.5, 4))
    [incident] = world.incidents()
    assert spans([incident]) == [("clearance", ("f", "p"), 0.5, 1.5)]
    assert (incident.entities, incident.worst, incident.worst_time.timestamp()) == (["p", "f"], 1, START + 1)
    assert [each.kind for each in events_after(world.database, world.name, 0, 10)] == [
        "incident.opened",
        "incident.closed",
    ]


def test_a_violation_shorter_than_after_is_no_incident(world):
    world.add_rules([CLEARANCE | {"incident": {"after": "1 s", "gap": "0.5 s"}}])
    approach(world, (0, 2), (0.5, 2), (1, 4), (1.5, 2), (2, 2), (2.5, 2), (3, 4), (3.5, 4))
    assert spans(world.incidents()) == [("clearance", ("f", "p"), 1.5, 2.5)]


def test_a_source_that_reports_less_often_than_the_gap_still_gives_its_incident(new_world):
    live, replayed, stated = new_world(), new_world(), CLEARANCE | {"incident": {"after": "1 s", "gap": "0.5 s"}}
    live.add_rules([stated])
    for world in (live, replayed):
        approach(world, *enumerate((9, 1, 1, 1, 9, 1, 1, 9)))
    replayed.add_rules([stated])
    expected = [("clearance", ("f", "p"), 1, 3), ("clearance", ("f", "p"), 5, 6)]
    assert spans(live.incidents()) == spans(replayed.incidents()) == expected


def test_jitter_at_a_boundary_is_one_incident(world):
    chance = random.Random(5)
    world.add_rules([CLEARANCE])
    approach(world, *((step / 10, 3 + chance.gauss(0, 0.03)) for step in range(100)))
    assert len(world.incidents()) == 1


def test_a_late_row_joins_two_incidents_and_keeps_the_note(world):
    world.add_rules([CLEARANCE])
    approach(world, (0, 2), (1.6, 2), (5, 9))
    first, second = world.incidents()
    world.acknowledge(second.number, "Spoke to the driver")
    approach(world, (0.8, 0.5))
    [joined] = world.incidents()
    assert (joined.number, joined.note, joined.worst) == (first.number, "Spoke to the driver", 0.5)


def test_late_data_far_inside_a_long_incident_is_spliced_in(world, table):
    world.add_rules([CLEARANCE])
    gaps = {step / 10: 0.5 if step == 7 else 2 for step in range(200)}
    world.load(
        table(row for seconds, gap in gaps.items() for row in at(seconds, FORKLIFT, point("p", "person", 1 + gap)))
    )
    assert world.incidents()[0].worst == 0.5
    world.observe(at(0.7, point("p", "person", 2.5)))
    [incident] = world.incidents()
    assert (incident.worst, incident.start.timestamp(), incident.end) == (1.5, START, None)


def test_a_violation_between_still_things_stands_until_it_is_put_right(world, table):
    world.add_rules([rule("pallet", {"keep": "1 m", "from": "exit"}, "exit-clear")])
    world.load(table([box("exit", "exit", 0)]))
    world.observe(at(0, box("pallet", "pallet", 1.5)))
    world.observe(at(60, point("someone", "person", 20)))
    assert spans(world.incidents()) == [("exit-clear", ("exit", "pallet"), 0, None)]
    world.move("pallet", 5, 0, time=START + 90)
    assert spans(world.incidents()) == [("exit-clear", ("exit", "pallet"), 0, 60)]
    assert world.check().violations == []


def test_a_changed_rule_is_run_over_history_and_incidents_name_their_version(world):
    approach(world, (0, 2.5), (5, 1), (10, 9))
    assert world.add_rules([CLEARANCE]).rules[0].incidents == 2
    assert world.add_rules([CLEARANCE]).changed == []
    world.add_rules([CLEARANCE | {"must": {"keep": "2 m", "from": "forklift"}}])
    assert [(each.version, each.worst) for each in world.incidents()] == [(2, 1)]
    assert sorted(each.version for each in world.incidents(every_version=True)) == [1, 1, 2]


def test_a_live_frame_leaves_a_replay_to_whoever_began_it_until_they_fall_silent(world, database, monkeypatch):
    approach(world, (0, 1), (0.5, 1), (3, 9))
    with monkeypatch.context() as cut_short:
        cut_short.setattr("graph_service.safety.monitor._replay_deferred", lambda *_: None)
        world.add_rules([CLEARANCE])
    approach(world, (20, 9))
    monkeypatch.setattr("graph_service.safety.incidents.PATIENCE_S", 0.1)
    with pytest.raises(Unavailable, match="still being run over"):
        world.incidents()
    assert world.incidents(partial=True) == []
    assert world.ask("Were there any incidents?").answer is None
    database.run_own_cypher("MATCH (w:World {name: $w}) SET w.replayer_heard_us = 0", {"w": world.name}, may_write=True)
    approach(world, (21, 9))
    assert spans(world.incidents()) == [("clearance", ("f", "p"), 0, 0.5)]


def test_a_past_check_sees_a_rule_of_a_new_kind_that_is_added_as_it_begins(world, database, monkeypatch):
    approach(world, (0, 9), (1, 9))
    world.add_rules([CLEARANCE])
    world.add_zones([{"name": "site", "polygon": [[-50, -50], [50, -50], [50, 50], [-50, 50]]}])
    run = database.run

    def add_a_rule_first(name, **parameters):
        if name == "reads/check":
            monkeypatch.undo()
            world.add_rules([CLEARANCE | {"must": {"stay_outside": "site"}}])
        return run(name, **parameters)

    monkeypatch.setattr(database, "run", add_a_rule_first)
    assert [each.entities for each in world.at(START).check().violations] == [["p"]]


def test_a_rule_can_start_from_a_time(world):
    approach(world, (0, 2.5), (5, 1), (10, 9))
    world.add_rules([CLEARANCE], since=START + 3)
    assert spans(world.incidents()) == [("clearance", ("f", "p"), 5, 5)]


def test_undo_merge_and_forget_leave_only_the_incidents_that_still_hold(world, table, cypher):
    world.add_rules([rule("person", {"keep": "1 m", "from": "person"})])
    world.load(table(at(0, point("a", "person", 0), point("a-again", "person", 0.1), point("b", "person", 5))))
    world.load(table(at(0, point("ghost", "person", 5.5))))
    world.observe(at(3, point("c", "person", 9), point("b", "person", 9.5)))
    assert len(world.incidents()) == 3
    world.undo(2)
    world.merge("a", "a-again")
    assert spans(world.incidents()) == [("rule", ("b", "c"), 3, None)]
    world.forget("c")
    assert (world.incidents(), world.check().violations) == ([], [])
    assert cypher("MATCH (event:Event {world: $world}) WHERE event.detail CONTAINS '\"c\"' RETURN event") == []


def test_an_open_incident_is_carried_on_by_the_next_connection(settings, world):
    world.add_rules([CLEARANCE])
    approach(world, (0, 2), (0.5, 2))
    with Database(settings) as reopened:
        again = World(world.name, reopened)
        assert [each.incidents_opened for each in approach(again, (1, 1), (3, 9))] == [[], []]
        assert spans(again.incidents()) == [("clearance", ("f", "p"), 0, 1)]


def test_a_lost_tag_makes_its_rules_unknown_until_it_is_off_duty(world):
    world.add_rules([CLEARANCE, rule("pallet", {"have": {"wrapped": True}}, "wrapping")])
    world.bind_tag("t1", "f", label="forklift", size=(2, 1, 2))
    world.observe(at(0, point("t1", "tag", 50, yaw_deg=0), point("p", "person", 0)))
    world.observe(at(5, point("p", "person", 0)))
    [unknown] = world.check().unknown
    assert (unknown.rule, unknown.entities) == ("clearance", ["f"])
    assert "gone silent" in unknown.explanation
    assert world.at(START).check().unknown == []
    world.stop_expecting("f")
    assert world.check().unknown == []


def test_a_live_source_that_falls_silent_makes_its_rules_unknown_until_it_speaks(world):
    camera = {"name": "dock-camera", "silence": "1.5 s"}
    world.add_rules([CLEARANCE])
    world.observe([point("p", "person", 0)], source=camera)
    sleep(1.6)
    [unknown] = world.check().unknown
    assert '"dock-camera" has been silent' in unknown.explanation
    world.observe([], source=camera | {"silence": "1 h"})
    assert (world.check().unknown, world.count("person")) == ([], 0)


def test_a_source_with_a_fast_clock_does_not_make_the_others_read_as_safe(world):
    world.add_rules([CLEARANCE])
    world.observe([point("far", "person", 50, time=datetime.now(UTC).timestamp() + 3600)], source={"name": "tags"})
    world.observe([FORKLIFT, point("p", "person", 2)], source={"name": "camera"})
    [unknown] = world.check().unknown
    assert "behind the newest time" in unknown.explanation


def test_tracks_that_were_loaded_before_their_layout_gain_its_sizes(world, table):
    world.add_rules([CLEARANCE])
    world.load(table([*at(0, point("f", "forklift", 0), point("g", "forklift", 50), point("p", "person", 4.9))]))
    world.load(table([box("f", "forklift", 9, size=(4, 1, 2))]))
    assert outcomes(world.check()) == {("p", "f"): ("violated", approx(2.9))}
    assert (world.entity("f").position, world.entity("g").size) == ((0, 0, 1), (0, 0, 0))
    assert [each.worst for each in world.incidents()] == [approx(2.9)]


def test_a_late_row_takes_its_attributes_from_the_layout_of_its_own_time(world, table):
    world.add_rules([rule("person", {"have": {"hard_hat": True}})])
    for hard_hat in (False, True):
        world.load(table([point("p", "person", 0, hard_hat=hard_hat)]))
    world.load(table(at(0, point("p", "person", 1))))
    assert outcomes(world.at(START).check(afresh=True)) == {("p",): ("violated", None)}


def brute_force(sightings, limit_m):
    """Incidents of people near the forklift, from every sighting in order. A held position counts only if it must."""
    violating, last = defaultdict(list), {}
    for now in sorted({time for time, *_ in sightings}):
        last |= {name: (time, x, y) for time, name, x, y in sightings if time == now}
        held = {name: seen for name, seen in last.items() if now - seen[0] <= 1000}
        for name, (time, x, y) in held.items():
            if name != "f" and "f" in held and now in (time, held["f"][0]):
                forklift_time, forklift_x, forklift_y = held["f"]
                gap = math.hypot(max(abs(x - forklift_x) - 1, 0), max(abs(y - forklift_y) - 0.5, 0))
                if gap + (2.5 * (now - time) + 5 * (now - forklift_time)) / 1000 < limit_m:
                    violating[name].append(now)
    clock, found = max(time for time, *_ in sightings), []
    for name, times in violating.items():
        starts = [time for before, time in zip([-math.inf, *times], times, strict=False) if time - before > 1000]
        ends = [time for time, after in zip(times, [*times[1:], math.inf], strict=True) if after - time > 1000]
        found += [
            ("clearance", tuple(sorted(("f", name))), start / 1000, end / 1000 if clock - end >= 1000 else None)
            for start, end in zip(starts, ends, strict=True)
        ]
    return sorted(found)


@pytest.mark.parametrize(("seed", "lag_ms"), [(1, 2000), (2, 0)])
def test_a_tagged_forklift_and_two_lagging_cameras_equal_a_brute_force_replay(world, seed, lag_ms):
    chance, arrivals, sightings = random.Random(seed), [], []
    world.add_rules([CLEARANCE])
    world.bind_tag("t1", "f", label="forklift", size=(2, 1, 2), offset=(0.5, 0, 1))
    for ms in range(0, 16_000, 400):
        x = 6 * math.sin(ms / 1500)
        sightings.append((ms, "f", x, 0))
        arrivals.append((ms, "tags", at(ms / 1000, point("t1", "tag", x + 0.5, yaw_deg=0))))
    for camera, offset_ms in (("east", 100), ("west", 250)):
        people = {f"{camera}{index}": [chance.uniform(-7, 7), chance.uniform(-4, 4)] for index in range(3)}
        for ms in range(offset_ms, 16_000, 500):
            for place in people.values():
                place[:] = (value + chance.uniform(-0.6, 0.6) for value in place)
            seen = [(ms, name, *place) for name, place in people.items() if chance.random() < 0.8]
            sightings += seen
            arrivals.append(
                (ms + lag_ms, camera, at(ms / 1000, *(point(name, "person", x, y) for _, name, x, y in seen)))
            )
    for _, source, rows in sorted(arrivals, key=lambda arrival: arrival[:2]):
        world.observe(rows, source={"name": source})
    expected = brute_force(sightings, 3)
    assert len(expected) > 5
    assert spans(world.incidents()) == expected


MIXED_RULES = [
    CLEARANCE,
    rule("pallet", {"keep": "1.5 m", "from": "pallet"}, "spacing"),
    rule("pallet", {"keep": "1 m", "from": "forklift"}, "bumping"),
    rule("person", {"have": {"hard_hat": True}}, "hats"),
    rule("pallet", {"be_within": "4 m", "of": "extinguisher"}, "cover"),
    rule("extinguisher", {"be_within": "5 m", "of": "person"}, "attended"),
]


def random_frames(chance):
    cast = {"person": 3, "forklift": 1, "pallet": 3, "extinguisher": 1}
    for step in range(16):
        rows = [
            box(
                f"{label}{index}",
                label,
                chance.uniform(0, 8),
                chance.uniform(0, 5),
                hard_hat=chance.choice([True, False, None]),
            )
            for label, count in cast.items()
            for index in range(count)
            if chance.random() < (0.7 if label in ("person", "forklift") else 0.25)
        ]
        yield at(step * 0.6, *rows), chance.random() < 0.15


@pytest.mark.parametrize("seed", range(2))
def test_kept_outcomes_equal_a_fresh_evaluation_and_incidents_ignore_the_order_of_things(new_world, seed):
    chance = random.Random(seed)
    frames = [frame for frame in random_frames(chance) if frame[0]]
    live, shuffled, ruled_later = new_world(), new_world(), new_world()
    live.add_rules(MIXED_RULES)
    shuffled.add_rules(MIXED_RULES)
    for world, order in ((live, frames), (shuffled, chance.sample(frames, len(frames))), (ruled_later, frames)):
        for rows, complete in order:
            world.observe(rows, complete=complete)
            assert world is ruled_later or world.check() == world.check(afresh=True)
    ruled_later.add_rules(MIXED_RULES)
    assert len({each.rule for each in live.incidents()}) >= 4
    assert spans(live.incidents()) == spans(ruled_later.incidents())
    assert spans(shuffled.incidents()) == spans(ruled_later.incidents())
    assert outcomes(live.check()) == outcomes(shuffled.check()) == outcomes(ruled_later.check())


@pytest.mark.parametrize("seed", range(2))
def test_a_replay_that_screens_by_nearness_misses_nothing(new_world, seed):
    chance, rules = random.Random(seed), [*MIXED_RULES[:3], rule("person", {"keep": "1 m", "from": "person"}, "apart")]
    live, replayed = new_world(), new_world()
    live.add_rules(rules)
    frames = [rows for rows, _ in random_frames(chance) if rows]
    # Thinly spread, so that most things are screened out, with a pallet whose centre is far from its end.
    frames = [[row | {"x": 2 * row["x"]} for row in rows] for rows in frames]
    frames[0] += at(0, box("long", "pallet", 40, 2, size=(50, 1, 1)))
    for world in (live, replayed):
        for index, rows in enumerate(frames):
            world.observe(rows, source={"name": f"camera {index % 2}", "hold": "2 s"})
        world.relabel("person2", "forklift")
    replayed.add_rules(rules)
    assert len(live.incidents()) >= 5
    assert spans(replayed.incidents()) == spans(live.incidents())


def walk_past_a_pallet(world, z):
    world.observe(at(0, box("k", "pallet", 0, z=z)))
    for seconds, x in ((1, 9), (2, 9), (3, 1), (4, 1), (5, 9), (60, 9)):
        world.observe(at(seconds, point("p", "person", x, z=z)))
    world.add_rules([rule("person", {"keep": "3 m", "from": "pallet"})])
    return spans(world.incidents())


def test_a_replay_finds_still_things_at_any_height(world):
    assert walk_past_a_pallet(world, z=5_000_000) == [("rule", ("k", "p"), 3, 4)]


def test_a_replay_does_not_lose_a_thing_that_is_moved_while_it_runs(world, monkeypatch):
    def dating_the_layout(seconds):
        changed = {"layout_changed_us": round((START + seconds) * 1e6)}
        world.database.write(lambda change: change.run("writes/save_world", world=world.name, changed=changed))

    def overtaken_by_a_move(*arguments):
        """As a query finds things that read the World node just before the move."""
        # The mover would begin a replay of its own, which ends later and is dropped.
        monkeypatch.setattr(Monitor, "catch_up", lambda *_: None)
        world.observe(at(61, box("k", "pallet", 50)))
        monkeypatch.undo()
        dating_the_layout(0)
        found = replay.violations_at(*arguments)
        dating_the_layout(61)
        return found

    monkeypatch.setattr(replay, "violations_at", overtaken_by_a_move)
    assert walk_past_a_pallet(world, z=0) == [("rule", ("k", "p"), 3, 4)]


@pytest.mark.parametrize("rule_first", [True, False])
def test_real_pedestrians_come_too_close_in_exactly_the_pairs_that_brute_force_finds(world, shared_data, rule_first):
    path, by_time = shared_data / "tracks" / "eth.csv", defaultdict(list)
    with path.open() as file:
        for row in csv.DictReader(file):
            by_time[row["time"]].append((row["id"], (float(row["x"]), float(row["y"]))))
    closest = {}
    for people in by_time.values():
        for (a, at_a), (b, at_b) in combinations(sorted(people), 2):
            if math.dist(at_a, at_b) < 0.5:
                closest[a, b] = min(math.dist(at_a, at_b), closest.get((a, b), 1))
    steps = [lambda: world.add_rules([rule("person", {"keep": "0.5 m", "from": "person"})]), lambda: world.load(path)]
    for step in steps if rule_first else reversed(steps):
        step()
    found = {tuple(each.entities): each.worst for each in sorted(world.incidents(), key=lambda each: -each.worst)}
    assert len(closest) == 22
    assert found == approx(closest)
