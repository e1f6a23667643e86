import random

import pytest
import shapely
from shapely import affinity

from graph_service import BadInput
from tests.safety.scenes import at, box, outcomes, point, rectangle, rule

OUTLINE = [[0, 0], [10, 0], [10, 10], [6, 10], [6, 4], [4, 4], [4, 10], [0, 10]]
HOLE = [[1, 1], [3, 1], [3, 3], [1, 3]]


def test_membership_and_intrusion_of_a_concave_zone_with_a_hole_equal_shapely(world, table, cypher):
    chance, shape = random.Random(3), shapely.Polygon(OUTLINE, [HOLE])
    rows = [
        box(
            f"b{index}",
            "crate",
            chance.uniform(-2, 12),
            chance.uniform(-2, 12),
            (chance.uniform(0.1, 3), 0.4, 1),
            yaw_deg=chance.uniform(0, 180),
        )
        for index in range(300)
    ]
    world.load(table(rows))
    world.add_zones({"type": "Feature", "properties": {"name": "Yard"}, "geometry": shapely.geometry.mapping(shape)})
    world.add_rules([rule("crate", {"stay_outside": "yard"})])

    def footprint(row):
        flat = shapely.box(-row["length"] / 2, -0.2, row["length"] / 2, 0.2)
        return affinity.translate(affinity.rotate(flat, row["yaw_deg"]), row["x"], row["y"])

    inside = {row["id"] for row in rows if shapely.contains_xy(shape, row["x"], row["y"])}
    assert {member.id for member in world.in_zone("yard")} == inside
    assert {each for (each,) in cypher("MATCH (e)-[:IN]->(:Zone {world: $world}) RETURN e.id")} == inside
    assert outcomes(world.check()) == {
        (row["id"],): ("violated", None) for row in rows if footprint(row).intersects(shape)
    }


def test_a_zone_has_a_range_of_heights_and_edges_follow_what_moves(world, cypher):
    world.add_zones([rectangle("mezzanine", 0, 0, 5, 5, z=[3, "20 ft"])])
    world.observe(at(0, box("up", "crate", 1, 1, z=4), box("down", "crate", 1, 1)))
    assert world.in_zone("mezzanine") == [("up", "crate")]
    world.observe(at(1, box("up", "crate", 9, 1, z=4), box("down", "crate", 1, 1, z=5)))
    assert cypher("MATCH (e)-[:IN]->(:Zone {world: $world}) RETURN e.id") == [("down",)]


def test_a_type_names_several_zones_and_a_redrawn_zone_is_checked_again(world):
    world.add_zones([rectangle("a", 0, 0, 1, 1, type="walkway"), rectangle("b", 5, 0, 6, 1, type="walkway")])
    world.add_rules([rule("person", {"stay_inside": "walkway"})])
    world.observe(at(0, *(point(f"p{x}", "person", x, 0.5) for x in (1, 3, 5))))
    assert list(outcomes(world.check())) == [("p3",)]
    world.add_zones([rectangle("b", 2, 0, 4, 1, type="walkway")])
    assert [each.entities for each in world.incidents()] == [["p5"]]
    with pytest.raises(BadInput, match='Rule "rule" names zone "a"'):
        world.remove_zone("a")


@pytest.mark.parametrize(
    ("zone", "message"),
    [
        ({"name": "bow", "polygon": [[0, 0], [1, 1], [1, 0], [0, 1]]}, "Sides must not cross"),
        ({"name": "flat", "polygon": [[0, 0], [1, 1]]}, "at least three"),
        (rectangle("degrees", 8.5401, 47.3701, 8.5409, 47.3705), "longitude and latitude"),
        (rectangle("upside down", 0, 0, 1, 1, z=[3, 1]), "lowest, highest"),
        ({"polygon": OUTLINE}, "lacks `name`"),
    ],
)
def test_a_bad_zone_is_refused(world, zone, message):
    with pytest.raises(BadInput, match=message):
        world.add_zones([zone])
