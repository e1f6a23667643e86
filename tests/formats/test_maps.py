"""Spark-DSG and CLEVR."""

import json
import math

import pytest
from pytest import approx

from perception.errors import UnreadableInput
from tests.formats.files import centre, read, write

QUARTER_TURN = {"w": math.sqrt(0.5), "x": 0, "y": 0, "z": math.sqrt(0.5)}


def symbol(letter, count):
    return (ord(letter) << 56) + count


def node(node_id, layer, position, **attributes):
    return {"id": node_id, "layer": layer, "attributes": {"position": position, **attributes}}


def graph(*boxes, east=0, time_ns=0):
    """Two rooms side by side, the first of which holds the things."""
    things = [
        node(2**64 - 1 - at, 2, [east + 1, 1, 1], bounding_box=box, semantic_label=5, last_update_time_ns=time_ns)
        for at, box in enumerate(boxes)
    ]
    places = [node(symbol("p", at), 3, [east + 3 * at, 0, 1], distance=2.5) for at in range(2)]
    rooms = [node(symbol("R", at), 4, [0, 0, 0]) for at in range(2)]
    pairs = [*zip(rooms, places, strict=True), *((places[0], thing) for thing in things)]
    edges = [{"source": source["id"], "target": target["id"]} for source, target in pairs]
    robot = node(symbol("a", 0), 2, [0, 0, 0], type="AgentNodeAttributes")
    return {"multigraph": False, "nodes": [*things, *places, *rooms, robot], "edges": edges}


def chair_at(x):
    return {"type": "AABB", "dimensions": [1, 1, 1], "world_P_center": [x, 0, 0.5]}


def test_both_box_forms_give_the_same_boxes():
    turned = {"type": "OBB", "world_R_center": QUARTER_TURN}
    boxes = [
        {"type": "AABB", "min": [0, 1, 0], "max": [2, 2, 1], "world_P_center": [0, 0, 0]},
        {"type": "AABB", "dimensions": [2, 1, 1], "world_P_center": [1, 1.5, 0.5]},
        turned | {"min": [0, 0, 0], "max": [2, 1, 1], "world_P_center": [1.5, 0.5, 0]},
        turned | {"dimensions": [2, 1, 1], "world_P_center": [1, 1.5, 0.5]},
    ]
    rows, warnings = read(write("dsg.json", graph(*boxes, {"type": "INVALID"})))
    assert [(centre(seen), seen.size) for seen in rows] == [(approx((1, 1.5, 0.5)), (2, 1, 1))] * 4 + [
        ((1, 1, 1), None)
    ]
    assert [seen.rotation[3] for seen in rows[:4]] == approx([0, 0, math.sqrt(0.5), math.sqrt(0.5)])
    assert (rows[0].label, rows[0].id, rows[0].attributes["node_id"]) == ("class 5", None, "18446744073709551615")
    assert "--names" in warnings[0]


def test_two_maps_that_share_counters_share_no_things_or_rooms(world):
    names = write("names.yaml", "label_names:\n- {label: 5, name: chair}")
    here, there = write("here.json", graph(chair_at(1))), write("there.json", graph(chair_at(51), east=50))
    for each in (here, there, here):
        world.load(each, names=names)
    assert world.counts() == {"chair": 2}
    assert sorted(zone.name for zone in world.zones()) == ["R0", "R0.2", "R1", "R1.2"]
    assert [len(world.in_zone(name)) for name in ("R0", "R1", "R0.2", "room")] == [1, 0, 1, 2]


def test_a_source_files_frame_moves_the_rooms_with_the_things(world):
    world.load(write("dsg.json", graph(chair_at(1))), source={"frame": {"position": [100, 0, 0], "yaw_deg": 90}})
    [member] = world.in_zone("R0")
    assert world.entity(member.id).position == approx((100, 1, 0.5))


def test_a_maps_own_times_are_used_only_when_asked_for_and_sound():
    timed, untimed = write("a.json", graph(chair_at(1), time_ns=7 * 10**9)), write("b.json", graph(chair_at(1)))
    choices = ({}, {"start": 100}, {"node_times": True}, {"node_times": True, "start": 100})
    assert [read(timed, **choice)[0][0].time_us for choice in choices] == [None, 100e6, 7e6, 107e6]
    with pytest.raises(UnreadableInput, match="not all those of one mapping run"):
        read(untimed, node_times=True)


@pytest.mark.parametrize(("name", "things", "rooms"), [("apartment_dsg", 7, 1), ("heracles_example_dsg", 65, 5)])
def test_real_maps_load_with_their_ids_whole_and_their_things_in_their_rooms(world, shared_data, name, things, rooms):
    path = shared_data / f"scene_graphs/{name}.json"
    stated = json.loads(path.read_text())
    assert (world.load(path).entities, len(world.zones())) == (things, rooms)
    ids = {int(entity.attributes["node_id"]): entity.id for entity in world.entities()}
    assert ids.keys() == {each["id"] for each in stated["nodes"] if each["id"] >> 56 == ord("O")}
    links = [(edge["source"], edge["target"]) for edge in stated["edges"]]
    room_of = {place: f"R{room % 2**56}" for room, place in links if room >> 56 == ord("R")}
    inside = {(member.id, zone.name) for zone in world.zones() for member in world.in_zone(zone.name)}
    linked = {(ids[thing], room_of[place]) for place, thing in links if thing in ids and place in room_of}
    assert {thing for thing, _ in linked & inside} == {thing for thing, _ in linked} != set()
    assert len(inside) == len({thing for thing, _ in inside})


def test_left_and_right_in_clevr_are_its_cameras(world, shared_data):
    scene = json.loads((shared_data / "rooms/clevr_val_500.json").read_text())["scenes"][0]
    world.load(write("scene.json", scene))
    for side, words in {"left": "left of", "right": "right of", "front": "in front of", "behind": "behind"}.items():
        asked = [world.ask(f"Which things are {words} #{at}?").answer for at in range(len(scene["objects"]))]
        assert asked == [list(map(str, each)) for each in scene["relationships"][side]]


def test_each_clevr_scene_is_a_world():
    cube = {"shape": "cube", "3d_coords": [1, 2, 0.5], "rotation": math.tau + 0.5, "color": "red", "size": "large"}
    scenes = [{"image_filename": f"CLEVR_val_{at}.png", "objects": [cube]} for at in range(2)]
    rows, warnings = read(write("scenes.json", {"scenes": scenes}))
    assert [(seen.world, seen.id, seen.size) for seen in rows] == [(f"CLEVR_val_{at}", "0", (1, 1, 1)) for at in (0, 1)]
    assert (rows[0].rotation[3], rows[0].attributes["color"], warnings) == (approx(math.sin(0.25)), "red", [])
    assert read(write("one.json", scenes[0]))[0][0].world == "default"
