"""One call to a language model, through litellm."""

import os
from dataclasses import dataclass
from functools import cache
from types import ModuleType

from graph_service.errors import Unavailable

TIMEOUT_S = 30.0
_LONGEST_REPLY_TOKENS = 400


@dataclass(frozen=True)
class Reply:
    text: str
    tokens: int


def complete(model: str, system: str, user: str) -> Reply:
    messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
    try:
        response = _litellm().completion(
            model=model,
            messages=messages,
            temperature=0,
            max_tokens=_LONGEST_REPLY_TOKENS,
            timeout=TIMEOUT_S,
            max_retries=0,
            drop_params=True,
        )
        return Reply(response.choices[0].message.content or "", int(getattr(response.usage, "total_tokens", 0)))
    except Exception as error:
        # Providers' errors share no base class, and their messages may repeat a key, so only the kind is passed on.
        raise Unavailable(f'the model "{model}" failed with {type(error).__name__}') from error


@cache
def _litellm() -> ModuleType:
    # Left to itself it fetches a price list, reads .env, and prints advice on standard output.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    litellm.suppress_debug_info = True
    return litellm
