"""KITTI and nuScenes."""

import json
import math

import numpy as np
import pytest
from pytest import approx

from benchmarks.formats import parked_scatter
from graph_service.errors import BadInput
from perception.errors import UnreadableInput
from tests.formats.files import centre, read, write

# The camera is 1 m ahead of the GPS unit, and 0.72 m above it.
CALIBRATION = """R_rect 1 0 0 0 1 0 0 0 1
Tr_velo_cam 0 -1 0 0 0 0 -1 0 1 0 0 0
Tr_imu_velo 1 0 0 -1 0 1 0 0 0 0 1 -0.72
"""
METRES_IN_A_DEGREE_AT_THE_EQUATOR = 110_574.3


def sequence(name="0000", ahead_m=(20, 15, 10)):
    """The vehicle drives north, 5 m a frame, towards a car that is parked 3 m to its right and faces east."""
    fixes = (
        f"{5 * frame / METRES_IN_A_DEGREE_AT_THE_EQUATOR} 8 100 0 0 {math.pi / 2}{' 0' * 24}" for frame in range(3)
    )
    write(f"oxts/{name}.txt", "\n".join(fixes))
    write(f"calib/{name}.txt", CALIBRATION)
    lines = [f"{frame} 4 Car 0 1 0 1 1 9 9 1.5 1.8 4 3 1.65 {z} 0" for frame, z in enumerate(ahead_m)]
    return write(f"label_02/{name}.txt", "\n".join(["0 -1 DontCare" + " -1" * 14, *lines]))


def test_a_parked_car_stays_where_it_is_while_the_camera_moves():
    rows, warnings = read(sequence(), start="2026-03-01T10:00:00Z")
    assert [centre(seen) for seen in rows] == [approx((3, 21, 0.75), abs=1e-3)] * 3
    assert {(seen.label, seen.size, seen.id, seen.track_id) for seen in rows} == {("car", (4, 1.8, 1.5), None, "4")}
    assert [seen.time_us - 1_772_359_200_000_000 for seen in rows] == [0, 100_000, 200_000]
    assert (rows[0].facing_deg, rows[0].rotation, warnings) == (approx(0, abs=1e-6), approx((1, 0, 0, 0)), [])


def test_kitti_is_not_loaded_in_the_cameras_frame_unasked():
    alone = write("alone.txt", sequence().read_text())
    with pytest.raises(UnreadableInput, match=r"moving camera's frame.*--poses FILE; or --frame camera"):
        read(alone)
    assert centre(read(alone, frame="camera")[0][0]) == approx((20, -3, 0.75))
    assert centre(read(alone, poses="oxts/0000.txt", calibration="calib/0000.txt")[0][0])[1] == approx(21)


def test_sequences_are_never_mixed_and_a_fault_writes_nothing(world, new_world):
    first, second = sequence(), sequence("0001", (30, 25, 20))
    assert world.load(first).entities == 1
    assert world.load(first).worlds[0].session is None
    with pytest.raises(BadInput, match="already has a history"):
        world.load(second)
    other = new_world()
    with pytest.raises(BadInput, match=r"0002.txt, line 5: it is of frame 3, but .* has only 3 poses"):
        other.load(first, sequence("0002", (9, 8, 7, 6)))
    assert [each.name for each in other.load(first, second).worlds] == [f"{other.name}-0000", f"{other.name}-0001"]
    assert [each.session for each in other.load(first, second).worlds] == [None, None]


def test_an_option_that_nothing_would_heed_is_refused():
    with pytest.raises(UnreadableInput, match="--fps is for kitti, mot, coco, yolo, but the files are read as table"):
        read(write("rows.csv", "label,x,y\nbox,1,2"), fps=10)


def test_real_parked_cars_stay_within_15_cm(world, shared_data):
    scatters = list(parked_scatter(world, shared_data / "tracks/kitti/label/0003.txt"))
    assert len(scatters) >= 5
    assert np.median(scatters) <= 0.15


def infos(**about):
    turned_left = [[0, -1, 0, 100], [1, 0, 0, 200], [0, 0, 1, 0], [0, 0, 0, 1]]
    raised = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 2], [0, 0, 0, 1]]
    cone = {"bbox_3d": [10, 0, -1.5, 0.4, 0.3, 1, 0], "bbox_label_3d": 8, "velocity": [math.nan, math.nan]}
    sample = {"timestamp": 1.5e9, "ego2global": turned_left, "lidar_points": {"lidar2ego": raised}, "instances": [cone]}
    return {"metainfo": {"categories": {"traffic_cone": 8}, **about}, "data_list": [sample]}


def test_nuscenes_boxes_are_put_in_the_maps_frame():
    [cone], _ = read(write("infos.json", infos()))
    assert (cone.label, centre(cone), cone.facing_deg) == ("traffic cone", approx((100, 210, 0.5)), approx(90))
    assert (cone.size, cone.time_us) == ((0.4, 0.3, 1), 1.5e15)


def test_infos_that_would_be_misread_or_run_code_are_refused():
    broken = infos()
    del broken["data_list"][0]["instances"][0]["bbox_3d"]
    for name, content, message in [
        ("infos.json", infos(dataset="kitti"), 'infos of "kitti"'),
        ("infos.json", broken, r"data_list\[0\].instances\[0\].bbox_3d is missing"),
        ("nuscenes_infos_val.pkl", "anything", "a pickle can run any code"),
    ]:
        with pytest.raises(UnreadableInput, match=message):
            read(write(name, content))


def test_real_nuscenes_boxes_agree_with_those_stated_for_the_front_camera(shared_data):
    path = shared_data / "images/nuscenes/infos.json"
    [sample] = json.loads(path.read_text())["data_list"]
    world_from_camera = np.array(sample["ego2global"]) @ sample["lidar_points"]["lidar2ego"]
    world_from_camera = world_from_camera @ np.linalg.inv(sample["images"]["CAM_FRONT"]["lidar2cam"])
    centres = np.array([centre(seen) for seen in read(path)[0]])
    assert len(centres) == 69
    for stated in sample["cam_instances"]["CAM_FRONT"]:
        assert np.linalg.norm(centres - (world_from_camera @ [*stated["bbox_3d"][:3], 1])[:3], axis=1).min() < 0.01
