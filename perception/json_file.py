"""JSON text, with its faults as messages."""

import json
from pathlib import Path
from typing import Any

from perception.errors import UnreadableInput
from perception.text_file import open_text
from perception.wording import quoted


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise UnreadableInput(f"an object has the key {quoted(key)} twice. Keep one of them.")
            seen.add(key)
    return entries


# The standard decoder keeps integers of any length and accepts the NaN that Python writes; orjson does neither.
_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def read_json(path: Path) -> Any:
    with open_text(path) as file:
        text = file.read()
    try:
        return decode_json(text)
    except UnreadableInput as error:
        raise UnreadableInput(f"{path}: {error}") from None


def decode_json(text: str) -> object:
    try:
        return _DECODER.decode(text)
    except UnreadableInput:
        raise
    except json.JSONDecodeError as error:
        raise UnreadableInput(_json_fault(text, error)) from None
    except (ValueError, RecursionError):
        raise UnreadableInput("is nested too deeply, or has a number of thousands of digits. Simplify it.") from None


def _json_fault(text: str, error: json.JSONDecodeError) -> str:
    if not text.strip():
        return "is empty. It needs a list of rows, or [] for none."
    rest = text[error.pos : error.pos + 20].strip()
    if not rest:
        return "is not valid JSON: it ends too soon. Close each bracket; in JSON Lines, keep each value on one line."
    place = f"line {error.lineno}, character {error.colno}" if "\n" in text.strip() else f"character {error.pos + 1}"
    if error.msg == "Extra data":
        advice = "Keep one value; for a value on each line, name the file .jsonl."
    else:
        advice = "JSON has double quotes, no comments, and no comma before a closing bracket."
    return f"is not valid JSON at {place}, {quoted(rest.splitlines()[0])} ({error.msg.removesuffix(' at')}). {advice}"
