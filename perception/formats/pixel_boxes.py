"""What MOT, COCO and YOLO share: boxes in an image, which only a camera can turn into metres."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from perception.errors import UnreadableInput
from perception.fields import POSITION, SIZE
from perception.formats.reading import Reading, Row, scores_as_cells
from perception.vision.camera import Camera
from perception.vision.camera_file import read_mounts
from perception.vision.lifting import PixelBox, lift_boxes

_AT_ONCE = 1024
_LEAST_UNTRACKED = 0.25
_MOST_OUTSIDE = 0.1
_OFF_CENTRE = 1.25
_MOST_IMAGES_OFF = 100


class Boxed(NamedTuple):
    place: str
    number: int
    label: str
    box: PixelBox
    score: float | None
    cells: Mapping[str, Any]


def camera_of(reading: Reading, kind: str) -> Camera:
    if (file := reading.options.get("camera")) is None:
        raise UnreadableInput(
            f"{reading.path}: it reads as {kind}, whose boxes are in pixels, and pixels are not metres. Pass --camera "
            "FILE. If it is a table with no header, name its columns in a source file."
        )
    mount, *others = read_mounts(Path(file))
    if others or not mount.is_placed or mount.moving or mount.pose:
        raise UnreadableInput(
            f"{file}: {kind} needs one camera that stands still, and says where: with height_m, world_from_camera or "
            "floor_points. For several or moving cameras, give their images to `groundgraph perceive`."
        )
    return mount.camera


def clock_of(reading: Reading, frames: Collection[int]) -> Callable[[int], int | None]:
    """One image is a layout, unless it is given a time."""
    if len(frames) > 1 or reading.options.get("fps") is not None:
        time_of = reading.frame_clock(None)
        reading.setting().last_frame_us = time_of(max(frames, default=0))
        return time_of
    return lambda _: reading.start_us


def lifted_rows(reading: Reading, camera: Camera, boxes: Sequence[Boxed]) -> Iterator[Row]:
    _refuse_if_of_other_images(reading, camera, boxes)
    wanted = iter(_believed(reading, boxes))
    while chunk := list(islice(wanted, _AT_ONCE)):
        sizes = [reading.sizes(each.label) for each, _ in chunk]
        for (each, score), lifted in zip(
            chunk, lift_boxes(camera, [each.box for each, _ in chunk], sizes), strict=True
        ):
            if lifted is None:
                reading.warn(
                    f'Some boxes of "{each.label}" are left out: they are empty, or their distance cannot be told. '
                    "Check the camera file, or give that label a size with `groundgraph labels`."
                )
                continue
            figures = (*lifted.centre, *lifted.size, lifted.yaw_deg, lifted.uncertainty)
            names = (*POSITION, *SIZE, "yaw_deg", "uncertainty")
            cells = {name: round(figure, 4) for name, figure in zip(names, figures, strict=True)}
            yield Row(
                each.place,
                each.number,
                {"label": each.label, "lifted_by": lifted.means, **cells, **score, **each.cells},
            )


def _believed(reading: Reading, boxes: Sequence[Boxed]) -> list[tuple[Boxed, dict[str, float]]]:
    """A detector's results hold its every guess, for scoring. A tracker has vouched for those that it kept."""
    stated = reading.options.get("min_confidence")

    def least_for(box: Boxed) -> float:
        return stated if stated is not None else _LEAST_UNTRACKED if box.cells.get("track_id") in (None, -1) else 0

    scored = zip(boxes, scores_as_cells([each.score for each in boxes]), strict=True)
    believed = [(each, score) for each, score in scored if score.get("confidence", 1) >= least_for(each)]
    if stated is None and len(believed) < len(boxes):
        reading.warn(
            f"{reading.path}: boxes that score under {_LEAST_UNTRACKED} are left out. --min-confidence 0 keeps them."
        )
    return believed


def _refuse_if_of_other_images(reading: Reading, camera: Camera, boxes: Sequence[Boxed]) -> None:
    width, height = camera.size or (2 * _OFF_CENTRE * camera.cx, 2 * _OFF_CENTRE * camera.cy)
    if wild := next((each for each in boxes if max(map(abs, each.box)) > _MOST_IMAGES_OFF * max(width, height)), None):
        raise UnreadableInput(
            f"{wild.place} {wild.number}: its box reaches far beyond the image. Correct or remove it."
        )
    outside = [each for each in boxes if each.box[0] >= width or each.box[1] >= height]
    if len(outside) > _MOST_OUTSIDE * len(boxes):
        raise UnreadableInput(
            f"{outside[0].place} {outside[0].number}: its box lies outside the camera's image, as {len(outside):,} of "
            f"{len(boxes):,} do. Give {reading.options['camera']} the lens of the images in which they were found."
        )
