"""From pictures to things in the world: describe, detect, find the camera's pose, and lift by the best means."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from perception.errors import UnreadableInput
from perception.observation import AttributeValue
from perception.vision import depth, describing, masks, poses
from perception.vision.camera import Camera
from perception.vision.camera_file import Mount
from perception.vision.detection import Detection, Search
from perception.vision.inputs import Input
from perception.vision.knowledge import Knowledge
from perception.vision.lifting import DETECTED, Lifted, Surface, lift_boxes
from perception.vision.models import ModelUnavailable, Stopwatch
from perception.vision.pictures import Picture, is_blank, refuse_future
from perception.vision.replies import Model
from perception.vision.siting import Siting
from perception.vision.surfaces import surface_of

DESCRIBE_EVERY_US = 10_000_000


class Shot(NamedTuple):
    picture: Picture
    source: Input


class Sighting(NamedTuple):
    label: str
    lifted: Lifted
    score: float | None
    camera: str
    attributes: dict[str, AttributeValue | None]


class View(NamedTuple):
    """What one picture showed."""

    shot: Shot
    camera: Camera
    detections: list[Detection]
    """Those that were placed, in the order of `sightings`."""
    sightings: list[Sighting]
    labels: list[str]
    """What was looked for."""
    is_blank: bool = False
    """It is no evidence that anything is gone."""


@dataclass
class Observer:
    search: Search
    refuse: Callable[[str, str], object]
    """Told the name of a picture that is left out, and why."""
    knowledge: Knowledge = field(default_factory=Knowledge)
    model: Model | None = None
    is_open_to_more: bool = True
    """The model may add to the labels that are looked for."""
    use_masks: bool = True
    depth_model: str | None = None
    assume_lens: bool = False
    in_models: Stopwatch = field(default_factory=Stopwatch)
    summaries: list[str] = field(default_factory=list)
    warnings: dict[str, None] = field(default_factory=dict)
    unplaced: Counter[str] = field(default_factory=Counter)
    lens_was_assumed: bool = False
    _odometers: dict[Mount | None, poses.Odometer] = field(default_factory=dict)
    _siting: Siting = field(default_factory=Siting)
    _described_us: dict[Mount | None, int] = field(default_factory=dict)

    def level(self, inputs: Sequence[Input]) -> None:
        self._siting.level(inputs)

    def views(self, shots: Iterable[Shot], *, at_once: int, is_alone: bool = False) -> Iterator[View]:
        """`is_alone` says that no picture follows, so that nothing need be learnt for finding its pose."""
        waiting = (ready for shot in shots if (ready := self._with_camera(shot)))
        while batch := list(islice(waiting, at_once)):
            descriptions = [self._describe(shot) for shot, _ in batch]
            with self.in_models.running():
                found = self.search.run([shot.picture.image for shot, _ in batch])
            for (shot, camera), detections, description in zip(batch, found, descriptions, strict=True):
                try:
                    yield self._view(shot, camera, detections, description, is_alone)
                except UnreadableInput as error:
                    self._refuse(shot, error)

    def _refuse(self, shot: Shot, error: UnreadableInput) -> None:
        name = shot.picture.name
        self.refuse(str(shot.source.path), str(error) if str(error).startswith(name) else f"{name}: {error}")

    def _with_camera(self, shot: Shot) -> tuple[Shot, Camera] | None:
        name, image, time_us, focal_px = shot.picture
        try:
            refuse_future(time_us, name)
            camera = self._siting.camera_of(shot.source, name, image.size, focal_px, assume_lens=self.assume_lens)
        except UnreadableInput as error:
            if shot.source.is_live:
                raise  # every later frame would fare the same
            self._refuse(shot, error)
            return None
        self.lens_was_assumed |= shot.source.mount is None and focal_px is None
        return shot, camera

    def _describe(self, shot: Shot) -> describing.Description | None:
        mount, time_us = shot.source.mount, shot.picture.time_us or 0
        is_recent = (
            shot.source.is_moving_picture and time_us - self._described_us.get(mount, -(2**62)) < DESCRIBE_EVERY_US
        )
        if self.model is None or is_recent:
            return None
        self._described_us[mount] = time_us
        with self.in_models.running():
            description = describing.describe(shot.picture.image, self.model)
        if description is None:
            self.warnings["The language model gave no description of some pictures, so the detector ran alone."] = None
            return None
        self.summaries = [*self.summaries[-19:], description.summary]
        for label in description.counts if self.is_open_to_more else ():
            try:
                self.search.add([label])
            except (UnreadableInput, ModelUnavailable):
                self.warnings[f'The language model saw "{label}", which the detector cannot find.'] = None
        return description

    def _view(
        self,
        shot: Shot,
        camera: Camera,
        found: list[Detection],
        description: describing.Description | None,
        is_alone: bool,
    ) -> View:
        mount, speed_of = shot.source.mount, self.knowledge.top_speed_of
        odometer = None
        if not is_alone and (mount is None or ((mount.moving or not mount.is_placed) and not mount.pose)):
            odometer = self._odometers.setdefault(mount, poses.Odometer())
            posed = odometer.locate(shot.picture.image, camera, [each.box for each in found if speed_of(each.label)])
            if posed is None:
                raise UnreadableInput(
                    "shares too little with the pictures before it to tell where it was taken. Give its pose."
                )
            camera = posed
        cloud = self._cloud(shot, camera)
        lifted = self._lift(shot, camera, found, cloud)
        if odometer:
            depths = [each and float(camera.project(each.centre)[1]) for each in lifted]
            seen = [poses.Seen(each.box, at) for each, at in zip(found, depths, strict=True)]
            odometer.remember(camera, cloud, seen)
        self.unplaced.update(each.label for each, place in zip(found, lifted, strict=True) if place is None)
        reach_m = mount.range_m if mount and mount.range_m else math.inf
        placed = [
            (each, place)
            for each, place in zip(found, lifted, strict=True)
            if place and np.linalg.norm(place.centre - camera.position) <= reach_m
        ]
        detections = [each for each, _ in placed]
        sightings = [
            Sighting(each.label, place, each.score, camera.name, attributes)
            for (each, place), attributes in zip(placed, self._attributes(shot, detections, description), strict=True)
        ]
        if description:
            self._note_differences(shot, found, description)
        shows_nothing = not found and is_blank(shot.picture.image)
        if shows_nothing:
            told = f"{shot.source.path}: is blank or too dark{' in places' * shot.source.is_moving_picture}"
            self.warnings[f"{told}, which says nothing of what is there. Check the lens and the light."] = None
        return View(shot, camera, detections, sightings, self.search.labels, shows_nothing)

    def _cloud(self, shot: Shot, camera: Camera) -> depth.Cloud | None:
        source, mount = shot.source, shot.source.mount
        if mount and source.depth:
            return depth.cloud_of_depth(camera, depth.read_depth(source.depth, mount.depth_unit_m))
        if mount and source.lidar and mount.camera_from_lidar is not None:
            sweep = depth.read_lidar(source.lidar, mount.lidar_values)
            return depth.cloud_of_lidar(camera, sweep, mount.camera_from_lidar)
        if self.depth_model is None:
            return None
        with self.in_models.running():
            estimated = depth.estimate_depth(shot.picture.image, self.depth_model)
        return depth.cloud_of_depth(camera, estimated, "depth model")

    def _lift(
        self, shot: Shot, camera: Camera, found: list[Detection], cloud: depth.Cloud | None
    ) -> list[Lifted | None]:
        boxes, sizes = [each.box for each in found], [self.knowledge.size_of(each.label) for each in found]
        guesses = lift_boxes(camera, boxes, sizes, drawing=DETECTED)
        if cloud is None:
            return guesses
        with self.in_models.running():
            outlines = masks.segment(shot.picture.image, boxes) if self.use_masks else [None] * len(boxes)
        surfaces: list[Surface | None] = [
            surface_of(camera, cloud, *each) for each in zip(boxes, outlines, sizes, guesses, strict=True)
        ]
        return lift_boxes(camera, boxes, sizes, surfaces, DETECTED)

    def _attributes(
        self, shot: Shot, detections: list[Detection], description: describing.Description | None
    ) -> list[dict[str, AttributeValue | None]]:
        if description is None or self.model is None:
            return [{} for _ in detections]
        wanted = [
            sorted(
                {name for label, names in description.attributes.items() if self._means(label, each) for name in names}
            )
            for each in detections
        ]
        with self.in_models.running():
            return describing.read_attributes(shot.picture.image, detections, wanted, self.model)

    def _note_differences(self, shot: Shot, found: list[Detection], description: describing.Description) -> None:
        for label, count in description.counts.items():
            detected = sum(self._means(label, each) for each in found)
            was_sought = any(label == each or self.knowledge.selects(label, each) for each in self.search.labels)
            if was_sought and count not in (None, detected) and len(self.warnings) < 50:
                told = f'{shot.picture.name}: the language model counted {count} of "{label}"'
                self.warnings[f"{told}, and the detector {detected}, which stands."] = None

    def _means(self, label: str, detection: Detection) -> bool:
        return label == detection.label or self.knowledge.selects(label, detection.label)
