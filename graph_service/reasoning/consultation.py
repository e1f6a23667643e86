"""The model calls of one question or job: the one place that holds them to a budget, retries them and records them."""

import threading
import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

from graph_service.database.connection import Database
from graph_service.errors import Cancelled
from graph_service.language.answer import Step
from graph_service.language.fact_sheet import estimated_tokens
from graph_service.reasoning import model
from graph_service.reasoning.budget import Budget, OverBudget
from graph_service.reasoning.model import Messages, ModelFailed, Reply
from graph_service.reasoning.tiers import TIERS, ModelTier, models_set
from graph_service.settings import Settings

if TYPE_CHECKING:
    from graph_service.reasoning.watch.canaries import Canary
    from graph_service.reasoning.watch.observer import Observer

TIMEOUT_S = 60.0
RETRY_WAITS_S = (0.5, 2.0)
_LONGEST_WAIT_S = 20.0
_USUAL_REPLY_TOKENS = 800
_TOKENS_AN_IMAGE = 1600
_TOKENS_A_MESSAGE = 8


class Consultation:
    def __init__(
        self,
        settings: Settings,
        budget: Budget | None = None,
        *,
        on_step: Callable[[Step], object] | None = None,
        cancelled: threading.Event | None = None,
        database: Database | None = None,
    ) -> None:
        """With a `database`, its models are watched, and its canaries and promotions hold."""
        self.models, self._database, self._is_lined_up = models_set(settings), database, False
        self.canaries: dict[ModelTier, Canary] = {}
        self.settings, self.budget = settings, budget or Budget()
        self.steps: list[Step] = []
        self.plans: tuple[str | None, str | None] = None, None
        """The question's key, and the plans to store under it."""
        self.answer_id: str | None = None
        """Set for a question that may be asked again, and must be stored once."""
        self.cancelled = cancelled or threading.Event()
        self._on_step = on_step
        self._started = time.monotonic()
        # A provider may charge for a call that timed out, and never says how much.
        self._perhaps_tokens, self._perhaps_usd = 0, 0.0

    @property
    def tokens(self) -> int:
        return sum(step.tokens for step in self.steps)

    @property
    def cost_usd(self) -> float | None:
        """None if a model with no known price was used."""
        costs = [step.cost_usd for step in self.steps if step.tokens]
        return None if None in costs else sum(filter(None, costs), 0.0)

    @property
    def seconds_left(self) -> float:
        return self.budget.seconds - (time.monotonic() - self._started)

    @cached_property
    def observer(self) -> "Observer":
        from graph_service.reasoning.watch.observer import Observer

        return Observer(self._database)

    def line_up(self) -> None:
        """Learns of canaries and promotions. Only once a model is needed, so a computed answer never waits for it."""
        if self._database and not self._is_lined_up:
            from graph_service.reasoning.watch.canaries import read_lineups

            lineups = read_lineups(self._database, self.models)
            self.models = {tier: each.model for tier, each in lineups.items()}
            self.canaries = {tier: each.canary for tier, each in lineups.items() if each.canary}
            self._is_lined_up = True

    def can_spare(self, name: str, messages: Messages) -> bool:
        """Whether half of each limit would be left after that call at its worst."""
        estimate, budget = prompt_tokens(messages), self.budget
        usd = model.price_usd(name, estimate, _USUAL_REPLY_TOKENS) or 0
        return (
            self.tokens + self._perhaps_tokens + estimate + _USUAL_REPLY_TOKENS <= budget.tokens / 2
            and self._spent_usd + usd <= budget.usd / 2
            and self.seconds_left - TIMEOUT_S >= budget.seconds / 2
        )

    @property
    def last_model(self) -> str:
        return next(step.model for step in reversed(self.steps) if step.kind == "model" and step.model)

    def nearest_tier(self, wanted: ModelTier) -> ModelTier | None:
        """That tier if it has a model, or else the closest that has, the stronger first."""
        place = TIERS.index(wanted)
        return min(self.models, key=lambda tier: abs(TIERS.index(tier) - place - 0.1), default=None)

    def as_function(
        self, wanted: ModelTier, purpose: str, *, max_tokens: int = 2000
    ) -> Callable[[Messages], str | None] | None:
        """For `perception` and `mle`, which know nothing of tiers. It gives None on a failure or a spent budget."""
        tier = self.nearest_tier(wanted)
        if tier is None:
            return None

        def reply_to(messages: Messages) -> str | None:
            try:
                return self.complete(tier, messages, purpose, max_tokens=max_tokens).text
            except (ModelFailed, OverBudget):
                return None

        return reply_to

    def record(self, step: Step) -> None:
        self.steps.append(step)
        if self._on_step:
            self._on_step(step)

    def raise_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled("The task was cancelled.")

    def complete(
        self,
        tier: ModelTier,
        messages: Messages,
        purpose: str,
        *,
        max_tokens: int = _USUAL_REPLY_TOKENS,
        temperature: float = 0,
        logprobs: bool = False,
        canary: str | None = None,
    ) -> Reply:
        """Raises OverBudget before a call that might pass a limit, and ModelFailed once retrying is no use.

        A `canary` is asked in place of the tier's model, and only once, since the user waits for it.
        """
        self.line_up()
        name = canary or self.models[tier]
        attempt = partial(self._attempt, tier, name, messages, purpose, max_tokens, temperature, logprobs)
        try:
            reply = attempt() if canary else self._retried(attempt)
        except ModelFailed:
            self.observer.note(name, "errors", True)
            raise
        self.observer.note(name, "errors", False)
        return reply

    def _retried(self, attempt: Callable[[], Reply]) -> Reply:
        for usual_wait_s in RETRY_WAITS_S:
            try:
                return attempt()
            except ModelFailed as failure:
                wait_s = usual_wait_s if failure.retry_after_s is None else failure.retry_after_s
                if not failure.may_pass or wait_s > min(_LONGEST_WAIT_S, self.seconds_left):
                    raise
                self.cancelled.wait(wait_s)
        return attempt()

    def _attempt(
        self,
        tier: ModelTier,
        name: str,
        messages: Messages,
        purpose: str,
        max_tokens: int,
        temperature: float,
        logprobs: bool,
    ) -> Reply:
        estimate = prompt_tokens(messages)
        self.raise_if_cancelled()
        most_tokens, most_usd = estimate + max_tokens, model.price_usd(name, estimate, max_tokens)
        self._refuse_if_over(most_tokens, most_usd)
        started, prompt = time.monotonic(), "\n\n".join(_unseen_texts(messages))

        def record(output: str, sent: int, received: int, error: str | None) -> None:
            cost, seconds = model.price_usd(name, sent, received), time.monotonic() - started
            self.record(Step("model", purpose, prompt, output, tier, name, sent + received, cost, seconds, error))

        try:
            timeout_s = min(TIMEOUT_S, self.seconds_left)
            reply = model.complete(
                name,
                messages,
                max_tokens=max_tokens,
                temperature=temperature,
                timeout_s=timeout_s,
                logprobs=logprobs,
                tier=tier,
            )
        except ModelFailed as failure:
            if failure.timed_out:
                self._perhaps_tokens += most_tokens
                self._perhaps_usd += most_usd or 0
            record("", 0, 0, str(failure))
            raise
        refusal = f'the model "{name}" refused' if reply.refused else None
        record(reply.text, reply.prompt_tokens or estimate, reply.reply_tokens or estimated_tokens(reply.text), refusal)
        if refusal:
            raise ModelFailed(refusal)
        return reply

    @property
    def _spent_usd(self) -> float:
        return sum(step.cost_usd or 0 for step in self.steps) + self._perhaps_usd

    def _refuse_if_over(self, tokens: int, usd: float | None) -> None:
        budget = self.budget
        if self.tokens + self._perhaps_tokens + tokens > budget.tokens:
            raise OverBudget(f"another call might pass the budget of {budget.tokens:,} tokens")
        if usd is not None and self._spent_usd + usd > budget.usd:
            raise OverBudget(f"another call might pass the budget of ${budget.usd:g}")
        if self.seconds_left <= 0:
            raise OverBudget(f"the budget of {budget.seconds:g} s was used up")


def prompt_tokens(messages: Messages) -> int:
    """An estimate, which errs high."""
    parts = (_TOKENS_AN_IMAGE if text is None else estimated_tokens(text) for text in _parts(messages))
    return sum(parts) + _TOKENS_A_MESSAGE * len(messages)


def _unseen_texts(messages: Messages) -> Iterator[str]:
    """Those after the model's last turn, since earlier steps hold the rest."""
    turns = [place for place, message in enumerate(messages) if message["role"] == "assistant"]
    return ("[image]" if text is None else text for text in _parts(messages[turns[-1] + 1 if turns else 0 :]))


def _parts(messages: Messages) -> Iterator[str | None]:
    for message in messages:
        content = message["content"]
        yield from [content] if isinstance(content, str) else (part.get("text") for part in content)
