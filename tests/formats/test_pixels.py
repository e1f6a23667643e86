"""MOT, COCO and YOLO."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from perception.errors import UnreadableInput
from perception.formats.frame_numbers import frame_numbers
from tests.formats.files import read, write

CAMERA = "{fx: 1000, fy: 1000, cx: 800, cy: 500, width: 1600, height: 1000, height_m: 1.5}"
PLACES = [(10, 2), (12, 2)]


def pixel_box(ahead, left):
    """Left, top, width and height of a person 1.72 m tall, as that camera sees them."""
    return [800 - 1000 * (left + 0.32) / ahead, 500 - 1000 * 0.22 / ahead, 1000 * 0.64 / ahead, 1000 * 1.72 / ahead]


def mot():
    lines = [[frame, 7, *pixel_box(*place), 0.9, -1, -1, -1] for frame, place in zip((1, 3), PLACES, strict=True)]
    return [write("tracks.txt", "\n".join(",".join(map(str, line)) for line in lines))]


def coco():
    images = [{"id": at, "file_name": f"dock_{1 + 2 * at}.jpg", "width": 800, "height": 500} for at in range(2)]
    boxes = [
        {"image_id": at, "category_id": 1, "bbox": [side / 2 for side in pixel_box(*place)], "score": 0.9}
        for at, place in enumerate(PLACES)
    ]
    return [write("coco.json", {"images": images, "annotations": boxes, "categories": [{"id": 1, "name": "person"}]})]


def yolo():
    files = [write("labels/classes.txt", "forklift\nperson\n"), write("labels/dock_10.txt", "")]
    for frame, place in zip((9, 11), PLACES, strict=True):
        left, top, width, height = pixel_box(*place)
        shares = ((left + width / 2) / 1600, (top + height / 2) / 1000, width / 1600, height / 1000)
        files.append(write(f"labels/dock_{frame}.txt", " ".join(map(str, (1, *shares, 0.9)))))
    return files


def yolo_folder():
    return [yolo()[0].parent]


@pytest.mark.parametrize("files", [mot, coco, yolo, yolo_folder])
def test_boxes_in_pixels_become_metres_only_through_a_camera(files):
    camera = write("camera.yaml", CAMERA)
    with pytest.raises(UnreadableInput, match=r"pixels are not metres\. Pass --camera"):
        read(*files())
    with pytest.raises(UnreadableInput, match="Pass --fps"):
        read(*files(), camera=camera)
    rows, warnings = read(*files(), camera=camera, fps=4)
    assert [(seen.x, seen.y) for seen in rows] == [approx(place, abs=0.45) for place in PLACES]
    assert [(seen.label, seen.time_us, seen.confidence) for seen in rows] == [("person", t, 0.9) for t in (0, 500_000)]
    assert all(0.1 < seen.uncertainty < 3 for seen in rows)
    assert warnings == []
    assert read(*files(), camera=camera, fps=4, min_confidence=0.95)[0] == []


def test_mot_ground_truth_has_classes_and_its_sequence_a_frame_rate():
    box = ",".join(map(str, pixel_box(10, 0)))
    write("seq/seqinfo.ini", "[Sequence]\nname=seq\nframeRate=25\nimWidth=1600\nimHeight=1000\n")
    truth = write("seq/gt/gt.txt", f"1,1,{box},1,1,1\n2,1,{box},1,1,0.5\n2,2,{box},0,12,1\n2,3,{box},0,4,1\n")
    rows, _ = read(truth, camera=write("camera.yaml", CAMERA))
    assert [(seen.label, seen.track_id, seen.time_us) for seen in rows] == [
        ("person", "1", 0), ("person", "1", 40_000), ("bicycle", "3", 40_000),
    ]  # fmt: skip


def test_one_image_of_coco_results_is_a_layout():
    results = write("results.json", [{"image_id": 3, "category_id": 1, "bbox": pixel_box(10, 0), "score": 0.5}])
    [seen], _ = read(results, camera=write("camera.yaml", CAMERA), names={1: "person"})
    assert (seen.label, seen.time_us, seen.x) == ("person", None, approx(10, abs=0.45))


def test_a_detectors_faint_guesses_are_not_counted_unless_asked_for():
    guesses = [{"image_id": 3, "category_id": 1, "bbox": pixel_box(10, 0), "score": each} for each in (0.9, 0.02)]
    results, options = write("results.json", guesses), {"camera": write("camera.yaml", CAMERA), "names": {1: "person"}}
    [seen], [warning] = read(results, **options)
    assert (seen.confidence, "under 0.25 are left out" in warning) == (0.9, True)
    assert len(read(results, **options, min_confidence=0)[0]) == 2


def test_boxes_from_larger_images_than_the_cameras_are_refused():
    with pytest.raises(UnreadableInput, match="line 1: its box lies outside the camera's image"):
        read(write("tracks.txt", "1,1,2600,900,80,300,0.9,-1,-1,-1"), camera=write("camera.yaml", CAMERA), fps=1)


def test_a_box_of_absurd_size_is_refused():
    with pytest.raises(UnreadableInput, match="line 1: its box reaches far beyond"):
        read(write("tracks.txt", "1,1,600,400,80,1e30,0.9,-1,-1,-1"), camera=write("camera.yaml", CAMERA), fps=1)


def test_a_yolo_folder_is_read_in_any_letter_case_and_a_score_of_1_is_no_track():
    write("labels/Classes.TXT", "person")
    write("labels/._a.txt", "\0\5")
    labels = write("labels/a.TXT", "0 0.3 0.56 0.04 0.17 1.0\n0 0.6 0.56 0.04 0.17 1.0").parent
    rows, _ = read(labels, camera=write("camera.yaml", CAMERA))
    assert [(seen.label, seen.confidence, seen.track_id) for seen in rows] == [("person", 1, None)] * 2


def test_the_command_loads_a_trackers_file(world, groundgraph):
    options = ("--camera", write("camera.yaml", CAMERA), "--fps", 4, "--start", "2026-03-01T10:00:00Z")
    loaded = json.loads(groundgraph("load", *mot(), *options, "--world", world.name, "--json").stdout)
    assert (loaded["observations"], loaded["entities"], world.counts()) == (2, 1, {"person": 1})


def test_whoever_is_not_in_the_last_frames_has_gone(world):
    folder = yolo()[0].parent
    write("labels/dock_60.txt", "")
    world.load(folder, camera=write("camera.yaml", CAMERA), fps=4, start="2026-03-01T10:00:00Z")
    assert (world.at("2026-03-01T10:00:01Z").counts(), world.counts()) == ({"person": 1}, {})


@given(st.lists(st.integers(0, 999), min_size=1, unique=True), st.sampled_from(["v_{}.txt", "{:06}.jpg", "{}-a.png"]))
def test_frames_keep_the_order_of_their_numbers(numbers, name):
    frames = frame_numbers([name.format(number) for number in numbers])
    assert min(frames) == 0
    assert [number for _, number in sorted(zip(frames, numbers, strict=True))] == sorted(numbers)


MOT_LINES = "1,7,568.5,478,64,172,0.9,-1,-1,-1\n3,7,606.5,481.5,53,143,0.8,-1,-1,-1\n"
MOT_HEADER = "Frame,ID,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\n"


@pytest.mark.parametrize(
    "saved",
    [
        MOT_LINES,
        MOT_LINES.replace(",", "\t"),
        "\ufeffDock, Monday\n\n" + MOT_HEADER + MOT_LINES + ",,,\n",
        (MOT_HEADER + MOT_LINES).replace(",", ";").replace(".", ","),
    ],
)
def test_mot_saved_by_a_spreadsheet_reads_as_the_trackers_file_does(saved):
    options = {"camera": write("camera.yaml", CAMERA), "fps": 4}
    rows, _ = read(write("tracks.csv", saved), **options)
    assert rows == read(write("tracks.txt", MOT_LINES), **options)[0]
    assert [(seen.x, seen.y) for seen in rows] == [approx(place, abs=0.45) for place in PLACES]


def test_columns_that_are_not_mots_are_not_read_as_mots():
    corners = write("tracks.csv", "frame,id,left,top,right,bottom,conf,x,y,z\n" + MOT_LINES)
    with pytest.raises(UnreadableInput, match=r"its columns are .*\"right\""):
        read(corners, format="mot", camera=write("camera.yaml", CAMERA), fps=4)
    [seen], _ = read(write("rows.csv", "label,id,x,y,length,width,height\n1,7,5,4,2,1,1\n"))
    assert (seen.label, seen.x) == ("1", 5)
