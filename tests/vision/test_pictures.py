import json
import math
import struct
import zlib
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import ExifTags, Image
from pytest import approx

from graph_service.errors import BadInput, Unavailable
from perception.vision import detection
from perception.vision.pictures import open_picture
from tests.vision.scenes import CAMERA, FOCAL, HEIGHT, LENS, WIDTH, Thing, pose, render

pytestmark = pytest.mark.usefixtures("painted")

ANN, CHAIR = Thing("person", 7, 1.5), Thing("chair", 6, -1.5)


def assert_found(world, *things, within_m=0.35):
    entities = list(world.entities())
    assert sorted(each.label for each in entities) == sorted(each.label for each in things)
    for thing in things:
        entity = min(entities, key=lambda each: math.dist(each.position, thing.centre))
        assert entity.label == thing.label
        assert math.dist(entity.position, thing.centre) <= min(within_m, entity.uncertainty)


def exif_of(**tags):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif).update({ExifTags.Base[name]: value for name, value in tags.items()})
    return exif


def test_a_picture_becomes_entities_in_metres_and_a_preview(world, photo, tmp_path):
    image = photo(ANN, CHAIR)
    seen = world.perceive(image, camera=CAMERA, preview=tmp_path / "check.png")
    assert (seen.observations, seen.entities, seen.pictures) == (2, 2, 1)
    assert seen.cameras[0].coverage["camera"]["pitch_deg"] == 20
    assert_found(world, ANN, CHAIR)
    assert Image.open(tmp_path / "check.png").width > 2 * WIDTH

    before = list(world.export())
    world.perceive(image, camera=CAMERA, preview=tmp_path / "check.png")
    assert list(world.export()) == before
    with pytest.raises(BadInput, match="is not a preview"):
        world.perceive(image, camera=CAMERA, preview=image)


def test_images_as_people_save_them_open_alike(tmp_path):
    image, turned = render([ANN, CHAIR])[0], Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    image.rotate(90, expand=True).save(tmp_path / "turned.jpg", exif=turned, quality=98)
    image.convert("CMYK").save(tmp_path / "cmyk.jpg", quality=98)
    image.convert("RGBA").save(tmp_path / "alpha.png")
    image.convert("LA").save(tmp_path / "grey.png")
    Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 16).save(tmp_path / "12-bit.png")
    for path in tmp_path.iterdir():
        opened = open_picture(path).image
        assert (opened.mode, opened.size) == ("RGB", image.size)
        assert np.corrcoef(np.ravel(opened.convert("L")), np.ravel(image.convert("L")))[0, 1] > 0.98, path.name


def test_bad_images_are_refused_by_name_and_the_rest_go_on(world, photo, tmp_path):
    good = photo(CHAIR)
    header = b"IHDR" + struct.pack(">II5B", 9_500, 9_000, 8, 2, 0, 0, 0)
    huge = good.read_bytes()[:12] + header + struct.pack(">I", zlib.crc32(header)) + good.read_bytes()[33:]
    for name, content in {"cut.png": good.read_bytes()[:900], "text.jpg": b"hello", "huge.png": huge}.items():
        (tmp_path / name).write_bytes(content)
    bad = [tmp_path / name for name in ("cut.png", "text.jpg", "huge.png", "missing.png")]
    seen = world.perceive(*bad[:2], good, *bad[2:], camera=CAMERA)
    assert [each.reason.partition(": ")[0] for each in seen.refused] == list(map(str, bad))
    assert "80 million pixels" in seen.refused[2].reason
    assert_found(world, CHAIR)
    with pytest.raises(BadInput, match=r"text\.jpg"):
        world.perceive(bad[1], camera=CAMERA)


def test_exif_gives_the_lens_and_the_time_and_without_it_pixels_are_refused(world, photo):
    level, far = pose(height_m=1.5, pitch_deg=0), Thing("person", 9, 1)
    with pytest.raises(BadInput, match="pixels give no metres"):
        world.perceive(photo(far, pose=level))
    exif = exif_of(
        FocalLengthIn35mmFilm=round(FOCAL * math.hypot(36, 24) / math.hypot(WIDTH, HEIGHT)),
        DateTimeOriginal="2026:03:03 10:00:00",
        OffsetTimeOriginal="+01:00",
    )
    image = photo(far, pose=level, name="phone.jpg", exif=exif, quality=95)
    world.perceive(image)
    assert_found(world, far._replace(lift=-1.5), within_m=0.8)
    assert next(world.entities()).last_seen == datetime(2026, 3, 3, 9, tzinfo=UTC)
    with pytest.raises(BadInput, match="nothing says where this camera stands"):
        world.perceive(image)


def test_a_label_that_no_detector_can_know_is_an_error_and_not_a_zero(world, photo, painted, monkeypatch, tmp_path):
    image = photo(Thing("truck", 14, 0))
    with pytest.raises(BadInput, match='cannot find "forklift"'):
        world.perceive(image, camera=CAMERA, labels=["person", "forklift"], detector=painted)
    monkeypatch.setattr(detection, "FLORENCE", str(tmp_path))
    with pytest.raises(Unavailable, match=r'(?s)cannot find "pallet".*use the detector detr'):
        world.perceive(image, camera=CAMERA, labels=["pallet"])
    assert world.perceive(image, camera=CAMERA, labels=["Lorries", "pedestrian"]).labels == ["truck", "person"]


def test_a_later_picture_removes_only_what_it_could_have_found(world, photo, table):
    box = {"length": 0.5, "width": 0.5, "height": 0.9}
    surveyed = [
        {"id": "pallet", "label": "pallet", "x": 8, "y": -3},
        {"id": "gone", "label": "chair", "x": 5, "y": 0},
        {"id": "behind the camera", "label": "chair", "x": -5, "y": 0},
        {"id": "too far to make out", "label": "chair", "x": 30, "y": 0},
    ]
    world.load(table(row | box for row in surveyed))
    world.perceive(photo(Thing("person", 2.8, 1)), photo(ANN), camera=CAMERA)
    assert [each.id for each in world.entities() if each.label != "person"] == [
        "behind the camera",
        "pallet",
        "too far to make out",
    ]
    assert [each.position[:2] for each in world.entities("person")] == [approx(ANN.centre[:2], abs=0.4)]


def test_a_dark_picture_removes_nothing_and_counts_nothing(world, photo, tmp_path):
    dark = np.random.default_rng(0).integers(0, 12, (HEIGHT, WIDTH, 3), np.uint8)
    dark[8:14, 8:120] = 255
    Image.fromarray(dark).save(tmp_path / "night.png")
    seen = world.perceive(photo(CHAIR), tmp_path / "night.png", camera=CAMERA)
    assert "night.png: is blank or too dark" in seen.warnings[0]
    assert_found(world, CHAIR)
    assert world.ask("How many chairs are there?", attachments=[tmp_path / "night.png"]).answer is None


def test_a_folders_photo_that_cannot_be_read_is_named(world, photo, tmp_path):
    photo(CHAIR, name="saved.jfif", quality=95)
    (tmp_path / "IMG_1.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    assert ["IMG_1.HEIC" in each.reason for each in world.perceive(tmp_path, camera=CAMERA).refused] == [True]
    assert_found(world, CHAIR)


def test_looking_for_one_kind_of_vehicle_is_not_looking_for_vehicles(world, photo, monkeypatch):
    monkeypatch.setattr(detection, "fixed_labels", lambda _: ["person", "car", "truck", "stop sign"])
    world.add_rules([{"name": "clear", "every": "person", "must": {"keep": "3 m", "from": "vehicle"}}])
    world.perceive(photo(ANN), camera=CAMERA, labels=["person", "car"])
    assert (world.ask("How many vehicles are there?").answer, len(world.check().unknown)) == (None, 1)
    world.perceive(photo(ANN), camera=CAMERA)
    assert (world.ask("How many vehicles are there?").answer, world.check().unknown) == (0, [])
    assert world.ask("How many signs are there?").answer is None
    world.observe([{"label": "stop sign", "x": 30, "y": 30}])
    assert world.ask("How many signs are there?").confidence < 0.8


def test_rules_and_answers_use_the_uncertainty(world, photo):
    world.add_rules([{"name": "clear", "every": "person", "must": {"keep": "2.6 m", "from": "chair"}}])
    world.perceive(photo(ANN, CHAIR), camera=CAMERA)
    assert (len(world.check().violations), len(world.check().unknown)) == (0, 1)
    sure, unsure = (world.ask(f"How many people are within {limit} m of the chair?") for limit in (6, 2.7))
    assert (sure.answer, sure.confidence > 0.9, unsure.confidence < 0.8) == (1, True, True)
    assert world.ask("How far is the person from the chair?").confidence < 0.8


def test_what_was_not_looked_for_is_neither_absent_nor_safe(world, photo):
    world.add_rules([{"name": "clear", "every": "person", "must": {"keep": "3 m", "from": "forklift"}}])
    world.perceive(photo(ANN), camera=CAMERA)
    assert [world.ask(f"How many {label} are there?").answer for label in ("forklifts", "chairs")] == [None, 0]
    assert ['looked for "forklift"' in each.explanation for each in world.check().unknown] == [True]
    world.observe([{"id": "f1", "label": "forklift", "x": 30, "y": 0, "length": 2, "width": 1, "height": 2}])
    assert world.check().unknown == []


def test_a_question_about_a_picture_can_measure_from_its_camera(world, photo, tmp_path):
    (tmp_path / "camera.yaml").write_text(json.dumps(CAMERA))
    files = [photo(ANN, Thing("person", 13, -2)), tmp_path / "camera.yaml"]
    assert world.ask("How many people are within 10 m of the camera in this image?", attachments=files).answer == 1


def test_two_cameras_see_one_entity_and_place_it_better_than_either(new_world, photo):
    things, side = [ANN, Thing("person", 8.5, 0), CHAIR], {"x": 7.5, "y": -8, "yaw_deg": 90}
    files = [photo(*things, name="dock.png"), photo(*things, pose=pose(**side), name="dock_side-1.png")]
    cameras = CAMERA | {"cameras": {"dock": {}, "dock_side": side}}
    alone, both = new_world(), new_world()
    alone.perceive(files[0], camera=cameras)
    seen = both.perceive(*files, photo(name="stray.png"), camera=cameras)
    assert [(each.camera, each.pictures) for each in seen.cameras] == [("dock", 1), ("dock_side", 1)]
    assert "is not from exactly one of the cameras" in seen.refused[0].reason
    assert_found(both, *things, within_m=0.2)
    assert sum(each.uncertainty for each in both.entities()) < sum(each.uncertainty for each in alone.entities())


def test_a_depth_scan_in_any_frame_gives_each_chair_once_whatever_its_size(world, tmp_path):
    chairs = [Thing("chair", 4, y, scale) for y, scale in ((-0.9, 0.75), (0, 1), (0.9, 1.2))]
    tilted = np.array([[1, 0, 0, 0], [0, 0, -1, 7], [0, 1, 0, 0], [0, 0, 0, 1]])
    for number, y in enumerate(np.linspace(-0.5, 0.5, 5)):
        phantom = [Thing("chair", 6.5, 3.0)] if number == 4 else []
        image, depth = render(chairs + phantom, at := pose(y=y, height_m=1.6))
        image.save(tmp_path / f"{number}.color.png")
        Image.fromarray((depth * 1000).astype(np.uint16)).save(tmp_path / f"{number}.depth.png")
        np.savetxt(tmp_path / f"{number}.pose.txt", tilted @ at)
    camera = LENS | {"depth": "{stem}.depth.png", "pose": "{stem}.pose.txt", "up": "auto"}
    seen = world.perceive(tmp_path, camera=camera, masks=False)
    assert (seen.pictures, seen.refused) == (5, [])
    assert_found(world, *chairs, within_m=0.15)

    with pytest.raises(BadInput, match="which was not sent"):
        world.perceive(tmp_path / "0.color.png", camera=camera, only_these_files=True)


def test_lidar_places_a_thing_of_no_known_size_off_the_floor(world, photo, tmp_path):
    kiosk = Thing("kiosk", 9, 0, lift=0.8)
    across, down = np.meshgrid(np.arange(0, WIDTH, 4), np.arange(0, HEIGHT, 10))
    depth = render([kiosk])[1][down, across]
    sweep = np.stack([depth, depth * (WIDTH / 2 - across) / FOCAL, depth * (HEIGHT / 2 - down) / FOCAL, depth], axis=-1)
    sweep.astype("<f4").tofile(tmp_path / "a.bin")
    mounted = {"lidar": "{name}.bin", "camera_from_lidar": [[0, -1, 0, 0], [0, 0, -1, 0], [1, 0, 0, 0]]}
    world.perceive(photo(kiosk, name="a.png"), camera=CAMERA | mounted, masks=False)
    assert_found(world, kiosk)
    assert next(world.entities()).attributes["lifted_by"] == "lidar"


def test_a_carried_camera_finds_its_own_poses_from_the_floor(world, photo, tmp_path):
    chairs = [Thing("chair", 7, 1), Thing("chair", 8, -1)]
    files = [photo(*chairs, pose=pose(x=0.6 * step, y=0.3 * step, yaw_deg=-3 * step)) for step in range(3)]
    Image.new("RGB", (WIDTH, HEIGHT)).save(tmp_path / "dark.png")
    seen = world.perceive(*files, tmp_path / "dark.png", camera=CAMERA | {"moving": True})
    assert seen.cameras[0].coverage["camera"]["position"] == approx((1.2, 0.6, 3), abs=0.1)
    assert "shares too little" in seen.refused[0].reason
    assert_found(world, *chairs)
