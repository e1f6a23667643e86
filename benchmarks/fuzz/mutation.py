"""Small changes to a sound input. Most keep its syntax whole, so that they reach what lies behind the syntax."""

import json
import math
import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any

import yaml

LONGEST_BYTES = 20_000

_LONGEST_KEPT_BYTES = 1000
_WORDS = (
    "", "0", "-1", "1e308", "-1e308", "1e-320", "1e999", "nan", "inf", "9" * 19, "9" * 400, "9" * 5000, "1,5", "1.234",
    "\u00b2", "\u0663", "\0", "\ud800", "\u0130", '"', "'", ",", ";", "\t", "\n", "\r", "{", "[", "%", "%s", "{0}", "(",
    "\\", "*", ".", "-", "#", ":", "null", "true", "0 m", "1e300 km", "3 parsec", "1 degC", "0 s", "5 m/0", "25:61",
    "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "2026-02-30", "!!set ", "&a ", "*a",
)  # fmt: skip
_VALUES = (None, True, False, 0, -1, 0.5, 2**63, 10**400, 1e308, -1e308, 1e-320, math.nan, math.inf, [], {}, [[]], [0])
_FIGURES = (
    *(struct.pack("<d", each) for each in (0, -1, 1e308, -1e308, 1e-320, math.nan, math.inf)),
    *(struct.pack("<i", each) for each in (0, 1, -1, 2**31 - 1)),
)
_PIECE = re.compile(r"\w+(?:\.\d+)?|.", re.DOTALL)


def mutated(content: bytes, seeds: Sequence[bytes], chance: Random, *, is_a_tree: bool) -> bytes:
    """Pieces of the `seeds` are grafted in, so that a parser meets its own words in the wrong places."""
    donor = chance.choice(seeds)
    if len(content) > _LONGEST_KEPT_BYTES or chance.random() < 0.4:
        content = chance.choice(seeds)  # damage upon damage would soon leave nothing that gets past the first check
    if chance.random() < 0.05:
        at = chance.randrange(len(content) + 1)
        return content[:at] + chance.randbytes(chance.randrange(3)) + content[at + chance.choice((0, 1, 10_000)) :]
    text, donated = content.decode(errors="replace"), donor.decode(errors="replace")
    changed = None
    if is_a_tree and chance.random() < 0.8:
        with suppress(Exception):  # it is no longer a tree
            changed = _with_another_value(text, donated, chance)
    return (changed or _with_other_words(text, donated, chance)).encode(errors="surrogatepass")[:LONGEST_BYTES]


def with_other_bytes(content: bytes, seeds: Sequence[bytes], chance: Random) -> bytes:
    """For a binary file, whose offsets hold only while its length stays."""
    changed = bytearray(content if content and chance.random() < 0.5 else chance.choice(seeds))
    # Most of a database's pages are empty.
    used = [found.start() for found in re.finditer(rb"[^\0]", changed)] or [0]
    for _ in range(chance.randint(1, 3)):
        at, new = max(0, chance.choice(used) - chance.randrange(8)), chance.choice((chance.randbytes(1), *_FIGURES))
        changed[at : at + len(new)] = new
    return bytes(changed[: chance.randrange(len(changed))] if chance.random() < 0.05 else changed)


def _with_other_words(text: str, donated: str, chance: Random) -> str:
    pieces, others = _PIECE.findall(text), _PIECE.findall(donated)
    for _ in range(chance.randint(1, 3)):
        at, start = chance.randrange(len(pieces) + 1), chance.randrange(len(others))
        graft = others[start : start + chance.choice((1, 2, 4, 8))]
        repeated = pieces[at : at + chance.randint(1, 6)] * chance.choice((2, 2, 20, 20, 300, 3000))
        new = chance.choices(([chance.choice(_WORDS)], graft, repeated, []), weights=(4, 4, 1, 1))[0]
        pieces[at : at + chance.choice((0, 1, 1, 2))] = new
    return "".join(pieces)


def _with_another_value(text: str, donated: str, chance: Random) -> str:
    tree, other = [_tree(text)], [_tree(donated)]
    (holder, key), (giver, given) = chance.choice(list(_places(tree))), chance.choice(list(_places(other)))
    match chance.randrange(7):
        case 0:
            del holder[key]
        case 1:
            holder[key] = giver[given]
        case 2:
            holder[given if isinstance(holder, dict) else key] = giver[given]
        case 3:
            for _ in range(chance.choice((1, 1, 1, 2, 25, 400))):
                holder[key] = {key: holder[key]} if isinstance(key, str) else [holder[key]]
        case 4:
            holder[key] = chance.choice(_WORDS)
        case _:
            holder[key] = chance.choice(_VALUES)
    return (
        json.dumps(tree[0]) if _is_json(text) else yaml.dump(tree[0], Dumper=yaml.CSafeDumper, default_flow_style=True)
    )


def _is_json(text: str) -> bool:
    return text.startswith(('{"', '[{"'))


def _tree(text: str) -> Any:
    if "*" in text:
        raise ValueError("an alias may lead round in a circle")
    return json.loads(text) if _is_json(text) else yaml.load(text, yaml.CSafeLoader)


def _places(holder: Any) -> Iterator[tuple[Any, Any]]:
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from _places(value)
