"""One call to a language model, through litellm."""

import logging
import math
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

from graph_service.errors import Unavailable
from graph_service.telemetry.model_calls import model_call

Messages = Sequence[Mapping[str, Any]]
"""In OpenAI's chat format, where an image is a part with a data URL."""

_PASSING_STATUSES = (408, 409, 429, 500, 502, 503, 504, 529)
_TIMEOUT_STATUSES = (408, 504)


class ModelFailed(Unavailable):
    def __init__(self, message: str, *, status: int | None = None, retry_after_s: float | None = None) -> None:
        super().__init__(message)
        self.may_pass, self.timed_out = status in _PASSING_STATUSES, status in _TIMEOUT_STATUSES
        self.retry_after_s = retry_after_s


@dataclass(frozen=True)
class Reply:
    text: str
    prompt_tokens: int | None
    """None where the server does not count."""
    reply_tokens: int | None
    refused: bool = False
    cut_short: bool = False
    likelihoods: tuple[tuple[str, float], ...] = ()
    """Each token with its log probability, where the provider gives them."""


def complete(
    model: str,
    messages: Messages,
    *,
    max_tokens: int,
    temperature: float,
    timeout_s: float,
    logprobs: bool = False,
    tier: str | None = None,
) -> Reply:
    with model_call(model, tier, messages, max_tokens, temperature) as call:
        reply = _complete(model, messages, max_tokens, temperature, timeout_s, logprobs)
        sent, received = reply.prompt_tokens, reply.reply_tokens
        call.replied(reply.text, sent, received, price_usd(model, sent or 0, received or 0))
        return reply


def _complete(
    model: str, messages: Messages, max_tokens: int, temperature: float, timeout_s: float, logprobs: bool
) -> Reply:
    try:
        response = _litellm().completion(
            model=model,
            messages=[dict(message) for message in messages],
            temperature=temperature,
            max_tokens=max_tokens,
            timeout=timeout_s,
            max_retries=0,
            drop_params=True,
            **({"logprobs": True} if logprobs else {}),
        )
        return _reply_of(response)
    except Exception as error:
        # Providers' errors share no base class, and their messages may repeat a key, so only the kind is passed on.
        raise ModelFailed(
            f'the model "{model}" failed with {type(error).__name__}',
            status=getattr(error, "status_code", None),
            retry_after_s=_retry_after_s(error),
        ) from error


def price_usd(model: str, prompt_tokens: int, reply_tokens: int) -> float | None:
    """None for a model that litellm has no price for, such as a local one."""
    prices = _litellm().model_cost
    known = prices.get(model) or prices.get(model.partition("/")[2]) or {}
    if known.get("input_cost_per_token") is None:
        return None
    return float(prompt_tokens * known["input_cost_per_token"] + reply_tokens * known.get("output_cost_per_token", 0))


def lacking_variables(model: str) -> list[str] | None:
    """Those that its provider reads and that are not set. None if litellm knows no such provider."""
    litellm = _litellm()
    lacking: list[str] = litellm.validate_environment(model)["missing_keys"]
    return lacking if lacking or model in litellm.model_cost or model.split("/")[0] in litellm.provider_list else None


def _reply_of(response: Any) -> Reply:
    choice, usage = response.choices[0], getattr(response, "usage", None)
    refusal = getattr(choice.message, "refusal", None) or (choice.message.provider_specific_fields or {}).get("refusal")
    scored = getattr(getattr(choice, "logprobs", None), "content", None) or ()
    return Reply(
        # A reply that was cut inside an emoji ends in half a character, which cannot be stored.
        (choice.message.content or refusal or "").encode(errors="replace").decode(),
        getattr(usage, "prompt_tokens", 0) or None,
        getattr(usage, "completion_tokens", 0) or None,
        refused=bool(refusal) or choice.finish_reason == "content_filter",
        cut_short=choice.finish_reason == "length",
        likelihoods=tuple((each.token, each.logprob) for each in scored),
    )


def _retry_after_s(error: Exception) -> float | None:
    with suppress(TypeError, ValueError, KeyError):
        seconds = float((getattr(error, "litellm_response_headers", None) or {})["retry-after"])
        return seconds if 0 <= seconds < math.inf else None
    return None


@cache
def _litellm() -> ModuleType:
    # Left to itself it fetches a price list, reads .env, and prints advice on standard output.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    litellm.suppress_debug_info = True
    # Its messages then reach the log once, through the root logger.
    for name in ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy"):
        logging.getLogger(name).handlers.clear()
    return litellm
