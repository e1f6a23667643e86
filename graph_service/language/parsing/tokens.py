"""Words to tokens, by the longest phrase that the lexicon or the world knows."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from graph_service.language.catalogue import Catalogue
from graph_service.language.colours import COLOUR_ATTRIBUTES
from graph_service.language.parsing.lexicon import ATTRIBUTE_WORDS, ID_MARK, KNOWN_WORDS, OPPOSITES, PHRASES, Kind
from graph_service.language.parsing.page_words import Meant
from graph_service.language.parsing.sentence import respelled, words_of
from graph_service.language.units import SPELLINGS, unit_of
from graph_service.scene.vocabulary import term_of
from perception.observation import AttributeValue

_LONGEST_PHRASE = 7
_LONGEST_LABEL = 4
_MOST_VALUES = 200
_ASKED_OF_ELEMENTS = ("text", "role", "selector", "value", "z_index", "stacking")
_MISSPELT = frozenset(
    (
        "closest|nearest|farthest|furthest|between|behind|front|above|under|corner|middle|left|"
        "right|facing|within|distance|many|where|which"
    ).split("|")
)
_COUNTERPARTS: dict[Kind, tuple[Kind, ...]] = {"id": ("id", "label"), "label": ("label", "id")}


class Token(NamedTuple):
    kind: Kind
    value: Any
    text: str


class Tagger:
    def __init__(self, catalogue: Catalogue, ids: Sequence[str], attributes: Mapping[str, set[AttributeValue]]) -> None:
        self.catalogue, self.ids, self.attributes = catalogue, ids, attributes
        self._own: dict[tuple[str, ...], tuple[Kind, Any]] = {}
        for name, values in attributes.items():
            if catalogue.is_a_page:
                self._own |= {_key(name): ("attribute", (name, True))} if name in _ASKED_OF_ELEMENTS else {}
            elif name not in COLOUR_ATTRIBUTES:
                self._learn_attribute(name, values)
        self._own |= {_key(rule.name): ("rule", rule.name) for rule in catalogue.rules if self._is_free(rule.name)}
        self._own |= {_key(zone): ("zone", zone) for zone in catalogue.zone_words}

    def tag(self, words: Sequence[str]) -> list[Token]:
        tokens, place = [], 0
        while place < len(words):
            kind, value, length = self._longest(words, place)
            tokens.append(Token(kind, value, " ".join(words[place : place + length])))
            place += length
        return tokens

    def spelt_right(self, words: Sequence[str]) -> tuple[list[str], dict[str, str]]:
        """The words, and those of them that were read as others."""
        unknown = [each.text for each in self.tag(words) if each.kind == "unknown" and each.text not in KNOWN_WORDS]
        if not unknown:
            return list(words), {}
        nouns = {word for label in self.catalogue.labels.stored for word in label.lower().split()}
        known = {*nouns, *(f"{noun}s" for noun in nouns), *_MISSPELT, *(word for key in self._own for word in key)}
        changes = {word: to for word in unknown if word not in known and (to := respelled(word, known))}
        return [changes.get(word, word) for word in words], changes

    def self_corrected(self, words: Sequence[str]) -> list[str]:
        """In "the left, sorry, right chair", what follows the apology replaces the last of its kind before it."""
        tokens = self.tag(words)
        for place, token in enumerate(tokens):
            is_bare_no = token.text == "no" and place > 0 and tokens[place - 1].kind == "stop"
            if token.kind != "correction" and not (is_bare_no and self._stop_follows(tokens, place)):
                continue
            rest = tokens[place + 1 :]
            while rest and (rest[0].kind in ("stop", "correction") or rest[0].text in ("no", "actually")):
                rest = rest[1:]
            if mended := _replaced(tokens[:place], rest):
                return self.self_corrected(" ".join(each.text for each in mended).split())
        return list(words)

    def as_typed(self, words: str) -> str:
        return re.sub(rf"{ID_MARK}(\d+)", lambda mark: self.ids[int(mark[1])], words)

    def attribute_named(self, words: str) -> str | None:
        kind, value = self._own.get(_key(words), ("unknown", None))
        return value[0] if kind in ("attribute", "link") else None

    @staticmethod
    def _stop_follows(tokens: Sequence[Token], place: int) -> bool:
        return place + 1 < len(tokens) and tokens[place + 1].kind in ("stop", "correction", "the")

    def _longest(self, words: Sequence[str], place: int) -> tuple[Kind, Any, int]:
        word = words[place]
        if word.startswith(ID_MARK) and word[1:].isdigit():
            meant = self.ids[int(word[1:])]
            return (*meant.token, 1) if isinstance(meant, Meant) else ("id", meant, 1)
        labels = self.catalogue.labels
        for length in range(min(_LONGEST_PHRASE, len(words) - place), 0, -1):
            phrase = tuple(words[place : place + length])
            common = PHRASES.get(phrase)
            if length <= _LONGEST_LABEL and not (common and common[0] != "filler"):
                text = " ".join(phrase)
                own = self._own.get(_key(text))
                following = PHRASES.get(tuple(words[place + length : place + length + 1]), ("unknown",))[0]
                # "Are the exits clear?" does not name a rule called exit-clear.
                if own and own[0] == "rule" and phrase[-1:] in PHRASES and following != "breach":
                    own = None
                is_noun = term_of(text) in labels.nouns and not (common and length == 1)
                if own and not (is_noun and own[0] != "zone" and labels.named_by(text)):
                    return *own, length
                if is_noun:
                    return "label", text, length
            elif common and (own := self._own.get(phrase)) and own[0] in ("zone", "attribute"):
                return *own, length
            if common:
                return *common, length
        if re.fullmatch(r"[0-9.]+", word):
            unit = SPELLINGS.get(words[place + 1]) if place + 1 < len(words) else None
            return ("amount", (float(word), unit), 2) if unit else ("number", float(word), 1)
        if word.endswith("s") and word[:-1] in labels.nouns:
            return "label", word[:-1], 1
        return "unknown", None, 1

    def _is_free(self, name: str) -> bool:
        return _key(name) not in self._own

    def _learn_attribute(self, name: str, values: set[AttributeValue]) -> None:
        spoken = " ".join(words_of(name.lower())[: -1 if unit_of(name) and "_" in name else None])
        spoken = spoken.removeprefix("is ").removeprefix("has ")
        stem = spoken.removesuffix("s").removesuffix("e")
        vocabulary = self.catalogue.labels.vocabulary
        alike = [*vocabulary.meaning(spoken).terms, *ATTRIBUTE_WORDS.get(spoken, "").split("|"), f"{stem}ing"]
        is_link = any(value in self.catalogue.by_id or value in self.ids for value in values)
        alike += [f"{stem}e", stem] * is_link
        self._own |= {
            _key(words): ("link" if is_link else "attribute", (name, True)) for words in (spoken, *alike) if words
        }
        self._own |= {_key(word): ("attribute", (name, False)) for word in OPPOSITES.get(spoken, "").split("|") if word}
        if len(values) <= _MOST_VALUES:
            for value in values:
                if isinstance(value, str) and not is_link and re.search(r"[^\W\d]{2}", value):
                    self._own.setdefault(_key(value), ("value", (name, value)))


def _replaced(said: list[Token], instead: list[Token]) -> list[Token] | None:
    new = next((place for place, each in enumerate(instead) if each.kind not in ("the", "a", "filler")), None)
    if new is None:
        return None
    kinds = _COUNTERPARTS.get(instead[new].kind, (instead[new].kind,))
    old = next((place for place in reversed(range(len(said))) if said[place].kind in kinds), None)
    if old is None:
        return None
    after_old = [each for each in said[old + 1 :] if each.kind != "stop" and each.text != "no"]
    after_new = [each for each in instead[new + 1 :] if each.kind != "stop"]
    restated = {each.kind for each in after_old} & {each.kind for each in after_new}
    return [*said[:old], instead[new], *([] if restated else after_old), *after_new]


def _key(name: str) -> tuple[str, ...]:
    return tuple(term_of(name).split()) if name.isalpha() else tuple(map(term_of, words_of(name.lower())))
