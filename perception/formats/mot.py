"""MOTChallenge text: detections, a tracker's results, or ground truth with classes."""

import configparser
from collections.abc import Iterator
from pathlib import Path

from perception.errors import UnreadableInput
from perception.formats.mot_lines import numbered_lines
from perception.formats.names import Names
from perception.formats.parsing import numbers_of, whole
from perception.formats.pixel_boxes import Boxed, camera_of, lifted_rows
from perception.formats.reading import Reading, Row
from perception.text_file import open_text

_GROUND_TRUTH_VALUES = 9
_CLASSES = {1: "person", 2: "person", 3: "car", 4: "bicycle", 5: "motorcycle", 6: "vehicle", 7: "person"}
_NOT_THINGS = range(8, 14)
"""Distractors, occluders, reflections and crowds."""


def read(reading: Reading) -> Iterator[Row]:
    path, camera = reading.path, camera_of(reading, "MOT")
    is_in_sequence = path.absolute().parent.name in ("gt", "det")
    sequence = path.absolute().parent.parent if is_in_sequence else None
    world = reading.world_for(sequence.name if sequence else path.stem, len(reading.alike))
    about = _about(sequence / "seqinfo.ini") if sequence else {}
    if "imwidth" in about and "imheight" in about:
        camera = camera.for_image(int(about["imwidth"]), int(about["imheight"]), str(path))
    time_of = reading.frame_clock(about.get("framerate"), world)
    has_own_names = reading.options.get("names") is not None
    name_of = Names(reading, {} if has_own_names else _CLASSES)
    lines = list(numbered_lines(path))
    first_frame = 0 if any(values[0] == 0 for _, values in lines) else 1
    # Ground truth has a flag where results have a score. Some trackers write 9 values too, with -1 for the last.
    is_truth = all(
        len(values) == _GROUND_TRUTH_VALUES and values[6] in (0, 1) and values[8] >= 0 for _, values in lines
    )
    boxes = []
    for number, values in lines:
        place = f"{path}, line {number}"
        if not 6 <= len(values) <= 10 or len(values) != len(lines[0][1]):
            raise UnreadableInput(
                f"{place}: it has {len(values)} values. Every line of MOT has frame, id, left, top, width and height, "
                "and the same number of further ones, at most four. Correct or remove it."
            )
        frame, track = whole(values[0], "frame", place), whole(values[1], "id", place, -1)
        left, top, width, height, score, kind, *_ = (*values[2:], -1.0, -1.0)
        # Of ten values, the last three are a position in the world, unless the tracker put a class there.
        has_class = kind >= 0 and (is_truth or (has_own_names and kind.is_integer()))
        if is_truth and not has_own_names and (kind in _NOT_THINGS or (score == 0 and kind == 1)):
            continue
        if not has_class and kind > 0 and values[-1] == -1:
            reading.warn(f"{path}: it seems to have classes, but every box is read as a person. Pass --names FILE.")
        label = name_of(whole(kind, "class", place)) if has_class else "person"
        cells = {"world": world, "time_us": time_of(frame - first_frame), "track_id": track}
        cells["track"] = track if track >= 0 else None
        box = (left, top, left + width, top + height)
        boxes.append(Boxed(f"{path}, line", number, label, box, None if is_truth or score == -1 else score, cells))
    name_of.warn_of_unnamed()
    yield from lifted_rows(reading, camera, boxes)


def _about(path: Path) -> dict[str, float]:
    if not path.is_file():
        return {}
    parser = configparser.ConfigParser(interpolation=None)
    try:
        with open_text(path) as file:
            parser.read_file(file)
        stated = {key: text for key, text in parser.items("Sequence") if key in ("framerate", "imwidth", "imheight")}
    except configparser.Error as error:
        raise UnreadableInput(f"{path}: cannot be read ({error.message}). Correct or remove it.") from None
    numbers = numbers_of(list(stated.values()), str(path))
    if min(numbers, default=1) < 1e-6:
        raise UnreadableInput(f"{path}: its frame rate and image size must be above 0. Correct or remove it.")
    return dict(zip(stated, numbers, strict=True))
