import json
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from graph_service import BadInput, Database, Jobs, World
from graph_service.api.access import Caller, context_of
from graph_service.api.schema import schema
from graph_service.errors import Forbidden, Unavailable
from graph_service.job_store import open_store
from graph_service.job_store.job import ACTIVE
from graph_service.jobs.orders import packed
from graph_service.reasoning.budget import Budget


def until(condition):
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def ended(jobs, id):
    """`Jobs.wait` would wait for ever on a worker that has died."""
    until(lambda: jobs.get(id).state not in ACTIVE)
    return jobs.wait(id)


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_jobs_wait_for_a_worker_run_in_order_and_go_with_their_world(
    jobs, jobs_url, start_worker, groundgraph, settings, world, new_world, tmp_path
):
    file, other = tmp_path / "scan.csv", new_world()
    file.write_text("id,label,x,y\nunmistakable,pallet,1,0\n")
    queued = groundgraph("jobs", "submit", "load", file, "--world", world.name, "--json", GROUNDGRAPH_JOBS_URL=jobs_url)
    assert "No worker is running" in queued.stderr
    file.write_text("id,label,x,y\nunmistakable,pallet,2,0\n")
    moved = jobs.load(file, world=world.name)
    file.write_text(f"world,label,x,y\n{other.name},pallet,2,0\n")
    confined = Jobs(replace(settings, jobs_url=jobs_url), Caller("c", True, (world.name + "-own",)))
    astray = confined.load(file, world=world.name + "-own")
    file.write_text("label,x,y\npallet,east,0\n")
    bad = jobs.load(file, world=world.name + "-bad")
    file.unlink()

    start_worker()
    ids = json.loads(queued.stdout)["id"], moved.id, astray.id, bad.id
    first, moved, astray, bad = (ended(jobs, id) for id in ids)
    assert [each.result["worlds"][0]["session"] for each in (first, moved)] == [1, 2]
    assert world.entity("unmistakable").position[0] == 2
    assert (bad.state, bad.is_bad_input, bad.attempts) == ("failed", True, 1)
    assert bad.reason.startswith("scan.csv, row")
    assert "not for the world" in astray.reason
    assert not other.exists()

    asked = ended(jobs, jobs.ask("Where is unmistakable?", world=world.name).id)
    assert [each.id for each in world.answers()] == [asked.result["id"]]
    with Database(replace(settings, jobs_url=jobs_url)) as database:
        with pytest.raises(BadInput, match="Unknown"):
            World(world.name, database).forget("Where")
        assert jobs.get(asked.id).state == "succeeded"
        World(world.name, database).forget("unmistakable")
        assert [each.id for each in jobs.newest(world=world.name)] == [moved.id, first.id]
        World(world.name, database).delete()
    assert jobs.newest(world=world.name) == []
    for stored in Path(jobs_url.removeprefix("sqlite:///")).parent.iterdir():
        assert b"unmistakable" not in stored.read_bytes()


def test_a_killed_attempt_is_tried_again_afresh_and_cancelling_ends_its_sandbox(
    jobs, start_worker, world, scripted_model
):
    world.observe([{"label": "pallet", "x": 0, "y": 0}])
    scripted_model.script += ["1. Count.", "```python\nprint(1)\n```", "```python\nwhile True: pass\n```"] * 2
    job = jobs.ask("How many pallets are there?", world=world.name, agent=True, budget=Budget(seconds=3600))
    worker = psutil.Process(start_worker(GROUNDGRAPH_MODEL_STANDARD="openai/coder", **scripted_model.variables).pid)

    def in_the_sandbox(requests):
        until(lambda: len(scripted_model.requests) >= requests)
        processes = worker.children(recursive=True)
        assert len(processes) >= 3  # the attempt, the warden and the kernel
        return processes

    first = in_the_sandbox(3)
    first[0].kill()
    second = in_the_sandbox(6)
    assert "was killed" in jobs.get(job.id).reason
    assert (jobs.cancel(job.id).state, jobs.get(job.id).attempts) == ("cancelled", 2)
    assert is_gone(second[0])
    until(lambda: all(map(is_gone, first + second)))
    assert any("Trying again in 2 s" in line for line in jobs.watch(job.id))


def test_a_jobs_answer_that_cannot_be_stored_is_an_error(world, monkeypatch):
    def refuse(_):
        raise Unavailable("The disk is full.")

    world.observe([{"label": "pallet", "x": 0, "y": 0}])
    monkeypatch.setattr("graph_service.database.halting.require_room", refuse)
    with pytest.raises(Unavailable, match="disk is full"):
        world.ask("How many pallets are there?", answer_id="0" * 19)


def test_a_job_takes_each_file_of_a_folder_once_and_names_are_not_files(tmp_path):
    (tmp_path / "scans" / "day").mkdir(parents=True)
    (tmp_path / "scans" / "day" / "a.txt").touch()
    (tmp_path / "scans" / "day" / "all").symlink_to(tmp_path / "scans")
    orders, files = packed({"files": [tmp_path / "scans"], "names": ["person", "car"]}, is_remote=False)
    assert (list(files), orders["options"]) == (["scans/day/a.txt"], {"names": ["person", "car"]})


def test_erasing_does_not_claim_to_be_done_while_the_log_holds_what_was_removed(settings, jobs_url, monkeypatch):
    store = open_store(replace(settings, jobs_url=jobs_url))
    monkeypatch.setattr("graph_service.job_store.connection._SCRUBBING_S", 0)
    with store.connection.transaction() as transaction:
        transaction.exec_driver_sql("PRAGMA busy_timeout = 0")
    with closing(sqlite3.connect(store.connection.file, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM groundgraph_jobs").fetchall()
        with pytest.raises(Unavailable, match="still holds what was removed"):
            store.erase("dock", None)
    store.erase("dock", None)
    assert Path(f"{store.connection.file}-wal").stat().st_size == 0


def test_a_remote_caller_reaches_only_their_own_worlds_jobs_and_names_no_path(settings, table, tmp_path):
    file, settings = table([]), replace(settings, jobs_url=f"sqlite:///{tmp_path}/jobs.sqlite")
    reader, writer = Caller("r", False, ("dock",)), Caller("w", True, ("dock",))
    ours, theirs = (Jobs(settings).load(file, world=name) for name in ("dock", "yard"))
    with pytest.raises(Forbidden):
        Jobs(settings, reader).load(file, world="dock")
    with pytest.raises(Forbidden):
        Jobs(settings, reader).cancel(ours.id)
    with pytest.raises(BadInput, match="no path or URL"):
        Jobs(settings, writer).load(file, world="dock", source=str(file))
    with pytest.raises(BadInput, match='Did you mean "timezone"'):
        Jobs(settings).load(file, timzone="UTC")

    with Database(settings) as database:

        def send(query):
            reply = schema.execute_sync(query, context_value=context_of(database, writer))
            return reply.errors[0].extensions["code"] if reply.errors else reply.data

        assert send("{ jobs { id state } }") == {"jobs": [{"id": ours.id, "state": "queued"}]}
        assert send(f'{{ job(id: "{theirs.id}") {{ id }} }}') == "NotFound"
        assert send(f'mutation {{ cancelJob(id: "{theirs.id}") {{ id }} }}') == "NotFound"
        assert send(f'mutation {{ submitLoad(world: "dock", files: ["{file}"]) {{ id }} }}') == "BadInput"
        assert send(f'mutation {{ cancelJob(id: "{ours.id}") {{ state }} }}') == {"cancelJob": {"state": "cancelled"}}
