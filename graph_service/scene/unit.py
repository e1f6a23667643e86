"""A world is measured in one unit: metres for a place, and CSS pixels for a web page."""

import re
from typing import Literal

from graph_service.errors import BadInput, as_bad_input
from perception.quantities import parse_length

LengthUnit = Literal["m", "px"]

_PIXELS = re.compile(r"\s*(\d{1,9}(?:\.\d+)?)\s*(?:css )?(?:px|pixels?)\s*", re.IGNORECASE)


def mismatch(unit: LengthUnit) -> str:
    """Why a length in the other unit means nothing in a world of this one."""
    if unit == "px":
        return "this world is a web page, measured in CSS pixels, which have no size in metres. Give lengths in px"
    return "this world is a place, measured in metres, where pixels have no size. Give lengths in m or ft"


def length_in(unit: LengthUnit, stated: str) -> float:
    """From "3 m" or "10 ft" in a place, and from "8 px" on a page."""
    pixels = _PIXELS.fullmatch(stated) if isinstance(stated, str) else None
    if (pixels is None) == (unit == "px"):
        raise BadInput(f'"{stated}" cannot be used: {mismatch(unit)}.')
    with as_bad_input():
        return float(pixels[1]) if pixels else parse_length(stated)
