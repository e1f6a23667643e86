"""What became of each column of a file, and what the user may not have meant."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from perception.fields import ANGLES, CORNERS, POSITION, QUATERNION, SIZE
from perception.observation import Observation
from perception.plan import Plan
from perception.source import Source
from perception.wording import quoted


class ColumnUse(NamedTuple):
    file: str
    header: str
    became: str
    """Such as "x", "x, from ft", "attribute" or "ignored"."""


class _Lookalike(NamedTuple):
    kind: str
    words: re.Pattern[str]
    settled_by: tuple[set[str], ...]
    """There is no doubt left once all the fields of any of these sets are read."""
    remedy: str


def _words(anywhere: str, alone: str) -> re.Pattern[str]:
    return re.compile(rf"(?:.*_)?(?:{anywhere})(?:_.*)?|(?:{alone})(?:_(?:[mck]?m|ft|in|px|deg|rad|[mun]?s))?")


_NEARLY_A_NUMBER = re.compile(
    r"-?\d+,\d+|-?[1-9]\d{0,2}(?:[.,]\d{3})+|-?\d+(?:[.,]\d+)?(?: ?%|\s(?:[a-z/]{1,4}|°[CF]))"
)
_LOOKALIKES = (
    _Lookalike(
        "a size",
        _words(
            "length|width|height|depth|size|dims?|dimensions?|extents?|bbox|radius|diameter|breadth",
            "[lwhd]|len|[ds][xyz]|size[xyz]|scale_?[xyz]|[xyz]_?(?:min|max)|(?:min|max)_?[xyz]",
        ),
        (set(SIZE), set(CORNERS)),
        "name it length, width or height, with any unit (width_cm)",
    ),
    _Lookalike(
        "a rotation",
        _words(
            "yaw|heading|rotation|rot|orientation|quat|quaternion|bearing|azimuth|facing", "theta|angle|r[yz]|q_[wxyz]"
        ),
        ({"yaw"}, set(QUATERNION)),
        "name it yaw_deg, yaw_rad or facing_deg (counter-clockwise from +x)",
    ),
    _Lookalike(
        "a time",
        _words("time|timestamp|stamp|datetime", "t|ts|date|epoch|frame"),
        ({"time"},),
        "name it time, or time_ms for Unix milliseconds",
    ),
    _Lookalike(
        "an id",
        _words(
            "uuid|guid|identifier", "(?:object|obj|entity|instance|tag|track|tracker|tracking|asset|item)_?id|track|uid"
        ),
        ({"id"}, {"track_id"}),
        "name it id, or track_id if it is a tracker's counter",
    ),
    _Lookalike(
        "a height above the floor",
        _words("elevation|altitude", r"z_\w+|(?:pos|position|center|centre)_?z"),
        ({"z"}, {"z_min"}),
        "name it z, with any unit (z_ft)",
    ),
)


class FileReport:
    """Gathered block by block, as a file is read."""

    def __init__(self, file: str, source: Source) -> None:
        self.columns: dict[ColumnUse, None] = {}
        self._file = file
        self._source = source
        self._has_rows = False
        self._warnings: dict[str, None] = {}
        self._nearly_numbers: dict[str, str] = {}

    def note(self, plans: Sequence[Plan], observations: Sequence[Observation]) -> None:
        self._has_rows |= bool(observations)
        for plan in plans:
            uses = dict.fromkeys(_column_uses(self._file, plan))
            if not uses.keys() <= self.columns.keys():
                self.columns |= uses
                self._warnings |= dict.fromkeys(_header_warnings(self._file, plan, self._source))
        for name, value in dict.fromkeys(chain.from_iterable(seen.attributes.items() for seen in observations)):
            if isinstance(value, str) and _NEARLY_A_NUMBER.fullmatch(value):
                self._nearly_numbers.setdefault(name, value)

    def warnings(self) -> Iterator[str]:
        yield from self._warnings
        if not self._has_rows:
            yield f"{self._file}: holds no observations."
            return
        for name, value in self._nearly_numbers.items():
            yield (
                f"{self._file}: {quoted(value)} in column {quoted(name)} is kept as text. "
                "If it is a number, write it with a decimal point, and with no thousands separator or unit."
            )
        headers = {use.header.lower() for use in self.columns}
        for target, header in self._source.columns.items():
            if header.lower() not in headers:
                yield f"{self._file}: no row has {quoted(header)}, which the source file gives for {target}. Check it."


def _column_uses(file: str, plan: Plan) -> list[ColumnUse]:
    became = dict.fromkeys(range(len(plan.headers)), "ignored")
    for name, column in plan.attributes.items():
        became[column.position] = "attribute" if name == column.header.lower() else f"attribute {name}"
    for field, column in plan.fields.items():
        is_converted = column.unit and column.unit.name not in ("m", "deg", "s", "utc")
        name = f"{field}_deg" if field in ANGLES else field
        became[column.position] = f"{name}, from {column.unit.name}" if column.unit and is_converted else name
    return [ColumnUse(file, header.strip(), became[position]) for position, header in enumerate(plan.headers)]


def _header_warnings(file: str, plan: Plan, source: Source) -> list[str]:
    warnings = []
    fields = plan.fields.keys() | source.constants.keys()
    for name, column in plan.attributes.items():
        if name in source.columns:
            continue
        words = re.sub(r"[\W_]+", "_", re.sub("(?<=[a-z])(?=[A-Z])", "_", column.header).lower()).strip("_")
        for kind, pattern, settled_by, remedy in _LOOKALIKES:
            if pattern.fullmatch(words) and not any(needed <= fields for needed in settled_by):
                warnings.append(
                    f"{file}: column {quoted(column.header)} looks like {kind}, but is kept only as an attribute. "
                    f"If it is one, {remedy}, or map it in a source file."
                )
                break
    lengths = [plan.fields[field] for field in (*POSITION, *CORNERS, *SIZE) if field in plan.fields]
    if other := next((column for column in lengths if column.unit and column.unit.scale != 1), None):
        warnings += [
            f"{file}: column {quoted(column.header)} states no unit and is read as metres, though "
            f"{quoted(other.header)} is not. State its unit in its header or in a source file."
            for column in lengths
            if column.unit is None
        ]
    return warnings
