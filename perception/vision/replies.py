"""What a language model is, to perception, and how its replies are read. Nothing in one is trusted."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import orjson

from perception.fields import field_named
from perception.observation import AttributeValue

Model = Callable[[list[dict[str, Any]]], str | None]
"""Takes chat messages. Gives None on a failure or a spent budget."""

OWN_ATTRIBUTES = ("camera", "lifted_by")

_ATTRIBUTE = re.compile(r"[a-z][a-z0-9_]{0,39}")


def json_object(reply: str | None) -> dict[str, Any]:
    """Models wrap it in prose and fences. Empty if there is none."""
    text = reply or ""
    with suppress(orjson.JSONDecodeError):
        return dict(orjson.loads(text[text.find("{") : text.rfind("}") + 1]))
    return {}


def attribute_name(stated: object) -> str | None:
    name = re.sub(r"[\s-]+", "_", stated.strip().lower()) if isinstance(stated, str) else ""
    return name if _ATTRIBUTE.fullmatch(name) and not field_named(name) and name not in OWN_ATTRIBUTES else None


def attribute_value(stated: object) -> AttributeValue | None:
    if isinstance(stated, str):
        word = " ".join(stated.lower().split())[:60]
        is_unknown = word in ("", "null", "unknown", "unclear", "not visible", "n/a") or not word.isprintable()
        return None if is_unknown else {"true": True, "yes": True, "false": False, "no": False}.get(word, word)
    return stated if isinstance(stated, int | float) and abs(stated) < 1e15 else None
