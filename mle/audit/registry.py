"""Known leaks, as data. Each has a check that must hold on the actual files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pandas as pd
import yaml
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from mle.audit.evidence import SURE, Evidence, has_twin, matches
from mle.audit.findings import Finding, Remedy
from mle.errors import BadTask
from mle.task.tables import as_text, plain

BUILT_IN = Path(__file__).with_name("known_leaks.yaml")
_KIND = "known_leak"
_LARGEST_FILE = 1_000_000


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class SameKey(_Entry):
    """Test rows share these columns with a training row, and training rows that share them have one label."""

    test: Literal["same_key"]
    columns: list[str] = Field(min_length=1)

    def find(self, evidence: Evidence) -> Finding | None:
        if not (columns := _present(evidence, self.columns)):
            return None
        ours, theirs = evidence.keys(columns)
        if not matches(ours, theirs).any() or (has_twin(ours).mean() > 0.02 and evidence.agreement(ours)[1] < SURE):
            return None
        detail = f"{matches(ours, theirs).sum():,} test rows have their labels in train under ({', '.join(columns)})."
        return evidence.leak_by_key(_KIND, columns, ours, theirs, detail)


class FilledMeans(_Entry):
    """Training rows in which the column is filled in have this label."""

    test: Literal["filled_means"]
    column: str
    label: bool | int | float | str
    empty: list[str] = []

    def find(self, evidence: Evidence) -> Finding | None:
        if not (columns := _present(evidence, [self.column])):
            return None
        ours, theirs = (~as_text(t[columns[0]]).isin(["", *self.empty]) for t in (evidence.train, evidence.test))
        target = evidence.task.targets[0]
        right = evidence.train[target] == self.label
        if ours.sum() < 5 or right[ours].mean() < 0.98 or right.mean() > 0.9:
            return None
        known = pd.DataFrame({target: evidence.train[target][right].iloc[0]}, index=np.flatnonzero(theirs))
        remedy = Remedy(drop_columns=tuple(columns), leaked=known if len(evidence.task.targets) == 1 else None)
        detail = f"{columns[0]} is filled in for {theirs.sum():,} test rows, which in train means {self.label}."
        return Finding(_KIND, True, tuple(columns), int(theirs.sum()), detail, remedy)


class Predicts(_Entry):
    """The column explains at least this share of the target. `beside` names columns that identify the data."""

    test: Literal["predicts"]
    column: str
    at_least: float = Field(gt=0, le=1)
    beside: list[str] = []

    def find(self, evidence: Evidence) -> Finding | None:
        columns = _present(evidence, [self.column, *self.beside])[:1]
        if not columns or (power := evidence.power(columns[0])) < self.at_least:
            return None
        detail = f"{columns[0]} alone explains {power:.1%} of the target."
        return Finding(_KIND, True, tuple(columns), len(evidence.train), detail, Remedy(drop_columns=tuple(columns)))


class KnownLeak(_Entry):
    name: str
    competition: str = ""
    detail: str = ""
    check: Annotated[SameKey | FilledMeans | Predicts, Field(discriminator="test")]


def read_registry(paths: Sequence[Path]) -> list[KnownLeak]:
    entries = []
    for path in (BUILT_IN, *paths):
        try:
            if path.stat().st_size > _LARGEST_FILE:
                raise BadTask(f"{path}: is over {_LARGEST_FILE:,} bytes. Split it.")
            entries += TypeAdapter(list[KnownLeak]).validate_python(yaml.safe_load(path.read_bytes()) or [])
        except (OSError, yaml.YAMLError) as error:
            raise BadTask(f"{path}: cannot be read as YAML ({' '.join(str(error).split())}).") from error
        except ValidationError as error:
            fault = error.errors()[0]
            place = f", entry {int(fault['loc'][0]) + 1}, {fault['loc'][-1]}" if fault["loc"] else ""
            raise BadTask(f"{path}{place}: {fault['msg']}. docs/leaks.md shows the form.") from error
    return entries


def known_leaks(evidence: Evidence, registry: Sequence[KnownLeak]) -> Iterator[Finding]:
    for entry in registry:
        if found := entry.check.find(evidence):
            source = f" from {entry.competition}" if entry.competition else ""
            yield replace(found, detail=f'{found.detail} Known{source} as "{entry.name}". {entry.detail}'.strip())


def _present(evidence: Evidence, names: Sequence[str]) -> list[str]:
    """As the tables spell them; none unless both have them all."""
    shared = {plain(column): column for column in evidence.train.columns if column in evidence.test.columns}
    return [shared[plain(name)] for name in names] if all(plain(name) in shared for name in names) else []
