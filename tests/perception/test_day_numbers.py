import pytest

from perception.errors import UnreadableInput
from tests.perception.loading import read, write


@pytest.mark.parametrize(
    ("header", "times"),
    [
        ("time_utc", ["46085.375"]),
        ("time", ["4.6085375E+04", "46086"]),
        ("time", ["2026-03-01T10:00:00Z", "46085.375"]),
        ("time", ["46085.375", "3", "1772359200"]),
    ],
)
def test_day_numbers_are_refused_however_they_are_written_or_mixed(header, times):
    with pytest.raises(UnreadableInput, match=r"row \d: time .* could be a spreadsheet's day number"):
        read(write("a.csv", f"label,x,y,{header}\n" + "\n".join(f"a,1,2,{time}" for time in times)))
