"""How each label is drawn. Red, amber and violet are kept for violations, unknowns and answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from zlib import crc32

from graph_service.scene.vocabulary import Meaning, Vocabulary

Kind = Literal["person", "mover", "structure", "thing"]

_STRUCTURE = frozenset({"wall", "floor", "ceiling", "room", "fence", "rack"})
_OF_KIND = {"person": "#0d9488", "mover": "#3b6fd4", "structure": "#8a97a8"}
_OF_TERM = {"pallet": "#b79b74", "box": "#dcc49a", "exit": "#58a877", "door": "#8fb0c9", "fire extinguisher": "#c98378"}
_OTHERS = ("#9db8d2", "#a6c4a8", "#d3bd9a", "#b9aecf", "#8fbfc0", "#9fc3d4", "#bcc293", "#a9b2c6", "#c7b3a0")


@dataclass(frozen=True)
class Look:
    kind: Kind
    colour: str


def looks_of(labels: Iterable[str], vocabulary: Vocabulary) -> dict[str, Look]:
    return {label: _look(vocabulary.meaning(label)) for label in set(labels)}


def _look(meaning: Meaning) -> Look:
    kind = _kind(meaning)
    usual = (colour for term, colour in _OF_TERM.items() if term in meaning.terms)
    return Look(kind, _OF_KIND.get(kind) or next(usual, _OTHERS[crc32(meaning.kind.encode()) % len(_OTHERS)]))


def _kind(meaning: Meaning) -> Kind:
    if "person" in meaning.terms:
        return "person"
    if meaning.moves:
        return "mover"
    return "structure" if _STRUCTURE & meaning.terms else "thing"
