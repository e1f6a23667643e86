"""Every requirement of the packs, with a scene that passes, one that violates and one that cannot be told."""

import pytest

from graph_service.safety.rules import pack_names, read_pack
from tests.safety.scenes import START, at, box, point, rectangle

FOOT, INCH = 0.3048, 0.0254
RULES = {rule["name"]: rule for pack in pack_names() for rule in read_pack(pack)}
ZONES = [
    rectangle("west route", -1, -1, 1, 1, type="exit route"),
    rectangle("dock", -5, -5, 5, 5),
    rectangle("cage", -2, -2, 2, 2),
    rectangle("aisle 1", -20, -2, 20, 2, type="aisle"),
]


def doorway(width, **more):
    """A bench shut in a room whose only way out, towards the exit, is that wide."""
    side = 5 - width / 2
    return [
        box("bench", "workbench", 0),
        box("exit", "exit", 9, size=(0.1, 1, 2)),
        box("west", "wall", -5, size=(0.2, 10.2, 3)),
        *(box(f"wall{y}", "wall", 0, y, size=(10.2, 0.2, 3)) for y in (-5, 5)),
        *(box(f"jamb{y}", "wall", 5, y * (5 - side / 2), size=(0.2, side, 3), **more) for y in (-1, 1)),
    ]


def detour(subject, wall_length, **extinguisher):
    """The extinguisher is 4 m off, behind a wall that has to be walked around."""
    return [subject, box("wall", "wall", 2, size=(0.2, wall_length, 3)), point("e", "extinguisher", 4, **extinguisher)]


def overhead(label, underside, **more):
    return [box("it", label, 0, size=(3, 3, 0.2), z=underside + 0.1, **more)]


def stack(clearance, **more):
    return [box("it", "pallet", 0, size=(1, 1, 4), **more), point("head", "sprinkler", 3, z=4 + clearance)]


def panel(gap, **more):
    return [box("it", "electrical panel", 0, size=(0.2, 0.5, 1), z=1.5, **more), box("crate", "crate", 0.6 + gap)]


def cylinders(barrier_height, **more):
    return [
        point("it", "oxygen cylinder", 0, **more),
        point("fuel", "acetylene cylinder", 2),
        box("barrier", "fire barrier", 1, size=(0.1, 1, barrier_height)),
    ]


def lifted(x, **more):
    return [box("it", "load", 0, z=3), point("p", "person", x, **more)]


def parked(*others, **more):
    return [box("it", "forklift", 0, size=(2, 1, 2), **more), *others]


def driving(label, speed, *others):
    """It reaches x = 0 after half a second, and the others stand still."""
    size = (2, 1, 2)
    return [*at(0, box("it", label, -speed / 2, size=size), *others), *at(0.5, box("it", label, 0, size=size), *others)]


def crowd(*xs, **last):
    return [point(f"p{index}", "person", x, **(last if index == len(xs) - 1 else {})) for index, x in enumerate(xs)]


BENCH, DRUM = box("it", "workbench", 0), box("it", "drum", 0, flammable=True)
DRIVER = {"drives": "it"}
SCENES = {
    "exit-access-width": (doorway(28 * INCH), doorway(27 * INCH), doorway(29 * INCH, uncertainty=0.1)),
    "exit-route-ceiling": (
        overhead("ceiling", 7.5 * FOOT),
        overhead("ceiling", 7.4 * FOOT),
        overhead("ceiling", 2.3, uncertainty=0.1),
    ),
    "exit-route-projections": (
        overhead("pipe", 80 * INCH),
        overhead("pipe", 79 * INCH),
        overhead("pipe", 2.05, uncertainty=0.1),
    ),
    "exit-route-unobstructed": (
        [box("it", "pallet", 1.5), point("p", "person", 0)],
        [box("it", "pallet", 1.4)],
        [box("it", "pallet", 1.6, uncertainty=0.2)],
    ),
    "class-a-extinguisher": (detour(BENCH, 10, fire_class="ABC"), detour(BENCH, 30, fire_class="A"), detour(BENCH, 10)),
    "class-b-extinguisher": (
        detour(DRUM, 10, fire_class="BC"),
        detour(DRUM, 10, fire_class="A"),
        detour(box("it", "drum", 0), 20, fire_class="B"),
    ),
    "sprinkler-clearance": (stack(18 * INCH), stack(17 * INCH), stack(19 * INCH, uncertainty=0.1)),
    "panel-working-space": (
        panel(3 * FOOT, facing_deg=0, voltage=120),
        panel(3.5 * FOOT, facing_deg=0, voltage=480),
        panel(3.5 * FOOT, voltage=120),
    ),
    "cylinders-from-combustibles": (
        [
            point("it", "cylinder", 0),
            box("a", "box", 0.5 + 20 * FOOT, combustible=True),
            box("b", "box", 2, combustible=False),
        ],
        [point("it", "oxygen cylinder", 0), box("a", "box", 6, combustible=True)],
        [point("it", "cylinder", 0), box("a", "box", 6)],
    ),
    "oxygen-from-fuel-gas": (cylinders(5 * FOOT), cylinders(4.9 * FOOT), cylinders(5 * FOOT, uncertainty=0.6)),
    "nobody-under-a-load": (lifted(0.6), lifted(0.3), lifted(0.6, uncertainty=0.3)),
    "truck-attended": (
        parked(point("p", "person", 1 + 25 * FOOT, **DRIVER), secured=False),
        parked(
            point("p", "person", 5, **DRIVER),
            point("q", "person", 2),
            box("rack", "rack", 3, size=(1, 4, 4)),
            secured=False,
        ),
        parked(point("p", "person", 12, **DRIVER)),
    ),
    "forklift-clearance": (
        driving("forklift", 2, point("driver", "person", 0, **DRIVER), point("p", "person", 4)),
        driving("forklift", 2, point("p", "person", 3.9, drives="another")),
        at(0, box("it", "forklift", 0), point("p", "person", 2)),
    ),
    "dock-protective-equipment": (
        [point("p", "worker", 0, hard_hat=True, vest="yes"), point("q", "person", 6, hard_hat=False)],
        [point("p", "worker", 0, hard_hat=True, vest=False)],
        [point("p", "worker", 0, hard_hat=True)],
    ),
    "cage-occupancy": (crowd(0, 1, 3), crowd(0, 1, -1), crowd(0, 1, 2.1, uncertainty=0.5)),
    "cage-nobody-alone": (crowd(0, 1), crowd(0, 3), crowd(0, 2.1, uncertainty=0.5)),
    "aisle-speed": (driving("forklift", 2.2), driving("forklift", 2.3), at(0, box("it", "forklift", 0))),
    "robot-separation": (
        driving("robot", 1, point("p", "person", 2.1)),
        driving("robot", 1.5, point("p", "person", 2.1)),
        at(0, box("it", "robot", 0, size=(2, 1, 2)), point("p", "person", 2.1)),
    ),
}


def test_every_rule_of_the_packs_has_scenes_and_says_where_its_figure_is_from():
    assert SCENES.keys() == RULES.keys()
    assert all(rule["figure"] == "site policy" or rule["citation"] for rule in RULES.values())


@pytest.mark.parametrize("expected", ["pass", "violated", "unknown"])
@pytest.mark.parametrize("name", SCENES)
def test_a_scene_has_its_outcome_as_kept_and_in_the_past(world, table, name, expected):
    world.add_zones(ZONES)
    world.add_rules([RULES[name]])
    world.load(table(SCENES[name][["pass", "violated", "unknown"].index(expected)]))
    now = world.check()
    assert ("violated" if now.violations else "unknown" if now.unknown else "pass") == expected, now
    assert all(each.explanation for each in now.violations + now.unknown)
    assert (
        world.at(world.scene.record().clock_us / 1e6 if world.scene.record().clock_us else START).check(afresh=True)
        == now
    )


def test_a_pallet_given_as_a_point_in_the_only_doorway_does_not_read_as_clear(world, table):
    world.add_rules([RULES["exit-access-width"]])
    world.load(table([*doorway(1.2), point("pallet", "pallet", 5)]))
    assert [each.entities for each in world.check().unknown] == [["bench"]]


def test_a_voltage_past_the_table_of_depths_is_unknown(world, table):
    world.add_rules([RULES["panel-working-space"]])
    world.load(table(panel(5 * FOOT, facing_deg=0, voltage=4000)))
    assert "past the end of the table" in world.check().unknown[0].explanation


def test_a_pack_leaves_out_the_rules_for_zones_that_the_site_lacks(world):
    world.add_zones([rectangle("dock", 0, 0, 5, 5)])
    added = world.add_pack("warehouse")
    assert added.changed == ["forklift-clearance", "dock-protective-equipment", "robot-separation"]
    assert list(added.skipped) == ["cage-occupancy", "cage-nobody-alone", "aisle-speed"]
