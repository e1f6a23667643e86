"""How well images become metres, on KITTI, nuScenes and 7-Scenes. About 6 minutes on 2 cores.

python -m benchmarks.perception [boxes|tracking|kitti|nuscenes|kitchen|poses|time]...
"""

import json
import math
import shutil
import sys
from collections import Counter, defaultdict
from itertools import combinations
from tempfile import TemporaryDirectory
from typing import NamedTuple
from uuid import uuid4

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.harness import SHARED_DATA, own_database, show
from graph_service import World
from graph_service.scene.perceiving import knowledge_of
from graph_service.scene.vocabulary import vocabulary_with
from perception.vision.camera import transformed
from perception.vision.camera_file import parse_mounts
from perception.vision.depth import read_depth
from perception.vision.lifting import lift_boxes
from perception.vision.observer import Sighting
from perception.vision.pictures import open_picture
from perception.vision.poses import estimate_poses
from perception.vision.tracking import Tracker

KITTI, IMAGES = SHARED_DATA / "tracks" / "kitti", SHARED_DATA / "images"
KITCHEN = IMAGES / "seven_scenes"
KITCHEN_LENS = {"fx": 585, "fy": 585, "cx": 320, "cy": 240}
KNOWLEDGE = knowledge_of(vocabulary_with("{}"))
WITHIN_M = 40
KITTI_EYE = np.array([0, 0, 1.65])
VEHICLES = {"car", "van", "truck", "bus", "trailer", "construction_vehicle"}


class Truth(NamedTuple):
    label: str
    centre: np.ndarray
    frame: int = 0
    track: int = 0
    box: tuple = ()
    is_scored: bool = True


def kitti_camera(sequence):
    lines = (KITTI / "calib" / f"{sequence:04}.txt").read_text().splitlines()
    projection = np.array(next(line for line in lines if line.startswith("P2")).split()[1:], float).reshape(3, 4)
    (fx, _, cx), (_, fy, cy), _ = projection[:, :3].tolist()
    offset = np.linalg.solve(projection[:, :3], projection[:, 3])
    return {"fx": fx, "fy": fy, "cx": cx, "cy": cy, "height_m": float(KITTI_EYE[2])}, offset


def kitti_truth(sequence):
    """Those scored are within 40 m, not cut by the image's edge, and at most partly hidden."""
    _, offset = kitti_camera(sequence)
    for line in (KITTI / "label" / f"{sequence:04}.txt").read_text().splitlines():
        frame, track, kind, *numbers = line.split()
        truncated, occluded, _, *box, height, _, _, x, y, z, _ = map(float, numbers)
        if kind not in ("DontCare", "Misc"):
            right, down, ahead = np.array([x, y - height / 2, z]) + offset
            is_scored = truncated == 0 and occluded <= 1 and math.hypot(right, down, ahead) <= WITHIN_M
            centre = KITTI_EYE + np.array([ahead, -right, -down])
            yield Truth(kind.lower(), centre, int(frame), int(track), tuple(box), is_scored)


def kitti_lifted(sequence, truths):
    camera = parse_mounts(kitti_camera(sequence)[0], "KITTI")[0].camera.for_image(1242, 375)
    return lift_boxes(camera, [each.box for each in truths], [KNOWLEDGE.size_of(each.label) for each in truths])


def kitti_box_errors(sequence, step=1):
    """For each true box: its label, the error as a share of range, and whether the uncertainty held the truth."""
    truths = [each for each in kitti_truth(sequence) if each.is_scored][::step]
    for truth, lifted in zip(truths, kitti_lifted(sequence, truths), strict=True):
        error = math.dist(lifted.centre, truth.centre)
        yield truth.label, error / math.dist(truth.centre, KITTI_EYE), error <= lifted.uncertainty


def summary(shares, held):
    median, high = np.percentile(shares, [50, 90])
    return f"{median:.1%}, {high:.1%}; uncertainty holds {np.mean(held):.1%} of {len(shares):,}"


def boxes(_):
    rows = {sequence: list(kitti_box_errors(sequence)) for sequence in range(8)}
    for name, sequences in (("0 to 3", range(4)), ("4 to 7", range(4, 8)), ("0 to 7", range(8))):
        _, shares, held = zip(*(row for sequence in sequences for row in rows[sequence]), strict=True)
        show(f"KITTI {name}, true boxes: median, 90th percentile", summary(shares, held))
    for label in ("car", "pedestrian"):
        _, shares, held = zip(*(row for each in rows.values() for row in each if row[0] == label), strict=True)
        show(f"  {label}", summary(shares, held))


def tracking(_):
    """True boxes without their ids, from a camera whose own motion is not told, which is the harder case."""
    for step in (1, 5):
        pairs = Counter()
        for sequence in range(8):
            truths = [each for each in kitti_truth(sequence) if each.frame % step == 0 and each.is_scored]
            frames, tracker = defaultdict(list), Tracker(KNOWLEDGE.top_speed_of)
            for truth, lifted in zip(truths, kitti_lifted(sequence, truths), strict=True):
                frames[truth.frame].append(Sighting(truth.label, lifted, None, str(truth.track), {}))
            for frame, sightings in frames.items():
                pairs.update(
                    (sequence, each.camera, track) for track, each in tracker.follow(sightings, frame * 100_000)
                )
        rows, columns = (sorted({(key[0], key[side]) for key in pairs}) for side in (1, 2))
        counts = np.array([[pairs[(*row, column[1])] * (row[0] == column[0]) for column in columns] for row in rows])
        kept = counts[linear_sum_assignment(counts, maximize=True)].sum()
        show(f"KITTI tracks at {10 // step} Hz: IDF1", f"{kept / counts.sum():.3f}")


def matched(truths, entities, eye):
    """One to one, among those of a like kind that lie on the truth's bearing and within a third of its range."""

    def cost(truth, entity):
        kinds = {truth.label, {"person": "pedestrian"}.get(entity.label, entity.label)}
        seen, real = np.subtract(entity.position, eye), truth.centre - eye
        aside = np.linalg.norm(np.cross(seen / np.linalg.norm(seen), real))
        error = math.dist(entity.position, truth.centre)
        return (
            error if (len(kinds) == 1 or kinds <= VEHICLES) and aside < 2 and error < np.linalg.norm(real) / 3 else 1e3
        )

    costs = np.array([[cost(truth, entity) for entity in entities] for truth in truths])
    return [
        (truths[row], entities[at])
        for row, at in zip(*linear_sum_assignment(costs), strict=True)
        if costs[row, at] < 1e3
    ]


def kitti_detected(world, frame):
    """As `kitti_box_errors`, for the things that DETR found; and how many there were to find."""
    world.perceive(IMAGES / "kitti_0001" / f"{frame:06}.png", camera=kitti_camera(1)[0], describe=False)
    truths = [each for each in kitti_truth(1) if each.frame == frame]
    pairs = [(truth, entity) for truth, entity in matched(truths, list(world.entities()), KITTI_EYE) if truth.is_scored]
    errors = [(math.dist(truth.centre, entity.position), truth, entity) for truth, entity in pairs]
    rows = [
        (error / math.dist(truth.centre, KITTI_EYE), error <= entity.uncertainty) for error, truth, entity in errors
    ]
    return rows, sum(each.is_scored for each in truths)


def kitti(new_world):
    results = [kitti_detected(new_world(), frame) for frame in (10, 15, 20)]
    rows = [row for each, _ in results for row in each]
    show("KITTI with DETR: found", f"{len(rows)} of {sum(count for _, count in results)}")
    show("  median, 90th percentile", summary(*zip(*rows, strict=True)))


def nuscenes(new_world):
    folder = IMAGES / "nuscenes"
    infos = json.loads((folder / "infos.json").read_text())
    [sample], names = infos["data_list"], {number: name for name, number in infos["metainfo"]["categories"].items()}
    ego_from_lidar = np.array(sample["lidar_points"]["lidar2ego"])
    truths = [
        Truth(names.get(each["bbox_label"], "other"), transformed(ego_from_lidar, each["bbox_3d"][:3]))
        for each in sample["instances"]
    ]
    eye = ego_from_lidar[:3, 3]
    near = [each for each in truths if math.dist(each.centre, eye) <= WITHIN_M]
    findable = [each for each in near if each.label in {*VEHICLES, "pedestrian", "bicycle", "motorcycle"}]
    for has_lidar in (True, False):
        cameras = {
            name: {
                "camera_matrix": each["cam2img"],
                "world_from_camera": ego_from_lidar @ np.linalg.inv(each["lidar2cam"]),
            }
            | (
                {"lidar": sample["lidar_points"]["lidar_path"], "camera_from_lidar": each["lidar2cam"]}
                if has_lidar
                else {}
            )
            for name, each in sample["images"].items()
        }
        world = new_world()
        world.perceive(folder, camera={"cameras": cameras}, describe=False)
        entities = list(world.entities())
        pairs = [
            (truth, entity)
            for truth, entity in matched(truths, entities, eye)
            if math.dist(truth.centre, eye) <= WITHIN_M
        ]
        errors = np.array([math.dist(truth.centre, entity.position) for truth, entity in pairs])
        held = np.sum(errors <= [entity.uncertainty for _, entity in pairs])
        figure = f"{len(pairs)} of {len(findable)}, {np.median(errors):.2f} m; uncertainty holds {held}"
        show(f"nuScenes within 40 m, {'with' if has_lidar else 'without'} lidar: found, median error", figure)
        lenses = [mount.camera for mount in parse_mounts({"cameras": cameras}, "nuScenes")]
        shared = [
            truth for truth, _ in matched(truths, entities, eye) if sum(_shows(camera, truth) for camera in lenses) > 1
        ]
        spare = [entity for entity in entities if all(entity is not used for _, used in matched(truths, entities, eye))]
        doubled = len(matched(shared, spare, eye)) if shared and spare else 0
        show("  at any range, found and in two views; with a second entity", f"{len(shared)}; {doubled}")


def _shows(camera, truth):
    """Give or take a metre, since a part of it is enough."""
    (across, _), depth = camera.project(truth.centre)
    return bool(-camera.fx / depth < across < 1600 + camera.fx / depth)


def kitchen(new_world):
    world = new_world()
    camera = KITCHEN_LENS | {"depth": "{stem}.depth.png", "pose": "{stem}.pose.txt", "up": "auto"}
    seen = world.perceive(KITCHEN, camera=camera, labels=["chair"], describe=False)
    chairs = list(world.entities("chair"))
    apart = min(math.dist(a.position, b.position) for a, b in combinations(chairs, 2))
    show(f"7-Scenes, {seen.pictures} frames: chairs; the nearest two centres", f"{len(chairs)}; {apart:.2f} m apart")


def poses(new_world):
    moving = kitti_camera(1)[0] | {"moving": True}
    seen = new_world().perceive(IMAGES / "kitti_0001", camera=moving, describe=False)
    latitudes, longitudes = np.radians(np.loadtxt(KITTI / "oxts" / "0001.txt")[[10, 20], :2].T)
    driven_m = 6_378_137 * math.hypot(np.ptp(latitudes), np.ptp(longitudes) * math.cos(latitudes[0]))
    found_m = math.dist(seen.cameras[0].coverage["camera"]["position"], KITTI_EYE)
    show(
        f"KITTI poses from {seen.pictures} images alone: distance found, and by GPS",
        f"{found_m:.1f} m, {driven_m:.1f} m",
    )

    paths = sorted(KITCHEN.glob("*.color.jpg"))
    true = [np.loadtxt(str(path).replace("color.jpg", "pose.txt")) for path in paths]
    first = parse_mounts(KITCHEN_LENS | {"world_from_camera": true[0], "up": "auto"}, "7-Scenes")[0].camera
    depths = [read_depth(path.with_name(path.name.replace("color.jpg", "depth.png"))) for path in paths]
    found = estimate_poses([open_picture(path).image for path in paths], first, depths)
    pairs = [(camera, pose) for camera, pose in zip(found[1:], true[1:], strict=True) if camera]
    errors = np.array([math.dist(camera.position, pose[:3, 3]) for camera, pose in pairs])
    held = np.sum(errors <= [camera.position_doubt_m for camera, _ in pairs])
    figure = f"{len(pairs)} of {len(paths) - 1}, {np.median(errors):.2f} m, {errors.max():.2f} m; doubt holds {held}"
    show("7-Scenes poses from depth: found, median and worst error", figure)


def time(new_world):
    camera = kitti_camera(1)[0]
    with TemporaryDirectory() as folder:
        for number, image in enumerate(sorted((IMAGES / "kitti_0001").iterdir()) * 4):
            shutil.copy(image, f"{folder}/{number}.png")
        for _ in range(4):  # the first three load the model, and warm Neo4j up
            seen = new_world().perceive(folder, camera=camera, describe=False)
    show("An image: DETR", f"{1000 * seen.model_seconds / seen.pictures:.0f} ms")
    for what, seconds in (("decoding and lifting", seen.own_seconds), ("matching and writing", seen.write_seconds)):
        show(f"  {what}", f"{1000 * seconds / seen.pictures:.0f} ms, {seconds / seen.model_seconds:.1%} of that")


def run(database, names):
    for part in (boxes, tracking, kitti, nuscenes, kitchen, poses, time):
        if not names or part.__name__ in names:
            part(lambda: World(f"perception-{uuid4().hex[:8]}", database))


if __name__ == "__main__":
    with own_database() as opened:
        run(opened, sys.argv[1:])
