"""The kernel: runs each cell that arrives, in one namespace, and reports what changed."""

import ast
import linecache
import os
import reprlib
import signal
import sys
import traceback
import warnings
from contextlib import suppress
from itertools import count
from types import ModuleType
from typing import Any

import numpy as np

from . import wire
from .line import Line
from .names import Returned, ready_names, show_open_figures

_MOST_VARIABLES = 30


def run_cell(line: Line, code: str, name: str, names: dict[str, Any]) -> dict[str, Any]:
    report: dict[str, Any] = {"statements_done": 0}
    before = dict(names)
    linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
    try:
        try:
            line.is_in_cell = True
            statements = ast.parse(code, name).body
            for statement in statements:
                if statement is statements[-1] and isinstance(statement, ast.Expr):
                    value = eval(compile(ast.Expression(statement.value), name, "eval"), names)
                    if value is not None:
                        print(repr(value))
                else:
                    exec(compile(ast.Module([statement], []), name, "exec"), names)
                report["statements_done"] += 1
            show_open_figures(line)
        finally:
            line.is_in_cell = False
    except Returned as returned:
        try:
            wire.encode(returned.args[0])
            report["returned"] = returned.args[0]
        except (TypeError, ValueError, RecursionError) as error:
            report["error"] = f"ReturnAnswer: {error}"
    except BaseException as error:
        report["error"] = _in_short(error)
    if line.is_forked:
        os._exit(0)
    changed = [key for key in list(names) if key not in before or before[key] is not names[key]]
    shown = [key for key in changed if not str(key).startswith("_") and not isinstance(names[key], ModuleType)]
    return report | {"variables": [f"{key}: {_described(names[key])}"[:160] for key in shown[:_MOST_VARIABLES]]}


def _in_short(error: BaseException) -> str:
    """The error, and the model's own lines that led to it."""
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith("<cell")]
    places = [f"{frame.filename[1:-1]}, line {frame.lineno}: {(frame.line or '')[:160]}" for frame in own[-3:]]
    if isinstance(error, SyntaxError) and not own:
        places = [f"line {error.lineno}: {(error.text or '').strip()[:160]}"]
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    return "\n".join([*places, f"{type(error).__name__}: {message[:600]}".removesuffix(": ")])


def _described(value: object) -> str:
    with suppress(Exception):
        if isinstance(value, np.ndarray) and value.ndim:
            missing = int(np.isnan(value).sum()) if value.dtype.kind == "f" else 0
            return f"{value.dtype} array of shape {value.shape}" + f", {missing:,} NaN" * bool(missing)
        if isinstance(value, np.generic | bool | int | float | str | None):
            return f"{type(value).__name__} = {reprlib.repr(value.item() if isinstance(value, np.generic) else value)}"
        if isinstance(value, dict):
            return f"dict with keys {reprlib.repr(list(value))}"
        if isinstance(value, list | tuple | set):
            return f"{type(value).__name__} of {len(value):,}"
    return type(value).__name__


def main() -> None:
    line = Line(int(sys.argv[1]))
    signal.signal(signal.SIGINT, line.on_interrupt)
    np.set_printoptions(precision=4, suppress=True, threshold=200)
    warnings.filterwarnings("ignore", ".*non-interactive, and thus cannot be shown")
    names = ready_names(line, line.exchange({"done": {}})["metadata"])
    report: dict[str, Any] = {}
    for number in count(1):
        report = run_cell(line, line.exchange({"done": report})["code"], f"<cell {number}>", names)


if __name__ == "__main__":
    main()
