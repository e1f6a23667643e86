"""Tells a format from a file's content, where that leaves no doubt."""

import mmap
import re
from itertools import islice
from pathlib import Path

from perception.formats.mot_lines import is_mot

YOLO_NAMES = "classes.txt"
_HEAD_BYTES = 65_536
_LINES_JUDGED = 5
_LINES_ABOVE_MOT = 20
_NUMBER = rb"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_LINES = {
    "kitti": re.compile(rb"\d+\s+-?\d+\s+[A-Za-z_]+(?:\s+%b){14,15}" % _NUMBER),
    "yolo": re.compile(rb"\d+(?:\.0*)?(?:\s+%b){4,}" % _NUMBER),
}
# An object that has all these keys, at any depth.
_KEYS = {
    "spark-dsg": ("nodes", "multigraph", "layer", "attributes"),
    "clevr": ("objects", "3d_coords", "shape"),
    "nuscenes": ("data_list", "metainfo"),
    "coco": ("annotations", "images", "category_id"),
}
_COCO_RESULT = re.compile(rb'\[\s*\{(?=[^{}]*"image_id")(?=[^{}]*"category_id")(?![^{}]*"x")')


def recognise(path: Path) -> str | None:
    """None for a table, and for whatever cannot be read: the table readers say why."""
    try:
        if path.is_dir():
            if (path / "metadata.yaml").is_file():
                return "rosbag"
            first = next((file for file in text_files_in(path) if recognise(file)), None)
            return "yolo" if first and recognise(first) == "yolo" else None
        if path.suffix.lower() in (".db3", ".mcap") or path.name == "metadata.yaml":
            return "rosbag"
        if path.suffix.lower() in (".pkl", ".pickle") and "infos" in path.name:
            return "nuscenes"
        return (
            _from_content(path) if path.suffix.lower() in (".txt", ".json", ".csv", ".tsv") and path.is_file() else None
        )
    except OSError:
        return None


def is_yolo_extra(path: Path) -> bool:
    """Whether it may lie among YOLO's files without looking like one."""
    is_empty = path.suffix.lower() == ".txt" and path.is_file() and path.stat().st_size <= len("\r\n")
    return is_empty or path.name.lower() == YOLO_NAMES


def text_files_in(folder: Path) -> list[Path]:
    """Without the hidden ones that macOS writes beside them."""
    return sorted(file for file in folder.glob("[!.]*") if file.suffix.lower() == ".txt")


def _from_content(path: Path) -> str | None:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).removeprefix(b"\xef\xbb\xbf").lstrip()
        if head.startswith(b"{"):
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                for name, keys in _KEYS.items():
                    if all(re.search(rb'"%b"\s*:' % key.encode(), content) for key in keys):
                        return name
            return None
    if _COCO_RESULT.match(head):
        return "coco"
    if not head.startswith(b"[") and is_mot(head.decode(errors="replace").splitlines()[:_LINES_ABOVE_MOT]):
        return "mot"
    lines = list(islice(filter(None, map(bytes.strip, head.splitlines())), _LINES_JUDGED))
    return next((name for name, line in _LINES.items() if lines and all(map(line.fullmatch, lines))), None)
