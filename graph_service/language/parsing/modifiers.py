"""What adjectives and figures say about a thing, as conditions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from graph_service.language import plan as p
from graph_service.language.parsing.phrases import Phrase
from graph_service.language.parsing.tokens import Tagger, Token
from graph_service.language.units import UNITS, converted, unit_of

_RANKED_SIDES = {
    "left": ("leftness", True), "right": ("leftness", False), "top": ("elevation", True),
    "bottom": ("elevation", False), "back": ("depth", True), "front": ("depth", False),
}  # fmt: skip


@dataclass
class Modifiers:
    tagger: Tagger
    literal: bool
    ignored: list[str]
    """Words that said something, and became no condition, are added to this."""

    def conditions(self, tokens: Sequence[Token], phrase: Phrase) -> list[p.Condition]:
        found: list[p.Condition] = []
        nth = next((token.value for token in tokens if token.kind == "ordinal"), 1)
        number = next((int(token.value) for token in tokens if token.kind == "number"), 0)
        for token in tokens:
            if rank := self._rank(token, phrase):
                keep = number if self.literal and 0 < number <= 1000 else 1
                found.append(p.Ranked(by=rank[0], most=rank[1], nth=nth, keep=keep))
                number = 0
            elif condition := self._plain(token):
                found.append(condition)
            elif token.kind not in ("number", "ordinal", "other") and (self.literal or token.kind != "label"):
                self.ignored += [token.text] if phrase.head.kind != "id" or token.kind != "label" else []
        if number and self.literal and phrase.determiner not in ("the", "all"):
            self.ignored.append(str(number))
        return found

    def take_ordinal(self, phrase: Phrase) -> int:
        ordinals = [token for token in phrase.modifiers if token.kind == "ordinal"]
        phrase.modifiers[:] = [token for token in phrase.modifiers if token.kind != "ordinal"]
        return int(ordinals[0].value) if ordinals else 1

    def quantity(self, rank: Token) -> str:
        """What it ranks, by the world's own name: "weight" may be `weight_kg`."""
        # Loosely, a wide table is a long one. Literally, "wider" must agree with "how wide".
        word = "width" if self.literal and rank.value[0] == "length" and "long" not in rank.text else rank.value[0]
        return self.tagger.attribute_named(word) or word

    def metres(self, figure: Token) -> float | None:
        """Or pixels, on a page."""
        unit = self.tagger.catalogue.record.unit
        return converted(figure.value[0], figure.value[1], unit) if figure.kind == "amount" else None

    def threshold(self, quantity: str | None, compare: str, figure: Token) -> dict[str, Any] | None:
        if figure.kind == "number":
            is_plain = quantity in self.tagger.attributes
            return {"quantity": quantity, "compare": compare, "value": figure.value} if is_plain else None
        value, unit = figure.value
        if quantity is None:
            implied = {"speed": "speed", "mass": self.tagger.attribute_named("weight")}
            quantity = implied.get(UNITS[unit].dimension)
        own_unit = unit_of(quantity, self.tagger.catalogue.record.unit) if quantity else None
        in_own_unit = converted(value, unit, own_unit) if own_unit else None
        return None if in_own_unit is None else {"quantity": quantity, "compare": compare, "value": in_own_unit}

    def _rank(self, token: Token, phrase: Phrase) -> tuple[str, bool] | None:
        if token.kind == "relation":
            return "distance", token.value == "farthest"
        if token.text in ("lightest", "lighter") and (weight := self.tagger.attribute_named("weight")):
            return weight, False
        # "The big boxes" draws a line that nobody has stated.
        picks_one = not (self.literal and phrase.is_plural)
        if token.kind == "side" and token.value in _RANKED_SIDES and (picks_one or token.text.endswith("st")):
            return _RANKED_SIDES[token.value]
        if token.text == "most" and any(each is token for each in phrase.modifiers) and phrase.is_plural:
            return None
        if token.kind == "rank" and (picks_one or token.value[2]) and (self.literal or token.value[0] != "incidents"):
            return self.quantity(token), token.value[1]
        return None

    def _plain(self, token: Token) -> p.Condition | None:
        match token.kind:
            case "colour":
                return p.Coloured(colour=token.value)
            case "state":
                return p.Is(state=token.value[0], negated=not token.value[1])
            case "side" if token.value in ("corner", "middle", "room_middle", "end"):
                return p.Is(state=token.value)
            case "attribute" if all(isinstance(value, bool) for value in self.tagger.attributes[token.value[0]]):
                return p.Has(quantity=token.value[0], negated=not token.value[1])
            case "value":
                return p.Has(quantity=token.value[0], value=token.value[1])
            case "zone":
                return p.InZone(zone=token.value)
            case "handled":
                return p.HandledLast(by_asker=token.value)
        return None
