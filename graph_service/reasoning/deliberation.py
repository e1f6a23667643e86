"""Takes the step with the most expected information for its cost, until the answer is settled or none is worth it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from graph_service.language.answer import CONFIDENT, Answer, Context, Step, no_answer
from graph_service.language.catalogue import catalogue_of
from graph_service.language.fact_sheet import FactSheet, fact_sheet
from graph_service.language.parsing.sentence import words_of
from graph_service.language.surroundings import Surroundings
from graph_service.reasoning import prompts, remembered
from graph_service.reasoning.belief import DOUBTFUL, Belief
from graph_service.reasoning.budget import OverBudget
from graph_service.reasoning.consultation import Consultation, prompt_tokens
from graph_service.reasoning.grounding import UnknownName, Unusable
from graph_service.reasoning.hearing import Heard, Hearing
from graph_service.reasoning.model import Messages, ModelFailed
from graph_service.reasoning.readings import ASSUMED_CONFIDENCE, Needs, Reader, Reading, is_prose
from graph_service.reasoning.tiers import TIERS, ModelTier
from graph_service.reasoning.trials import Trials
from graph_service.scene.scene import Scene
from graph_service.scene.vocabulary import term_of

Purpose = Literal["read", "sample again", "reflect", "more facts", "look at the image", "ask the user"]

MOST_REFLECTIONS = 2
FIRST_SHEET_TOKENS, FULL_SHEET_TOKENS = 850, 6000
_LEAST_BITS = 0.005
_SAMPLING_TEMPERATURE = 0.8
# Costs are in tokens of the fast tier. Interrupting a person costs about as much as a call to the strong one.
_PRICE: dict[ModelTier, float] = {"fast": 1, "standard": 5, "strong": 25}
_ASKING_THE_USER = 30_000


@dataclass(frozen=True)
class Move:
    purpose: Purpose
    bits: float
    cost: float
    tier: ModelTier = "fast"
    messages: Messages = ()


@dataclass(frozen=True)
class _Exchange:
    tier: ModelTier
    messages: Messages
    reply: str
    outcome: Reading | Unusable


class Deliberation:
    def __init__(
        self,
        scene: Scene,
        question: str,
        context: Context,
        consultation: Consultation,
        documents: Mapping[str, str],
        images: Sequence[str],
        computed: Answer,
        *,
        is_routed: bool = True,
    ) -> None:
        """A tier that is asked alone is not routed: no plan is recalled, and no canary is tried."""
        self.consultation, self.images, self.belief = consultation, images, Belief(computed)
        is_a_description = computed.evidence.is_a_description and not documents
        self.reader = Reader(Surroundings(scene, catalogue_of(scene)), question, context, documents, is_a_description)
        self._is_routed, self._hearing = is_routed, Hearing(consultation, self.reader)
        self._trials = Trials(self._hearing, are_held=is_routed)
        self.setbacks: list[str] = []
        """Calls that failed or were not made."""
        self._made: list[Move] = []
        self._down: set[ModelTier] = set()
        self._last: _Exchange | None = None
        self._sheets: dict[int, FactSheet] = {}
        self._is_spent = False
        self._unrecorded: str | None = None
        """A word of the question that a model took for a name, and that the world lacks."""

    @property
    def calls_for_code(self) -> bool:
        """A model asked for code, or none could write a plan, and there is still budget."""
        is_stuck = self._last is not None and isinstance(self._last.outcome, Unusable)
        is_weak = self.belief.agreement < DOUBTFUL if self._needs("code") else self.belief.leader is None
        return is_stuck and is_weak and not self._is_spent

    def run(self) -> Answer:
        self.consultation.line_up()
        with self.consultation.observer.together():
            answer = self._trials.concluded(self._deliberated())
            leader = self.belief.leader
            if leader and len(leader.models) + leader.is_the_parsers > 1 and self.belief.agreement >= DOUBTFUL:
                self._hearing.note_who_was_outvoted(leader.answer)
        return answer

    def _deliberated(self) -> Answer:
        recall = self._is_routed
        key = remembered.key_of(self.reader, self.consultation.models) if recall and not self.images else None
        for reading in remembered.recall(self.reader, key) if key else ():
            self.belief.add(reading)
            self._record(reading, "remembered plan")
        while move := self.best_move():
            if move.purpose == "ask the user":
                self.consultation.record(Step("note", move.purpose, output=f"Expected: {move.bits:.2f} bits"))
                break
            self._make(move)
        answer = self.belief.answer()
        if self._unrecorded and self.belief.readings:
            # Told that nothing is recorded as "wet", a model tends to send the same plan without it.
            self.setbacks.append(f'Nothing here is recorded as "{self._unrecorded}", so the plan may leave that out.')
            answer = replace(answer, confidence=min(answer.confidence, ASSUMED_CONFIDENCE))
        if key and self._made and self.belief.agreement >= DOUBTFUL and not self.setbacks:
            self.consultation.plans = key, remembered.to_remember(self._trials.own_readings(self.belief.readings))
        if self._last and isinstance(self._last.outcome, Unusable) and not self.belief.readings:
            self.setbacks.append(f"No model gave a plan that could be used. The last fault: {self._last.outcome}")
        if answer.answer is None and self.setbacks and not self.belief.readings:
            return no_answer(f"{answer.evidence.reason}, and no model could help", answer.evidence)
        return answer

    def best_move(self) -> Move | None:
        leader = self.belief.leader
        # A second piece of prose would tell nothing.
        is_settled = self.belief.agreement > CONFIDENT or (leader and is_prose(leader.answer))
        if is_settled or self._is_spent or self._needs("code"):
            return None
        moves = [move for move in self._moves() if move.bits >= _LEAST_BITS]
        return max(moves, key=lambda move: move.bits / move.cost, default=None)

    def _moves(self) -> Iterator[Move]:
        """Those that the thresholds allow."""
        heard = {each.tier for each in self.belief.readings} | {move.tier for move in self._made}
        unheard = [tier for tier in TIERS if tier in self.consultation.models and tier not in heard]
        last = self._last if self._last and self._last.tier not in self._down else None
        is_doubtful = self.belief.agreement < DOUBTFUL or (last is not None and isinstance(last.outcome, Unusable))
        thoughts = self._second_thoughts(last) if last and is_doubtful else ()
        # One that is not worth making must not keep the strong tier waiting.
        second_thoughts = [move for move in thoughts if move.bits >= _LEAST_BITS]
        yield from second_thoughts
        if unheard and not (unheard[0] == "strong" and second_thoughts):
            yield self._move("read", unheard[0], self._opening(), chance=1)
        elif last and not (is_doubtful or unheard or self._did("sample again")):
            yield self._move("sample again", last.tier, self._opening(), chance=1)
        clarification = self.belief.answer().evidence.clarification
        if clarification and self.belief.readings:
            yield Move("ask the user", clarification.expected_bits, _ASKING_THE_USER)

    def _second_thoughts(self, last: _Exchange) -> Iterator[Move]:
        outcome = last.outcome
        found_nothing = isinstance(outcome, Needs) or (isinstance(outcome, Reading) and outcome.answer.answer is None)
        if found_nothing and self.images and not self._did("look at the image"):
            yield self._move("look at the image", last.tier, self._opening(with_images=True), chance=0.5, is_news=True)
        elif found_nothing and self.sheet().left_out and not self._did("more facts"):
            chance = 0.8 if self._needs("facts") else 0.1
            yield self._move("more facts", last.tier, self._opening(in_full=True), chance=chance, is_news=True)
        elif self._did("reflect") < MOST_REFLECTIONS and (objection := self._objection(outcome)):
            messages = prompts.sent_back(last.messages, last.reply, objection)
            yield self._move("reflect", last.tier, messages, chance=0.6 * 0.5 ** self._did("reflect"))

    def _objection(self, outcome: Reading | Unusable) -> str | None:
        if isinstance(outcome, Unusable):
            return str(outcome)
        others = [camp.answer for camp in self.belief.camps if outcome not in camp.readings]
        rivals = "; ".join(f"{each.evidence.plan} gives {each.text}" for each in others if each.evidence.plan)
        return f"Yours gives {outcome.answer.text}. Others read it differently: {rivals}" if rivals else None

    def _move(
        self, purpose: Purpose, tier: ModelTier, messages: Messages, *, chance: float, is_news: bool = False
    ) -> Move:
        """`chance` is that of a usable reply. A model that is shown something new counts as a fresh voice."""
        bits = chance * self.belief.expected_bits(tier, "a new/voice" if is_news else self.consultation.models[tier])
        return Move(purpose, bits, _PRICE[tier] * prompt_tokens(messages), tier, messages)

    def _make(self, move: Move) -> None:
        self._made.append(move)
        heard = self._hear(move)
        outcome = heard.outcome
        if isinstance(outcome, ModelFailed | OverBudget):
            self._is_spent = isinstance(outcome, OverBudget)
            # A model that cannot see images may still read.
            self._down |= set() if move.purpose == "look at the image" else {move.tier}
            self.setbacks.append(f"The {move.tier} tier did not answer: {outcome}.")
            return
        if isinstance(outcome, Unusable):
            if isinstance(outcome, UnknownName) and _share_a_word(outcome.name, self.reader.question):
                self._unrecorded = outcome.name
            self.consultation.record(Step("plan", "check", tier=move.tier, error=str(outcome)))
        else:
            self.belief.add(outcome)
            self._record(outcome, "compute")
        self._last = _Exchange(move.tier, move.messages, heard.reply, outcome)

    def _hear(self, move: Move) -> Heard:
        facts, saw_images = self.sheet().text, bool(self._did("look at the image"))
        if move.purpose == "read":
            return self._trials.read(move.tier, move.messages, facts)
        temperature = _SAMPLING_TEMPERATURE if move.purpose == "sample again" else 0
        return self._hearing.hear(
            move.tier, move.messages, move.purpose, facts, temperature=temperature, saw_images=saw_images
        )

    def _record(self, reading: Reading, purpose: str) -> None:
        plan, result = (
            reading.answer.evidence.plan or "",
            f"{reading.answer.text} (agreement {self.belief.agreement:.2f})",
        )
        self.consultation.record(Step("plan", purpose, plan, result, reading.tier, reading.model))

    def _opening(self, *, in_full: bool = False, with_images: bool = False) -> Messages:
        reader, facts = self.reader, self.sheet(in_full=in_full).text
        return prompts.opening(
            reader.question,
            reader.context,
            facts,
            reader.documents,
            self.images if with_images else (),
            is_a_description=reader.is_a_description,
        )

    def sheet(self, *, in_full: bool = False) -> FactSheet:
        tokens = FULL_SHEET_TOKENS if in_full or self._did("more facts") else FIRST_SHEET_TOKENS
        if tokens not in self._sheets:
            likely = [candidate.id for candidate in self.belief.computed.evidence.candidates]
            self._sheets[tokens] = fact_sheet(self.reader.surroundings.scene, self.reader.question, tokens, likely)
        return self._sheets[tokens]

    def _needs(self, what: str) -> bool:
        return self._last is not None and isinstance(self._last.outcome, Needs) and self._last.outcome.what == what

    def _did(self, purpose: Purpose) -> int:
        return sum(move.purpose == purpose for move in self._made)


def _share_a_word(name: str, question: str) -> bool:
    ours, theirs = ({term_of(word) for word in words_of(text.lower()) if len(word) > 2} for text in (name, question))
    return not ours.isdisjoint(theirs)
