"""What labels mean: synonyms, parents, which move by themselves, usual sizes and top speeds."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import inflection
import orjson

from graph_service.errors import BadInput, NotFound
from graph_service.resources import SCHEMA
from graph_service.scene.label_parts import Parts, parts_of, term_of, without_serial
from perception.observation import Vector

__all__ = ["Meaning", "Vocabulary", "extended", "term_of", "vocabulary_with"]

_KEYS = ("synonyms", "parent", "may_be", "moves", "top_speed", "size")
_UNSTATED_TOP_SPEED = 5.0


@dataclass(frozen=True)
class Meaning:
    kind: str
    """The vocabulary's own name for the label."""
    terms: frozenset[str]
    """Every word that selects it: its own forms, its synonyms, and those of its ancestors."""
    parts: Parts
    moves: bool = False
    top_speed: float = 0.0
    size: Vector | None = None
    may_be: frozenset[str] = frozenset()
    """Kinds that it does not rule out, beyond its own children."""


class Vocabulary:
    def __init__(self, entries: Mapping[str, Mapping[str, Any]]) -> None:
        self._entries = entries
        self._kinds = {term_of(word): kind for kind, entry in entries.items() for word in entry.get("synonyms", ())}
        self._kinds |= {term_of(kind): kind for kind in entries}
        self._meanings: dict[str, Meaning] = {}

    @property
    def terms(self) -> list[str]:
        return sorted({*self._kinds, *self._entries})

    def meaning(self, label: str) -> Meaning:
        if label not in self._meanings:
            self._meanings[label] = self._work_out(label)
        return self._meanings[label]

    def may_be(self, label: str, word: str) -> bool:
        """Whether the label leaves it open that the word fits: a "vehicle" may be a forklift, and a "man" a worker."""
        own, said, term = self.meaning(label), self.meaning(word), term_of(word)
        if term in own.terms:
            return False
        if any(term in self.meaning(kind).terms or self.may_be(kind, word) for kind in own.parts.perhaps):
            return True
        if own.parts.kind is None or said.parts.kind is None:
            return False
        if own.parts.kind == said.parts.kind:
            return own.parts.allows(said.parts)
        if said.parts.kind in own.terms:
            # A reach truck may be an "electric forklift", but has not been given the name "forklift 3".
            return not said.parts.serial and own.parts.allows(said.parts)
        return (
            own.parts.kind in said.terms
            or not said.may_be.isdisjoint(own.terms)
            or any(kind in said.terms or said.parts.kind in self.meaning(kind).terms for kind in own.may_be)
        )

    def check_may_be(self, kind: str) -> None:
        for other in self._entries[self._kinds[term_of(kind)]].get("may_be", ()):
            if term_of(other) not in self._kinds:
                raise NotFound.among(f'label under may_be of "{kind}":', other, self._entries)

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
        """The lineage of the known kind that the label names, if any."""
        known = self.meaning(label).parts.kind
        return [] if known is None else self.lineage(known)

    def _work_out(self, label: str) -> Meaning:
        term = term_of(label)
        terms = {term, label.lower()}
        parts = parts_of(term, self._kinds, self._mover)
        if parts == Parts() and not label.islower():
            # Capitals may be all that parts the words, as in "ForkliftLoaded".
            parts = parts_of(term_of(inflection.underscore(label)), self._kinds, self._mover)
        if parts.kind is None:
            return Meaning(term, frozenset(terms), parts)
        lineage = self.lineage(parts.kind)
        if parts.serial:
            terms.add(without_serial(term))
        terms |= {*lineage, *(word for word, kind in self._kinds.items() if kind in lineage)}
        traits = self._traits(parts.kind)
        moves = traits.get("moves", False)
        return Meaning(
            kind=term_of(self._kinds.get(term, term)),
            terms=frozenset(terms),
            moves=moves,
            top_speed=float(traits.get("top_speed", _UNSTATED_TOP_SPEED)) if moves else 0.0,
            size=tuple(traits["size"]) if "size" in traits else None,
            may_be=frozenset(self._kinds.get(term_of(each), each) for each in traits.get("may_be", ())),
            parts=parts,
        )

    def _traits(self, kind: str) -> dict[str, Any]:
        traits: dict[str, Any] = {}
        for each in reversed(self.lineage(kind)):
            # A built-in list is complete. Whoever teaches that a contractor may be a worker does not rule out a man.
            inherited = () if each in _built_in() else traits.get("may_be", ())
            traits |= self._entries[each]
            traits["may_be"] = [*inherited, *traits.get("may_be", ())]
        return traits

    def _mover(self, kind: str | None) -> str | None:
        return self.lineage(kind)[-1] if kind and self._traits(kind).get("moves") else None


@lru_cache(maxsize=64)
def vocabulary_with(extension_json: str) -> Vocabulary:
    """The built-in vocabulary, with a world's own entries laid over it."""
    entries = dict(_built_in())
    kinds = {term_of(kind): kind for kind in entries}
    for label, entry in orjson.loads(extension_json).items():
        kind = kinds.get(term_of(label), label)
        earlier = entries.get(kind, {})
        added = {key: [*earlier.get(key, ()), *entry[key]] for key in ("synonyms", "may_be") if key in entry}
        entries[kind] = earlier | entry | added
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
        vocabulary.check_may_be(label)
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
