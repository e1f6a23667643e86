"""How one sensor or export lays out its rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from perception.fields import Unit
from perception.frames import WORLD_FRAME, Frame
from perception.observation import AttributeValue


@dataclass(frozen=True)
class Source:
    """What a source file says. `Source()` is the plain observation table."""

    name: str | None = None
    hold_s: float = 1.0
    """How long a thing that moves by itself stays present after it was last seen."""
    must_report: bool = False
    """Its things must keep reporting, as tags do, and may not simply walk out of view."""
    silence_s: float | None = None
    """How long it may say nothing, by the wall clock, before rules that depend on it are unknown."""
    timezone: str | None = None
    coverage: dict[str, Any] | None = field(default=None, hash=False)
    """What the source can see, as written; the world interprets it."""
    rows_path: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    """For a field or an attribute, the header or JSON path that holds it."""
    constants: Mapping[str, AttributeValue | None] = field(default_factory=dict, hash=False)
    """For a field or an attribute, its value in every row, in metres and degrees."""
    units: Mapping[str, Unit] = field(default_factory=dict, hash=False)
    labels: Mapping[str, str | None] = field(default_factory=dict, hash=False)
    """For a lower-case label, its new name, or None where its rows are left out."""
    ignored: frozenset[str] = frozenset()
    time_format: str | None = None
    box_origin: str = "centre"
    frame: Frame = WORLD_FRAME
    decimal_mark: str | None = None
    delimiter: str | None = None
    header: tuple[str, ...] | None = None
    """The names of the columns, for a table that has no header row."""
    sheet: str | None = None

    @classmethod
    def from_file(cls, path: str | Path) -> "Source":
        from perception.yaml_file import read_yaml

        return cls.from_mapping(read_yaml(path), str(path))

    @classmethod
    def from_mapping(cls, mapping: object, origin: str) -> "Source":
        """`origin` names the mapping in messages."""
        from perception.source_file import source_settings

        return cls(**source_settings(mapping, origin))
