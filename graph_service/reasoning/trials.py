"""Has a canary read a question beside its tier's model. Its reading is used only where it can be no worse."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from graph_service.language.answer import Answer, noted
from graph_service.reasoning.belief import DOUBTFUL, agree
from graph_service.reasoning.budget import OverBudget
from graph_service.reasoning.hearing import Heard, Hearing
from graph_service.reasoning.model import Messages
from graph_service.reasoning.readings import Needs, Reading
from graph_service.reasoning.tiers import TIERS, ModelTier
from graph_service.reasoning.watch.canaries import Canary, Result

CHANCE = random.Random()


@dataclass(frozen=True)
class _Dispute:
    canary: Canary
    own: Heard
    its: Heard
    messages: Messages
    facts: str


class Trials:
    def __init__(self, hearing: Hearing, *, are_held: bool) -> None:
        self._hearing, self._consultation, self._are_held = hearing, hearing.consultation, are_held
        self._first: dict[ModelTier, Heard] = {}
        self._disputes: list[_Dispute] = []
        self._replaced: list[tuple[Reading, object]] = []
        """Each canary's reading that was used, and what the tier's own model made of the question."""
        self._notes: list[str] = []

    def read(self, tier: ModelTier, messages: Messages, facts: str) -> Heard:
        """A tier's first reading of the question."""
        # Drawn before either has spoken, so that how one does cannot decide whether it counts.
        canary = self._drawn(tier, messages)
        own = self._first[tier] = self._hearing.hear(tier, messages, "read", facts)
        if canary is None or isinstance(own.outcome, OverBudget):
            return own
        its = self._hearing.hear(tier, messages, "read, as a canary", facts, canary=canary.model)
        if isinstance(its.outcome, OverBudget):
            return own
        # A canary is never retried, so the tier's model is held to its first try too.
        if (own_failed := own.has_failed or own.was_retried) or its.has_failed:
            self._score(canary, "ties" if own_failed == its.has_failed else "wins" if own_failed else "losses")
        elif _are_alike(own, its):
            self._score(canary, "ties")
        else:
            self._disputes.append(_Dispute(canary, own, its, messages, facts))
        return self._chosen(own, its)

    def own_readings(self, readings: Sequence[Reading]) -> list[Reading]:
        """To be remembered. Never a canary's, so none outlives it; and none at all if it stood in for a failure."""
        own = [next((was for its, was in self._replaced if its is each), each) for each in readings]
        kept = [each for each in own if isinstance(each, Reading)]
        return kept if len(kept) == len(own) else []

    def concluded(self, answer: Answer) -> Answer:
        """Settles the disputes, once the answer no longer needs the budget."""
        for dispute in self._disputes:
            result = self._settled(dispute)
            self._score(dispute.canary, result)
            own = dispute.own.outcome
            if result == "wins" and isinstance(own, Reading) and agree(own.answer, answer):
                self._notes.append("A third model read it as the canary did.")
                answer = replace(answer, confidence=min(answer.confidence, DOUBTFUL))
        return noted(answer, *self._notes)

    def _drawn(self, tier: ModelTier, messages: Messages) -> Canary | None:
        canary = self._consultation.canaries.get(tier)
        if canary is None or not self._are_held or CHANCE.random() >= canary.share:
            return None
        return canary if self._consultation.can_spare(canary.model, messages) else None

    def _chosen(self, own: Heard, its: Heard) -> Heard:
        reading = its.outcome
        if its.has_failed:
            self._notes.append(f"The canary {its.model} failed, so {own.model} read it: {str(reading)[:200]}")
        elif not own.has_failed and not _are_alike(own, its):
            said = reading.answer.text if isinstance(reading, Reading) else f"It needs {getattr(reading, 'what', '')}."
            self._notes.append(f"The canary {its.model} read it differently, and was not followed: {said[:200]}")
        elif isinstance(reading, Reading) and reading.plan and _is_no_worse(reading, own.outcome):
            self._replaced.append((reading, own.outcome))
            self._notes += [f"The canary {its.model} stood in for {own.model}, which failed."] * own.has_failed
            return its
        return own

    def _settled(self, dispute: _Dispute) -> Result:
        """By the first reading of the nearest tier, the stronger first, whose model is neither of the two."""
        models, parties = self._consultation.models, (dispute.own.model, dispute.its.model)
        place = TIERS.index(dispute.canary.tier)
        others = [tier for tier, model in models.items() if model not in parties]
        tier = min(others, key=lambda each: abs(TIERS.index(each) - place - 0.1), default=None)
        if tier is None:
            return "unsettled"
        if tier not in self._first:
            self._first[tier] = self._hearing.hear(tier, dispute.messages, "read, as a referee", dispute.facts)
        referee = self._first[tier]
        with_own, with_canary = (
            not referee.has_failed and _are_alike(referee, each) for each in (dispute.own, dispute.its)
        )
        return "unsettled" if with_own == with_canary else "losses" if with_own else "wins"

    def _score(self, canary: Canary, result: Result) -> None:
        self._consultation.observer.score(canary, result)


def _are_alike(one: Heard, other: Heard) -> bool:
    a, b = one.outcome, other.outcome
    if isinstance(a, Reading) and isinstance(b, Reading):
        return agree(a.answer, b.answer) or (a.is_prose and b.is_prose)
    return isinstance(a, Needs) and isinstance(b, Needs)


def _is_no_worse(its: Reading, own: object) -> bool:
    if isinstance(own, Reading):
        return its.answer.confidence >= own.answer.confidence and (own.assumes or not its.assumes)
    return its.answer.answer is not None and not its.assumes
