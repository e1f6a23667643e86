"""How likely each candidate answer is, given the parser's reading and the models', and what another would tell.

Each reading multiplies the odds of its answer. The factors are set by judgement, not fitted, so that one model alone
is never confident unless its tokens were near certain, and two that agree are.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from graph_service.language.answer import Answer, noted
from graph_service.language.result import same_value
from graph_service.reasoning.readings import Reading
from graph_service.reasoning.tiers import ModelTier

DOUBTFUL = 0.6
_MOST_CONFIDENT = 0.97
_ODDS_FACTOR: dict[ModelTier, float] = {"fast": 5.6, "standard": 8.0, "strong": 11.0}
_UNSEEN_ANSWERS = 4
# Exponents on the factor: a voice that is likely to repeat another's mistake counts for less.
_SAME_MODEL, _SAME_PROVIDER, _CHEAP_AGREEMENT, _ASSUMING = 0.3, 0.65, 0.5, 0.7


@dataclass
class Camp:
    """The readings that come to one answer."""

    answer: Answer
    weight: float
    is_the_parsers: bool = False
    readings: list[Reading] = field(default_factory=list)

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(reading.model for reading in self.readings))

    @property
    def voices(self) -> str:
        return ", ".join(["the parser"] * self.is_the_parsers + self.models)


class Belief:
    def __init__(self, computed: Answer) -> None:
        self.computed = computed
        prior = 0.0 if computed.answer is None else min(max(computed.confidence, 0.1), 0.8)
        self.camps = [Camp(computed, prior, is_the_parsers=True)] if prior else []
        self.readings: list[Reading] = []
        self._unseen = 1 - prior

    def add(self, reading: Reading) -> None:
        camp = next((each for each in self.camps if agree(each.answer, reading.answer)), None)
        if camp is None:
            camp = Camp(reading.answer, self._unseen / _UNSEEN_ANSWERS)
            self._unseen -= camp.weight
            self.camps.append(camp)
        power = _independence(reading.model, camp.readings) * (_ASSUMING if reading.assumes else 1)
        if reading.sureness is not None:
            power *= 0.5 + 0.8 * reading.sureness
        plans = [each.answer.evidence.plan for each in camp.readings] + [camp.answer.evidence.plan]
        # Two wrong plans easily both come to "no", or to 0.
        if _is_cheap(reading.answer) and reading.answer.evidence.plan not in plans:
            power *= _CHEAP_AGREEMENT
        camp.weight *= _ODDS_FACTOR[reading.tier] ** power
        camp.readings.append(reading)
        self.readings.append(reading)

    @property
    def leader(self) -> Camp | None:
        return max(filter(self._may_lead, self.camps), key=lambda camp: camp.weight, default=None)

    @property
    def agreement(self) -> float:
        """The probability that the leader has understood the question."""
        leader = self.leader
        return leader.weight / self._total if leader else 0.0

    def expected_bits(self, tier: ModelTier, model: str) -> float:
        """The mutual information between the truth and one more reading by that model."""
        shares = [camp.weight / self._total for camp in self.camps]
        shares += [self._unseen / self._total / _UNSEEN_ANSWERS] * _UNSEEN_ANSWERS
        factor = _ODDS_FACTOR[tier] ** _independence(model, self.readings)
        wrong = 1 / (factor + len(shares) - 1)
        replies = [wrong * (1 + share * (factor - 1)) for share in shares]
        return entropy_bits(replies) - entropy_bits([factor * wrong, *[wrong] * (len(shares) - 1)])

    def answer(self) -> Answer:
        leader = self.leader
        if leader is None or not self.readings:
            return self.computed
        dissent = [_dissent(camp) for camp in self.camps if camp is not leader]
        if not leader.readings:
            return noted(
                replace(self.computed, confidence=round(min(self.computed.confidence, self.agreement), 3)), *dissent
            )
        best = max(leader.readings, key=lambda reading: (not reading.assumes, _ODDS_FACTOR[reading.tier]))
        confidence = min(self.agreement, _MOST_CONFIDENT) * fmean(each.answer.confidence for each in leader.readings)
        if leader.is_the_parsers and not dissent:
            confidence = max(confidence, self.computed.confidence)
        answer = replace(best.answer, confidence=round(confidence, 3), tier=best.tier)
        return noted(answer, f"Read this way by {leader.voices}.", *dissent)

    @property
    def _total(self) -> float:
        return self._unseen + sum(camp.weight for camp in self.camps)

    def _may_lead(self, camp: Camp) -> bool:
        """A computed answer gives way only to another that was computed, and a fair one only to two models."""
        if camp.is_the_parsers or self.computed.answer is None:
            return True
        is_computed = camp.answer.answer is not None and any(reading.plan for reading in camp.readings)
        return is_computed and (self.computed.confidence < DOUBTFUL or len(camp.models) > 1)


def entropy_bits(shares: Iterable[float]) -> float:
    return -sum(share * math.log2(share) for share in shares if share > 0)


def provider_of(model: str) -> str:
    return model.rpartition("/")[0]


def _independence(model: str, earlier: Sequence[Reading]) -> float:
    if repeats := sum(each.model == model for each in earlier):
        return _SAME_MODEL**repeats
    return _SAME_PROVIDER if any(provider_of(each.model) == provider_of(model) for each in earlier) else 1.0


def _is_cheap(answer: Answer) -> bool:
    return isinstance(answer.answer, bool) or not answer.answer


def agree(one: Answer, other: Answer) -> bool:
    if isinstance(one.answer, str) and isinstance(other.answer, str) and not (one.evidence.plan or other.evidence.plan):
        return one.answer.casefold().strip(" .") == other.answer.casefold().strip(" .")
    return one.unit == other.unit and same_value(one.answer, other.answer)


def _dissent(camp: Camp) -> str:
    plan = f" ({camp.answer.evidence.plan})" if camp.answer.evidence.plan else ""
    return f"As read by {camp.voices}{plan}: {camp.answer.text[:200]}"
