"""Finds the known kind in a longer label. A rule that passed over a "forklift_loaded" would read as safe.

A label is a head, which names the thing, and a tail, which describes it. Only the word lists below can rule out a
moving kind in the head, so a word that they lack leaves the label vague.
"""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import inflection

_SEPARATORS = re.compile(r"[\s_-]+")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_WORD = re.compile(r"[^\W\d_]+")
_SERIAL = re.compile(r"(?: ?#?\d{1,20}| [a-z]){1,4}$")
# A tail starts at a preposition or, after a moving kind, at a state or at a participle with an object.
_LINK = re.compile(
    r" (?:with|without|w/o?|no|not|in|on|at|near|by|behind|beside|between|under|underneath|beneath|below|above|over|"
    r"inside|outside|into|onto|from|next to|through|across|along|alongside|past|towards?|around|against|opposite)\b"
)
_NOUN_IN_ING = r"(?:warning|clothing|dining|seating|meeting|shopping|vending|building|ceiling|railing|racking|shelving)"
_ACTION = re.compile(
    rf" (?!{_NOUN_IN_ING} )(?=[a-z]*[aeiouy][a-z]*ing )"
    r"| (?=(?:wearing|carrying|holding|pushing|pulling|riding|driving|towing|using|operating|lifting|climbing|sitting|"
    r"standing|walking|running|lying|kneeling|crouching|bending|working|waiting|moving|reversing|turning|"
    r"seated|fallen|stopped|stationary|parked|idle|loaded|unloaded|laden|unladen|empty)(?: down)?$)"
)
# Here the preposition starts no tail: a "ride on forklift".
_HOW_DRIVEN = re.compile(r"\b(ride|stand|sit|walk) (on|in|behind)\b")
# After one of these, a label's last word is no longer what the thing is: a "stack of chairs" is not a chair.
_NOT_THE_THING = re.compile(r"\b(?:of|for|on|with|in|not|non|toy|(?:no|model)(?! \S*\d| [a-z] ))\b")
_DENIALS = frozenset({"no", "not", "non", "model", "for"})

# Still things that are named after who uses them, and the words that may come between.
_PLACE = (
    r"(?:lane|aisle|route|path|road|walkway|zone|area|bay|park|gate|entrance|ramp|dock|room|station|cell|space|lot)"
)
# Alone, "manual" may describe the thing: a "forklift manual".
_NOTICE = r"(?:sign|signage|notice|poster|sticker|label|marking|(?<=ing )manual|instruction|checklist)"
_FITTING = (
    r"(?:locker|panel|console|desk|cabinet|toilet|seat|door|barrier|fence|cage|shelter|parking|meter|"
    r"battery|charger|cable|key|switch|button|controller|tyre|tire|mirror)"
)
_THING = rf"(?:{_PLACE}|{_NOTICE}|{_FITTING})"
_QUALIFIER = r"(?:only|safety|warning|control|access|traffic|service|maintenance|storage|break|rest|spare|speed limit)"
_PURPOSE = r"(?:parking|charging|loading|unloading|waiting|driving|turning|operating(?! gate| ramp))"
_SLOGAN = r"(?:at work|at play|in use|in operation|on duty|crossing|working|reversing)"
_BAN = r"no (?:go|entry|access|[a-z]+ing)"
# What follows a moving kind in the name of a still thing: "staff locker", "forklift no go zone", "men at work sign".
_NAMES_A_THING = re.compile(
    rf"(?: {_QUALIFIER}| {_THING})* {_THING}| (?:{_PURPOSE}|{_BAN})(?: {_PLACE}| {_NOTICE})+| {_SLOGAN} {_NOTICE}"
)
# Tails that read both ways: "worker cleaning room", "worker no helmet zone", "child on board sign".
_PLAIN_VERB = r"(?:hold|carry|wear|push|pull|tow|us|read|open|clos|mov|climb|enter|leav|exit|approach|block)ing"
_MAY_NAME_A_THING = re.compile(
    rf" (?!{_PLAIN_VERB} )[a-z]+ing(?: \S+)* {_THING}| no(?: \S+)+ {_PLACE}"
    rf"| (?:at|in|on|no|not)(?! the | a | front )(?: \S+)+ {_NOTICE}"
)
_ENDS_IN_PLACE = re.compile(rf"\b{_PLACE}$")
_ENDS_IN_THING = re.compile(rf"\b{_THING}$")
_LONGEST_KIND_WORDS = 8

_Mover = Callable[[str | None], str | None]
"""For a kind that moves, its widest kind, such as person or vehicle."""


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
    """The moving kinds that it mentions and may be, though it is kept as a still thing."""

    def allows(self, other: "Parts") -> bool:
        """For two labels of one kind: what each says in the same place, such as its number, does not differ."""
        places = ((self.before, other.before), (self.after, other.after))
        same_serial = not (self.serial and other.serial) or self.serial == other.serial
        return same_serial and all(not own or own >= theirs for own, theirs in places)


def without_serial(term: str) -> str:
    return term_of(_SERIAL.sub("", term) or term)


def parts_of(term: str, kinds: Mapping[str, str], mover: _Mover) -> Parts:
    """`kinds` gives the kind for each term that the vocabulary has."""
    if term in kinds:
        return Parts(kinds[term])
    unbracketed = " ".join(_BRACKETED.sub(" ", term).split())
    stem = without_serial(unbracketed)
    asides = " ".join(_BRACKETED.findall(term))
    serial = "".join(_SERIAL.findall(unbracketed) + _SERIAL.findall(f" {asides}")).strip(" #")
    head, tail = _head_and_tail(stem, kinds, mover)
    if asides == "toy" or "toy" in _WORD.findall(head):
        return Parts()
    kind, before = _kind_named_last(term_of(head), kinds)
    after = _WORD.findall(f"{tail} {_SERIAL.sub('', f' {asides}')}")
    parts = Parts(kind, frozenset(before), frozenset(after), serial) if kind else Parts()
    if kind and mover(kind):
        phrase = _without_tail(tail)
        if not _NAMES_A_THING.fullmatch(phrase):
            return Parts(perhaps=(kind,)) if _MAY_NAME_A_THING.fullmatch(phrase) else parts
        # The tail is part of a still thing's name, which may end with a known kind.
        head += phrase
        thing, _ = _kind_named_last(_LINK.sub("", phrase).strip(), kinds)
        parts = Parts(thing, frozenset(head.split()[:-1]), serial=serial) if thing else Parts()
    if movers := _left_open(head, parts, bool(serial), kinds, mover):
        return parts._replace(perhaps=movers)
    if parts.kind or _ENDS_IN_THING.search(head):
        return parts
    # The head says nothing, so the thing may be named elsewhere: "object (forklift)".
    elsewhere = _mentioned(_WORD.findall(f"{stem[len(head) :]} {asides}"), kinds)
    return Parts(perhaps=tuple(each for each, _ in elsewhere if mover(each)))


def _without_tail(text: str) -> str:
    link = _LINK.search(text, 1)
    return text[: link.start()] if link else text


def _head_and_tail(stem: str, kinds: Mapping[str, str], mover: _Mover) -> tuple[str, str]:
    if stem in kinds:
        return stem, ""
    driven = _HOW_DRIVEN.search(stem)
    if driven and not _mentioned(stem[: driven.end(1)].split(), kinds):
        joined = _head_and_tail(_HOW_DRIVEN.sub(r"\1\2", stem), kinds, mover)
        if mover(_kind_named_last(term_of(joined[0]), kinds)[0]):
            return joined
    head = _without_tail(stem)
    actions = (action.start() for action in islice(_ACTION.finditer(head), _LONGEST_KIND_WORDS))
    end = next((at for at in actions if mover(_kind_named_last(term_of(head[:at]), kinds)[0])), len(head))
    return stem[:end], stem[end:]


def _left_open(head: str, parts: Parts, numbered: bool, kinds: Mapping[str, str], mover: _Mover) -> tuple[str, ...]:
    """The moving kinds in a head that ends with something else: a "worker helmet" may be a worker who wears one."""
    words = _WORD.findall(term_of(head))
    movers = [(kind, end) for kind, end in _mentioned(words, kinds) if mover(kind)]
    # A "picture of a worker" is a picture.
    if not movers or (
        " of " in head and _kind_named_last(head.partition(" of ")[0], kinds)[0] not in (None, *dict(movers))
    ):
        return ()
    last, end = movers[-1]
    rest = "".join(f" {word}" for word in words[end:])
    # "worker zone a" may say who is where, and "forklift parking" what it does.
    reads_both_ways = (numbered and _ENDS_IN_PLACE.search(rest) and not parts.kind and not _LINK.match(rest)) or (
        rest == " parking" and mover(last) != "person"
    )
    # An animal carries nothing, so a "dog bed" is a bed.
    if (parts.kind and mover(last) == "animal") or (_NAMES_A_THING.fullmatch(rest) and not reads_both_ways):
        return ()
    return tuple(kind for kind, _ in movers)


def _kind_named_last(term: str, kinds: Mapping[str, str]) -> tuple[str | None, list[str]]:
    for head in () if _NOT_THE_THING.search(term) and term not in kinds else (term, without_serial(term)):
        words = head.split(" ")
        for start in range(max(0, len(words) - _LONGEST_KIND_WORDS), len(words)):
            if kind := kinds.get(" ".join(words[start:])):
                return kind, words[:start]
    return None, []


def _mentioned(words: list[str], kinds: Mapping[str, str]) -> list[tuple[str, int]]:
    """Each kind, and where its name ends. The longest name wins, so that a "pallet truck handle" mentions no truck."""
    found, start = [], 0
    while start < len(words):
        ends = range(min(len(words), start + _LONGEST_KIND_WORDS), start, -1)
        named = ((kinds.get(term_of(" ".join(words[start:end]))), end) for end in ends)
        kind, end = next((each for each in named if each[0]), (None, start + 1))
        if kind and not (start and words[start - 1] in _DENIALS):
            found.append((kind, end))
        start = end
    return found
