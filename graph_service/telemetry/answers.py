"""The span and the count of one answer."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, Protocol, TypeVar

from graph_service.telemetry import metrics
from graph_service.telemetry.tracing import span


class _Answer(Protocol):
    @property
    def tier(self) -> str: ...
    @property
    def tokens(self) -> int: ...
    @property
    def confidence(self) -> float: ...


P = ParamSpec("P")
A = TypeVar("A", bound=_Answer)


def observed_answer(ask: Callable[P, A]) -> Callable[P, A]:
    @wraps(ask)
    def observed(*arguments: P.args, **options: P.kwargs) -> A:
        with span("ask") as current:
            answer = ask(*arguments, **options)
            current.set({"groundgraph.tier": answer.tier, "groundgraph.tokens": answer.tokens})
            current.set({"groundgraph.confidence": float(answer.confidence)})
        metrics.ANSWERS.add(1, answer.tier)
        return answer

    return observed
