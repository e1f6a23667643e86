import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from graph_service import BadInput, NotFound
from graph_service.safety.conditions import Conditions
from graph_service.safety.terms import Names, selector
from tests.safety.scenes import START, at, box, outcomes, point, rule

CLEARANCE = rule("person", {"keep": "3 m", "from": "forklift"}, "clearance")
FORKLIFT = box("f", "forklift", 0, size=(2, 1, 2))


def test_exactly_the_limit_keeps_it_and_is_within_it_even_at_utm_coordinates(world, table):
    east = 512_345.1
    world.add_rules([CLEARANCE, rule("person", {"be_within": "3 m", "of": "forklift"}, "escort")])
    world.load(table([FORKLIFT | {"x": east}, point("p", "person", east + 4), point("q", "worker", east - 3.999)]))
    assert outcomes(world.check()) == {("q", "f"): ("violated", approx(2.999))}


def test_a_label_too_vague_to_tell_makes_a_breach_unknown_and_a_pass_stands(world, table):
    escort = rule("visitor", {"be_within": "3 m", "of": "worker"}, "escort")
    world.add_rules([CLEARANCE, escort, rule("worker", {"have": {"hard_hat": True}}, "hats")])
    people = [("p", "person", 2, False), ("m", "man", 80, False), ("w", "worker", 40, False), ("h", "person", 41, True)]
    rows = [point(id, label, x, hard_hat=hat) for id, label, x, hat in [*people, ("v", "visitor", 42, False)]]
    world.load(table([FORKLIFT | {"label": "vehicle"}, FORKLIFT | {"id": "far", "x": 200}, *rows]))
    found = world.check()
    assert found == world.check(afresh=True)
    assert [(each.rule, each.entities) for each in found.violations] == [("hats", ["w"])]
    assert [(each.rule, each.entities) for each in found.unknown] == [
        ("clearance", ["p", "f"]),
        ("escort", ["m"]),
        ("escort", ["p"]),
        ("hats", ["m"]),
        ("hats", ["p"]),
    ]
    assert found.unknown[0].explanation == (
        'Cannot tell whether p keeps 3 m from f: f is labelled "vehicle", which does not say whether "forklift" fits.'
    )
    world.relabel("f", "forklift")
    world.relabel("w", "person")
    found = world.check()
    assert [(each.rule, each.entities) for each in found.violations] == [("clearance", ["p", "f"])]
    assert ("escort", ["v"]) in [(each.rule, each.entities) for each in found.unknown]


def test_a_violation_explains_itself_in_the_rules_own_unit(world, table):
    world.add_rules([rule("person", {"keep": "10 ft", "from": "forklift"})])
    world.load(table([FORKLIFT | {"label": "Electric Forklift"}, point("p", "person", 2.524)]))
    [found] = world.check().violations
    assert (found.measured, found.explanation) == (approx(1.524), "p is 5.0 ft from f, and must keep 10 ft.")


def test_a_pair_of_subjects_is_one_violation(world, table):
    world.add_rules([rule("person", {"keep": "1 m", "from": "person"})])
    world.load(table([point("b", "person", 0), point("a", "person", 0.5)]))
    assert outcomes(world.check()) == {("a", "b"): ("violated", 0.5)}


def test_a_driver_is_excused_from_their_own_forklift_only(world, table):
    world.add_rules([CLEARANCE | {"unless": {"linked_by": "drives"}}])
    world.load(
        table(
            [
                FORKLIFT,
                FORKLIFT | {"id": "7", "y": 2},
                point("p", "driver", 0, drives="f"),
                point("q", "driver", 0, 2, drives="7"),
            ]
        )
    )
    assert outcomes(world.check()) == {("p", "7"): ("violated", 1.5), ("q", "f"): ("violated", 1.5)}


def test_a_forklift_given_as_a_point_is_unknown_only_where_its_usual_size_matters(world, table):
    world.add_rules([CLEARANCE])
    world.load(table([point("f", "forklift", 0), *(point(f"p{x}", "person", x) for x in (2, 4, 5))]))
    check = world.check()
    assert outcomes(check) == {("p2", "f"): ("violated", 2), ("p4", "f"): ("unknown", 4)}
    assert "given as a point" in check.unknown[0].explanation


def test_a_held_position_makes_a_rule_unknown_and_never_invents_a_violation(world):
    world.add_rules([rule("person", {"keep": "0.5 m", "from": "person"})])
    world.observe(at(0, point("gone", "person", 0)))
    world.observe(at(0.4, point("next", "person", 0.1)))
    assert outcomes(world.check()) == {("gone", "next"): ("unknown", approx(0.1))}
    world.observe(at(1.1, point("next", "person", 0.1)))
    assert outcomes(world.check()) == {}
    assert world.incidents() == []


def test_the_floor_plan_ignores_height(world, table):
    world.add_rules([rule("person", {"keep": "3 m", "from": "load", "by": way}, way) for way in ("3d", "floor plan")])
    world.load(table([box("l", "load", 0, z=8), point("p", "person", 2)]))
    assert [(each.rule, each.measured) for each in world.check().violations] == [("floor plan", 1.5)]


def test_being_too_far_says_how_far_the_nearest_is_and_follows_it(world, table):
    world.add_rules([rule("workbench", {"be_within": "5 m", "of": "fire extinguisher"})])
    world.load(table([box("w", "workbench", 0)]))
    assert outcomes(world.check()) == {("w",): ("violated", None)}
    world.observe(at(0, point("e", "extinguisher", 200.5)))
    assert outcomes(world.check()) == {("w",): ("violated", 200)}
    world.move("e", 5.5, 0, time=START + 1)
    assert outcomes(world.check()) == {}


def test_alternatives_are_judged_for_each_pair(world, table):
    near_with_vest = [{"keep": "1 m", "from": "forklift"}, {"have": {"vest": True}}]
    world.add_rules([rule("person", {"any_of": [{"keep": "3 m", "from": "forklift"}, {"all_of": near_with_vest}]})])
    people = [
        point("vest", "person", 3, vest=True),
        point("none", "person", -3, vest=False),
        point("unseen", "person", 0, 2),
    ]
    world.load(table([FORKLIFT, *people, point("close", "person", 1.5, vest=True), point("far", "person", 9)]))
    assert {key[0]: outcome for key, (outcome, _) in outcomes(world.check()).items()} == {
        "none": "violated", "close": "violated", "unseen": "unknown",
    }  # fmt: skip


def test_attributes_named_like_built_ins_and_values_of_the_wrong_sort(world, table):
    world.add_rules([rule("pallet", {"have": {"Status": ["Ready", "held"], "size": {"at_most": 3}}})])
    rows = [{"status": "READY", "size": 3}, {"status": "broken", "size": 1}, {"status": "held", "size": "big"}]
    world.load(table(point(str(index), "pallet", index, **row) for index, row in enumerate(rows)))
    assert outcomes(world.check()) == {("1",): ("violated", None), ("2",): ("unknown", None)}


def test_a_height_cap_cannot_be_passed_by_a_point(world, table):
    world.add_rules([rule("pallet", {"height_under": "2 m"})])
    world.load(
        table(
            [
                box("ok", "pallet", 0, size=(1, 1, 2)),
                box("tall", "pallet", 3, size=(1, 1, 2.5)),
                point("dot", "pallet", 6),
            ]
        )
    )
    assert outcomes(world.check()) == {("tall",): ("violated", 2.5), ("dot",): ("unknown", 0)}


@pytest.mark.embedded
def test_the_procedure_gives_the_same_rows_by_name_now_and_in_the_past(world, cypher):
    world.add_rules([CLEARANCE])
    world.observe(at(0, FORKLIFT, point("p", "person", 2)))
    world.observe(at(5, FORKLIFT, point("p", "person", 3)))
    columns = "YIELD rule, outcome, entities, measured RETURN *"
    assert cypher(f"CALL ground.check($world) {columns}") == [(["p", "f"], 2.0, "violated", "clearance")]
    assert cypher(f"CALL ground.check($world, $at) {columns}", at=START) == [(["p", "f"], 1.0, "violated", "clearance")]
    assert outcomes(world.at(START).check()) == {("p", "f"): ("violated", 1)}


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (rule("persn", {"keep": "3 m", "from": "forklift"}), 'every: Unknown label "persn". Did you mean "person"'),
        (rule("person", {"keep": 3, "from": "forklift"}), "has no unit"),
        (rule("person", {"keep": "3 s", "from": "forklift"}), "is not a length"),
        (rule("person", {"keep": "3 m", "form": "forklift"}), 'Unknown key "form". Did you mean "from"'),
        (rule("person", {"kep": "3 m"}), 'Unknown condition "kep". Did you mean "keep"'),
        (rule("person", {"stay_outside": "dock"}), 'Unknown zone "dock"'),
        (rule("person", {"speed_under": "8 km"}), "is not a speed"),
        (rule("person", {"have": {"a": 1}, "speed_under": "1 m/s"}), "two conditions"),
        (rule("person", {"have": {"a": 1}}, unless={"linked_by": "x"}), "excuse a pair"),
        (rule("person", {"any_of": [{"keep": "1 m", "from": each} for each in ("car", "bus")]}), "same other thing"),
        (CLEARANCE, "two rules have this name"),
    ],
)
def test_a_bad_rule_is_refused_by_name_and_none_is_added(world, broken, message):
    world.observe([point("a", "pallet", 0)])
    with pytest.raises(BadInput) as refusal:
        world.add_rules([CLEARANCE, broken])
    assert f'rules, rule "{broken["name"]}"' in str(refusal.value)
    assert message in str(refusal.value)
    assert world.rules() == []


def test_a_label_that_the_world_has_or_was_taught_can_be_named(world):
    world.observe([point("z", "zamboni", 0), box("t", "tractor", 2), point("p", "person", 1)])
    world.add_rules([rule("person", {"keep": "3 m", "from": ["zambonis", "vehicle"]})])
    assert list(outcomes(world.check())) == [("p", "z")]
    world.extend_vocabulary({"tractor": {"parent": "vehicle"}})
    assert list(outcomes(world.check())) == [("p", "t"), ("p", "z")]


WORDS = st.sampled_from(
    [
        "keep",
        "from",
        "by",
        "plus",
        "be_within",
        "of",
        "have",
        "stay_inside",
        "at_most",
        "at_least",
        "in",
        "keep_clear",
        "depth",
        "height",
        "up_to",
        "headroom",
        "keep_below",
        "margin",
        "free_width",
        "to",
        "speed_under",
        "linked_by",
        "barrier_between",
        "any_of",
        "all_of",
        "unless",
        "label",
        "where",
        "except",
    ]
)
VALUES = st.recursive(
    st.sampled_from(
        [
            "3 m",
            "1e999 m",
            "2 s",
            "8 km/h",
            "person",
            "dock",
            "above",
            "in front",
            "walking",
            "",
            2,
            -1,
            1e400,
            10**400,
            True,
            None,
        ]
    ),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=10,
)


@given(st.dictionaries(WORDS, VALUES, max_size=4))
@settings(max_examples=600)
def test_any_condition_compiles_or_is_refused_with_our_own_error(stated):
    names = Names({"person"}, {"dock": 1})
    try:
        clauses = Conditions(selector("person", names), names).compile(stated)
    except BadInput:
        return
    assert all(clauses)


def test_the_commands_exit_with_1_for_violations_and_2_for_a_bad_rule(world, groundgraph, tmp_path):
    world.observe(at(0, FORKLIFT, point("p", "person", 2)))
    path = tmp_path / "rules.yaml"
    path.write_text("- name: clearance\n  every: person\n  must: {keep: 3 m, from: forklfit}\n")
    refused = groundgraph("rules", "add", path, "--world", world.name)
    assert (refused.returncode, 'Did you mean "forklift"' in refused.stderr) == (2, True)
    path.write_text(path.read_text().replace("forklfit", "forklift"))
    assert groundgraph("rules", "add", path, "--world", world.name).returncode == 0
    checked = groundgraph("check", "--world", world.name, "--json")
    [violation] = json.loads(checked.stdout)["violations"]
    assert (checked.returncode, violation["entities"], violation["measured"]) == (1, ["p", "f"], 1)
    [incident] = json.loads(groundgraph("incidents", "--world", world.name, "--json").stdout)
    assert (incident["start"], incident["end"]) == ("2026-01-01T00:00:00+00:00", None)
    assert groundgraph("check", "--world", world.name, "--at", START - 1).returncode == 0


def test_removing_a_rule_stops_it(world):
    world.add_rules([CLEARANCE])
    world.observe(at(0, FORKLIFT, point("p", "person", 2)))
    with pytest.raises(NotFound, match="clearance"):
        world.remove_rule("clearence")
    world.remove_rule("clearance")
    assert (world.check().rules, world.incidents(), len(world.incidents(every_version=True))) == (0, [], 1)
