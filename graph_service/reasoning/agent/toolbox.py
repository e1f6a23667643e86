"""The service's end of the channel: checks each call that a cell makes, does it, and records it."""

import inspect
import reprlib
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from pydantic import TypeAdapter, ValidationError, validate_call

from graph_service.errors import BadInput, NotFound, Unavailable, as_bad_input
from graph_service.language.answer import Step
from graph_service.reasoning.agent.doubts import Grounds
from graph_service.reasoning.agent.vision_tools import VisionTools
from graph_service.reasoning.agent.world_tools import WorldTools
from graph_service.scene.perceiving import model_faults
from graph_service.telemetry import tool_span
from perception.errors import UnreadableInput

MOST_CALLS = 1000
RECORDED_BYTES = 2_000_000
"""Of a run's readings of the world, which its notebook replays."""

_LONGEST_ARGUMENTS = 4000
_TIME = TypeAdapter[str | float | None](str | float | None)


def _described(owner: type) -> dict[str, Callable[..., Any]]:
    return {
        name: each for name, each in vars(owner).items() if inspect.isfunction(each) and each.__doc__ and name[0] != "_"
    }


# Only these can be called: a name from the sandbox is looked up here, and never on an object.
_METHODS = {
    **{f"tools.{name}": method for name, method in _described(VisionTools).items()},
    "tools.image": VisionTools.image,
    **{f"world.{name}": method for name, method in _described(WorldTools).items()},
}


class Toolbox:
    def __init__(
        self,
        vision: VisionTools,
        world: Callable[[], WorldTools],
        grounds: Grounds,
        record: Callable[[Step], object],
        files: Sequence[Path],
    ) -> None:
        self._vision, self._world, self._grounds, self._record = vision, world, grounds, record
        self._files = files
        self._calls = self._recorded_bytes = 0

    def __call__(self, name: str, arguments: list[Any], keywords: dict[str, Any]) -> object:
        self._calls += 1
        if self._calls > MOST_CALLS:
            raise BadInput(f"A run makes at most {MOST_CALLS:,} calls. Fetch things once, and compute with numpy.")
        started, call = time.monotonic(), call_text(name, arguments, keywords)
        try:
            with tool_span(name if name in _METHODS else "unknown"), as_bad_input(), model_faults():
                result, output = self._do(name, arguments, dict(keywords))
        except (BadInput, Unavailable) as error:
            fault = str(error)
            # It is stored, and sent to the model.
            for path in self._files:
                fault = fault.replace(str(path), path.name)
            self._record(Step("tool", name, call, tier="agent", seconds=time.monotonic() - started, error=fault))
            raise BadInput(fault) from error
        self._grounds.has_measured = True
        self._record(Step("tool", name, call, output, "agent", seconds=time.monotonic() - started))
        return result

    def _do(self, name: str, arguments: list[Any], keywords: dict[str, Any]) -> tuple[object, str]:
        if name not in _METHODS:
            raise NotFound.among("tool", name, _METHODS)
        try:
            if name.startswith("tools."):
                result = _checked(name)(self._vision, *arguments, **keywords)
                self._grounds.has_pixels = True
                return result, _brief.repr(result)
            if len(repr((arguments, keywords))) > _LONGEST_ARGUMENTS:
                raise BadInput("Those arguments are too long.")
            world = self._world().at(_TIME.validate_python(keywords.pop("at", None)))
            text = orjson.dumps(_checked(name)(world, *arguments, **keywords))
        except ValidationError as error:
            fault = error.errors()[0]
            # Places count from 1, since `self` is 0.
            raise BadInput(
                f"argument {fault['loc'][0] if fault['loc'] else ''}: {fault['msg']}. Call {_signature(name)}."
            ) from None
        except UnreadableInput:
            raise
        except (ValueError, ArithmeticError) as error:
            raise BadInput(f"{name} cannot work with that: {error}") from error
        self._grounds.has_metres = True
        if self._recorded_bytes + len(text) > RECORDED_BYTES:
            return orjson.loads(text), f"({len(text):,} bytes, not kept)"
        self._recorded_bytes += len(text)
        return orjson.loads(text), text.decode()


def manual(owner: str) -> Iterator[str]:
    """A line for each method of `tools` or `world`."""
    for name, method in _METHODS.items():
        if name.startswith(owner) and method.__doc__:
            yield f"{_signature(name)}  {method.__doc__}"


def call_text(name: str, arguments: list[Any], keywords: dict[str, Any]) -> str:
    stated = [
        *map(_brief.repr, arguments[:20]),
        *(f"{key}={_brief.repr(keywords[key])}" for key in sorted(keywords)[:20]),
    ]
    return f"{name}({', '.join(stated)})"[:_LONGEST_ARGUMENTS]


@cache
def _checked(name: str) -> Callable[..., Any]:
    return validate_call(_METHODS[name])


def _signature(name: str) -> str:
    _, *parameters = inspect.signature(_METHODS[name]).parameters.values()
    return f"{name}({', '.join(str(each.replace(annotation=each.empty)) for each in parameters)})"


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxlist, self.maxdict, self.maxstring = 3, 12, 8, 1100

    def repr_ndarray(self, array: Any, level: int) -> str:
        is_small = 0 < array.size <= 16 and array.ndim <= 2
        return str(np.round(array.astype(float), 4).tolist()) if is_small else f"<{array.dtype} array {array.shape}>"


_brief = _Brief()
