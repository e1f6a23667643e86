"""`tools`: perception on the input images. The docstrings of its public methods are what the model reads."""

from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Annotated, Any

import numpy as np
from PIL import Image
from pydantic import AfterValidator, BeforeValidator, Field, FiniteFloat

from graph_service.errors import BadInput
from graph_service.reasoning.agent import doubts
from graph_service.reasoning.agent.footage import Footage
from graph_service.settings import Settings
from perception.vision import depth, masks
from perception.vision.camera import Array, Camera
from perception.vision.camera_file import Mount
from perception.vision.detection import LEAST_SCORE, Search
from perception.vision.knowledge import Knowledge
from perception.vision.observer import Observer, Shot
from perception.vision.poses import Odometer
from perception.vision.siting import Siting

_MOST_POINTS = 1_000_000


def _coordinates(count: int) -> AfterValidator:
    def checked(stated: Any) -> Array:
        is_plain = isinstance(stated, np.ndarray) or len(str(stated)) < _MOST_POINTS
        array = np.asarray(stated if is_plain else None)
        if array.dtype.kind not in "iuf" or array.shape[-1:] != (count,) or array.size > 8 * _MOST_POINTS:
            raise ValueError(f"expected an array of shape (..., {count})")
        return array.astype(float)

    return AfterValidator(checked)


Labels = Annotated[list[str], BeforeValidator(lambda stated: [stated] if isinstance(stated, str) else stated)]
Box = Annotated[
    tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat],
    BeforeValidator(lambda stated: stated.tolist() if isinstance(stated, np.ndarray) and stated.size == 4 else stated),
]
Score = Annotated[float, Field(ge=0.3, le=1)]
Points = Annotated[Any, _coordinates(3)]
Pixels = Annotated[Any, _coordinates(2)]


class VisionTools:
    def __init__(self, footage: Footage, settings: Settings, knowledge: Knowledge, grounds: doubts.Grounds) -> None:
        self._footage, self._settings, self._knowledge, self._grounds = footage, settings, knowledge, grounds
        self._depth = lru_cache(maxsize=8)(self._read_depth)
        self._odometer = Odometer()
        self._estimated: list[Camera | None] = []

    def image(self, index: int) -> Any:
        return np.asarray(self._footage.picture(self._checked(index)).image)

    def detect(self, index: int, labels: Labels | None = None, least_score: Score = LEAST_SCORE) -> Any:
        """[{label, box: [left, top, right, bottom], score}]. With no labels, all that the detector knows."""
        [found] = self._search(labels, least_score).run([self._footage.picture(self._checked(index)).image])
        return [each._asdict() for each in found]

    def segment(self, index: int, box: Box) -> Any:
        """A bool array (H, W): the pixels of the thing in the box."""
        image = self._footage.picture(self._checked(index)).image
        if not (max(box[0], 0) < min(box[2], image.width) and max(box[1], 0) < min(box[3], image.height)):
            raise BadInput("A box is [left, top, right, bottom] in pixels, and must overlap the image.")
        return masks.segment(image, [box])[0]

    def depth(self, index: int) -> Any:
        """An array (H, W) of metres along the camera's axis, NaN where there is no reading."""
        metres = self._depth(self._checked(index))
        self._grounds.has_metres = True
        return metres

    def camera(self, index: int) -> Any:
        """{K, world_from_camera, position, floor_z}. Its own axes: x right, y down, z forward. floor_z may be None."""
        camera = self._posed(index)
        self._grounds.has_metres = True
        return {
            "K": np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]]),
            "world_from_camera": camera.world_from_camera,
            "position": camera.position,
            "floor_z": camera.floor_z,
        }

    def points(self, index: int) -> Any:
        """An array (H, W, 3): [row, column] is that pixel's point, or NaN. All images share one frame, z up."""
        return depth.points_in_world(self._posed(index), self.depth(index))

    def reconstruct(self, indices: list[int] | None = None, step: Annotated[int, Field(ge=1)] = 8) -> Any:
        """{points (N, 3), colours (N, 3), index (N,), poses}: one cloud from every step-th pixel of these images."""
        indices = list(dict.fromkeys(map(self._checked, indices or range(max(1, len(self._footage.frames))))))
        if sum(np.prod(self._footage.frames[each].size) for each in indices) / step**2 > _MOST_POINTS:
            raise BadInput(f"That is over {_MOST_POINTS:,} points. Give a larger step, or fewer images.")
        parts = []
        for index in indices:
            points, colours = self.points(index)[::step, ::step], self.image(index)[::step, ::step]
            is_read = np.isfinite(points).all(axis=-1)
            parts.append((points[is_read], colours[is_read], np.full(is_read.sum(), index)))
        cloud = dict(zip(("points", "colours", "index"), map(np.concatenate, zip(*parts, strict=True)), strict=True))
        return cloud | {"poses": [self._posed(index).world_from_camera for index in indices]}

    def locate(self, index: int, labels: Labels | None = None) -> Any:
        """Detects, and gives 3D boxes: [{label, box, position, size, uncertainty, ...}]. It works with no depth too."""
        camera, source = self._posed(index), self._footage.frames[index].source
        mount = replace(source.mount or Mount(camera), camera=camera, is_placed=True, moving=False, pose=None)
        shot = Shot(self._footage.picture(index), source._replace(mount=mount, pose=None))
        observer = Observer(self._search(labels), _refuse, self._knowledge, depth_model=self._settings.depth_model)
        [view] = observer.views([shot], at_once=1, is_alone=True)
        self._grounds.has_metres = True
        if not (source.depth or source.lidar):
            self._doubt("With no measured depth, places come from the floor and from usual sizes.", doubts.ESTIMATED)
        if observer.unplaced:
            self._doubt("Some things were seen, and nothing gave their distance.", doubts.PARTLY_KNOWN)
        placed = (
            (each, seen.lifted.observation(each.label))
            for each, seen in zip(view.detections, view.sightings, strict=True)
        )
        return [
            each._asdict() | {"position": [at.x, at.y, at.z], "size": at.size, "uncertainty": at.uncertainty}
            for each, at in placed
        ]

    def project(self, index: int, points: Points) -> Any:
        """For points (..., 3): [pixels (..., 2) as x, y; depths]. Use it to find one place in another image."""
        return self._posed(index).project(points)

    def on_floor(self, index: int, pixels: Pixels) -> Any:
        """For pixels (..., 2) as x, y: the points (..., 3) where their rays meet the floor. It needs no depth."""
        if (camera := self._posed(index)).floor_z is None:
            raise BadInput("Nothing says how high this camera is above the floor.")
        self._grounds.has_metres = True
        self._doubt("Places come from rays that meet a floor, which is taken to be flat.", doubts.JUDGED_BY_EYE)
        return camera.on_floor(pixels)

    def _checked(self, index: int) -> int:
        if not 0 <= index < (count := len(self._footage.frames)):
            raise BadInput(f"An image's index is 0 to {count - 1}." if count else "No image came with the question.")
        self._doubt("It was measured in the pictures, at places that a model chose.", doubts.FROM_SENSORS)
        return index

    def _doubt(self, note: str, most_confidence: float) -> None:
        self._grounds.doubts[note] = most_confidence

    def _search(self, labels: list[str] | None, least_score: float = LEAST_SCORE) -> Search:
        search = Search(self._settings.detector, self._knowledge.selects, least_score)
        search.require(labels or ())
        self._doubt("A detector can miss or mistake things.", doubts.FROM_A_DETECTOR)
        return search

    def _read_depth(self, index: int) -> Array:
        frame = self._footage.frames[index]
        source, mount, (width, height) = frame.source, frame.source.mount, frame.size
        if source.depth:
            metres = depth.read_depth(source.depth, mount.depth_unit_m if mount else None)
            if abs(metres.shape[1] / metres.shape[0] * height / width - 1) > 0.02:
                raise BadInput(f"{source.depth.name} has another shape than its image, so it is not registered to it.")
            return np.asarray(
                Image.fromarray(metres.astype(np.float32)).resize(frame.size, Image.Resampling.NEAREST), float
            )
        if mount and source.lidar and mount.camera_from_lidar is not None:
            sweep, metres = depth.read_lidar(source.lidar, mount.lidar_values), np.full((height, width), np.nan)
            cloud = depth.cloud_of_lidar(self._stated(index), sweep, mount.camera_from_lidar)
            far_first = np.argsort(-cloud.points[:, 2])
            columns, rows = cloud.pixels[far_first].astype(int).T
            metres[rows, columns] = cloud.points[far_first, 2]
            return metres
        if self._settings.depth_model is None:
            raise BadInput(f"Image {index} has no depth, and no depth model is set. Try tools.locate or on_floor.")
        self._doubt("Depth was estimated by a model, not measured.", doubts.ESTIMATED)
        return depth.estimate_depth(self._footage.picture(index).image, self._settings.depth_model)

    @cached_property
    def _siting(self) -> Siting:
        siting = Siting()
        siting.level(self._footage.inputs)
        return siting

    def _stated(self, index: int) -> Camera:
        frame = self._footage.frames[index]
        picture = self._footage.picture(index)
        if frame.source.mount is None:
            return self._siting.camera_of(frame.source, picture.name, frame.size, picture.focal_px)
        return self._siting.camera_of(frame.source, picture.name, frame.original_size, None).for_image(*frame.size)

    def _posed(self, index: int) -> Camera:
        mount = self._footage.frames[self._checked(index)].source.mount
        if mount is None:
            self._doubt("The lens is from EXIF, and the first picture is taken to be level.", doubts.ESTIMATED)
        if index == 0 or (mount and (mount.pose or (mount.is_placed and not mount.moving))):
            return self._stated(index)
        while (following := len(self._estimated)) <= index:
            camera = self._odometer.locate(self._footage.picture(following).image, self._stated(following))
            if camera:
                has_depth = self._footage.frames[following].source.depth or self._settings.depth_model
                cloud = depth.cloud_of_depth(camera, self._depth(following)) if has_depth else None
                self._odometer.remember(camera, cloud)
            self._estimated.append(camera)
        if (camera := self._estimated[index]) is None:
            raise BadInput(f"Image {index} has no pose, and shares too little with those before it to work one out.")
        self._doubt("The camera's poses were estimated from the pictures.", doubts.ESTIMATED)
        return camera


def _refuse(_: str, reason: str) -> None:
    raise BadInput(reason)
