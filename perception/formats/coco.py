"""COCO JSON, of one fixed camera's images: an annotation file, or a detector's list of results."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat

from perception.errors import UnreadableInput
from perception.formats.frame_numbers import frame_numbers
from perception.formats.names import Names
from perception.formats.parsing import shaped
from perception.formats.pixel_boxes import Boxed, camera_of, clock_of, lifted_rows
from perception.formats.reading import Reading, Row
from perception.json_file import read_json
from perception.wording import quoted

_Pixels = Annotated[int, Field(gt=0, le=1_000_000)]


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    score: FiniteFloat | None = None
    iscrowd: bool = False
    track_id: int | str | None = None


class _Image(BaseModel):
    id: int | str
    file_name: str | None = None
    width: _Pixels | None = None
    height: _Pixels | None = None


class _Category(BaseModel):
    id: int
    name: str


class _Dataset(BaseModel):
    annotations: list[_Annotation]
    images: list[_Image]
    categories: list[_Category] = []


def read(reading: Reading) -> Iterator[Row]:
    path, camera = reading.path, camera_of(reading, "COCO")
    if len(reading.alike) > 1:
        raise UnreadableInput(f"{path}: each COCO file counts its own frames. Load them one at a time, with --start.")
    document = read_json(path)
    if isinstance(document, list):
        results = shaped(list[_Annotation], document, path, "COCO")
        images = [_Image(id=each) for each in dict.fromkeys(result.image_id for result in results)]
        dataset = _Dataset(annotations=results, images=images)
    else:
        dataset = shaped(_Dataset, document, path, "COCO")
    name_of = Names(reading, {each.id: each.name.strip() for each in dataset.categories})
    frames = frame_numbers([image.file_name or str(image.id) for image in dataset.images])
    time_of = clock_of(reading, frames)
    known = {image.id: (image, frame) for image, frame in zip(dataset.images, frames, strict=True)}
    by_size: defaultdict[tuple[int | None, int | None], list[Boxed]] = defaultdict(list)
    for number, each in enumerate(dataset.annotations, 1):
        if each.image_id not in known:
            raise UnreadableInput(
                f"{path}, annotation {number}: its image {quoted(each.image_id)} is not in the list of images. Add it."
            )
        if each.iscrowd:
            reading.warn(f"{path}: boxes round crowds are left out, so counts may be too low.")
            continue
        image, frame = known[each.image_id]
        left, top, width, height = each.bbox
        box, cells = (left, top, left + width, top + height), {"time_us": time_of(frame), "track_id": each.track_id}
        label = name_of(each.category_id)
        by_size[image.width, image.height].append(Boxed(f"{path}, annotation", number, label, box, each.score, cells))
    if dataset.annotations and all(max(each.bbox) <= 1 for each in dataset.annotations):
        raise UnreadableInput(f"{path}: its boxes are all within one pixel. COCO's are in pixels, and not shares.")
    name_of.warn_of_unnamed()
    for (across, down), boxes in by_size.items():
        scaled = camera.for_image(across, down, f"{path}, an image") if across and down else camera
        yield from lifted_rows(reading, scaled, boxes)
