"""Asks one model to read a question, and notes how it did."""

from collections.abc import Sequence
from dataclasses import dataclass

from graph_service.language.answer import Answer
from graph_service.reasoning.belief import agree
from graph_service.reasoning.budget import OverBudget
from graph_service.reasoning.consultation import Consultation
from graph_service.reasoning.grounding import Unusable
from graph_service.reasoning.model import Messages, ModelFailed
from graph_service.reasoning.readings import Needs, Reader, Reading, Unmeasured
from graph_service.reasoning.tiers import ModelTier


@dataclass(frozen=True)
class Heard:
    model: str
    reply: str
    outcome: Reading | Unusable | ModelFailed | OverBudget
    was_retried: bool = False

    @property
    def has_failed(self) -> bool:
        return not isinstance(self.outcome, Reading | Needs)


class Hearing:
    def __init__(self, consultation: Consultation, reader: Reader) -> None:
        self.consultation, self._reader = consultation, reader
        self._readings: dict[str, Reading] = {}
        """Each model's first, which no rival's has swayed."""

    def hear(
        self,
        tier: ModelTier,
        messages: Messages,
        purpose: str,
        facts: str,
        *,
        temperature: float = 0,
        saw_images: bool = False,
        canary: str | None = None,
    ) -> Heard:
        consultation = self.consultation
        model, steps_before = canary or consultation.models[tier], len(consultation.steps)
        try:
            reply = consultation.complete(
                tier, messages, purpose, temperature=temperature, logprobs=True, canary=canary
            )
        except (ModelFailed, OverBudget) as failure:
            return Heard(model, "", failure)
        outcome: Reading | Unusable
        try:
            outcome = self._reader.read(tier, model, reply, facts, saw_images=saw_images)
            self._readings.setdefault(model, outcome)
        except Unusable as fault:
            outcome = fault
        heard = Heard(model, reply.text, outcome, was_retried=len(consultation.steps) > steps_before + 1)
        self._note(heard)
        return heard

    def note_who_was_outvoted(self, settled: Answer) -> None:
        for model, reading in self._readings.items():
            self.consultation.observer.note(model, "outvoted", not agree(reading.answer, settled))

    def _note(self, heard: Heard) -> None:
        outcome, note = heard.outcome, self.consultation.observer.note
        is_unmeasured = isinstance(outcome, Unmeasured)
        note(heard.model, "failed_plans", heard.has_failed and not is_unmeasured)
        if isinstance(outcome, Reading | Unmeasured):
            note(heard.model, "unmeasured", is_unmeasured)
            self._note_deviations(heard.model, outcome.deviations)

    def _note_deviations(self, model: str, deviations: Sequence[float]) -> None:
        is_a_page = self._reader.surroundings.catalogue.is_a_page
        for deviation in deviations:
            self.consultation.observer.note(model, "deviation_px" if is_a_page else "deviation_m", deviation)
