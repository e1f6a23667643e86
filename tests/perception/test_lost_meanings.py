"""Input that could be read without an error, and with a part of its meaning gone."""

import json

import pytest

from perception.errors import UnreadableInput
from perception.times import parse_time
from perception.vision.narration import narrated
from tests.perception.loading import read, write


def test_a_zone_in_brackets_is_not_passed_over():
    with pytest.raises(UnreadableInput, match='ends in "UTC", which may be its zone'):
        parse_time("2026-03-01 10:00 (UTC)", "Europe/Berlin")
    assert parse_time("Sun Mar 01 2026 10:00:00 GMT+0100 (CET)") == parse_time("2026-03-01T09:00Z")


def test_a_messages_time_in_any_unit_is_for_the_rows_that_have_none():
    rows = [{"label": "a", "x": 0, "y": 0}, {"label": "b", "x": 0, "y": 0, "time_ms": 1_700_000_002_000}]
    for stated in ({"time": 1_700_000_001}, {"time_ms": 1_700_000_001_000}):
        seen = read(write("message.json", json.dumps(stated | {"rows": rows})))
        assert [each.time_us for each in seen] == [1_700_000_001_000_000, 1_700_000_002_000_000]


def test_a_description_keeps_its_denials():
    [row] = narrated("A person with no hard hat and wearing a vest is at (1, 2)", lambda _: None).rows
    assert (row["hard_hat"], row["vest"]) == (False, True)
    for unread in ("A person with a vest is not at (1, 2)", "A person without a hard hat and a vest is at (1, 2)"):
        with pytest.raises(UnreadableInput, match="does not say where one thing is"):
            narrated(unread, lambda _: None)
