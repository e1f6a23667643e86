"""Which stored labels a word may mean, and how surely."""

import math
from collections.abc import Iterable
from enum import IntEnum

from graph_service.scene.vocabulary import Vocabulary, term_of

STRUCTURE = frozenset({"wall", "floor", "ceiling"})

# Words that people use for one another's things. Unlike synonyms, they never enter a count or a rule.
_CONFUSED = [
    frozenset(group.split(", "))
    for group in (
        "shelf, bookshelf, rack, shelving unit, ledge",
        "table, desk, counter, stand, nightstand, workbench, bench",
        "nightstand, end table, side table, dresser",
        "cabinet, dresser, wardrobe, closet, drawer, vanity, armoire, locker, chest",
        "file cabinet, filing cabinet",
        "chair, seat, stool, armchair, recliner, lounger",
        "sofa, loveseat, love seat, futon, sofa chair, sectional",
        "ottoman, footrest, foot rest, footstool, foot stool, stool",
        "trash can, bin, can, basket, trash, garbage, receptacle, recycling bin, recycle bin, waste basket",
        "picture, painting, poster, photo, photograph, art, artwork, frame, portrait, print, drawing, decoration",
        "monitor, screen, computer, display, tv",
        "computer tower, computer, pc, cpu, tower, laptop, desktop",
        "whiteboard, board, blackboard, chalkboard, white board, chalk board, dry erase board",
        "door, doorway, entrance, entry, entryway, doorframe, exit, gate",
        "pillow, cushion",
        "coffee maker, coffee machine, coffee pot, kettle",
        "lamp, light, lampshade, light fixture",
        "curtain, drape, blind, shade",
        "bag, backpack, purse, back pack, book bag, bookbag, sack",
        "suitcase, luggage, case, bag",
        "box, container, crate, bin, package, tote",
        "printer, copier, photocopier, copy machine, scanner",
        "radiator, heater, air conditioner, ac, vent",
        "stove, oven, range, stovetop",
        "clothes, clothing, jacket, coat, shirt",
        "shoe, sneaker, boot, slipper, sandal, flip flop",
        "blanket, comforter, bedspread, quilt",
        "rug, mat, carpet",
        "plant, flower, tree, flowerpot",
        "sink, basin, vanity, faucet",
        "bathtub, shower, bath",
        "toilet paper, roll, tissue, tp",
        "refrigerator, mini fridge, freezer",
        "bed, mattress, headboard, bunk",
        "forklift, truck, lift",
    )
]
_GRASPABLE_M, _LIFTABLE_M = 0.12, 0.5
CONTAINERS = frozenset(
    map(
        term_of,
        (
            "bag|basket|bin|bottle|bowl|box|bucket|cabinet|can|container|crate|cup|drawer|drum|"
            "hamper|jar|kettle|mug|pan|pot|suitcase|backpack|tote|tray|vase"
        ).split("|"),
    )
)


class Match(IntEnum):
    LOOSE = 1
    """A thing that people call so by mistake or for short."""
    ENDING = 2
    """A "soap dispenser", for "dispenser", where the vocabulary says nothing."""
    NARROWER = 3
    SYNONYM = 4
    INFLECTED = 5
    EXACT = 6


class Labels:
    def __init__(self, stored: Iterable[str], vocabulary: Vocabulary) -> None:
        self.stored, self.vocabulary = sorted(stored), vocabulary
        own = [term_of(label) for label in self.stored]
        self.terms = {*vocabulary.terms, *own}
        """Words for which a count of 0 is an answer."""
        self.nouns = self.terms | {term.rpartition(" ")[2] for term in own} | {*_LOOSE}
        self._matches: dict[str, dict[str, Match]] = {}

    def matches(self, word: str) -> dict[str, Match]:
        if (known := self._matches.get(word)) is None:
            known = {label: match for label in self.stored if (match := self._match(word, label))}
            if term_of(word) in self.nouns:
                self._matches[word] = known
        return known

    def named_by(self, word: str) -> list[str]:
        """As in every filter: the label, its synonyms and its children."""
        return [label for label, match in self.matches(word).items() if match >= Match.NARROWER]

    def meant_by(self, word: str) -> list[str]:
        """Those that it names or, failing that, the likeliest others."""
        matches = self.matches(word)
        least = min(max(matches.values(), default=Match.LOOSE), Match.ENDING)
        return [label for label, match in matches.items() if match >= least]

    def may_hide(self, word: str) -> list[str]:
        """Labels of moving things that do not say whether the word fits: a plain "vehicle", for "forklift"."""
        return [label for label in self.stored if self.moves(label) and self.vocabulary.may_be(label, word)]

    def may_hide_still(self, word: str) -> list[str]:
        """The same for still things: a plain "cylinder", for "oxygen cylinder".

        Not for words that are everyday descriptions, as "office chair" and "armchair" are beside "chair".
        """
        said = self.vocabulary.meaning(word)
        if not said.moves and (said.parts.kind is None or said.kind != term_of(said.parts.kind) or said.kind in _LOOSE):
            return []
        return [label for label in self.stored if not self.moves(label) and self.vocabulary.may_be(label, word)]

    def usual_reach_m(self, label: str) -> float:
        """From the centre to a corner of its usual footprint, or 0 where it has none."""
        size = self.vocabulary.meaning(label).size
        return math.hypot(*size[:2]) / 2 if size else 0.0

    def is_a(self, label: str, *kinds: str) -> bool:
        return not self.vocabulary.meaning(label).terms.isdisjoint(kinds)

    def is_structure(self, label: str) -> bool:
        return self.is_a(label, *STRUCTURE)

    def moves(self, label: str) -> bool:
        return self.vocabulary.meaning(label).moves

    def _match(self, word: str, label: str) -> Match | None:
        term, stored = term_of(word), term_of(label)
        meaning, said = self.vocabulary.meaning(label), self.vocabulary.meaning(word)
        if term == stored:
            return Match.EXACT if word == label.lower() else Match.INFLECTED
        if said.kind == meaning.kind or term.replace(" ", "") == stored.replace(" ", ""):
            return Match.SYNONYM
        if term in meaning.terms:
            return Match.NARROWER
        if stored.endswith((f" {term}", f" {said.kind}")):
            return Match.ENDING
        last, stored_last = term.rpartition(" ")[2], stored.rpartition(" ")[2]
        alike = _LOOSE.get(term) or _LOOSE.get(said.kind) or _LOOSE.get(last, frozenset())
        is_broader = stored in said.terms and not said.moves
        if (
            is_broader
            or last == stored_last
            or stored.startswith(f"{term} ")
            or not alike.isdisjoint({stored_last, *meaning.terms})
        ):
            return Match.LOOSE
        return None


def fits_a_hand(size: Iterable[float]) -> bool:
    shortest, _, longest = sorted(size)
    return shortest <= _GRASPABLE_M and longest <= _LIFTABLE_M


_LOOSE: dict[str, frozenset[str]] = {}
for _group in _CONFUSED:
    for _word in _group:
        _LOOSE[term_of(_word)] = _LOOSE.get(term_of(_word), frozenset()) | {term_of(each) for each in _group}
