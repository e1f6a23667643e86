"""Uploaded images and video, written into a world."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

import strawberry
from strawberry.scalars import JSON

from graph_service.api.mutations import document
from graph_service.api.queries import world_named
from graph_service.api.uploads import Upload, saved, without_folder
from graph_service.errors import BadInput

MOST_FRAMES = 240

# Any other name would be a folder on this machine, or a download.
_DETECTORS = ("auto", "detr", "florence-2")


def check_detector(detector: str | None) -> None:
    if detector not in (None, *_DETECTORS):
        raise BadInput(f"`detector` must be one of {', '.join(_DETECTORS)}.")


@strawberry.type
class RefusedFile:
    file: str
    reason: str


@strawberry.type
class Perceived:
    observations: int
    entities: int
    pictures: int
    labels: list[str] = strawberry.field(description="What was looked for. Other labels' counts say nothing.")
    cameras: JSON = strawberry.field(description="Each camera's name, number of pictures and coverage.")
    descriptions: list[str] = strawberry.field(description="The language model's own words.")
    refused: list[RefusedFile]
    warnings: list[str]


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Finds things in uploaded images or video. `camera` is a camera file's contents.")
    def perceive(
        self,
        info: strawberry.Info,
        files: list[Upload] | None = None,
        world: str = "default",
        camera: JSON | None = None,
        labels: list[str] | None = None,
        detector: str | None = None,
        time: datetime | None = None,
        timezone: str | None = None,
        every: str = "0.5 s",
        text: str | None = None,
    ) -> Perceived:
        check_detector(detector)
        if bool(files) == (text is not None):
            raise BadInput("Give either `files` or `text`.")
        named = world_named(info, world)
        with saved(files or []) as paths:
            seen = (
                named.perceive_text(text)
                if text is not None
                else named.perceive(
                    *paths,
                    camera=None if camera is None else document(camera, "camera"),
                    labels=labels or (),
                    detector=detector,
                    time=time,
                    timezone=timezone,
                    every=every,
                    most_frames=MOST_FRAMES,
                    only_these_files=True,
                )
            )
        cameras: Any = [asdict(each) for each in seen.cameras]
        return Perceived(
            observations=seen.observations,
            entities=seen.entities,
            pictures=seen.pictures,
            labels=seen.labels,
            cameras=cameras,
            descriptions=seen.descriptions,
            refused=[
                RefusedFile(file=without_folder(each.file, paths), reason=without_folder(each.reason, paths))
                for each in seen.refused
            ],
            warnings=[without_folder(warning, paths) for warning in seen.warnings],
        )
