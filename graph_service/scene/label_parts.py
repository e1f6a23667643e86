"""Finds the known kind in a longer label. A rule that passed over a "forklift_loaded" would read as safe."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

import inflection

_SEPARATORS = re.compile(r"[\s_-]+")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_WORD = re.compile(r"[^\W\d_]+")
_SERIAL = re.compile(r"(?: ?#?\d{1,20}| [a-z]){1,4}$")
# What follows one of these describes the thing: a "worker with helmet" is a worker.
_LINK = re.compile(r" (?:with|without|w/o?|no|not|in|on|at|near)\b")
_STATE = re.compile(
    r" (?:wearing|carrying|holding|pushing|pulling|riding|driving|towing|using|operating|lifting|climbing)\b"
    r"| (?:sitting|standing|walking|running|lying|kneeling|crouching|bending|working|waiting|moving|reversing|turning|"
    rf"seated|fallen|stopped|stationary|parked|idle|loaded|unloaded|laden|unladen|empty)(?=$| down$|{_LINK.pattern})"
)
# After one of these, a label's last word is no longer what the thing is: a "stack of chairs" is not a chair.
_NOT_THE_THING = re.compile(r"\b(of|for|on|with|in|no|not|non|toy|model)\b")
_DENIALS = frozenset({"no", "not", "non", "model", "for"})
_PLACE = re.compile(
    r"\b(?:lane|aisle|route|path|road|walkway|pedestrian crossing|zone|area|bay|park|gate|entrance|ramp|dock|room)$"
)
_LONGEST_KIND_WORDS = 8


@lru_cache(maxsize=65_536)
def term_of(label: str) -> str:
    """The form in which labels are compared: lower case, spaces between words, singular."""
    words = _SEPARATORS.sub(" ", label.lower()).strip() or label
    return inflection.singularize(words) if len(words.rpartition(" ")[2]) > 3 or words.endswith("men") else words


class Parts(NamedTuple):
    """Of "red forklift with load 3": forklift, {red}, {with, load}, 3."""

    kind: str | None = None
    before: frozenset[str] = frozenset()
    after: frozenset[str] = frozenset()
    serial: str = ""
    perhaps: tuple[str, ...] = ()
    """With no kind, the moving kinds that it mentions and may be."""

    def allows(self, other: "Parts") -> bool:
        """For two labels of one kind: what each says in the same place, such as its number, does not differ."""
        places = ((self.before, other.before), (self.after, other.after))
        same_serial = not (self.serial and other.serial) or self.serial == other.serial
        return same_serial and all(not own or own >= theirs for own, theirs in places)


def without_serial(term: str) -> str:
    return term_of(_SERIAL.sub("", term) or term)


def parts_of(term: str, kinds: Mapping[str, str], moves: Callable[[str], bool]) -> Parts:
    """`kinds` gives the kind for each term that the vocabulary has."""
    if term in kinds:
        return Parts(kinds[term])
    unbracketed = " ".join(_BRACKETED.sub(" ", term).split())
    stem = without_serial(unbracketed)
    asides = " ".join(_BRACKETED.findall(term))
    serial = "".join(_SERIAL.findall(unbracketed) + _SERIAL.findall(f" {asides}")).strip(" #")
    link = _LINK.search(stem)
    state = None if _PLACE.search(stem) and not link else _STATE.search(stem)
    ends = [len(stem)] if stem in kinds else [*sorted(each.start() for each in (link, state) if each), len(stem)]
    if asides == "toy" or "toy" in _WORD.findall(stem[: ends[0]]):
        return Parts()
    for end in ends:
        head = term_of(stem[:end])
        kind, before = _kind_named_last(head, kinds)
        if kind and (not state or end != state.start() or moves(kind)):
            after = _WORD.findall(f"{stem[end:]} {_SERIAL.sub('', f' {asides}')}")
            return Parts(kind, frozenset(before), frozenset(after), serial)
        if link and end == link.start():
            break
    if _PLACE.search(stem[: ends[0]]) or (" of " in stem and _kind_named_last(stem.partition(" of ")[0], kinds)[0]):
        return Parts()
    return Parts(perhaps=tuple(filter(moves, _mentioned(_WORD.findall(term), kinds))))


def _kind_named_last(term: str, kinds: Mapping[str, str]) -> tuple[str | None, list[str]]:
    for head in () if _NOT_THE_THING.search(term) and term not in kinds else (term, without_serial(term)):
        words = head.split(" ")
        for start in range(max(0, len(words) - _LONGEST_KIND_WORDS), len(words)):
            if kind := kinds.get(" ".join(words[start:])):
                return kind, words[:start]
    return None, []


def _mentioned(words: list[str], kinds: Mapping[str, str]) -> list[str]:
    """The longest name wins, so that a "pallet truck handle" mentions no truck."""
    found, start = [], 0
    while start < len(words):
        ends = range(min(len(words), start + _LONGEST_KIND_WORDS), start, -1)
        named = ((kinds.get(term_of(" ".join(words[start:end]))), end) for end in ends)
        kind, end = next((each for each in named if each[0]), (None, start + 1))
        if kind and not (start and words[start - 1] in _DENIALS):
            found.append(kind)
        start = end
    return found
