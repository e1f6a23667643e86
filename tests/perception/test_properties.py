"""Whatever the input, reading gives sound observations or UnreadableInput."""

import csv
import json
import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from perception.errors import UnreadableInput
from perception.fields import FIELDS
from perception.observation import Observation
from perception.quantities import parse_length
from perception.rows import parse_rows
from perception.source import Source
from perception.times import format_time, parse_time
from perception.yaml_file import parse_yaml
from tests.perception.loading import read, source, write

EXAMPLES = int(os.environ.get("PROPERTY_EXAMPLES", "100"))
seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=EXAMPLES, suppress_health_check=list(HealthCheck)
)


def pieces(*choices: str) -> st.SearchStrategy[str]:
    return st.lists(st.sampled_from(choices), max_size=8).map("".join)


awkward_text = pieces(
    *"0123456789.,-+e_ :/TZ%\0\ud800²", "2026", "2026-03-01", "10:00", "nan", "Mar", "ft", "m", "9" * 30
)
scalars = (
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | st.text(max_size=5) | awkward_text
)
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner))
names = st.sampled_from([*FIELDS, "yaw_deg", "time_ms", "time_ns", "z_ft", "note", "", "a.b", "$.a", "$"])
BOX = {"label": "a", "x": 1.5, "y": 2, "z": 0, "note": "n"}


def assert_sound(observations: list[Observation]) -> None:
    for seen in observations:
        assert seen.label and math.isfinite(seen.x + seen.y + (seen.z or 0))
        assert min(seen.size or [0]) >= 0
        assert math.hypot(*seen.rotation or [1]) == pytest.approx(1)
        json.dumps(seen, allow_nan=False, ensure_ascii=False).encode()


@seeded
@given(st.lists(st.dictionaries(names, values, max_size=2), max_size=3))
def test_any_rows(changes: list[dict[str, Any]]) -> None:
    with suppress(UnreadableInput):
        assert_sound(parse_rows([BOX | change for change in changes], Source(timezone="Europe/Berlin")))


@seeded
@given(
    st.dictionaries(
        st.sampled_from(
            ["columns", "constants", "units", "labels", "frame", "rows", "time_format", "timezone", "hold"]
        ),
        values
        | names
        | st.dictionaries(names | st.sampled_from(["position", "quaternion"]), values | names, max_size=2),
        max_size=2,
    )
)
def test_any_source(mapping: dict[str, Any]) -> None:
    with suppress(UnreadableInput):
        assert_sound(read(write("a.json", json.dumps([BOX | {"time": "5"}])), source(**mapping)))


@pytest.fixture
def samples() -> dict[str, bytes]:
    book = openpyxl.Workbook()
    book.worksheets[0].append(list(BOX))
    book.worksheets[0].append(list(BOX.values()))
    book.save("a.xlsx")
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([BOX]), "a.parquet")
    write("a.csv", 'label,x,y,time,note\na,1.5,2,2026-03-01T10:00Z,"n"\n')
    write("a.json", json.dumps({"rows": [BOX]}))
    write("a.jsonl", json.dumps(BOX))
    return {path.name: path.read_bytes() for path in Path().glob("a.*")}


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.jsonl", "a.parquet", "a.xlsx"])
@seeded
@given(st.integers(0, 10_000), st.binary(max_size=2) | pieces(*',;"\n\r[]{}:').map(str.encode), st.booleans())
def test_any_damaged_file(samples: dict[str, bytes], name: str, at: int, damage: bytes, is_cut: bool) -> None:
    sample = samples[name]
    at %= len(sample)
    Path(name).write_bytes(sample[:at] + damage + (b"" if is_cut else sample[at + len(damage) :]))
    with suppress(UnreadableInput):
        assert_sound(read(Path(name)))


@seeded
@given(awkward_text)
def test_any_time_or_length(text: str) -> None:
    with suppress(UnreadableInput):
        time_us = parse_time(text, "America/New_York")
        assert parse_time(format_time(time_us)) == time_us
    with suppress(UnreadableInput):
        assert 0 <= parse_length(text) < math.inf


@seeded
@given(pieces(*"a1:-[]{},? \n\0", ": ", "&a ", "*a", "<<: ", "!!int ", "!!timestamp ", "!!set ", "!!binary ", "0x"))
def test_any_yaml(text: str) -> None:
    try:
        parse_yaml(text, "a.yaml")
    except UnreadableInput as error:
        assert str(error).startswith("a.yaml")


@seeded
@given(
    st.lists(st.tuples(st.text("ab ,;\"'`é東", min_size=1).filter(str.strip), st.floats(-3e7, 3e7)), min_size=1),
    st.sampled_from(",;\t"),
)
def test_labels_and_coordinates_survive_a_csv_exactly(rows: list[tuple[str, float]], delimiter: str) -> None:
    with Path("a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("label", "x", "y"), *((label, x, 0) for label, x in rows)])
    assert [(seen.label, seen.x) for seen in read(Path("a.csv"))] == [(label.strip(), x) for label, x in rows]
