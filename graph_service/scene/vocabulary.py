"""What labels mean: synonyms, parents, which move by themselves, usual sizes and top speeds."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import inflection
import orjson

from graph_service.errors import BadInput, NotFound
from graph_service.resources import SCHEMA
from perception.observation import Vector

_KEYS = ("synonyms", "parent", "may_be", "moves", "top_speed", "size")
_SEPARATORS = re.compile(r"[\s_-]+")
_SERIAL_NUMBER = re.compile(r" ?#?\d+$")
# After one of these, a label's last word is no longer what the thing is: a "stack of chairs" is not a chair.
_NOT_THE_THING = re.compile(r"\b(of|for|on|with|in|no|not|non|toy|model)\b")
_UNSTATED_TOP_SPEED = 5.0


@dataclass(frozen=True)
class Meaning:
    kind: str
    """The vocabulary's own name for the label."""
    terms: frozenset[str]
    """Every word that selects it: its own forms, its synonyms, and those of its ancestors."""
    moves: bool = False
    top_speed: float = 0.0
    size: Vector | None = None
    may_be: frozenset[str] = frozenset()
    """Kinds that it does not rule out, beyond its own children."""


@lru_cache(maxsize=65_536)
def term_of(label: str) -> str:
    """The form in which labels are compared: lower case, spaces between words, singular."""
    words = _SEPARATORS.sub(" ", label.lower()).strip() or label
    return inflection.singularize(words) if len(words.rpartition(" ")[2]) > 3 or words.endswith("men") else words


class Vocabulary:
    def __init__(self, entries: Mapping[str, Mapping[str, Any]]) -> None:
        self._entries = entries
        self._kinds = {term_of(word): kind for kind, entry in entries.items() for word in entry.get("synonyms", ())}
        self._kinds |= {term_of(kind): kind for kind in entries}
        self._meanings: dict[str, Meaning] = {}
        self._open_terms: dict[str, list[str]] = {}

    @property
    def terms(self) -> list[str]:
        return sorted({*self._kinds, *self._entries})

    def meaning(self, label: str) -> Meaning:
        if label not in self._meanings:
            self._meanings[label] = self._work_out(label)
        return self._meanings[label]

    def may_be(self, label: str, word: str) -> bool:
        """Whether the label leaves it open that the word fits: a "vehicle" may be a forklift, and a "man" a worker."""
        own, said = self.meaning(label), self.meaning(word)
        return term_of(word) not in own.terms and (own.kind in said.terms or not own.may_be.isdisjoint(said.terms))

    def open_terms(self, label: str) -> list[str]:
        if label not in self._open_terms:
            self._open_terms[label] = [term for term in self.terms if self.may_be(label, term)]
        return self._open_terms[label]

    def lineage(self, kind: str) -> list[str]:
        """The kind, its parent, and so on up."""
        kinds = [kind]
        while parent := self._entries[kinds[-1]].get("parent"):
            if term_of(parent) not in self._kinds:
                raise NotFound.among(f'parent of "{kinds[-1]}":', parent, self._entries)
            if (parent := self._kinds[term_of(parent)]) in kinds:
                raise BadInput(f'"{parent}" is its own ancestor. Remove one parent along {" > ".join(kinds)}.')
            kinds.append(parent)
        return kinds

    def ancestry(self, label: str) -> list[str]:
        """The lineage of the known kind that the label names or ends with, if any."""
        known = self._kinds.get(term_of(label)) or self._kind_named_last(term_of(label))
        return [] if known is None else self.lineage(known)

    def _work_out(self, label: str) -> Meaning:
        term = term_of(label)
        terms = {term, label.lower()}
        known = self._kinds.get(term) or self._kind_named_last(term)
        if known is None:
            return Meaning(term, frozenset(terms))
        lineage = self.lineage(known)
        terms |= {*lineage, *(word for word, kind in self._kinds.items() if kind in lineage)}
        traits = {key: value for kind in reversed(lineage) for key, value in self._entries[kind].items()}
        moves = traits.get("moves", False)
        return Meaning(
            kind=term_of(self._kinds.get(term, term)),
            terms=frozenset(terms),
            moves=moves,
            top_speed=float(traits.get("top_speed", _UNSTATED_TOP_SPEED)) if moves else 0.0,
            size=tuple(traits["size"]) if "size" in traits else None,
            may_be=frozenset(map(term_of, traits.get("may_be", ()))),
        )

    def _kind_named_last(self, term: str) -> str | None:
        """An "electric forklift" and "forklift 3" are forklifts; a rule that passed over them would read as safe."""
        if _NOT_THE_THING.search(term):
            return None
        words = _SERIAL_NUMBER.sub("", term).split(" ")
        endings = (" ".join(words[start:]) for start in range(len(words)))
        return next((self._kinds[ending] for ending in endings if ending in self._kinds), None)


@lru_cache(maxsize=64)
def vocabulary_with(extension_json: str) -> Vocabulary:
    """The built-in vocabulary, with a world's own entries laid over it."""
    entries = dict(_built_in())
    kinds = {term_of(kind): kind for kind in entries}
    for label, entry in orjson.loads(extension_json).items():
        kind = kinds.get(term_of(label), label)
        earlier = entries.get(kind, {})
        entries[kind] = earlier | entry | {"synonyms": [*earlier.get("synonyms", ()), *entry.get("synonyms", ())]}
    return Vocabulary(entries)


def extended(extension_json: str, additions: object, origin: str) -> str:
    """A world's own entries after `additions`, which are checked."""
    if not isinstance(additions, Mapping):
        raise BadInput(f"{origin}: expected labels with their meanings, such as `tugger: {{parent: vehicle}}`.")
    entries = orjson.loads(extension_json)
    for label, entry in additions.items():
        entries[term_of(str(label))] = _checked({} if entry is None else entry, f'{origin}, "{label}"')
    try:
        result = orjson.dumps(entries, option=orjson.OPT_SORT_KEYS).decode()
    except TypeError as error:
        raise BadInput(f"{origin}: it holds a value that cannot be stored ({error}).") from error
    vocabulary = vocabulary_with(result)
    for label in entries:
        vocabulary.meaning(label)
    return result


def _checked(entry: object, where: str) -> dict[str, Any]:
    if not isinstance(entry, Mapping):
        raise BadInput(f"{where}: expected a mapping with any of {', '.join(_KEYS)}.")
    expectations: dict[str, tuple[Callable[[object], bool], str]] = {
        "synonyms": (_are_words, "a list of words"),
        "parent": (_is_word, "a label"),
        "may_be": (_are_words, "a list of labels"),
        "moves": (lambda value: isinstance(value, bool), "true or false"),
        "top_speed": (_is_positive, "a number of metres a second"),
        "size": (
            lambda value: isinstance(value, list) and len(value) == 3 and all(map(_is_positive, value)),
            "[length, width, height] in metres",
        ),
    }
    for key, value in entry.items():
        if key not in expectations:
            raise BadInput(f"{where}: {NotFound.among('key', str(key), _KEYS)}")
        is_valid, expected = expectations[key]
        if not is_valid(value):
            raise BadInput(f"{where}: {key} must be {expected}, not {value!r}.")
    return dict(entry)


def _is_word(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _are_words(value: object) -> bool:
    return isinstance(value, list) and all(map(_is_word, value))


def _is_positive(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < math.inf


@cache
def _built_in() -> dict[str, dict[str, Any]]:
    import yaml

    entries: dict[str, dict[str, Any]] = yaml.safe_load((SCHEMA / "vocabulary.yaml").read_text(encoding="utf-8"))
    return entries
