"""Whether a canary is worse, by a test that may be looked at after every question.

Both models read the same questions, so a change in the traffic favours neither. Each of the two signs is a mean of
likelihood ratios, which for a canary that is no worse is a supermartingale. By Ville's inequality it then ever reaches
`ENOUGH` with a probability of at most 1 / `ENOUGH`, however long the canary runs.
"""

import math
from collections.abc import Sequence

FALSE_ALARMS = 0.01
"""Of both signs together, over a canary's whole life."""
ENOUGH = 2 / FALSE_ALARMS
MOST_UNSETTLED = 0.3

_SHARES_LOST = (0.6, 0.7, 0.8, 0.9, 0.97)
_SHARES_UNSETTLED = (0.4, 0.5, 0.65, 0.8, 0.95)


def evidence_of_losing(wins: int, losses: int) -> float:
    """Against "where just one of the two is right, that is the canary at least half the time"."""
    return _evidence(losses, wins, 0.5, _SHARES_LOST)


def evidence_of_straying(unsettled: int, compared: int) -> float:
    """Against "they differ, with no third model to say who is right, on at most `MOST_UNSETTLED` of questions"."""
    return _evidence(unsettled, compared - unsettled, MOST_UNSETTLED, _SHARES_UNSETTLED)


def why_worse(*, compared: int, wins: int, losses: int, unsettled: int) -> str | None:
    if evidence_of_losing(wins, losses) >= ENOUGH:
        return f"Of {compared} questions, it did worse on {losses} and better on {wins}."
    if evidence_of_straying(unsettled, compared) >= ENOUGH:
        return f"Of {compared} questions, it answered {unsettled} differently, and no third model bore it out."
    return None


def _evidence(bad: int, good: int, allowed: float, shares: Sequence[float]) -> float:
    logs = (bad * math.log(share / allowed) + good * math.log((1 - share) / (1 - allowed)) for share in shares)
    return sum(math.exp(min(each, 700)) for each in logs) / len(shares)
