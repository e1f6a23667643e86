import math
import time
from datetime import date
from typing import Any

import pytest
from pytest import approx

from perception.errors import UnreadableInput
from perception.observation import Observation
from perception.rows import parse_rows
from perception.source import Source

BOX = {"label": "box", "x": 1, "y": 2}


def one(**cells: object) -> Observation:
    return parse_rows([{**BOX, **cells}], Source())[0]


def test_what_a_row_does_not_state_is_none() -> None:
    assert list(one()) == ["box", 1, 2, *[None] * 10, {}]


def test_rows_with_different_keys_keep_their_order() -> None:
    rows = [{**BOX, "id": 1}, {" LABEL ": " Exit ", "Y": 0, "X": 0, 'Lit `é"': "YES"}, {**BOX, "id": 3.0}]
    assert [(seen.label, seen.id, seen.attributes) for seen in parse_rows(rows, Source())] == [
        ("box", "1", {}),
        ("Exit", None, {'lit `é"': True}),
        ("box", "3", {}),
    ]


def test_ids_keep_every_digit() -> None:
    assert [one(id=value).id for value in ("007", 7.0, 2**64 - 1)] == ["007", "7", "18446744073709551615"]
    assert [one(track_id=value).track_id for value in (-1, "-1", 0)] == [None, None, "0"]


def test_missing_sizes_are_zero_once_one_is_given() -> None:
    assert one(height=2).size == (0, 0, 2)
    assert one(height="", width=None).size is None


def test_a_rotation_is_a_unit_quaternion_however_it_is_given() -> None:
    quarter_turn = approx((math.sqrt(0.5), 0, 0, math.sqrt(0.5)))
    assert one(yaw_deg=90).rotation == quarter_turn
    assert one(**{"yaw [rad]": math.pi / 2}).rotation == quarter_turn
    assert one(qw=2, qx=0, qy=0, qz=2, yaw_deg=-270).rotation == quarter_turn


def test_headers_carry_units() -> None:
    row = {
        "label": "a",
        "X_ft": 10,
        "y (cm)": 50,
        "Width (in)": 100,
        "time_ns": 1773478800123456789,
        "confidence %": 80,
    }
    [seen] = parse_rows([row], Source())
    assert (seen.x, seen.y, seen.confidence) == approx((3.048, 0.5, 0.8))
    assert seen.size == approx((0, 2.54, 0))
    assert seen.time_us == 1773478800123457


def test_pixels_are_never_metres() -> None:
    assert one(**{"width (px)": 640}).size is None
    with pytest.raises(UnreadableInput, match='"x_px" is not in a known unit'):
        parse_rows([{"label": "a", "x_px": 1, "y_px": 1}], Source())


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("No", False),
        (" 12 ", 12),
        ("-1.50", -1.5),
        ("1e-05", 1e-5),
        ("1,234.5", 1234.5),
        ("1\u00a0500", 1500),
        *((text, text) for text in ("007", "12E3", "+4930123", "1_000", "1,234", "inf", "0.12345678901234567890123")),
        (2**64, "18446744073709551616"),
        *((nothing, None) for nothing in ("", None, math.nan, "NaN")),
        ({"a": [1, "é"]}, '{"a":[1,"é"]}'),
        (date(2026, 3, 1), "2026-03-01"),
    ],
)
def test_an_attribute_changes_type_only_without_loss(cell: object, value: object) -> None:
    kept = one(a=cell).attributes["a"]
    assert (kept, type(kept)) == (value, type(value))


def test_true_and_one_stay_apart_in_a_column() -> None:
    observations = parse_rows([{**BOX, "a": True}, {**BOX, "a": 1}], Source())
    assert [type(seen.attributes["a"]) for seen in observations] == [bool, int]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"x": math.nan}, 'column "x": "nan" is not a finite number'),
        ({"facing_deg": "inf"}, "not a finite number"),
        ({"x": True}, "not a number"),
        ({"x": "1_0"}, "not a number"),
        ({"x": "1,234"}, "could be 1234 or 1.234"),
        ({"y": None}, "y has no value"),
        ({"label": " "}, "label has no value"),
        ({"x": 4e7}, "beyond the limit"),
        ({"length": 2e5}, "beyond the limit"),
        ({"width": -1}, "width is negative"),
        ({"uncertainty": -1}, "uncertainty is negative"),
        ({"confidence": 80}, "not between 0 and 1"),
        ({"qw": 0, "qx": 0, "qy": 0, "qz": 0}, "is zero"),
        ({"qw": 1}, "lacks qx, qy, qz"),
        ({"qw": 1, "qx": 0, "qy": 0, "qz": 0, "yaw_deg": 180}, "disagree"),
        ({"time": time.time() + 3 * 86_400}, "in the future"),
        ({"X": 1}, 'both "x"'),
        ({"z_ft": 1, "z_cm": 1}, "each give z"),
        ({"id": 1e19}, "too long to keep its digits"),
        ({"id": "i" * 257}, "over 256 characters"),
        ({"n" * 257: 1}, "over 256 characters"),
        ({"note": "a\0"}, "NUL"),
        ({"note": ["\ud800"]}, "surrogate"),
        ({f"a{number}": 1 for number in range(1000)}, "at most 1,000"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(cells: dict[str, object], cause: str) -> None:
    with pytest.raises(UnreadableInput, match=f"^rows, row 2.*{cause}"):
        parse_rows([BOX, {**BOX, **cells}, BOX], Source())


@pytest.mark.parametrize("rows", [None, "text", BOX, [[1, 2]], [None]])
def test_what_is_not_a_list_of_rows_is_refused(rows: Any) -> None:
    with pytest.raises(UnreadableInput, match=r"is not a (list|row)"):
        parse_rows(rows, Source())


@pytest.mark.parametrize("field", ["id", "track_id"])
def test_one_thing_cannot_be_seen_twice_at_one_time(field: str) -> None:
    row = {**BOX, field: "a"}
    assert len(parse_rows([row, {**row, "time": 0}, {**row, "world": "other"}], Source())) == 3
    with pytest.raises(UnreadableInput, match=f'row 3: {field} "a" is also in row 1'):
        parse_rows([row, BOX, row], Source())
