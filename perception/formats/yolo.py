"""YOLO text, a file for each of one fixed camera's images: class, then the box's centre and size as shares."""

from collections.abc import Iterator
from pathlib import Path

from perception.errors import UnreadableInput
from perception.formats.frame_numbers import frame_numbers
from perception.formats.names import Names, names_in
from perception.formats.parsing import lines_of, numbers_of, whole
from perception.formats.pixel_boxes import Boxed, camera_of, clock_of, lifted_rows
from perception.formats.reading import Reading, Row
from perception.formats.recognition import YOLO_NAMES, text_files_in

_OVERHANG = 1.5


def read(reading: Reading) -> Iterator[Row]:
    """The load's files are one recording, so they are all read with the first."""
    if reading.path != reading.alike[0]:
        return
    camera = camera_of(reading, "YOLO")
    if camera.size is None:
        raise UnreadableInput(
            f"{reading.options['camera']}: YOLO's boxes are shares of the image, so the camera needs the image's "
            "`width` and `height`. Add them."
        )
    across, down = camera.size
    given = [file for path in reading.alike for file in (text_files_in(path) if path.is_dir() else [path])]
    files = [file for file in given if file.name.lower() != YOLO_NAMES]
    name_of = Names(reading, next((names_in(file) for file in given if file.name.lower() == YOLO_NAMES), None))
    lines = [(file, number, _values(file, number, words)) for file in files for number, words in lines_of(file)]
    # One further value is a score or a tracker's counter, and counters are whole, and differ within an image.
    further = {values[-1] for *_, values in lines if len(values) == 6}
    is_one_track = len({file for file, *_ in lines}) == len(lines)
    has_counters = all(each.is_integer() for each in further) and (further != {1} or is_one_track)
    frames = dict(zip(files, frame_numbers([file.name for file in files]), strict=True))
    time_of = clock_of(reading, frames.values())
    boxes = []
    for file, number, (kind, x, y, width, height, *more) in lines:
        place = f"{file}, line {number}"
        track = whole(more.pop(), "track", place, -1) if len(more) == 2 or (more and has_counters) else None
        box = ((x - width / 2) * across, (y - height / 2) * down, (x + width / 2) * across, (y + height / 2) * down)
        cells = {"time_us": time_of(frames[file]), "track_id": track}
        label = name_of(whole(kind, "class", place))
        boxes.append(Boxed(f"{file}, line", number, label, box, more[0] if more else None, cells))
    name_of.warn_of_unnamed()
    yield from lifted_rows(reading, camera, boxes)


def _values(file: Path, number: int, words: list[str]) -> list[float]:
    values = numbers_of(words, f"{file}, line {number}")
    if not 5 <= len(values) <= 7 or not all(0 <= share <= _OVERHANG for share in values[1:5]):
        raise UnreadableInput(
            f"{file}, line {number}: expected a class, the box's centre x and y, width and height from 0 to 1, "
            "then any score and track. Export boxes, and not outlines, key points or pixels."
        )
    return values
