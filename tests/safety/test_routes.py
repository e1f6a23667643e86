import math
import random
import time
from itertools import combinations, count

import numpy as np
import pytest
import shapely
from pytest import approx
from scipy.sparse.csgraph import shortest_path

from graph_service.safety.routes import Span, free_widths, walking_distances
from graph_service.scene.entity import Entity
from perception.geometry import axis_quaternion, yaw_quaternion

EXIT_WIDTH_M = 28 * 0.0254
numbers = count()


def box(x, y, length=0.0, width=0.0, height=2.0, *, z=None, yaw=0, label="box", error=None, facing=None, turn=None):
    centre = (x, y, height / 2 if z is None else z)
    rotation = turn or yaw_quaternion(yaw)
    return Entity(
        f"e{next(numbers)}", label, "present", centre, (length, width, height), rotation, facing, None, error, None, {}
    )


def point(x, y, **more):
    return box(x, y, height=0, **more)


def between(x0, y0, x1, y1, **more):
    return box((x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0, **more)


def room(x0=-10, y0=-5, x1=10, y1=5):
    return [
        between(x0 - 0.2, y0, x0, y1),
        between(x1, y0, x1 + 0.2, y1),
        between(x0, y0 - 0.2, x1, y0),
        between(x0, y1, x1, y1 + 0.2),
    ]


def partition(gap, **more):
    return [between(-0.1, -5, 0.1, 0, **more), between(-0.1, gap, 0.1, 5, **more)]


def walk(layout, subject, *targets, limit_m=30):
    return walking_distances([*layout, subject, *targets], [subject], targets, limit_m=limit_m)[subject.id]


def width(layout, subject, *targets, along=None):
    spans = free_widths([*layout, subject, *targets], [subject], targets, limit_m=EXIT_WIDTH_M, along=along)
    return spans[subject.id]


def exactly(figure):
    return approx((figure, figure), abs=2e-5)


def outline(entity):
    (x, y, _), (length, wide, _) = entity.position, entity.size
    unturned = shapely.box(x - length / 2, y - wide / 2, x + length / 2, y + wide / 2)
    return shapely.affinity.rotate(unturned, entity.yaw_deg)


def scattered(chance, boxes):
    return [
        box(*(chance.uniform(-5, 5) for _ in "xy"), chance.uniform(1, 6), chance.uniform(0.1, 1), yaw=yaw)
        for yaw in (chance.uniform(0, 180) for _ in range(boxes))
    ]


def test_a_walk_in_the_open_is_from_edge_to_edge():
    assert walk([], box(0, 0, 2, 1), box(10, 0, 1, 1), point(40, 0)) == Span(8.5, 8.5)


def test_a_walk_goes_round_a_wall_to_the_target_that_is_nearest_on_foot():
    wall = between(-1, -4, 1, 4)
    assert walk([wall], point(-4, 0), point(4, 0)) == Span(12, 12)
    assert walk([wall], point(-4, 0), point(4, 0), point(-15, 0)) == Span(11, 11)


@pytest.mark.parametrize("gap", [0, 0.01, 0.29])
def test_nobody_squeezes_through_a_crack(gap):
    assert walk(room() + partition(gap), point(-4, 0), point(4, 0)) == Span(math.inf, math.inf)


def test_a_gap_that_fits_a_person_is_walked_through():
    assert walk(room() + partition(0.3), point(-4, 0.1), point(4, 0.1)) == Span(8, 8)


def test_only_what_is_at_walking_height_is_in_the_way():
    beam, mat = box(0, 0, 1, 8, 0.5, z=3), box(0, 0, 1, 8, 0.02)
    assert walk([beam, mat], point(-4, 0), point(4, 0)) == Span(8, 8)


def test_a_leaning_board_is_walked_under_where_it_is_high():
    board = box(0, 0, 0.01, 8 * math.sqrt(2), 0.001, z=4, turn=axis_quaternion((1, 0, 0), 45))
    assert walk([board], point(-4, 0), point(4, 0)) == Span(8, 8)
    assert walk([board], point(-4, -2.5), point(4, -2.5)) == approx([2 * math.hypot(4, 0.532)] * 2, abs=0.005)


def test_a_box_with_no_height_may_or_may_not_be_in_the_way():
    assert walk([between(-1, -4, 1, 4, height=0)], point(-4, 0), point(4, 0)) == Span(8, 12)


@pytest.mark.parametrize("mounted", [point(-0.1, 0, z=1), point(-0.05, 0, z=1), box(-0.06, 0, 0.06, 0.2, 0.5, z=1)])
def test_what_is_in_a_wall_is_reached_from_its_own_side_only(mounted):
    layout = room() + partition(0)
    assert walk(layout, point(-4, 0), mounted) == exactly(4 + mounted.position[0] - mounted.size[0] / 2)
    assert walk(layout, point(4, 0), mounted).low == math.inf


def test_the_middle_of_a_wall_is_on_no_known_side_unless_it_faces_one_or_is_a_door():
    layout = [*room(), between(-0.1, -5, 0.1, 5)]
    assert walk(layout, point(-4, 0), point(0, 0)) == Span(4, math.inf)
    assert walk(layout, point(-4, 0), point(0, 0, facing=180)) == Span(4, 4)
    assert walk(layout, point(-4, 0), point(0, 0, label="exit")) == Span(4, 4)


def test_the_back_of_a_rack_is_not_reached_through_the_wall_behind_it():
    layout = [*room(), *partition(0), between(-1.1, -2, -0.1, 2)]
    assert walk(layout, point(-4, 0), point(-0.2, 0, z=1)) == exactly(3.8)
    assert walk(layout, point(4, 0), point(-0.2, 0, z=1)).low == math.inf


def test_uncertainty_widens_the_span():
    assert walk([], point(0, 0, error=0.25), point(10, 0, error=0.5)) == Span(9.25, 10.75)
    low, high = walk([between(-1, -4, 1, 4, error=0.1)], point(-4, 0), point(4, 0))
    assert (low, high) == approx((2 * math.hypot(3.1, 3.9) + 1.8, 2 * math.hypot(2.9, 4.1) + 2.2))


def test_a_target_on_another_floor_is_never_known_to_be_near():
    assert walk([], point(0, 0), point(3, 0, z=5)) == Span(3, math.inf)


def test_far_and_missing_targets():
    assert walk([], point(0, 0), point(500, 0), limit_m=10) == Span(500, math.inf)
    assert walk([], point(0, 0)) == Span(math.inf, math.inf)
    assert width([], point(0, 0)) == Span(0, 0)


def test_map_coordinates_lose_no_precision():
    east, north = 500_000, 5_800_000
    assert walk([box(east, north, 2, 8)], point(east - 4, north), point(east + 4, north)) == Span(12, 12)


@pytest.mark.parametrize("seed", range(25))
def test_walks_equal_those_of_a_whole_visibility_graph(seed):
    chance, layout = random.Random(seed), []
    for candidate in scattered(chance, 30):
        if all(outline(candidate).distance(outline(other)) > 0.31 for other in layout):
            layout.append(candidate)
    ends = [(-9, chance.uniform(-3, 3)), (9, chance.uniform(-3, 3))]
    places = ends + [corner for each in layout for corner in outline(each).exterior.coords[:4]]
    solid, lengths = shapely.union_all([outline(each).buffer(-1e-9) for each in layout]), np.zeros([len(places)] * 2)
    for (i, a), (j, b) in combinations(enumerate(places), 2):
        lengths[i, j] = 0 if solid.intersects(shapely.LineString([a, b])) else math.dist(a, b)
    assert walk(layout, point(*ends[0]), point(*ends[1])) == exactly(shortest_path(lengths, directed=False)[0, 1])


@pytest.mark.parametrize("gap", [0, 0.2, 0.7, 1.1])
def test_the_width_is_that_of_the_only_gap(gap):
    assert width(room() + partition(gap), point(-4, 3), point(4, -3)) == Span(gap, gap)


def test_exactly_the_limit_is_not_less():
    assert width(room() + partition(EXIT_WIDTH_M), point(-4, 3), point(4, -3)) == Span(EXIT_WIDTH_M, EXIT_WIDTH_M)


def test_the_widest_route_counts_though_it_is_a_long_way_round():
    wall = [between(-0.1, -30, 0.1, 0), between(-0.1, 0.4, 0.1, 29.1)]
    assert width(room(y0=-30, y1=30) + wall, point(-2, 0), point(2, 0)) == Span(0.9, 0.9)


def test_a_corridor_is_as_narrow_as_its_walls_wherever_the_ends_are():
    assert width(room(y0=0, y1=0.6), point(-4, 0.3), point(4, 0.3)) == Span(0.6, 0.6)


def test_standing_close_to_a_wall_is_no_bottleneck():
    assert width(room(), box(-9.4, -4.4, 1, 1), point(9.95, 4.9)).low > EXIT_WIDTH_M


@pytest.mark.parametrize("has_opening", [False, True])
def test_a_pallet_before_a_door_narrows_the_way_out(has_opening):
    east = [between(10, -5, 10.2, -0.5), between(10, 0.5, 10.2, 5)] if has_opening else [between(10, -5, 10.2, 5)]
    walls, door = [*(room()[side] for side in (0, 2, 3)), *east], box(10.1, 0, 0.3, 1, label="exit")
    assert width(walls, point(0, 0), door).low > EXIT_WIDTH_M
    assert width([*walls, between(8.95, -1, 9.95, 0.1)], point(0, 0), door) == exactly(0.4)
    assert width([*walls, between(8.65, -1, 9.65, 0.1)], point(0, 0), door) == exactly(0.5)


def test_a_marked_route_is_narrowed_by_what_stands_in_it():
    lane, door = shapely.box(0, 0, 10, 1.2), box(10.1, 0.6, 0.2, 1, label="exit")
    assert width([], point(0.5, 0.6), door, along=lane) == Span(1.2, 1.2)
    assert width([between(4, -1, 5, 0.7)], box(-1, 0.6, 1, 1), door, along=lane) == Span(0.5, 0.5)
    assert width([], point(0, 9), door, along=lane) == Span(0, math.inf)


def test_uncertain_walls_give_an_uncertain_width():
    low, high = width(room() + partition(0.7, error=0.02), point(-4, 3), point(4, -3))
    assert (low, high) == approx((0.66, 0.74))


@pytest.mark.parametrize("seed", range(15))
def test_widths_equal_the_largest_disc_that_gets_through(seed):
    layout = room(-12, -4, 12, 4) + scattered(random.Random(seed), 9)
    solid, ends = shapely.union_all([outline(each) for each in layout]), shapely.MultiPoint([(-10, 0), (10, 0)])

    def fits(diameter):
        free = shapely.box(-12, -4, 12, 4).difference(solid.buffer(diameter / 2, quad_segs=64))
        return any(part.covers(ends) for part in shapely.get_parts(free))

    low, high = width(layout, point(-10, 0), point(10, 0))
    assert low == 0 or fits(low - 0.002)
    assert high == math.inf or not fits(high + 0.002)
    assert low == high or low > EXIT_WIDTH_M


def test_a_large_layout_is_searched_only_where_it_matters():
    chance = random.Random(1)
    layout = [box(x * 3, y * 3, 2, 1, yaw=chance.uniform(0, 180)) for x in range(142) for y in range(142)]
    subjects = chance.sample(layout, 50)
    targets = [point(x * 30 + 1.5, y * 30 + 1.5) for x in range(15) for y in range(15)]
    started = time.process_time()
    walks = walking_distances(layout, subjects, targets, limit_m=23)
    widths = free_widths(layout, subjects, targets, limit_m=EXIT_WIDTH_M)
    assert all(span.low == span.high < 25 for span in walks.values())
    assert all(span.low > EXIT_WIDTH_M for span in widths.values())
    assert time.process_time() - started < 30
