"""One cell, as a file or message holds it, to the value that it means."""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from datetime import date, time, timedelta
from decimal import Decimal

from perception.errors import UnreadableInput
from perception.observation import AttributeValue
from perception.wording import quoted

MAX_NAME_CHARACTERS = 256
_MAX_EXACT_FLOAT = 2**53
_MAX_INTEGER = 2**63
_FLOAT_DIGITS = 17

_NO_VALUE = frozenset({"", "null", "nan", "n/a", "#n/a"})
_NO_MEASUREMENT = frozenset({"", "null", "none", "na", "n/a", "#n/a"})
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
_FORBIDDEN = re.compile("[\0\ud800-\udfff]")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*|(?=\.[0-9]))(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?")
_EITHER_MARK = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_DECIMAL_COMMA = re.compile(r"[+-]?(?:[0-9]+|[1-9][0-9]{0,2}(?:[. ][0-9]{3})+),[0-9]+(?:[eE][+-]?[0-9]+)?")
_DECIMAL_POINT = re.compile(r"[+-]?[0-9]*\.[0-9]+")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}(?:[, '][0-9]{3})+(?:\.[0-9]+)?")
_GROUPED_BY_POINTS = re.compile(r"[+-]?[1-9][0-9]{0,2}(?:\.[0-9]{3})+")
_TYPESET = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "\u2019": "'"})


class Text(str):
    """An attribute that stays text, whatever it reads as."""


def decimal_mark_shown(cell: object) -> str | None:
    """The decimal mark that this cell proves, if it is a number that can be read in only one way."""
    if not isinstance(cell, str) or ("." not in cell and "," not in cell):
        return None
    if _EITHER_MARK.fullmatch(text := cell.strip().translate(_TYPESET)):
        return None
    return "," if _DECIMAL_COMMA.fullmatch(text) else "." if _DECIMAL_POINT.fullmatch(text) else None


def could_mark_thousands(cell: object) -> bool:
    """Whether the cell is text such as 1,234, which is one number or another according to the decimal mark."""
    return isinstance(cell, str) and _EITHER_MARK.fullmatch(cell.strip()) is not None


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_unstated(cell: object) -> bool:
    """Whether a cell that should hold a number or a time says that there is none."""
    return cell is None or (isinstance(cell, str) and cell.strip().lower() in _NO_MEASUREMENT)


def number(cell: object, decimal_mark: str | None) -> float | None:
    """A finite number. With no `decimal_mark`, a point is one, and so is a comma that cannot mark thousands."""
    if is_unstated(cell):
        return None
    try:
        if isinstance(cell, str) and "_" not in cell:
            value = float(_with_point(cell.strip(), decimal_mark))
        elif isinstance(cell, int | float | Decimal) and not isinstance(cell, bool):
            value = float(cell)
        else:
            raise ValueError(cell)
    except UnreadableInput:
        raise
    except (ValueError, OverflowError):
        raise UnreadableInput(
            f"{quoted(cell)} is not a number. Write a plain number such as 1.5; a unit belongs in the header."
        ) from None
    if not math.isfinite(value):
        raise UnreadableInput(f"{quoted(cell)} is not a finite number. Give the value, or remove it.")
    return value


def _with_point(text: str, decimal_mark: str | None) -> str:
    text = text.translate(_TYPESET)
    if either := _EITHER_MARK.fullmatch(text):
        mark = either[1]
        if mark == (decimal_mark or "."):
            return text.replace(",", ".")
        raise UnreadableInput(
            f"{quoted(text)} could be {text.replace(mark, '')} or {text.replace(',', '.')}. Save the file without "
            f'thousands separators; or, if "{mark}" is its decimal mark, say decimal: "{mark}" in a source file.'
        )
    if _DECIMAL_COMMA.fullmatch(text) or (decimal_mark == "," and _GROUPED_BY_POINTS.fullmatch(text)):
        return text.replace(".", "").replace(" ", "").replace(",", ".")
    return re.sub("[, ']", "", text) if _GROUPED.fullmatch(text) else text


def checked_text(text: str) -> str:
    if not text.isprintable() and _FORBIDDEN.search(text):
        raise UnreadableInput(f"{quoted(text)} holds a NUL or half of a surrogate pair. Remove that character.")
    return text


def name(cell: object) -> str | None:
    """A label, id or world: text, even when it was saved as a number."""
    if isinstance(cell, str):
        text = cell.strip()
    elif cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return None
    elif isinstance(cell, float):
        if abs(cell) >= _MAX_EXACT_FLOAT:
            raise UnreadableInput(f"{quoted(cell)} was saved as a number too long to keep its digits. Save it as text.")
        text = str(int(cell) if cell.is_integer() else cell)
    elif isinstance(cell, bool | list | tuple | Mapping):
        raise UnreadableInput(f"{quoted(cell)} is not a name. Give text or a whole number.")
    else:
        text = _as_text(cell).strip()
    if len(text) > MAX_NAME_CHARACTERS:
        raise UnreadableInput(f"{quoted(text)} is over {MAX_NAME_CHARACTERS} characters long. Shorten it.")
    return checked_text(text) or None


def label(cell: object) -> str | None:
    """macOS may write an accent apart from its letter. The two spellings look alike, and must be counted together."""
    text = name(cell)
    return text and unicodedata.normalize("NFC", text)


def track_id(cell: object) -> str | None:
    text = name(cell)
    return None if text in ("-1", "-1.0") else text


def attribute(cell: object, decimal_mark: str | None = None) -> AttributeValue | None:
    """A boolean or a number where the cell reads as one without loss, None where it is empty, and otherwise text."""
    if isinstance(cell, Text):
        return checked_text(str(cell))
    if isinstance(cell, str):
        return _attribute_from_text(cell.strip(), decimal_mark)
    if cell is None or isinstance(cell, bool):
        return cell
    if isinstance(cell, float):
        return None if math.isnan(cell) else str(cell) if math.isinf(cell) else _simplest(cell)
    if isinstance(cell, int) and -_MAX_INTEGER <= cell < _MAX_INTEGER:
        return int(cell)
    if isinstance(cell, Decimal):
        return _attribute_from_text(str(cell), None)
    return checked_text(_as_text(cell))


def _attribute_from_text(text: str, decimal_mark: str | None) -> AttributeValue | None:
    digits = text if text.isascii() else text.translate(_TYPESET)
    if decimal_mark == "," and "." in digits and _EITHER_MARK.fullmatch(digits):
        return text
    # A plain space between digits is as likely a telephone number; a no-break space comes from a spreadsheet.
    is_grouped = ("." in text or digits != text) and _GROUPED.fullmatch(digits) and not could_mark_thousands(digits)
    if is_grouped or (decimal_mark == "," and _DECIMAL_COMMA.fullmatch(digits)):
        digits = _with_point(digits, decimal_mark)
    if match := _PLAIN_NUMBER.fullmatch(digits):
        if not match.lastindex:
            return int(digits) if len(digits) <= 20 and -_MAX_INTEGER <= int(digits) < _MAX_INTEGER else text
        # 12E3 is a bin or a part number more often than it is twelve thousand.
        if not match[1] and match[2][1].isdigit():
            return text
        return _simplest(float(digits)) if _fits_a_float(digits) else text
    word = text.lower()
    return None if word in _NO_VALUE else _BOOLEANS[word] if word in _BOOLEANS else checked_text(text)


def _fits_a_float(digits: str) -> bool:
    if len(digits) < _FLOAT_DIGITS and "e" not in digits.lower():
        return True
    exact, value = Decimal(digits), float(digits)
    if not math.isfinite(value) or (value == 0) != (exact == 0):
        return False
    significant = len("".join(map(str, exact.as_tuple().digits)).rstrip("0")) or 1
    return significant <= _FLOAT_DIGITS or Decimal(f"{value:.{significant}g}") == exact


def _simplest(value: float) -> int | float:
    # A spreadsheet cannot tell 2 from 2.0, and one table must read the same in every format.
    return int(value) if value.is_integer() and abs(value) < _MAX_EXACT_FLOAT else float(value)


def _as_text(cell: object) -> str:
    try:
        if isinstance(cell, date | time):
            return cell.isoformat()
        if isinstance(cell, bytes):
            return cell.decode()
        if isinstance(cell, Mapping | list | tuple):
            return json.dumps(cell, ensure_ascii=False, separators=(",", ":"), default=_as_text)
        return f"PT{cell.total_seconds():.15g}S" if isinstance(cell, timedelta) else str(cell)
    except (ValueError, TypeError, RecursionError):
        raise UnreadableInput(
            "the value cannot be kept as text. Remove it, or list its column under ignore in a source file."
        ) from None
