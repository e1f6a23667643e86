"""The names that a cell finds ready."""

import math
import operator
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from .line import Line, ToolError

LARGEST_SHOWN_PX = 768


class Returned(BaseException):
    """Ends the cell, and `except Exception` does not catch it."""


class Remote:
    """Its methods run outside the sandbox."""

    def __init__(self, line: Line, name: str, **fixed: object) -> None:
        self._line, self._name, self._fixed = line, name, fixed

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method.startswith("_"):
            raise AttributeError(method)
        return partial(self._line.call, f"{self._name}.{method}", **self._fixed)

    def at(self, time: object) -> "Remote":
        return Remote(self._line, self._name, at=time)


class Images:
    """A list whose images are fetched when they are first used."""

    def __init__(self, line: Line, count: int) -> None:
        self._line, self._places = line, range(count)
        self._fetched: dict[int, Any] = {}

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Any]:
        return (self[place] for place in self._places)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[place] for place in self._places[index]]
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there are {len(self)} input images")
        if (place := self._places[index]) not in self._fetched:
            self._fetched[place] = self._line.call("tools.image", place)
        return self._fetched[place].copy()


class LateImport:
    """matplotlib takes longer to import than the kernel takes to start."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)


def ready_names(line: Line, metadata: dict[str, Any]) -> dict[str, Any]:
    def show(*pictures: object) -> None:
        for picture in pictures:
            line.call("show", _pixels_of(picture))
        if not pictures:
            show_open_figures(line)

    return {
        "__name__": "__main__",
        "InputImages": Images(line, len(metadata.get("images", ()))),
        "Metadata": metadata,
        "tools": Remote(line, "tools"),
        "world": Remote(line, "world"),
        "show": show,
        "ReturnAnswer": return_answer,
        "ToolError": ToolError,
        "math": math,
        "np": np,
        "plt": LateImport("matplotlib.pyplot"),
        "scipy": LateImport("scipy"),
    }


def return_answer(value: Any, unit: Any = None, *, confidence: Any = None, reason: Any = None) -> None:
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    stated = {"value": value, "unit": unit, "confidence": confidence, "reason": reason}
    raise Returned(stated | {"line": sys._getframe(1).f_lineno})


def show_open_figures(line: Line) -> None:
    if plt := sys.modules.get("matplotlib.pyplot"):
        try:
            for number in plt.get_fignums():
                line.call("show", _pixels_of(plt.figure(number)))
        finally:
            plt.close("all")


def _pixels_of(picture: Any) -> Any:
    """Sent as plain pixels, so that the service decodes no image file that a cell made."""
    from PIL import Image

    if figure := getattr(picture, "figure", None):
        figure.canvas.draw()
        picture = np.array(figure.canvas.buffer_rgba())
        import_module("matplotlib.pyplot").close(figure)
    if not isinstance(picture, Image.Image):
        picture = Image.fromarray(_as_bytes(np.asarray(picture)))
    picture = picture.convert("RGB")
    picture.thumbnail((LARGEST_SHOWN_PX, LARGEST_SHOWN_PX))
    return np.asarray(picture)


def _as_bytes(array: Any) -> Any:
    """Anything but bytes is stretched from its least value to its greatest, and NaN is black."""
    if not array.size or array.dtype.kind not in "biuf" or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise TypeError("show takes a figure, an image, or an array of shape (H, W) or (H, W, 3)")
    if array.dtype == np.uint8:
        return array
    values = array.astype(float)
    known = values[np.isfinite(values)]
    least, span = (known.min(), np.ptp(known)) if known.size else (0, 0)
    return (np.nan_to_num((values - least) / span if span else values != 0, posinf=0, neginf=0) * 255).astype(np.uint8)
