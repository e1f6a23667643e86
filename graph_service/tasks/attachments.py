"""Tells what each attached file is."""

import mimetypes
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from graph_service.errors import BadInput
from graph_service.tasks.documents import beginning_of, text_of
from perception.fields import field_named

MAX_ATTACHMENTS = 500

_HEAD_CHARACTERS = 20_000
_TABLES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xlsm")
_PICTURES = (".webp", ".mkv", ".m4v")
"""Those that Python's own table of types lacks."""
_SETTINGS = (".yaml", ".yml", ".json", ".geojson")
_OF_A_CAMERA = {"fx", "camera_matrix", "horizontal_fov_deg", "world_from_camera", "floor_points", "pitch_deg"}
_KEY = re.compile(r"""(\w+)["']?\s*:""")


@dataclass
class Attachments:
    tables: list[Path] = field(default_factory=list)
    """Of observations. Any other table is a document."""
    pictures: list[Path] = field(default_factory=list)
    """Images and videos."""
    camera: Path | None = None
    geometry: list[Path] = field(default_factory=list)
    """Poses, intrinsics and arrays of depth that go with the pictures."""
    rules: list[Path] = field(default_factory=list)
    zones: list[Path] = field(default_factory=list)
    documents: dict[str, str] = field(default_factory=dict)
    """The text of each, by name."""

    @property
    def of_cameras(self) -> list[Path]:
        return [*self.pictures, *self.geometry, *filter(None, [self.camera])]

    @property
    def show_a_place(self) -> bool:
        return bool(self.tables or self.pictures)


def sort_attachments(paths: Sequence[Path]) -> Attachments:
    if len(paths) > MAX_ATTACHMENTS:
        raise BadInput(f"A question takes at most {MAX_ATTACHMENTS} attachments.")
    found, has_pictures = Attachments(), any(map(_is_a_picture, paths))
    for path in dict.fromkeys(paths):
        if not path.is_file():
            raise BadInput(f"{path}: there is no such file. Check the path.")
        _put(path, found, has_pictures=has_pictures)
    if found.camera and not found.pictures:
        raise BadInput(f"{found.camera}: is a camera file, and no image or video is attached. Attach one too.")
    if (found.rules or found.zones) and not found.show_a_place:
        raise BadInput(
            f"{(found.rules or found.zones)[0]}: attached rules and zones apply to attached observations, and there "
            "are none. To use them on a world, add them to it."
        )
    return found


def _is_a_picture(path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix in _PICTURES or mimetypes.types_map.get(suffix, "").startswith(("image/", "video/"))


def _is_geometry(path: Path) -> bool:
    from graph_service.reasoning.agent.footage import matrix_in

    return path.suffix.lower() in (".npy", ".bin") or matrix_in(path) is not None


def _put(path: Path, found: Attachments, *, has_pictures: bool) -> None:
    suffix = path.suffix.lower()
    if _is_a_picture(path) or (has_pictures and _is_geometry(path)):
        (found.pictures if _is_a_picture(path) else found.geometry).append(path)
        return
    head = beginning_of(path, _HEAD_CHARACTERS).lower() if suffix in (*_TABLES, *_SETTINGS) else ""
    keys = set(_KEY.findall(head)) if suffix in _SETTINGS else set()
    if suffix in _TABLES and _names_observations(head):
        found.tables.append(path)
    elif keys & _OF_A_CAMERA:
        if found.camera:
            raise BadInput(f"{path}: is a second camera file. Attach one, with the pictures that it took.")
        found.camera = path
    elif {"every", "must"} <= keys:
        found.rules.append(path)
    elif "name" in keys and keys & {"polygon", "line", "geometry"}:
        found.zones.append(path)
    else:
        found.documents[str(path) if path.name in found.documents else path.name] = text_of(path)


def _names_observations(head: str) -> bool:
    """By its headers alone, so that a bad row is an error and does not turn the table into a document."""
    fields = (field_named(cell.strip()) for cell in set(re.split(r'[,;\t|\r\n":]', head)) if len(cell) < 40)
    return {"label", "x", "y"} <= {named[0] for named in fields if named}
