import subprocess
import sys
from datetime import UTC, datetime

import pytest

from perception.errors import UnreadableInput
from perception.quantities import parse_duration, parse_length
from perception.times import format_time, parse_time
from perception.yaml_file import parse_yaml

NINE_UTC_US = int(datetime(2026, 3, 14, 9, tzinfo=UTC).timestamp()) * 10**6


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-14T10:00:00+01:00",
        " 2026-03-14 09:00Z ",
        "2026-03-14 09:00:00 UTC",
        "2026/03/14 10:00 +0100",
        "14/03/2026 10:00 +01:00",
        "March 14, 2026 9:00 AM GMT",
        "Sat Mar 14 2026 10:00:00 GMT+0100 (Central European Standard Time)",
        "2026-03-14T08:59:59.9999996Z",
        "1773478800",
        1773478799.9999998,
        datetime(2026, 3, 14, 9, tzinfo=UTC),
    ],
)
def test_each_spelling_of_one_moment_gives_that_moment(written: str | float | datetime) -> None:
    assert parse_time(written) == NINE_UTC_US


def test_a_timezone_serves_only_where_there_is_no_offset() -> None:
    assert parse_time("2026-03-14 10:00", "europe/berlin") == NINE_UTC_US
    assert parse_time("2026-03-14 09:00Z", "Europe/Berlin") == NINE_UTC_US


def test_small_unix_seconds_are_times() -> None:
    assert (parse_time(0), parse_time("1.5")) == (0, 1_500_000)
    assert format_time(1_500_000) == "1970-01-01T00:00:01.500000+00:00"


@pytest.mark.parametrize(
    ("written", "timezone", "cause"),
    [
        ("2026-03-01 10:00", None, "has no UTC offset"),
        ("2026-10-25 02:30", "Europe/Berlin", "happens twice"),
        ("2026-03-29 02:30", "Europe/Berlin", "does not exist"),
        ("01/02/2026 10:00", "UTC", "could be 2 January or 1 February"),
        ("2026-03-01 10:00 IST", "UTC", "names its zone as IST"),
        ("10:00", "UTC", "not a time"),
        ("March 2026", "UTC", "not a time"),
        (1773478800000, None, "Unix milliseconds"),
        ("20260301", None, "YYYYMMDD"),
        (float("nan"), None, "not a time"),
        (True, None, "not a time"),
        ("2026-03-01 10:00", "Berlin", "Europe/Berlin"),
    ],
)
def test_a_doubtful_time_is_refused_with_its_cause(written: str | float, timezone: str | None, cause: str) -> None:
    with pytest.raises(UnreadableInput, match=cause):
        parse_time(written, timezone)


def test_quantities_come_out_in_metres_and_seconds() -> None:
    lengths = ["3 m", "10 ft", "7 ft 6 in", "7'6\"", "3 Metres", "50CM", "1,5 m", "0 m"]
    assert [parse_length(text) for text in lengths] == [3, 3.048, 2.286, 2.286, 3, 0.5, 1.5, 0]
    assert [parse_duration(text) for text in ("30 days", "500 ms", "1 h 30 min")] == [2_592_000, 0.5, 5400]


@pytest.mark.parametrize("text", ["3", "3 s", "-1 m", "1e999 m", "nan m", "9**9**9 m", "1,500 m", "3 m 4 m", "3 zorks"])
def test_what_is_not_one_length_is_refused(text: str) -> None:
    with pytest.raises(UnreadableInput, match="Write a length such as"):
        parse_length(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: 1\nb: 2\na: 3", 'line 3: "a" is already given on line 1'),
        ("a: 1\n\tb: 2", "line 2: is not valid YAML"),
        ("a: !!python/name:os.sep", "line 1: is not valid YAML"),
        ("a: 2026-13-45", "cannot read"),
        ("a: &a [*a, *a]", "aliases"),
        ("[" * 5000, "nested too deeply"),
        ("#" * 1_000_001, "characters long"),
    ],
    ids=range(7),
)
def test_bad_yaml_is_refused_with_its_cause(text: str, cause: str) -> None:
    with pytest.raises(UnreadableInput, match=cause):
        parse_yaml(text, "rules.yaml")


def test_plain_input_needs_no_heavy_library() -> None:
    program = (
        "import sys, perception.rows, perception.spool, perception.streams, perception.yaml_file\n"
        "from perception.quantities import parse_duration, parse_length\n"
        "parse_length('3 m'), parse_duration('1 s')\n"
        "print({'pint', 'numpy', 'pyarrow', 'python_calamine', 'paho', 'yaml', 'dateutil'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
