import csv
import io
import json

import pytest

from tests.scene.rows import T0, box, point, present, xs


@pytest.fixture
def run(groundgraph, world):
    """Runs a command on the test's world, and checks its exit code."""

    def command(*arguments, exit=0):
        done = groundgraph(*arguments, "--world", world.name)
        assert (done.returncode, "Traceback" in done.stderr) == (exit, False), done.stderr
        if exit:
            assert done.stdout == ""
            return done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    return command


@pytest.fixture
def dock(world, table):
    world.load(table([box("exit", 0, label="exit"), box("p1", 3, label="pallet"), point("ann", 0, -2, 0)]))
    return world


def test_load_counts_rows_and_entities_and_says_when_nothing_changed(run, world, table):
    file = table([point("ann", 0, t=0), point("ann", 1, t=1), box(None, 5, t=1)])
    assert "Nothing was written" in run("load", file, "--dry-run")
    assert "Unknown world" in run("count", exit=2)
    loaded = run("load", file, "--json")
    assert (loaded["observations"], loaded["entities"]) == (3, 2)
    assert run("load", file) == f'Read 3 observations of 2 entities. Nothing changed in world "{world.name}".\n'


def test_reads_print_tables_for_people(run, dock):
    assert run("near", "exit", "10 ft").split("\n")[2:4] == ["ann   person   1.500", "p1    pallet   2.000"]
    assert run("distance", "exit", "p1") == "2.000 m\n"
    assert run("count").split()[-2:] == ["total", "3"]
    assert "0.000, -2.000, 0.000" in run("entity", "ann")
    assert "2023-11-14T22:13:20+00:00" in run("trajectory", "ann")
    assert run("sessions").split("\n")[2].split()[:2] == ["1", "load"]


def test_reads_print_one_json_value_and_take_a_time(run, dock, groundgraph):
    assert run("nearest", "exit", 1, "--json") == [{"id": "ann", "label": "person", "distance": 1.5}]
    local = ("--at", "2023-11-14 23:13:19", "--timezone", "Europe/Berlin")
    assert run("count", "--json", *local) == {"count": 2, "labels": {"exit": 1, "pallet": 1}}
    assert run("export", "--json", "--at", T0)[0] == {
        "id": "ann", "label": "person", "x": 0, "y": -2, "z": 0, "time": "2023-11-14T22:13:20+00:00",
    }  # fmt: skip
    label_of = "MATCH (e:Entity {world: $world, id: $b}) RETURN e.label AS label"
    assert run("cypher", label_of, "--param", "b=p1", "--json") == [{"label": "pallet"}]
    listed = {each["name"]: each for each in json.loads(groundgraph("worlds", "--json").stdout)}
    assert listed[dock.name]["entities"] == 3


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("label,x,y\ncrate,1,2\ncrate,NaN,2", 'row 3, column "x"'),
        ("label,x,y,length\ncrate,1,2,-1", 'row 2, column "length"'),
        ("label,x,y,qw,qx,qy,qz\ncrate,1,2,0,0,0,0", "row 2"),
        ("label,x,y,time\ncrate,1,2,2023-03-01 10:00", "--timezone"),
        ("id,label,x,y\na,crate,1,2\na,crate,3,4", "row 3"),
    ],
)
def test_a_bad_file_exits_with_2_and_changes_nothing(run, dock, tmp_path, text, complaint):
    (file := tmp_path / "scan.csv").write_text(text)
    message = run("load", file, "--complete", exit=2)
    assert "scan.csv" in message and complaint in message
    assert (present(dock), len(dock.sessions())) == ({"exit", "p1", "ann"}, 1)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("near", "exti", 3), 'Did you mean "exit"?'),
        (("near", "exit", "3 kg"), "3 kg"),
        (("count", "--at", "2023-03-01 10:00"), "offset"),
        (("load", "missing.csv"), "missing.csv"),
        (("cypher", "CREATE (:Stray)"), "Pass --write"),
        (("cypher", "RETURN RETURN RETURN"), "Invalid input"),
        (("delete",), "Pass --yes"),
        (("split", "ann", "--session", 10**30), "none of the sightings"),
        (("retain", "-3 days"), ""),
        (("stream", "--topic", "tags"), "go together"),
    ],
)
def test_a_bad_argument_exits_with_2_and_says_why(run, dock, arguments, complaint):
    assert complaint in run(*arguments, exit=2)


def test_a_csv_export_loads_again_and_is_safe_in_a_spreadsheet(run, world, new_world, tmp_path):
    world.observe([box("007", -1, t=0, label='a "b", 货架', wet=True, kg=1.5, code="007"), point("ann", 2, t=0)])
    (file := tmp_path / "export.csv").write_text(run("export"), encoding="utf-8")
    copy = new_world()
    copy.load(file)
    assert list(copy.export()) == list(world.export())
    world.relabel("ann", "=1+1")
    assert list(csv.DictReader(io.StringIO(run("export"))))[1]["label"] == "'=1+1"


def test_a_label_cannot_steer_the_terminal(run, world):
    world.observe([point("a", 0, label="\x1b[2Jcrate")])
    assert "\\x1b[2Jcrate" in run("count")


def test_a_region_scan_shows_in_diff_and_can_be_undone(run, dock, table):
    run("load", table([box("p2", 3, 3, 10, "pallet")]), "--region", 2, -5, 9, 5)
    diff = run("diff", T0 + 5, T0 + 10, "--json")
    assert {kind: [(each["id"], each["label"]) for each in listed] for kind, listed in diff.items()} == {
        "added": [("p2", "pallet")], "removed": [("p1", "pallet")], "moved": [],
    }  # fmt: skip
    run("undo", 2)
    assert present(dock) == {"exit", "p1", "ann"}


def test_actions_take_negative_coordinates_and_are_logged(run, dock):
    run("pick", "p1", "--by", "me")
    assert run("place", "p1", -3.5, -4, "--by", "me") == "Recorded: place p1.\n"
    run("move", "p1", -7, 1, "--yaw-deg", -90)
    assert [each["kind"] for each in run("actions", "--by", "me", "--json")] == ["place", "pick"]
    assert (xs(dock)["p1"], dock.entity("p1").yaw_deg) == (-7, -90)


def test_corrections_reach_the_world(run, dock, tmp_path):
    (labels := tmp_path / "labels.yaml").write_text("tote: {parent: pallet}")
    run("labels", labels)
    run("relabel", "exit", "tote")
    assert dock.count("pallet") == 2
    run("merge", "p1", "exit")
    assert run("split", "p1", "--track", "exit", "--json") == {"id": "exit"}
    run("bind-tag", "t1", "ann", "--size", 1, 1, 2, "--offset", -0.5, 0, 0)
    assert dock.observe([point("t1", 5, t=1, yaw_deg=0)]).ids == ["ann"]
    assert xs(dock)["ann"] == 5.5
    run("forget", "ann")
    assert present(dock) == {"exit", "p1"}
    assert run("delete", "--yes", "--json") == {"deleted": dock.name}
