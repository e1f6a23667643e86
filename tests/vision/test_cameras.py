import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from benchmarks.perception import kitti_box_errors
from perception.errors import UnreadableInput
from perception.vision.camera_file import parse_mounts, read_mounts
from perception.vision.lifting import lift_boxes
from perception.vision.sizes import UsualSize, usual_size
from tests.vision.scenes import CAMERA, FOCAL, HEIGHT, LENS, WIDTH, pose

CORNERS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
BARREL = [-0.25, 0.07, 0.001, -0.002, 0.0]


def camera_of(stated):
    return parse_mounts(stated, "camera.yaml")[0].camera


def pixels_of(points, world_from_camera, distortion=None):
    """By OpenCV."""
    import cv2

    local = (np.asarray(points, float) - world_from_camera[:3, 3]) @ world_from_camera[:3, :3]
    matrix = np.array([[FOCAL, 0, WIDTH / 2], [0, FOCAL, HEIGHT / 2], [0, 0, 1]])
    terms = np.array(distortion or [0.0] * 4)
    project = cv2.fisheye.projectPoints if distortion and len(distortion) == 4 else cv2.projectPoints
    return project(local[None], np.zeros(3), np.zeros(3), matrix, terms)[0].reshape(-1, 2)


def box_of(centre, size, world_from_camera, distortion=None):
    pixels = pixels_of(centre + CORNERS * size, world_from_camera, distortion)
    return (*pixels.min(axis=0), *pixels.max(axis=0))


def test_the_middle_pixel_meets_the_floor_where_height_and_pitch_say():
    camera = camera_of(LENS | {"height_m": 3, "pitch_deg": 30})
    assert camera.on_floor((WIDTH / 2, HEIGHT / 2)) == approx((3 / math.tan(math.radians(30)), 0, 0))
    assert camera.on_floor((WIDTH, HEIGHT / 2))[1] < 0
    assert np.isnan(camera.on_floor((WIDTH / 2, -500))).all()


@pytest.mark.parametrize("lens", [{"distortion": BARREL}, {"distortion": [0.05, -0.01, 0, 0], "lens": "fisheye"}])
@given(x=st.floats(4, 20), y=st.floats(-2.5, 2.5))
@settings(max_examples=15)
def test_a_bent_lens_agrees_with_opencv_both_ways(lens, x, y):
    camera, [pixel] = camera_of(CAMERA | lens), pixels_of([(x, y, 0)], pose(), lens["distortion"])
    assert camera.project((x, y, 0))[0] == approx(pixel, abs=1e-6)
    assert camera.on_floor(pixel) == approx((x, y, 0), abs=1e-4)


@pytest.mark.parametrize(("lens", "distortion"), [({"width": WIDTH, "height": HEIGHT}, None), (LENS, BARREL)])
def test_four_floor_points_place_the_camera(lens, distortion):
    true, places = pose(500_001, 4_000_002, 4, 30, 35), np.add([(4, 2), (3, 5), (8, 8), (9, 3)], (500_000, 4_000_000))
    pixels = pixels_of(np.column_stack([places, np.zeros(4)]), true, distortion)
    points = [{"pixel": pixel, "floor": place} for pixel, place in zip(pixels.tolist(), places.tolist(), strict=True)]
    camera = camera_of(lens | {"floor_points": points, "distortion": distortion})
    assert (camera.fx, *camera.position) == approx((FOCAL, *true[:3, 3]), abs=0.02)
    mirrored = [each | {"floor": each["floor"][::-1]} for each in points]
    with pytest.raises(UnreadableInput, match="under the floor"):
        camera_of(LENS | {"floor_points": mirrored, "distortion": distortion})


def test_a_ros_calibration_reads_as_it_is_saved(tmp_path):
    text = """image_width: 480\nimage_height: 320\ncamera_name: dock\ndistortion_model: plumb_bob\nHeight_M: 3e0
camera_matrix: {rows: 3, cols: 3, data: [400, 0, 241, 0, 401, 160, 0, 0, 1]}
distortion_coefficients: {rows: 1, cols: 5, data: [-0.2, 0, 0, 0, 0]}\nprojection_matrix: {data: []}"""
    (tmp_path / "dock.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    camera = read_mounts(tmp_path / "dock.yaml")[0].camera.for_image(960, 640)
    assert (camera.name, camera.fy, camera.cx, camera.distortion[0], camera.position[2]) == ("dock", 802, 482, -0.2, 3)
    with pytest.raises(UnreadableInput, match="calibrated at 960 x 640"):
        camera.for_image(640, 640)


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        (LENS | {"heigth_m": 3}, 'Did you mean "height_m"'),
        (LENS | {"height": 3}, "The camera's is `height_m`"),
        (CAMERA | {"pitch_deg": None}, "has no value"),
        (CAMERA | {"fx": 4.2}, "Give it in pixels"),
        (CAMERA | {"height_m": "1,65"}, "with a point for decimals"),
        (CAMERA | {"world_from_camera": pose().tolist()}, "Keep one"),
        (LENS | {"world_from_camera": pose(1, 2).T.tolist()}, "by rows"),
        (LENS | {"world_from_camera": (pose() * (2, 2, 2, 1)).tolist()}, "not a rotation"),
        (LENS | {"world_from_camera": np.eye(4).tolist()}, "straight up"),
        (LENS | {"world_from_camera": (pose() * (1, -1, -1, 1)).tolist()}, "upside down.*opengl"),
        (LENS | {"world_from_camera": np.linalg.inv(pose()).tolist()}, "on its side.*invert it"),
        (LENS | {"floor_points": [{"pixel": [n * 50, 200], "floor": [5, n]} for n in range(4)]}, "on one line"),
        ({"cameras": {"a": CAMERA, "b": LENS}}, '"b" must say where it stands'),
    ],
)
def test_a_mistaken_camera_file_is_refused_with_the_remedy(stated, message):
    with pytest.raises(UnreadableInput, match=f"^camera.yaml.*{message}"):
        camera_of(stated)


def test_a_lens_of_no_stated_size_refuses_resized_and_turned_images_and_takes_crops():
    camera = camera_of({"fx": 900, "cx": 645, "cy": 470, "height_m": 3})
    for size in ((1600, 1200), (1024, 768), (960, 1280)):
        with pytest.raises(UnreadableInput, match="at which it was calibrated"):
            camera.for_image(*size)
    assert [camera.for_image(*size).fx for size in ((1280, 960), (1280, 720), (1000, 960))] == [900] * 3


@given(st.floats(5, 14), st.floats(-0.25, 0.25), st.floats(2, 6), st.sampled_from([0, 90, 180]), st.booleans())
@settings(max_examples=25)
def test_a_box_of_the_usual_size_is_found_where_it_stands(ahead, aside, height_m, yaw_deg, is_bent):
    size, turn, distortion = (1.2, 0.8, 1.0), math.radians(yaw_deg), BARREL if is_bent else None
    along, left = np.array([math.cos(turn), math.sin(turn), 0]), np.array([-math.sin(turn), math.cos(turn), 0])
    centre, place = ahead * (along + aside * left) + (0, 0, 0.5), {"height_m": height_m, "yaw_deg": yaw_deg}
    camera = camera_of(CAMERA | place | {"distortion": distortion})
    [lifted] = lift_boxes(camera, [box_of(centre, size, pose(**place), distortion)], [UsualSize(size)])
    assert math.dist(lifted.centre, centre) < min(lifted.uncertainty, 0.05 * ahead)


def test_a_thing_on_a_shelf_is_not_dropped_to_the_floor_behind_it():
    usual, centre = usual_size("hard hat"), (5, 0, 1.9)
    [lifted] = lift_boxes(camera_of(CAMERA), [box_of(centre, usual.size, pose())], [usual])
    assert math.dist(lifted.centre, centre) < min(0.5, lifted.uncertainty)


def test_a_person_cut_off_by_the_image_is_less_certain_and_still_within_it():
    camera, centre = camera_of(CAMERA).for_image(WIDTH, HEIGHT), (2.6, 0, 0.86)
    whole = box_of(centre, (0.5, 0.5, 1.72), pose())
    uncut, cut = lift_boxes(camera, [whole, (*whole[:3], HEIGHT)], [usual_size("person")] * 2)
    assert whole[3] > HEIGHT + 50
    assert math.dist(cut.centre, centre) < cut.uncertainty
    assert uncut.uncertainty < cut.uncertainty < 1.5


def test_pixels_alone_give_no_metres():
    assert lift_boxes(camera_of(LENS), [(10, 200, 60, 300)], [None]) == [None]
    assert lift_boxes(camera_of(CAMERA | {"pitch_deg": 0}), [(10, 20, 60, 90), (5, 5, 5, 9)], [None] * 2) == [None] * 2


def test_kitti_is_lifted_to_within_4_percent_with_an_honest_uncertainty(shared_data):
    _, shares, held = zip(*(row for sequence in range(8) for row in kitti_box_errors(sequence, step=7)), strict=True)
    assert np.median(shares) < 0.04
    assert np.quantile(shares, 0.9) < 0.105
    assert 0.9 < np.mean(held) < 0.99


def test_cameras_with_no_name_are_told_apart_by_their_files(tmp_path):
    for name in ("north", "south"):
        (tmp_path / f"{name}.yaml").write_text("{fx: 400, cx: 240, cy: 160, height_m: 3}")
        assert read_mounts(tmp_path / f"{name}.yaml")[0].camera.name == name
