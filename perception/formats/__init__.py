"""Other tools' files, one format a module. Each yields rows of the observation table, which are checked as any are."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from perception.conversion import Block
from perception.errors import UnreadableInput
from perception.formats.reading import FormatOptions, Reading, Row
from perception.formats.recognition import is_yolo_extra, recognise
from perception.readers.table import BLOCK_ROWS
from perception.source import Source
from perception.wording import quoted, suggestion

TABLE = "table"


class Format(NamedTuple):
    module: str
    options: tuple[str, ...]


_IN_PIXELS = ("camera", "names", "start", "fps", "min_confidence")
FORMATS = {
    "kitti": Format("kitti", ("calibration", "poses", "origin", "frame", "start", "fps", "min_confidence")),
    "nuscenes": Format("nuscenes", ("names", "min_confidence")),
    "spark-dsg": Format("spark_dsg", ("names", "start", "node_times")),
    "clevr": Format("clevr", ()),
    "rosbag": Format("ros_bag", ("names", "topic", "frame", "min_confidence")),
    "mot": Format("mot", _IN_PIXELS),
    "coco": Format("coco", _IN_PIXELS),
    "yolo": Format("yolo", _IN_PIXELS),
}


def formats_of(paths: Sequence[Path], source: Source, options: FormatOptions) -> list[str]:
    """Each file's format. An option that none of them would heed is refused."""
    if (stated := options.get("format")) is None:
        is_mapped = source.columns or source.header or source.rows_path
        names = [TABLE if is_mapped else recognise(path) or TABLE for path in paths]
        if "yolo" in names:  # an image with nothing in it has an empty file
            names = ["yolo" if is_yolo_extra(path) else name for path, name in zip(paths, names, strict=True)]
    elif stated.lower() in (TABLE, *FORMATS):
        names = [stated.lower()] * len(paths)
    else:
        raise UnreadableInput(f"format {quoted(stated)} is not known. {suggestion(stated, (TABLE, *FORMATS))}")
    heeded = {"format", *(option for name in names if name != TABLE for option in FORMATS[name].options)}
    for option, value in options.items():
        if option not in heeded and value is not None and value is not False:
            _refuse_unreadable(paths[0] if paths and stated is None else None)
            takers = ", ".join(name for name, each in FORMATS.items() if option in each.options) or "no format"
            raise UnreadableInput(
                f"--{option.replace('_', '-')} is for {takers}, but the files are read as "
                f"{', '.join(dict.fromkeys(names))}. Leave it out, or name their --format."
            )
    return names


def _refuse_unreadable(path: Path | None) -> None:
    """A file that is missing, empty or broken is not recognised, and that is then the fault to name."""
    from perception.formats.parsing import lines_of
    from perception.json_file import read_json

    if path and path.suffix.lower() == ".json":
        read_json(path)
    elif path and path.suffix.lower() == ".txt" and not any(lines_of(path)):
        raise UnreadableInput(f"{path}: is empty. If that is meant, name its --format.")


def read_format(name: str, reading: Reading) -> Iterator[Block]:
    module: Any = import_module(f"{__name__}.{FORMATS[name].module}")
    rows: Iterator[Row] = module.read(reading)
    least = reading.options.get("min_confidence") or 0
    kept = (row for row in rows if row.cells.get("confidence") is None or not 0 <= row.cells["confidence"] < least)
    while chunk := list(islice(kept, BLOCK_ROWS)):
        for place in dict.fromkeys(row.place for row in chunk):
            of_place = [row for row in chunk if row.place == place]
            yield Block(place, [row.number for row in of_place], [row.cells for row in of_place])
