"""Combines two figures that were each computed."""

import math

from graph_service.language import plan as p
from graph_service.language.answer import CannotTell, NotUnderstood
from graph_service.language.result import Result
from graph_service.language.units import converted


def combined(how: p.Arithmetic, first: Result, second: Result) -> Result:
    a, b = _figure(first), _figure(second)
    if first.unit != second.unit:
        same = converted(b, second.unit, first.unit) if first.unit and second.unit else None
        if same is None:
            raise NotUnderstood("it sets two different kinds of figure against each other")
        b = same
    is_level = math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9)
    if how in ("more", "less", "same"):
        return Result(is_level if how == "same" else not is_level and (a > b) == (how == "more"))
    if how in ("sum", "difference"):
        return Result(a + b if how == "sum" else a - b, first.unit)
    if not b:
        raise CannotTell("there is nothing for it to be a share of")
    return Result(a / b * (100 if how == "percent" else 1))


def _figure(result: Result) -> float:
    if isinstance(result.value, bool) or not isinstance(result.value, int | float):
        raise NotUnderstood("only figures can be compared or combined")
    return result.value
