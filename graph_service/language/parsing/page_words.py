"""Sets aside what only a web page gives meaning to: its elements' own words, its regions, and being covered.

Any word can be on a button ("Back", "Delete", "Buy now"), so these become marks before the grammar sees them.
"""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any, Self

from graph_service.language.answer import NotUnderstood
from graph_service.language.catalogue import Catalogue
from graph_service.language.parsing.lexicon import ID_MARK, KNOWN_WORDS, ORDINALS, PHRASES, Kind
from graph_service.language.thing import Thing
from graph_service.language.units import SPELLINGS

_WORD = re.compile(rf"{ID_MARK}\d+|[^\W_]+")
_HYPHENATED = re.compile(r"[\"`#]?(?<![\w-])([^\W_]+(?:-[^\W_]+)+)(?![\w-])[\"`]?")
_QUOTED = re.compile(r"[\"\u201c]([^\"\u201c\u201d]+)[\"\u201d]|(?<!\w)['\u2018](.+?)['\u2019](?!\w)")
_SAYING = r"(?:labell?ed|called|named|titled|saying|(?:that|which) (?:says|reads)|with(?: the)? (?:text|label))"
_LONGEST_NAME = 8
_STATES = {
    "uncovered|unobscured": ("covered", False),
    "part(?:ial)?ly (?:covered|hidden|obscured)": ("partly covered", True),
    "covered(?: up)?|obscured|occluded|overlaid": ("covered", True),
    "enabled": ("disabled", False),
    "disabled|gr[ea]yed out": ("disabled", True),
    "unchecked|unticked": ("checked", False),
    "checked|ticked": ("checked", True),
    "in view|in the viewport|on screen|above the fold": ("in_view", True),
    "out of view|off[ -]?screen|below the fold": ("in_view", False),
    "visible": ("visible", True),
    "hidden": ("visible", False),
    "clickable": ("clickable", True),
}
_REWORDINGS = {
    r"(?:covered|obscured|hidden|blocked|occluded) (?:by|behind)": "behind",
    r"covers?|covering|obscur(?:es?|ing)|hid(?:es?|ing)|on top of": "blocking",
    r"overlap(?:s|ping)?(?: with)?": "less than 0 px from",
    r"alert(?=s?\b)(?! message)": "alert message",
    r"(?<!list )option": "list option",
    r"(?:just|right) (?=below|above|under|next to|beside)": "directly ",
    r"css (?=pixels|px)": "",
}
_PAGE = r"the (?:page|screen|viewport|window)"
_UP_OR_DOWN, _ACROSS = "top|upper|bottom|lower", "left|right"
_REGION = rf"(?:(?:{_UP_OR_DOWN})[ -](?:{_ACROSS})|top|bottom|{_ACROSS}|middle|cent(?:er|re))"
_ALIGNED = r"\b(?:(left|right|top|bottom|cent(?:er|re))[ -])?(?:aligned|lined up) (?:with|to)\b"
_SAME_WORDS = {"upper": "top", "lower": "bottom", "center": "middle", "centre": "middle"}
_DESCRIBING = ("the", "a", "all", "is", "that", "with", "and", "or", "of", "from", "than", "not", "other", "side",
               "rank", "state", "colour", "ordinal")  # fmt: skip
_OUR_WORDS = frozenset(
    re.findall(r"[a-z]{3,}", " ".join([*_STATES, "closest nearest farthest furthest last aligned partly partially"]))
)


class Meant(str):
    """Words as they were typed, with the token that they stand for."""

    token: tuple[Kind, Any]

    @classmethod
    def as_token(cls, typed: str, kind: Kind, value: Any) -> Self:
        meant = cls(typed)
        meant.token = kind, value
        return meant


def plain(text: object) -> str:
    return " ".join(re.findall(r"[^\W_]+", str(text or "").casefold())) or str(text or "").strip()


def names_of(thing: Thing) -> list[str]:
    return [name for key in ("text", "name") if (name := plain(thing.entity.attributes.get(key)))]


def hints_of(thing: Thing) -> str:
    """Its type, id and classes."""
    return plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(thing.entity.attributes.get("hints") or "")))


def set_aside(text: str, catalogue: Catalogue) -> tuple[str, list[str]]:
    """As `set_ids_aside`. A mark stands for an id, or for a `Meant`."""
    reader = _Reader(catalogue)
    return reader.marked(text), reader.marks


class _Wording:
    """The words of some elements."""

    def __init__(self, things: Iterable[Thing]) -> None:
        named = [(names_of(thing), hints_of(thing)) for thing in things]
        self.whole = {name for names, _ in named for name in names}
        self._parts = "\n".join(f" {each} " for each in (*self.whole, *(hints for _, hints in named)))

    def has(self, words: str) -> bool:
        return f" {words} " in self._parts


class _Reader:
    def __init__(self, catalogue: Catalogue) -> None:
        self.marks: list[str] = []
        self._catalogue = catalogue
        vocabulary = catalogue.labels.vocabulary
        nouns = [term for term in vocabulary.terms if "element" in vocabulary.meaning(term).terms]
        self._noun = rf"\b({'|'.join(map(re.escape, sorted(nouns, key=len, reverse=True)))})(e?s)?\b"
        self._grammar = {*KNOWN_WORDS, *SPELLINGS, *_OUR_WORDS, *" ".join(nouns).split()}

    def marked(self, text: str) -> str:
        text = _HYPHENATED.sub(self._id, " ".join(text.split()))
        text = _QUOTED.sub(lambda found: self._name(found[1] or found[2]), text).lower()
        text = re.sub(r"\bsearch (?:box|bar)\b", "search field", text)
        text = re.sub(rf"{self._noun} {_SAYING} ([^?!{ID_MARK}]+)", self._said_after, text)
        text = re.sub(rf"{self._noun} +(?:{_SAYING} +)?({ID_MARK}\d+)\b", self._moved_before, text)
        text = self._regions(re.sub(_ALIGNED, self._aligned, self._said_before(text)))
        for pattern, replacement in _REWORDINGS.items():
            text = re.sub(rf"\b(?:{pattern})(?=s?\b)", replacement, text)
        text = re.sub(r"^(what|which \w+) (?=blocking|less than 0 px)", r"\1 is ", text)
        for pattern, state in _STATES.items():
            text = re.sub(rf"\b(?:{pattern})\b", partial(self._state, state), text)
        text = re.sub(rf"\b({'|'.join(ORDINALS)}|last)(?= +(?:{ID_MARK}\d+ +)*{self._noun})", self._in_order, text)
        text = self._said_alone(re.sub(r"\b(?:on|in) (?:the|this) (?:page|screen)\b", "", text))
        return re.sub(rf"(\bthe +)?({ID_MARK}\d+)\b(?! +(?:{ID_MARK}\d+ +)*{self._noun})", self._with_a_noun, text)

    def _mark(self, typed: str, kind: Kind, value: Any) -> str:
        self.marks.append(Meant.as_token(typed, kind, value))
        return f" {ID_MARK}{len(self.marks) - 1} "

    def _name(self, typed: str) -> str:
        return self._mark(typed, "value", ("words", plain(typed)))

    def _state(self, state: tuple[str, bool], found: re.Match[str]) -> str:
        return self._mark(found[0], "value", state)

    def _aligned(self, found: re.Match[str]) -> str:
        edge = _SAME_WORDS.get(found[1], found[1])
        return self._mark(found[0], "link", (f"{edge} aligned with" if edge else "aligned with", True))

    def _id(self, found: re.Match[str]) -> str:
        if (known := self._catalogue.ids_by_lower_case.get(found[1].lower())) is None:
            return found[0]
        self.marks.append(known)
        return f" {ID_MARK}{len(self.marks) - 1}"

    def _is_a_name(self, mark: str) -> bool:
        meant = self.marks[int(mark[1:])]
        return isinstance(meant, Meant) and meant.token[1][0] == "words"

    def _wording(self, noun: str) -> _Wording:
        labels = self._catalogue.labels.named_by(noun)
        return _Wording(thing for thing in self._catalogue.things or () if thing.label in labels)

    def _is_unusual(self, word: str) -> bool:
        return word not in self._grammar and word.removesuffix("s") not in self._grammar and word.isalpha()

    def _said_after(self, found: re.Match[str]) -> str:
        """As in "the button labelled add to cart"."""
        rest, wording = found[3], self._wording(found[1])
        ends = [word.end() for word in _WORD.finditer(rest)][:_LONGEST_NAME]
        end = next((end for end in reversed(ends) if wording.has(plain(rest[:end]))), ends[0] if ends else 0)
        return f"{self._name(rest[:end])}{found[1]}{found[2] or ''}{rest[end:]}" if end else found[0]

    def _moved_before(self, found: re.Match[str]) -> str:
        return f"{found[3]} {found[1]}{found[2] or ''}" if self._is_a_name(found[3]) else found[0]

    def _said_before(self, text: str) -> str:
        """As in "the add to cart button". From the right, since the "copy link" button has a noun among its words."""
        limit = len(text)
        for noun in reversed(list(re.finditer(self._noun, text))):
            if noun.end() > limit:
                continue
            before = list(_WORD.finditer(text, 0, noun.start()))[-_LONGEST_NAME - 1 :]
            if length := self._name_length([word[0] for word in before], noun[1], is_plural=bool(noun[2])):
                limit = before[-length].start()
                text = text[:limit] + self._name(text[limit : noun.start()].strip()) + text[noun.start() :]
        return text

    def _name_length(self, before: list[str], noun: str, *, is_plural: bool) -> int:
        wording = self._wording(noun)
        for length in range(min(len(before), _LONGEST_NAME), 0, -1):
            words, is_led = before[-length:], before[-length - 1 : -length] in ([], ["the"])
            kinds = [PHRASES.get((word,), ("unknown",))[0] for word in words]
            is_unusual, is_singled_out = any(map(self._is_unusual, words)), is_led and not is_plural
            if " ".join(words) in wording.whole and (is_unusual or is_singled_out):
                return length
            describes = any(kind in _DESCRIBING for kind in kinds) or not _OUR_WORDS.isdisjoint(words)
            may_be_part = kinds[0] not in _DESCRIBING and (is_unusual or (is_singled_out and not describes))
            if may_be_part and not words[-1].startswith(ID_MARK) and wording.has(" ".join(words)):
                return length
        unusual = next((at for at, word in enumerate(reversed(before)) if not self._is_unusual(word)), len(before))
        is_led = unusual == len(before) or before[-unusual - 1] in ("the", "a", "an", "any", "many")
        return unusual if is_led else 0

    def _said_alone(self, text: str) -> str:
        """As in "how far is sign up from the cookie banner"."""
        wording, words = self._wording("element"), list(_WORD.finditer(text))
        parts, done, place = [], 0, 0
        while place < len(words):
            is_led = place == 0 or words[place - 1][0] == "the"
            for end in range(min(len(words), place + _LONGEST_NAME), place, -1):
                said = [word[0] for word in words[place:end]]
                unusual = list(map(self._is_unusual, said))
                is_whole = " ".join(said) in wording.whole and (any(unusual) or len(said) == len(words))
                if is_whole or (is_led and all(unusual) and wording.has(" ".join(said))):
                    parts += [text[done : words[place].start()], self._name(" ".join(said))]
                    done, place = words[end - 1].end(), end - 1
                    break
            place += 1
        return "".join(parts) + text[done:]

    def _with_a_noun(self, found: re.Match[str]) -> str:
        return f"the {found[2]} element" if self._is_a_name(found[2]) else found[0]

    def _in_order(self, found: re.Match[str]) -> str:
        rank = self._mark(found[1], "rank", ("reading order", found[1] == "last", True))
        return rank if found[1] in ("first", "last") else found[1] + rank

    def _regions(self, text: str) -> str:
        def region(words: str) -> str:
            return " ".join(_SAME_WORDS.get(word, word) for word in re.split("[ -]", words))

        def of_a_thing(found: re.Match[str]) -> str:
            if found[1] in _ACROSS.split("|"):
                return found[0]
            if found[0].startswith("to "):
                raise NotUnderstood(
                    f'"{found[0]}" may be inside a thing or outside it. Say above, below, left or right'
                )
            if re.match(r"\s*(is|are|does|do|how many)\b", text):
                raise NotUnderstood(
                    f"I can find what is furthest to the {found[1]} of a thing, but no line marks it off"
                )
            return self._mark(found[0], "rank", (f"towards the {region(found[1])}", True, False)) + "inside"

        def of_the_page(found: re.Match[str]) -> str:
            return self._mark(found[0], "value", ("region", region(found[1])))

        place = rf"\b(?:at|in|on|near|to|towards) the ({_REGION})(?:[ -]hand)?(?: corner| side| half| part)?"
        goes_on = rf"[ -](?:{_ACROSS}|hand|corner|side|half|part|of)\b| +(?:{ID_MARK}\d+ +)*{self._noun}"
        text = re.sub(rf"{place}(?: of {_PAGE}\b|\b(?!{goes_on}))", of_the_page, text)
        text = re.sub(rf"{place} of\b", of_a_thing, text)
        return re.sub(rf"\b((?:{_UP_OR_DOWN})[ -](?:{_ACROSS}))\b", of_the_page, text)
