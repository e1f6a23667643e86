"""What is measured of a model, and when it is past its limit."""

import math
import statistics
from collections.abc import Sequence
from typing import Literal, NamedTuple

Measure = Literal["errors", "failed_plans", "unmeasured", "outvoted", "deviation_m", "deviation_px"]

USUAL_LIMITS: dict[Measure, float] = {
    "errors": 0.2,
    "failed_plans": 0.3,
    "unmeasured": 0.1,
    "outvoted": 0.25,
    "deviation_m": 0.25,
    "deviation_px": 10.0,
}
RECENT, FEWEST_SAMPLES = 100, 20
# The limit is looked at after every sample, so a chance run must be rarer than the usual two standard errors allow.
_STANDARD_ERRORS = 3.0


class Sample(NamedTuple):
    model: str
    measure: Measure
    value: float
    """A deviation, or else 1 where it happened and 0 where it could have."""


def is_a_deviation(measure: Measure) -> bool:
    return measure.startswith("deviation")


def level_of(measure: Measure, recent: Sequence[float]) -> float:
    """What the limit is set on: a deviation's median, or else a share."""
    return statistics.median(recent) if is_a_deviation(measure) else statistics.fmean(recent)


def is_past_limit(measure: Measure, recent: Sequence[float], limit: float, *, was: bool) -> bool:
    """It must be clearly over to begin and no longer over to end, so a level near the limit does not flap."""
    if was:
        return level_of(measure, recent) > limit
    if len(recent) < FEWEST_SAMPLES:
        return False
    # The median is over the limit where more than half are.
    over, allowed = (sum(each > limit for each in recent), 0.5) if is_a_deviation(measure) else (sum(recent), limit)
    return over / len(recent) > allowed + _STANDARD_ERRORS * math.sqrt(allowed * (1 - allowed) / len(recent))
