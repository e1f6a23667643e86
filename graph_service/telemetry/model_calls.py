"""The span and the metrics of one call to a language model, by OpenTelemetry's GenAI conventions."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from graph_service.telemetry import metrics, redaction
from graph_service.telemetry.tracing import Span, is_on, span


@dataclass(frozen=True)
class ModelCall:
    span: Span
    labels: tuple[str, str]
    keeps_words: bool

    def replied(self, text: str, sent: int | None, received: int | None, cost_usd: float | None) -> None:
        tokens = {"gen_ai.usage.input_tokens": sent, "gen_ai.usage.output_tokens": received}
        self.span.set({**tokens, "groundgraph.cost_usd": cost_usd})
        if self.keeps_words:
            self.span.set({"gen_ai.output.messages": _words([{"role": "assistant", "content": text}])})
        metrics.MODEL_TOKENS.add(sent or 0, *self.labels, "input")
        metrics.MODEL_TOKENS.add(received or 0, *self.labels, "output")
        if cost_usd is not None:
            metrics.MODEL_COST.add(cost_usd, *self.labels)


@contextmanager
def model_call(
    model: str, tier: str | None, messages: Sequence[Mapping[str, Any]], max_tokens: int, temperature: float
) -> Iterator[ModelCall]:
    provider, slash, name = model.partition("/")
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider if slash else None,
        "gen_ai.request.model": name if slash else model,
        "gen_ai.request.max_tokens": max_tokens,
        "gen_ai.request.temperature": float(temperature),
        "groundgraph.tier": tier,
    }
    wanted = os.environ.get("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "").lower() in ("true", "span_only")
    started, outcome = perf_counter(), "failed"
    with span(f"chat {attributes['gen_ai.request.model']}", attributes, kind="client") as current:
        call = ModelCall(current, (tier or "none", model), keeps_words=wanted and is_on())
        if call.keeps_words:
            current.set({"gen_ai.input.messages": _words(messages)})
        try:
            yield call
            outcome = "replied"
        finally:
            metrics.MODEL_CALLS.add(1, *call.labels, outcome)
            metrics.MODEL_SECONDS.observe(perf_counter() - started, *call.labels)


def _words(messages: Sequence[Mapping[str, Any]]) -> str:
    redaction.hide_those_in_the_environment()
    return json.dumps([{"role": message["role"], "parts": _parts(message["content"])} for message in messages])


def _parts(content: str | Sequence[Mapping[str, Any]]) -> list[dict[str, str]]:
    texts = [content] if isinstance(content, str) else [part.get("text", "[image]") for part in content]
    return [{"type": "text", "content": redaction.redacted(text)} for text in texts]
