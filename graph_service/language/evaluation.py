"""Scores answers against a file of expected ones: accuracy by kind, calibration, time and tokens."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from graph_service.language.answer import CONFIDENT, Answer
from graph_service.language.scorers import score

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
    by_tier: list[Tally]
    confident: Tally
    """Answers with a confidence above 0.8."""
    confidently_wrong: int
    unanswered: int
    p50_ms: float
    p99_ms: float
    tokens: int
    cost_usd: float | None
    """None if a model with no known price was used."""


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
    tiers, costs = dict.fromkeys(each.answer.tier for each in graded), [each.answer.cost_usd for each in graded]
    return Report(
        overall=_tally("all", graded),
        by_kind=[
            _tally(kind, [each for each in graded if str(each.line.get("kind", "all")) == kind]) for kind in kinds
        ],
        by_confidence=[band for band in bands if band.questions],
        confident=_tally(f"above {CONFIDENT}", [each for each in answered if each.answer.confidence > CONFIDENT]),
        by_tier=[_tally(tier, [each for each in graded if each.answer.tier == tier]) for tier in tiers],
        confidently_wrong=sum(each.answer.confidence > CONFIDENT and each.score < 0.5 for each in answered),
        unanswered=len(graded) - len(answered),
        p50_ms=statistics.median(times_ms),
        p99_ms=times_ms[int(0.99 * (len(times_ms) - 1))],
        tokens=sum(each.answer.tokens for each in graded),
        cost_usd=None if None in costs else sum(filter(None, costs), 0.0),
    )


def _tally(name: str, graded: Sequence[Graded]) -> Tally:
    count = max(len(graded), 1)
    return Tally(
        name,
        len(graded),
        sum(each.score for each in graded) / count,
        sum(each.answer.confidence for each in graded) / count,
    )
