import math
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from perception.errors import UnreadableInput
from perception.rows import parse_rows
from perception.source import Source
from tests.perception.loading import read, source, warnings_of, write

EXAMPLES = Path(__file__).parents[2] / "examples" / "sources"
BODY_FROM_SOURCE = {
    "z-up": np.eye(3),
    "y-up": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "camera-optical": np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]]),
}


def test_the_tag_example() -> None:
    tags = Source.from_file(EXAMPLES / "tags.yaml")
    first, second, _ = read(EXAMPLES / "tags.csv", tags)
    assert (tags.name, tags.hold_s, second.label) == ("dock-tags", 5, "person")
    assert (first.id, first.label, first.x, first.confidence) == approx(("0417", "forklift", 12.4, 0.96))
    assert (first.time_us, first.attributes) == (1772439300 * 10**6, {"battery": 3.7})


def test_the_camera_example() -> None:
    first, _, pallet = read(EXAMPLES / "camera.jsonl", Source.from_file(EXAMPLES / "camera.yaml"))
    assert (first.x, first.y, first.z) == approx((11, 4 * math.cos(math.pi / 6), 1))
    assert (first.track_id, first.attributes) == ("4", {"hard_hat": True})
    assert (pallet.track_id, pallet.time_us, pallet.attributes) == (None, 1772439300100000, {})


def test_the_rack_example() -> None:
    rack, _ = read(EXAMPLES / "racks.csv", Source.from_file(EXAMPLES / "racks.yaml"))
    assert (rack.label, rack.x, rack.y, rack.z) == approx(("rack", 14 * 0.3048, 21.75 * 0.3048, None))
    assert rack.size == approx((8 * 0.3048, 3.5 * 0.3048, 16 * 0.3048))


@pytest.mark.parametrize("axes", BODY_FROM_SOURCE)
@pytest.mark.parametrize("origin", ["centre", "corner", "bottom-centre"])
def test_the_corners_of_a_box_land_where_matrices_put_them(axes: str, origin: str) -> None:
    turn = Rotation.from_rotvec([0.3, -1.1, 0.7])
    world_from_source = Rotation.from_euler("ZYX", [40, 25, -10], degrees=True).as_matrix() @ BODY_FROM_SOURCE[axes]
    extents = np.array([4, 2, 1] if axes == "z-up" else [4, 1, 2])
    up = BODY_FROM_SOURCE[axes][2]
    to_centre = {"centre": 0 * up, "corner": extents / 2, "bottom-centre": up / 2}[origin]
    signs = np.array(list(product((-0.5, 0.5), repeat=3)))
    expected = (turn.apply(signs * extents + to_centre) + np.array([1, 2, 3])) @ world_from_source.T + [5, -6, 7]

    frame = {"axes": axes, "position": [5, "-600 cm", 7], "yaw_deg": 40, "pitch_deg": 25, "roll_deg": -10}
    row = {"label": "a", "x": 1, "y": 2, "z": 3, "length": 4, "width": 2, "height": 1}
    quaternion = dict(zip(("qx", "qy", "qz", "qw"), turn.as_quat().tolist(), strict=True))
    [box] = parse_rows([row | quaternion], source(frame=frame, origin=origin))

    assert box.rotation and box.size == (4, 2, 1)
    found = Rotation.from_quat(box.rotation, scalar_first=True).apply(signs * box.size) + np.array(box[1:4])
    assert np.array(sorted(found.tolist())) == approx(np.array(sorted(expected.tolist())))


def test_a_headerless_table_in_a_cameras_frame() -> None:
    layout = source(
        header=["frame", "label", "height", "width", "length", "x", "y", "z", "rotation_y"],
        delimiter="space",
        columns={"time": "frame", "yaw_rad": "rotation_y", "facing_rad": "rotation_y"},
        units={"time": "0.1 s"},
        labels={"DontCare": None},
        origin="bottom-center",
        frame={"axes": "camera-optical", "position": [0, 0, 1.65]},
    )
    [car] = read(write("a.txt", f"3 DontCare -1 -1 -1 0 0 0 0\n3 Car 1.5 1.6 4 2 1.65 10 {-math.pi / 2}\n"), layout)
    assert (car.x, car.y, car.z, car.facing_deg, car.time_us) == approx((10, -2, 0.75, 0, 300_000))
    assert car.rotation == approx((1, 0, 0, 0))


def test_a_thing_with_no_height_stands_on_the_floor_unless_the_sensor_is_tilted() -> None:
    row = {"label": "a", "x": 1, "z": 2, "facing_deg": 30}
    [seen] = parse_rows([row], source(frame={"axes": "y-up", "position": [0, 0, 3]}))
    assert (seen.x, seen.y, seen.z, seen.facing_deg) == approx((1, -2, None, 30))
    with pytest.raises(UnreadableInput, match='no column "y"'):
        parse_rows([row], source(frame={"axes": "y-up", "pitch_deg": 10}))


def test_a_box_from_two_corners() -> None:
    paths = {f"{axis}_{end}": f"{end}[{index}]" for index, axis in enumerate("xyz") for end in ("min", "max")}
    corners = source(columns=paths, units={"distances": "cm"})
    [box] = parse_rows([{"label": "a", "min": [0, 100, 0], "max": [400, 300, 100]}], corners)
    assert (*box[1:5], box.attributes) == (2, 2, 0.5, (4, 2, 1), {})
    with pytest.raises(UnreadableInput, match="check their order"):
        parse_rows([{"label": "a", "min": [5, 0, 0], "max": [4, 3, 1]}], corners)


def test_a_path_that_leads_nowhere_is_reported() -> None:
    path = write("a.json", '[{"label": "a", "x": 1, "y": 2, "box": {"h": 1}}]')
    assert 'no row has "box.hh"' in warnings_of(path, source(columns={"height": "box.hh"}))[0]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"colums": {}}, 'source.yaml: "colums" is not a key here. Did you mean "columns"'),
        ({"frame": {"axis": "y-up"}}, 'source.yaml, frame: "axis" is not a key here. Did you mean "axes"'),
        ({"frame": {"quaternion": [0, 0, 0, 1]}}, "order"),
        ({"units": {"x": "px"}}, "not a unit"),
        ({"hold": 2}, "source.yaml, hold: .* has no unit"),
        ({"timezone": "Mars"}, "not known"),
        ({"columns": {"z": "a"}, "constants": {"z": 0}}, "given twice"),
        ({"columns": {"z": "hieght"}}, 'no column "hieght".*Did you mean "height'),
        ({"columns": {"yaw": "heading"}}, "no known unit"),
        ({"columns": {"x": "u (px)"}}, "no known unit"),
        ({"units": {"size": "mm"}}, "says cm, but the source file says"),
        ({"constants": {"length": -1}}, "constant length: length is negative"),
    ],
)
def test_a_bad_source_is_refused_with_its_cause(settings: dict[str, Any], cause: str) -> None:
    with pytest.raises(UnreadableInput, match=cause):
        read(write("a.csv", "label,x,y,heading,height_cm,u (px)\na,1,2,3,4,5"), source(**settings))
