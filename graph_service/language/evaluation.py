"""Scores answers against a file of expected ones: accuracy by kind, calibration, time and tokens."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from graph_service.language.answer import CONFIDENT, Answer

_TOLERANCES = [step / 20 for step in range(1, 11)]
_BANDS = (0.0, 0.2, 0.4, 0.6, 0.8, 0.9, 1.0)


@dataclass(frozen=True)
class Graded:
    line: Mapping[str, Any]
    answer: Answer
    score: float
    seconds: float


@dataclass(frozen=True)
class Tally:
    name: str
    questions: int
    accuracy: float
    mean_confidence: float


@dataclass(frozen=True)
class Report:
    overall: Tally
    by_kind: list[Tally]
    by_confidence: list[Tally]
    """Of the questions that got an answer."""
    confident: Tally
    """Answers with a confidence above 0.8."""
    unanswered: int
    p50_ms: float
    p99_ms: float
    tokens: int


def score(line: Mapping[str, Any], answer: Answer) -> float:
    """From 0 to 1. An expected null is met by no answer; a fraction gets VSI-Bench's mean relative accuracy."""
    given, expected = answer.answer, line.get("answer")
    if "includes" in line:
        return float(isinstance(given, str) and str(line["includes"]) in given)
    if isinstance(expected, float):
        if isinstance(given, bool) or not isinstance(given, int | float):
            return 0.0
        error = abs(given - expected) / abs(expected) if expected else float(abs(given) > 1e-6)
        return sum(error < tolerance for tolerance in _TOLERANCES) / len(_TOLERANCES)
    if isinstance(expected, list | str) and isinstance(given, list | str):
        return float(_as_set(given) == _as_set(expected))
    return float(given == expected and isinstance(given, bool) == isinstance(expected, bool))


def grade(lines: Iterable[Mapping[str, Any]], ask: Callable[[Mapping[str, Any]], Answer]) -> list[Graded]:
    graded = []
    for line in lines:
        started = time.perf_counter()
        answer = ask(line)
        graded.append(Graded(line, answer, score(line, answer), time.perf_counter() - started))
    return graded


def report(graded: Sequence[Graded]) -> Report:
    kinds = sorted({str(each.line.get("kind", "all")) for each in graded})
    answered = [each for each in graded if each.answer.answer is not None]
    bands = [
        _tally(f"{low:g} to {high:g}", [each for each in answered if low < max(each.answer.confidence, 1e-9) <= high])
        for low, high in pairwise(_BANDS)
    ]
    times_ms = sorted(1000 * each.seconds for each in graded) or [0.0]
    return Report(
        overall=_tally("all", graded),
        by_kind=[
            _tally(kind, [each for each in graded if str(each.line.get("kind", "all")) == kind]) for kind in kinds
        ],
        by_confidence=[band for band in bands if band.questions],
        confident=_tally(f"above {CONFIDENT}", [each for each in answered if each.answer.confidence > CONFIDENT]),
        unanswered=len(graded) - len(answered),
        p50_ms=statistics.median(times_ms),
        p99_ms=times_ms[int(0.99 * (len(times_ms) - 1))],
        tokens=sum(each.answer.tokens for each in graded),
    )


def _tally(name: str, graded: Sequence[Graded]) -> Tally:
    count = max(len(graded), 1)
    return Tally(
        name,
        len(graded),
        sum(each.score for each in graded) / count,
        sum(each.answer.confidence for each in graded) / count,
    )


def _as_set(value: str | list[Any]) -> set[str]:
    return {value} if isinstance(value, str) else set(map(str, value))
