"""Checks what survey.js found in one document, and puts a frame's elements in the document that holds it."""

import math
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from perception.observation import MAX_COORDINATE_M
from perception.pages.elements import Point, Rectangle

_Length = Annotated[float, Field(allow_inf_nan=False, ge=-10 * MAX_COORDINATE_M, le=10 * MAX_COORDINATE_M)]
_Text = Annotated[str, Field(max_length=20_000, pattern=r"^[^\x00]*$")]
_NEGLIGIBLE = 1e-4


class FoundProbe(BaseModel):
    x: _Length
    y: _Length
    cover: int | None
    beneath: int


class Found(BaseModel):
    """The page's own scripts can alter what ours sees, so this is input like any other."""

    serial: int
    parent: int | None
    label: Annotated[str, Field(pattern=r"^[a-z ]{1,20}$")]
    tag: _Text
    text: _Text
    name: _Text
    html_id: _Text
    hints: _Text
    selector: _Text
    box: tuple[_Length, _Length, _Length, _Length]
    own_size: tuple[_Length, _Length] | None
    matrix: tuple[_Length, _Length, _Length, _Length]
    inset: tuple[_Length, _Length]
    in_view: bool
    view: tuple[_Length, _Length, _Length, _Length]
    """Left, top, right and bottom of where it could show, as things are scrolled."""
    z_index: Annotated[int, Field(ge=-(2**31), le=2**31)] | None
    disabled: bool
    inert: bool
    checked: bool | None
    value: Annotated[float, Field(allow_inf_nan=False)] | None
    rgb: tuple[int, int, int] | None
    is_control: bool
    probes: list[FoundProbe]

    @property
    def bounds(self) -> Rectangle:
        return Rectangle(*self.box)

    @property
    def linear(self) -> "np.ndarray[tuple[int, ...], np.dtype[np.float64]]":
        return np.reshape(self.matrix, (2, 2)).T


class Survey(BaseModel):
    elements: list[Found]
    scroll: tuple[_Length, _Length]
    viewport: tuple[_Length, _Length]


def turn_of(found: Found) -> tuple[float, float, float] | None:
    """None for an element that is upright or skewed, which its bounds then stand for."""
    a, b, c, d = found.matrix
    if found.own_size is None or abs(a * b) < _NEGLIGIBLE or abs(a * c + b * d) > _NEGLIGIBLE:
        return None
    return found.own_size[0] * math.hypot(a, b), found.own_size[1] * math.hypot(c, d), math.degrees(math.atan2(b, a))


def outside(frame: Found, point: Point) -> Point:
    """From a frame's viewport to that of the document round it. A transform keeps a box's middle its middle."""
    from_middle = np.add(point, frame.inset) - np.divide(frame.own_size or frame.box[2:], 2)
    x, y = (frame.linear @ from_middle + frame.bounds.centre).tolist()
    return x, y


def moved_out(found: Found, frame: Found) -> Found:
    linear = frame.linear @ found.linear
    is_turned = found.own_size and turn_of(found)
    width, height = (np.abs(linear) @ found.own_size if is_turned else np.abs(frame.linear) @ found.box[2:]).tolist()
    x, y = outside(frame, found.bounds.centre)
    left, top = x - width / 2, y - height / 2
    probes = []
    for probe in found.probes:
        across, down = outside(frame, (found.box[0] + probe.x, found.box[1] + probe.y))
        probes.append(probe.model_copy(update={"x": across - left, "y": down - top}))
    shows = (
        left < frame.view[2] and left + width > frame.view[0] and top < frame.view[3] and top + height > frame.view[1]
    )
    changes: dict[str, object] = {
        "box": (left, top, width, height),
        "matrix": tuple(linear.T.ravel().tolist()),
        "probes": probes,
    }
    changes |= {
        "in_view": found.in_view and frame.in_view and shows,
        "selector": f"{frame.selector} |> {found.selector}",
    }
    return found.model_copy(update=changes)
