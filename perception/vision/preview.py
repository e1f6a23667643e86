"""A picture to check a camera by: boxes and distances on its images, beside a plan of what was found."""

import math
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageFont

from perception.errors import UnreadableInput
from perception.geometry import rotate, yaw_quaternion
from perception.vision.camera import Array
from perception.vision.drawing import caption, colour_of, with_boxes
from perception.vision.lifting import Lifted, PixelBox
from perception.vision.moments import Moment
from perception.vision.observer import View
from perception.vision.pictures import opened_image

_MARK = "Groundgraph preview"
_MOST_VIEWS = 6
_IMAGES_PX, _PLAN_PX, _MARGIN_PX = 1200, 640, 44


def check_destination(path: Path) -> None:
    """A preview replaces only an earlier preview: `--preview *.jpg` must not cost the first photo."""
    if path.exists():
        with opened_image(path) as image:
            if image.getexif().get(ExifTags.Base.Software) != _MARK:
                raise UnreadableInput(f"{path}: exists, and is not a preview. Name another file for the preview.")
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg") or not path.parent.is_dir():
        raise UnreadableInput(f"{path}: a preview must be a .png or .jpg file, in a folder that exists.")


def write_preview(moment: Moment, path: Path) -> None:
    views = moment.views[:: math.ceil(len(moment.views) / _MOST_VIEWS)]
    labels = sorted(
        {each.label for view in moment.views for each in view.sightings} | {t.label for _, t in moment.things}
    )
    columns = 1 if len(views) == 1 else 2
    tiles = [_annotated(view, labels, _IMAGES_PX // columns) for view in views]
    width, height = max(tile.width for tile in tiles), max(tile.height for tile in tiles)
    size = (columns * width + _PLAN_PX, max(_PLAN_PX, height * math.ceil(len(tiles) / columns)))
    sheet = Image.new("RGB", size, "white")
    for place, tile in enumerate(tiles):
        sheet.paste(tile, (place % columns * width, place // columns * height))
    sheet.paste(_plan(moment, labels), (columns * width, 0))
    mark = Image.Exif()
    mark[ExifTags.Base.Software] = _MARK
    sheet.save(path, exif=mark, quality=92)


def _annotated(view: View, labels: list[str], side_px: int) -> Image.Image:
    image = view.shot.picture.image
    scale = image.width / (view.camera.size or image.size)[0]
    boxes = []
    for (label, (left, top, right, bottom), _), sighting in zip(view.detections, view.sightings, strict=True):
        distance = math.dist(sighting.lifted.centre, view.camera.position)
        text = f"{label} {distance:.1f} ±{sighting.lifted.uncertainty:.1f} m"
        boxes.append(((left * scale, top * scale, right * scale, bottom * scale), text, labels.index(label)))
    return with_boxes(image, boxes, side_px)


def _plan(moment: Moment, labels: list[str]) -> Image.Image:
    """x is to the right and y up, as on a map."""
    eyes = np.array([view.camera.position[:2] for view in moment.views])
    footprints = [_footprint(thing.lifted) for _, thing in moment.things]
    points = np.concatenate([eyes - 0.5, eyes + 0.5, *footprints])
    middle, span = (points.min(axis=0) + points.max(axis=0)) / 2, 1.1 * float(np.ptp(points, axis=0).max())
    per_metre = (_PLAN_PX - 2 * _MARGIN_PX) / span

    def pixels(places: Array) -> list[tuple[float, float]]:
        return [
            (x, y)
            for x, y in ((np.reshape(places, (-1, 2)) - middle) * (per_metre, -per_metre) + _PLAN_PX / 2).tolist()
        ]

    plan = Image.new("RGB", (_PLAN_PX, _PLAN_PX), "white")
    draw, font = ImageDraw.Draw(plan, "RGBA"), ImageFont.load_default(12)
    step = next(size * 10.0**power for power in range(-1, 8) for size in (1, 2, 5) if size * 10.0**power >= span / 8)
    for line in np.arange(-5, 6):
        at = (np.round(middle / step) + line) * step
        [(x, y)] = pixels(at)
        draw.line([(x, 0), (x, _PLAN_PX)], fill="#e4e4e4")
        draw.line([(0, y), (_PLAN_PX, y)], fill="#e4e4e4")
        draw.text((x + 3, _PLAN_PX - 16), f"x {at[0]:.10g}", fill="#555", font=font)
        draw.text((3, y - 15), f"y {at[1]:.10g}", fill="#555", font=font)
    for view, eye in zip(moment.views, eyes, strict=True):
        width, height = view.camera.size or (0, 0)
        sides = view.camera.rays([(0.05 * width, height / 2), (0.95 * width, height / 2)]) @ view.camera.rotation.T
        ends = eye + np.nan_to_num(sides / np.linalg.norm(sides, axis=1, keepdims=True))[:, :2] * 28 / per_metre
        draw.polygon(pixels(np.array([eye, *ends])), fill="#00000030", outline="#333")
    taken: list[PixelBox] = []
    for (_, thing), footprint in zip(moment.things, footprints, strict=True):
        colour = colour_of(labels.index(thing.label))
        draw.polygon(pixels(_doubt(thing.lifted)), fill=colour + "28")
        draw.polygon(pixels(footprint), outline=colour, width=2)
    for (_, thing), footprint in zip(moment.things, footprints, strict=True):
        [corner] = pixels(np.array([footprint[:, 0].min(), footprint[:, 1].max()]))
        caption(draw, corner, thing.label, colour_of(labels.index(thing.label)), (0, 0, *plan.size), taken)
    draw.text(
        (_MARGIN_PX + 20, 6), "From above, in metres. Shading: where each centre is, 95 times in 100", "#333", font
    )
    return plan


def _footprint(lifted: Lifted) -> Array:
    (length, width, _), turn = lifted.size, yaw_quaternion(lifted.yaw_deg)
    corners = [
        rotate(turn, (along * length / 2, across * width / 2, 0))
        for along, across in ((1, 1), (1, -1), (-1, -1), (-1, 1))
    ]
    return np.asarray(np.add(corners, lifted.centre)[:, :2])


def _doubt(lifted: Lifted) -> Array:
    variances, axes = np.linalg.eigh(lifted.covariance[:2, :2])
    angles = np.linspace(0, 2 * math.pi, 32)
    radii = lifted.uncertainty * np.sqrt(np.abs(variances) / variances.max())
    return np.asarray(np.column_stack([np.cos(angles), np.sin(angles)]) * radii @ axes.T + lifted.centre[:2])
