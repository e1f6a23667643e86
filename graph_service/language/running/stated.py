"""States that a thing's own label or attributes declare, as `forklift_loaded` does, laid over what geometry gives."""

import re
from collections.abc import Iterable, Sequence

import inflection

from graph_service.language.labels import CONTAINERS
from graph_service.language.parsing.lexicon import OFF_FEET, ON_FEET, PHRASES
from graph_service.language.plan import State
from graph_service.language.running import relations
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.thing import Thing
from graph_service.language.wording import some

_DENIALS = ("no", "not", "non")
_WORDS: dict[str, tuple[str, bool]] = (
    {
        words[0]: value
        for words, (kind, value) in PHRASES.items()
        if kind == "state" and len(words) == 1 and value[0] in ("empty", "moving", "blocked")
    }
    | dict.fromkeys(("full", "laden"), ("empty", False))
    | dict.fromkeys(ON_FEET, ("standing", True))
    | dict.fromkeys(OFF_FEET, ("standing", False))
)


def in_state(inquiry: Inquiry, state: State, things: Sequence[Thing]) -> list[float | None]:
    if state in ("standing", "off_feet"):
        stands = [_declared(thing, "standing") for thing in things]
        if state == "off_feet":
            return [float(each is False) for each in stands]
        return [None if each is None else float(each) for each in stands]
    degrees = relations.in_state(inquiry, state, things)
    said = [_declared(thing, state) for thing in things]
    pairs = list(zip(things, said, degrees, strict=True))
    if differing := [each.id for each, says, seen in pairs if None not in (says, seen) and says != ((seen or 0) > 0.5)]:
        inquiry.note(f"A label or attribute settles it for {some(differing)}, though the positions disagree.", 0.75)
    if state == "empty":
        _doubt_unseen_loads(inquiry, [each for each, says, seen in pairs if says is None and (seen or 0) > 0.5])
    return [seen if says is None else float(says) for _, says, seen in pairs]


def _doubt_unseen_loads(inquiry: Inquiry, things: Sequence[Thing]) -> None:
    """That nothing is recorded on a thing shows little, where a load would not have been recorded as a thing."""
    labels = inquiry.labels
    is_told_by_label = bool(things) and any(_said_by(label, "empty") is not None for label in labels.stored)
    if unsure := [
        thing.id
        for thing in things
        if is_told_by_label
        or not any(thing.entity.size)
        or labels.moves(thing.label)
        or labels.is_a(thing.label, *CONTAINERS)
    ]:
        inquiry.note(f"Nothing is recorded on or in {some(unsure)}, but a load there may go unrecorded.", 0.6)


def _declared(thing: Thing, state: str) -> bool | None:
    texts = [thing.label]
    for name, value in thing.entity.attributes.items():
        if isinstance(value, bool):
            texts += [name if value else f"not {name.removeprefix('is_')}"] * (
                name.lower().removeprefix("is_") in _WORDS
            )
        elif isinstance(value, str) and value.lower() in _WORDS:
            texts.append(value)
    return _agreed(_said_by(text, state) for text in texts)


def _said_by(text: str, state: str) -> bool | None:
    words = re.findall(r"[a-z]+", inflection.underscore(text))
    # Someone who is not sitting may be lying down.
    return _agreed(
        _WORDS[word][1] != (before in _DENIALS)
        for before, word in zip(["", *words], words, strict=False)
        if word in _WORDS and _WORDS[word][0] == state and not (before in _DENIALS and word in OFF_FEET)
    )


def _agreed(claims: Iterable[bool | None]) -> bool | None:
    made = set(claims) - {None}
    return made.pop() if len(made) == 1 else None
