"""Groups tokens into noun phrases, and joins the little words around them into single tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from graph_service.language.catalogue import Catalogue
from graph_service.language.parsing.tokens import Token
from graph_service.language.plan import Condition, Ranked
from graph_service.scene.vocabulary import term_of

_HEADS = ("label", "id", "one", "thing", "who", "zone", "room", "me")
_DETERMINERS = ("the", "a", "all")
_MODIFIERS = ("number", "ordinal", "colour", "rank", "side", "state", "attribute", "value", "unknown", "other")
_SIDE_RELATIONS = {"left": "left", "right": "right", "middle": "middle_of", "end": "end_of", "top": "on",
                   "bottom": "under", "front": "front", "back": "behind", "corner": "near"}  # fmt: skip
_LEADING_A_SIDE = ("on", "in", "at", "to", "towards", "toward", "into", "near")
_AFTER_A_SUPERLATIVE = ("label", "one", "who", "thing", *_MODIFIERS[2:])
_BEFORE_A_NUMBER = {"above": "more", "under": "less", "inside": "at_most"}


@dataclass(eq=False)
class Phrase:
    head: Token
    modifiers: list[Token] = field(default_factory=list)
    determiner: str | None = None
    is_pointed_at: bool = False
    """As "this table" is."""
    alternatives: list["Phrase"] = field(default_factory=list)
    """The others in "forklifts and pallet jacks"."""
    any_will_do: bool = False
    """Its alternatives are joined by "or"."""
    conditions: list["Condition | Pending | Either"] = field(default_factory=list)

    @property
    def is_plural(self) -> bool:
        text = self.head.text
        return self.head.kind != "id" and (
            term_of(text) != text or text == f"{self.head.value}s" or text in ("ones", "everyone", "everything")
        )

    @property
    def is_universal(self) -> bool:
        return self.determiner == "all" or self.head.text in ("everyone", "everybody", "everything")

    @property
    def is_one(self) -> bool:
        return self.head.kind in ("label", "one") and not self.is_plural and self.determiner not in ("a", "all")


@dataclass(eq=False)
class Pending:
    """A condition whose anchors may yet gain conditions of their own."""

    op: str
    fields: dict[str, object]
    anchors: dict[str, Phrase]


@dataclass(eq=False)
class Either:
    of: list["Condition | Pending | Either"]


Item = Token | Phrase


def group(tokens: Sequence[Token], catalogue: Catalogue) -> list[Item]:
    return _joined(_noun_phrases(_numbered(tokens, catalogue), catalogue), catalogue)


def kind_at(items: Sequence[Item], place: int) -> str | None:
    if not 0 <= place < len(items):
        return None
    item = items[place]
    return "phrase" if isinstance(item, Phrase) else item.kind


def _numbered(tokens: Sequence[Token], catalogue: Catalogue) -> list[Token]:
    """ "Skid 5" is the pallet whose id ends in 5, and "over 5" is a comparison."""
    result: list[Token] = []
    for place, token in enumerate(tokens):
        before, after = result[-1] if result else None, kind_at(tokens, place + 1)
        if before and token.kind in ("number", "amount") and before.kind == "relation":
            is_comparison = token.kind == "amount" or after not in (*_HEADS, *_MODIFIERS)
            if before.value in _BEFORE_A_NUMBER and is_comparison and before.text != "in":
                result[-1] = Token("compare", _BEFORE_A_NUMBER[before.value], before.text)
        elif token.kind == "amount" and before and before.kind == "a" and result[-2:-1] and result[-2].text == "within":
            result[-2:] = [Token("compare", "at_most", "within")]
        elif token.kind == "number" and before and after not in (*_HEADS, *_MODIFIERS):
            skipped = before.text in ("number", "id") and len(result) > 1 and result[-2].kind == "label"
            named = result[-2] if skipped else before
            if named.kind in ("label", "thing") or named.text == "id":
                result[-1 - skipped :] = [_with_number(named, token, catalogue)]
                continue
        result.append(token)
    return result


def _with_number(named: Token, number: Token, catalogue: Catalogue) -> Token:
    labels = catalogue.labels.meant_by(named.value) if named.kind == "label" else catalogue.labels.stored
    text = f"{named.text} {number.text}"
    fitting = [
        thing.id
        for thing in catalogue.things or ()
        if thing.label in labels
        and thing.id.endswith(number.text)
        and not thing.id.removesuffix(number.text).rstrip("0")[-1:].isdigit()
        and (named.kind == "label" or thing.id == number.text)
    ]
    is_bare = named.kind != "label" and catalogue.things is None
    return Token("id", fitting[0] if len(fitting) == 1 else number.text if is_bare else text, text)


def _noun_phrases(tokens: Sequence[Token], catalogue: Catalogue) -> list[Item]:
    items: list[Item] = []
    place = 0
    while place < len(tokens):
        start = place
        while kind_at(tokens, place) in _DETERMINERS:
            place += 1
        first_modifier = place
        while _modifies(tokens, place, first_modifier):
            place += 1
        heads_start = place
        while kind_at(tokens, place) in _HEADS and (place == heads_start or _compounds(tokens, place)):
            place += 1
        determiners = [token.kind for token in tokens[start:first_modifier]]
        determiner = "all" if "all" in determiners else determiners[-1] if determiners else None
        modifiers = [token for token in tokens[first_modifier:heads_start] if token.kind not in ("filler", "and")]
        if heads := list(tokens[heads_start:place]):
            head = _head_of(heads, catalogue)
            modifiers += [each for each in heads if each is not head and each.kind in ("label", "zone")]
            items.append(Phrase(head, modifiers, determiner, is_pointed_at=tokens[start].text == "this"))
        elif modifiers and modifiers[-1].kind == "unknown" and _wants_a_noun(tokens, start, modifiers):
            items.append(
                Phrase(modifiers[-1]._replace(kind="label", value=modifiers[-1].text), modifiers[:-1], determiner)
            )
        elif place > start:
            items += modifiers
        else:
            items += [tokens[place]] if tokens[place].kind != "filler" else []
            place += 1
    return items


def _wants_a_noun(tokens: Sequence[Token], start: int, modifiers: Sequence[Token]) -> bool:
    """So that in "the unicorn by the door" it is the unicorn that is asked for, and found missing."""
    is_led = tokens[start].kind in _DETERMINERS or kind_at(tokens, start - 1) in ("with", "relation")
    return is_led and not any(token.kind in ("side", "attribute", "value") for token in modifiers)


def _modifies(tokens: Sequence[Token], place: int, first: int) -> bool:
    kind, after = kind_at(tokens, place), kind_at(tokens, place + 1)
    if kind == "relation":
        return tokens[place].value in ("closest", "farthest") and after in _AFTER_A_SUPERLATIVE
    if kind == "filler":
        return (place > first or kind_at(tokens, place - 1) in _DETERMINERS) and after in (*_MODIFIERS, "label", "one")
    if kind == "and":
        return place > first and tokens[place - 1].kind == after == "colour"
    return kind in _MODIFIERS


def _compounds(tokens: Sequence[Token], place: int) -> bool:
    before, kind = tokens[place - 1], tokens[place].kind
    if before.kind == "label" and term_of(before.text) != before.text:
        return False
    return (before.kind, kind) in (("label", "label"), ("label", "id"), ("zone", "label"), ("label", "zone"),
                                   ("one", "label"), ("label", "one"), ("label", "room"), ("zone", "room"))  # fmt: skip


def _head_of(heads: Sequence[Token], catalogue: Catalogue) -> Token:
    """The last noun, unless only an earlier one is really there: a "picture frame" is a picture."""
    if heads[-1].kind in ("id", "zone"):
        return heads[-1]
    nouns = [token for token in heads if token.kind == "label"]
    there = [token for token in nouns if catalogue.labels.named_by(token.value)]
    return (there or nouns or heads[:1])[-1]


def _joined(items: list[Item], catalogue: Catalogue) -> list[Item]:
    """ "On the left of X" becomes one relation, "on the left" one side, and "right next to" just "next to"."""
    result: list[Item] = []
    for place, item in enumerate(items):
        before, after = result[-1] if result else None, kind_at(items, place + 1)
        is_led = isinstance(before, Token) and before.text in _LEADING_A_SIDE
        if isinstance(item, Token) and item.kind == "side":
            if item.text == "right" and after == "relation" and not is_led:
                continue
            if is_led:
                result.pop()
            if _takes_an_anchor(items, place):
                # "Across from the foot of the bed" is across from the bed.
                if kind_at(result, len(result) - 1) == "relation" and item.value not in ("left", "right", "middle"):
                    continue
                item = Token("relation", _SIDE_RELATIONS[item.value], item.text)
        elif isinstance(item, Token) and item.value == "far" and getattr(before, "value", None) == "farthest":
            continue
        elif isinstance(item, Token) and item.value in ("same_wall", "opposite") and is_led:
            result.pop()
        elif isinstance(item, Token) and item.kind in ("of", "from") and kind_at(result, len(result) - 1) == "relation":
            continue
        elif isinstance(item, Phrase) and _is_the_whole_of_a_part(result, item, catalogue):
            del result[-2:]
        result.append(item)
    return result


def _is_the_whole_of_a_part(before: Sequence[Item], whole: Phrase, catalogue: Catalogue) -> bool:
    """As in "the headboard of the bed", where only the bed is an entity."""
    if len(before) < 3 or kind_at(before, len(before) - 1) != "of" or not isinstance(part := before[-2], Phrase):
        return False
    is_unknown = part.head.kind == "label" and not catalogue.labels.named_by(part.head.value)
    is_led = kind_at(before, len(before) - 3) in ("relation", "facing", "standing")
    return is_led and is_unknown and whole.head.kind == "label" and not whole.is_plural


def _takes_an_anchor(items: Sequence[Item], place: int) -> bool:
    side, link = items[place], items[place + 1] if place + 1 < len(items) else None
    if not isinstance(link, Token) or not isinstance(side, Token) or kind_at(items, place + 2) not in ("phrase", "it"):
        return False
    if side.text.endswith(("er", "st")) and side.value in ("top", "bottom"):
        return False
    return link.kind == "of" or (link.kind == "from" and side.text in ("left", "right"))


def is_negated(condition: Condition | Pending | Either) -> bool:
    if isinstance(condition, Either):
        return False
    return bool(condition.fields["negated"]) if isinstance(condition, Pending) else condition.negated


def lacks_anchor(condition: Condition | Pending | Either) -> bool:
    return isinstance(condition, Ranked) and condition.by == "distance" and condition.of is None


def is_a_rank(condition: Condition | Pending | Either) -> bool:
    return not isinstance(condition, Either) and condition.op == "ranked"
