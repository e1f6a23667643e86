"""Goes through a description's phrases and tokens, and hangs what each says on the phrase that it describes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from graph_service.language import plan as p
from graph_service.language.answer import NotUnderstood
from graph_service.language.parsing.modifiers import Modifiers
from graph_service.language.parsing.phrases import (
    Either,
    Item,
    Pending,
    Phrase,
    is_a_rank,
    is_negated,
    kind_at,
    lacks_anchor,
)
from graph_service.language.parsing.tokens import Tagger, Token
from graph_service.language.rulebook import rules_about

_DEEPEST = 3
_HAVING_NONE = ("no", "without", "missing", "lacking", "neither", "nor")
_SEEN_FROM_THE_OTHER_SIDE = {
    "on": "supports", "above": "under", "under": "above", "inside": "contains", "front": "with", "behind": "with",
    "left": "right", "right": "left", "next_to": "next_to", "near": "near", "against": "against", "closest": "near",
}  # fmt: skip
_SILENT = ("is", "that", "it", "cue", "of", "from", "with", "a", "the", "all", "other", "and", "stop")


@dataclass
class Grammar:
    tagger: Tagger
    items: list[Item]
    literal: bool
    target: Phrase
    place: int = 0
    anchor: Phrase | None = None
    """The anchor just read, which the next words may go on to describe."""
    depth: int = 0
    negated: bool = False
    negating_clause: bool = False
    predicate: int = 0
    or_at: int | None = None
    """How many conditions the target had when an "or" was read."""
    view: dict[str, Any] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.modifiers = Modifiers(self.tagger, self.literal, self.ignored)
        self.labels = self.tagger.catalogue.labels

    def read(self) -> None:
        while self.place < len(self.items):
            item, before = self.items[self.place], kind_at(self.items, self.place - 1)
            self.place += 1
            count = len(self.target.conditions)
            if isinstance(item, Phrase):
                self._free_phrase(item)
            else:
                self._token(item, before)
            if len(self.target.conditions) > count and not self._follows_and(item):
                self.predicate = count
        if self.negated:
            self.ignored.append("not")
        if self.or_at is not None:
            self._join_alternatives(self.or_at)
        # "The pallets in the dock and the cage" are more likely in either than in both.
        zones = [
            each for each in self.target.conditions if getattr(each, "op", "") == "in_zone" and not is_negated(each)
        ]
        if self.literal and self.target.is_plural and len(zones) > 1:
            self.ignored += [each.text for each in self.items if isinstance(each, Token) and each.text == "and"]

    def _join_alternatives(self, place: int) -> None:
        """Only "A or B" that ends the words, unnegated: what else a "not" or an "and" covers is anyone's guess."""
        conditions, kinds = self.target.conditions, [getattr(each, "kind", "") for each in self.items]
        pair = conditions[place - 1 :]
        if (
            len(pair) != 2
            or any(map(is_a_rank, pair))
            or any(map(is_negated, pair))
            or "and" in kinds
            or kinds.count("or") > 1
        ):
            return self.ignored.append("or")
        conditions[place - 1 :], self.predicate = [Either(pair)], min(self.predicate, place - 1)
        return None

    def _follows_and(self, item: Item) -> bool:
        earlier = reversed(self.items[: next(place for place, each in enumerate(self.items) if each is item)])
        kinds = (getattr(each, "kind", "phrase") for each in earlier)
        return next((kind for kind in kinds if kind not in ("with", "not", "is")), None) == "and"

    def _token(self, token: Token, before: str | None) -> None:
        match token.kind:
            case "stop" | "and" | "is" if not (token.kind == "is" and before == "that"):
                self.anchor, self.depth = None, 0
                self.negating_clause &= token.kind == "is"
                if token.kind == "and" and self.literal and any(map(is_negated, self.target.conditions[-1:])):
                    self.ignored += ["and"] if self._next() in ("attribute", "value") else []
            case "not":
                self.negated = not self.negated
                if self._next() == "phrase" and token.text in _HAVING_NONE:
                    self._with()
                elif self._next() == "phrase" and self.literal and self._peek().kind in ("label", "id"):
                    self._exclude(token)
            case "facing" | "standing":
                self._viewpoint(token)
            case "from" if token.text == "from" and before in (None, "stop") and self._next() == "phrase":
                self._viewpoint(token._replace(kind="standing"))
            case "from" if self._next() == "phrase" and (
                rank := next(filter(lacks_anchor, self.target.conditions), None)
            ):
                self.target.conditions.remove(rank)
                anchor = self._take_anchor() or _anything()
                self._add(self.target, "ranked", vars(rank), of=anchor)
                self.anchor = anchor
            case "relation":
                self._relation(token)
            case "with" if self._next() == "phrase":
                self._with()
            case "compare":
                self._comparison(token, None)
            case "breach" | "rule":
                self._breach(token)
            case "rank" if self._next() == "than":
                self._than(token)
            case "attribute" if self._next() == "compare":
                self._comparison(self._take_token(), token.value[0])
            case "link":
                self._add(self.target, "linked", {"attribute": token.value[0]}, to=self._take_anchor() or _anything())
            case "attribute" if self._next() == "breach":
                self._breach(token)
            case "of" if before == "phrase" and self._next() == "phrase" and (link := self._link_of_role()):
                self._add(self.target, "linked", {"attribute": link}, to=self._take_anchor() or _anything())
            case "or" if self.literal and self.target.conditions and not (self.depth or self.view):
                self.or_at, self.anchor = len(self.target.conditions), None
            case "ordinal":
                self.target.modifiers.append(token)
            case "side" | "rank" | "state" | "colour" | "attribute" | "value" | "handled":
                described = self.anchor if self.anchor and self._after_that() else self.target
                self._modify(described, [token])
            case kind if kind not in _SILENT and (self.literal or kind not in ("number", "or", "than")):
                self.ignored.append(token.text)

    def _link_of_role(self) -> str | None:
        """The "driver of" a thing is whoever `drives` it."""
        [token, *_] = self.tagger.tag([self.target.head.text.removesuffix("r")])
        return token.value[0] if token.kind == "link" else None

    def _exclude(self, token: Token) -> None:
        if anchor := self._take_anchor():
            is_a_place = token.text.startswith("out")
            fields, role = ({"relation": "inside"}, "to") if is_a_place else ({}, "of")
            self._add(self.target, "related" if is_a_place else "among", fields, **{role: anchor})

    def _after_that(self) -> bool:
        kinds = [kind_at(self.items, self.place - back) for back in (2, 3, 4)]
        return self.anchor is not None and self.anchor.head.kind == "label" and "that" in kinds

    def _free_phrase(self, phrase: Phrase) -> None:
        """One that no preposition leads: the target, named again or for the first time, or a stray."""
        before = kind_at(self.items, self.place - 2)
        self.anchor, self.depth = None, 0
        if phrase.head.kind == "zone":
            self._add(self.target, "in_zone", {"zone": phrase.head.value})
        elif phrase is self.target or phrase.head.kind in ("one", "room") or self._is_target_again(phrase):
            if self.negated and phrase is not self.target:
                self.negated, self.negating_clause = False, True
            self._modify(self.target, phrase.modifiers, phrase)
        elif before in ("and", "or", "stop") and self._extends_target(phrase):
            self.target.alternatives.append(phrase)
            self.target.any_will_do |= before == "or"
            self.ignored[:] = [word for word in self.ignored if word != "or"]
        elif self.literal and phrase.determiner == "a" and self.target.head.kind == "id" and not phrase.modifiers:
            self._add(self.target, "among", {}, of=phrase)
        elif self.literal:
            self.ignored += [phrase.head.text] if phrase.head.kind != "thing" else []
        elif phrase.head.kind == "label":
            self.place -= 1
            self._with()

    def _is_target_again(self, phrase: Phrase) -> bool:
        if phrase.head.kind != "label" or self.target.head.kind != "label" or self.literal:
            return False
        return not set(self.labels.meant_by(phrase.head.value)).isdisjoint(self.labels.meant_by(self.target.head.value))

    def _extends_target(self, phrase: Phrase) -> bool:
        is_plain = not (phrase.modifiers or self.target.modifiers or self.target.conditions)
        return self.literal and is_plain and phrase.head.kind in ("label", "id")

    def _viewpoint(self, token: Token) -> None:
        at_front = self._next() == "relation" and self._peek().value in ("front", "end_of")
        self.place += at_front or (self._next() == "relation" and self._peek().value == "middle_of")
        follows_target = any(each is self.target for each in self.items[max(0, self.place - 4) : self.place - 1])
        before = kind_at(self.items, self.place - 2)
        if token.text == "facing" and ((follows_target and before != "stop") or before in ("is", "not", "that")):
            is_about_it = not any(getattr(each, "value", None) in ("left", "right") for each in self.items)
            if is_about_it and (anchor := self._take_anchor()):
                return self._add(self.target, "related", {"relation": "facing"}, to=anchor)
        if (anchor := self._take_anchor()) and anchor.head.kind in ("label", "id"):
            self.view.setdefault("facing" if token.kind == "facing" else "standing_at", anchor)
            self.view["at_its_front"] = self.view.get("at_its_front", False) or at_front
            self.anchor = anchor
        elif anchor and self.literal and anchor.head.kind != "room":
            self.ignored.append(token.text)
        elif not anchor and token.text.startswith(("enter", "walk", "com")):
            self.view.setdefault("standing_at", Phrase(Token("label", "door", "door"), determiner="the"))
        elif not anchor and self.literal and self._next() != "facing":
            self.ignored.append(token.text)
        return None

    def _relation(self, token: Token) -> None:
        relation, owner = token.value, self._owner()
        anchor = self._take_anchor()
        if anchor is None and self._next() == "it" and "facing" in self.view:
            anchor, self.place = self.view["facing"], self.place + 1
        if relation in ("closest", "farthest"):
            if place := self._take_place(anchor):
                self.negated ^= relation == "farthest"
                return self._modify(owner, [place])
            nth = self.modifiers.take_ordinal(self.target)
            unplaced = next((each for each in self.target.conditions if lacks_anchor(each)), None)
            if anchor and unplaced:
                self.target.conditions.remove(unplaced)
            rank = {"by": "distance", "most": relation == "farthest", "nth": nth}
            self._add(owner, "ranked", rank, **({"of": anchor} if anchor and anchor.head.kind != "room" else {}))
        elif anchor is None:
            self._without_anchor(token)
        elif (
            anchor.head.kind == "zone"
            and relation in ("inside", "on", "near")
            and token.text in ("in", "inside", "on", "at", "within", "into")
        ):
            self._add(self.target if owner.head.kind == "id" else owner, "in_zone", {"zone": anchor.head.value})
            self.ignored += [each.text for each in anchor.modifiers]
            self.ignored += ["every"] * (self.literal and anchor.is_universal)
            return None
        elif anchor.head.kind == "room":
            return self._in_the_room(token, owner, anchor)
        elif relation in ("between", "middle_of") and self._next() == "and" and self._next(1) == "phrase":
            self.place += 1
            self._add(owner, "related", {"relation": "between"}, to=anchor, second=self._take_anchor() or anchor)
        elif relation in ("middle_of", "end_of", "left", "right") and anchor.is_plural and self._is_peer(anchor):
            self._modify(self.target, [Token("side", relation.removesuffix("_of"), token.text)])
        elif relation == "inside" and anchor.is_plural and self._is_peer(anchor):
            return None
        else:
            self._add(owner, "related", {"relation": relation}, to=anchor)
        self.anchor = anchor
        return None

    def _take_place(self, anchor: Phrase | None) -> Token | None:
        """For "closest to the corner", and "farthest from the middle of the room"."""
        if anchor is None and self._next() == "side" and self._peek().value in ("corner", "middle"):
            return self._take_token()
        if (
            anchor is None
            and self._next(1) == "phrase"
            and (self._peek().value, self._peek(1).kind) == ("middle_of", "room")
        ):
            self.place += 2
            return Token("side", "room_middle", "middle")
        return None

    def _is_peer(self, anchor: Phrase) -> bool:
        return anchor.head.kind == "one" or self._is_target_again(anchor)

    def _in_the_room(self, token: Token, owner: Phrase, room: Phrase) -> None:
        side = {"middle_of": "room_middle", "left": "left", "right": "right", "behind": "back", "front": "front"}
        if token.text == "corner" or token.value in side:
            self._modify(owner, [Token("side", side.get(token.value, "corner"), token.text)])
        elif token.value not in ("inside", "on", "near"):
            self.ignored.append(token.text)
        self.ignored += [each.text for each in room.modifiers]

    def _without_anchor(self, token: Token) -> None:
        side = {"on top": "top", "above": "top", "below": "bottom", "underneath": "bottom", "in front": "front",
                "behind": "back", "between": "middle", "in between": "middle"}.get(token.text)  # fmt: skip
        if side and not self.literal:
            self._modify(self.target, [Token("side", side, token.text)])
        elif token.text not in ("in", "on", "at", "around", "by") or self._next() in ("number", "amount"):
            self.ignored += [token.text] if self._next() not in ("relation", "state") else []

    def _with(self) -> None:
        """ "With a lamp on it" says where the lamp is, so the relation is turned round."""
        owner = (
            self.anchor if self.anchor and self.anchor.head.kind == "label" and self.depth < _DEEPEST else self.target
        )
        self.depth += owner is not self.target
        anchor, relation = self._take_anchor(), "with"
        if anchor is None or (anchor.is_plural and self._is_target_again(anchor) and self._before_target()):
            return None
        if anchor.head.kind == "zone":
            return self._add(self.target, "in_zone", {"zone": anchor.head.value})
        self.place += self._next() == "is" and self._next(1) == "relation" and self._next(2) == "it"
        if self._next() in ("relation", "from") and self._next(1) == "it" and self._next(2) == "side":
            side, self.place = self._peek(2).value, self.place + 3
            relation = "supports" if side == "top" else _SEEN_FROM_THE_OTHER_SIDE.get(side, "with")
        elif self._next() == "relation" and (self._next(1) != "phrase" or self._peek_item(1) is self.target):
            relation = _SEEN_FROM_THE_OTHER_SIDE.get(self._take_token().value, "with")
        elif self._next() == "side" and self._peek().value == "top":
            relation, self.place = "supports", self.place + 1
        if anchor.head.kind == "thing" and relation in ("supports", "contains", "with"):
            self.negated = not self.negated
            return self._add(owner, "is", {"state": "empty"})
        return self._add(owner, "related", {"relation": relation}, to=anchor)

    def _comparison(self, token: Token, quantity: str | None) -> None:
        if self._next() not in ("amount", "number"):
            return self.ignored.append(token.text)
        figure = self._take_token()
        links = 0
        while self._next(links) in ("from", "of") or (
            self._next(links) == "relation" and self._peek(links).value == "far"
        ):
            links += 1
        metres = self.modifiers.metres(figure)
        if metres is not None and links and self._next(links) == "phrase":
            self.place += links
            owner, anchor = self._owner(), self._take_anchor() or _anything()
            if token.value in ("more", "at_least") and not self.negated and anchor.determiner == "all":
                # To be beyond every one is to be within reach of none.
                anchor.determiner = "a"
            self.negated ^= token.value in ("more", "at_least")
            limit = {"metres": metres, "unit": self.tagger.catalogue.record.unit}
            self._add(owner, "within", limit | {"inclusive": token.value in ("at_most", "more")}, of=anchor)
            self.anchor = anchor
            return None
        if self._next() == "rank" and quantity is None:
            quantity = self.modifiers.quantity(self._take_token())
        if fields := self.modifiers.threshold(quantity, token.value, figure):
            return self._add(self.target, "has", fields)
        return self.ignored.extend([token.text, figure.text])

    def _than(self, token: Token) -> None:
        self.place += 1
        by, more = self.modifiers.quantity(token), token.value[1]
        if self._next() in ("amount", "number"):
            self._comparison(Token("compare", "more" if more else "less", token.text), by)
        elif (anchor := self._take_anchor()) and anchor.head.kind != "one" and not self._is_target_again(anchor):
            self._add(self.target, "exceeds", {"quantity": by, "more": more}, than=anchor)
        else:
            self._modify(self.target, [token])

    def _breach(self, token: Token) -> None:
        said = [token]
        while self._next() in ("breach", "rule", "attribute") or (self._next() == "of" and self._next(1) == "rule"):
            said.append(self._take_token())
        has_other = self._next() in ("from", "with") and self._next(1) == "phrase"
        self.place += has_other
        other = self._take_anchor() if has_other else None
        rules = rules_about(said, other.head if other else None, self.tagger.catalogue.rules, self.labels)
        outlines = [each for each in self.tagger.catalogue.rules if each.name in rules]
        if (
            self.target.head.kind == "who"
            and outlines
            and not any(each.covers("person", self.labels) for each in outlines)
        ):
            # "Is anybody speeding?" where the limit is on vehicles.
            self.target.head = _anything().head
        counting = [each for each in self.target.conditions if isinstance(each, p.Ranked) and each.by == "incidents"]
        if counting:
            self.target.conditions.remove(counting[0])
            self.target.conditions.append(counting[0].model_copy(update={"rules": rules}))
        self._add(self.target, "breaks", {"rules": rules}, **({"other": other} if other else {}))

    def _owner(self) -> Phrase:
        """Words after an anchor describe it only if it needs telling apart from others."""
        anchor = self.anchor
        if anchor is None or not anchor.is_one or anchor.head.kind != "label" or self.depth >= _DEEPEST:
            return self.target
        is_viewed = anchor is self.view.get("facing") or anchor is self.view.get("standing_at")
        if self.tagger.catalogue.how_many(anchor.head.value) < 2 or self.labels.is_structure(anchor.head.value):
            return anchor if is_viewed and self._before_target() else self.target
        self.depth += 1
        return anchor

    def _before_target(self) -> bool:
        return any(each is self.target for each in self.items[self.place :])

    def _take_anchor(self) -> Phrase | None:
        item = self.items[self.place] if self.place < len(self.items) else None
        if not isinstance(item, Phrase) or item is self.target:
            return None
        self.place += 1
        if item.head.kind == "one" and self.target.head.kind == "label":
            item.head = self.target.head._replace(text=item.head.text)
        if item.head.kind not in ("zone", "room"):
            item.conditions += self.modifiers.conditions(item.modifiers, item)
        while self.literal and self._next() == "or" and isinstance(other := self._peek_item(1), Phrase):
            if other.modifiers or item.modifiers or other.head.kind not in ("label", "id"):
                break
            item.alternatives.append(other)
            self.place += 2
        return item

    def _modify(self, described: Phrase, tokens: Sequence[Token], phrase: Phrase | None = None) -> None:
        ordinals = [each for each in described.modifiers if each.kind == "ordinal" and each not in tokens]
        if any(each.kind in ("side", "rank") for each in tokens):
            described.modifiers[:] = [each for each in described.modifiers if each not in ordinals]
            tokens = [*ordinals, *tokens]
        for condition in self.modifiers.conditions(tokens, phrase or described):
            negated = condition.negated != (self.negated or self.negating_clause)
            described.conditions.append(condition.model_copy(update={"negated": negated}))
            self.negated = False

    def _add(self, owner: Phrase, op: str, fields: dict[str, Any], **anchors: Phrase) -> None:
        if any(anchor is owner for anchor in anchors.values()):
            owner = self.target
        if self.literal and op in ("within", "related", "ranked"):
            _refuse_zones(anchors.values())
        is_met_by_any = op in ("within", "related", "linked", "breaks") and fields.get("relation") != "far"
        if self.literal and is_met_by_any and any(anchor.is_universal for anchor in anchors.values()):
            self.ignored.append("every")
        owner.conditions.append(Pending(op, fields | {"negated": self.negated or self.negating_clause}, anchors))
        self.negated = False

    def _next(self, ahead: int = 0) -> str | None:
        return kind_at(self.items, self.place + ahead)

    def _peek_item(self, ahead: int) -> Item | None:
        return self.items[self.place + ahead] if self.place + ahead < len(self.items) else None

    def _peek(self, ahead: int = 0) -> Token:
        item = self.items[self.place + ahead]
        return item.head if isinstance(item, Phrase) else item

    def _take_token(self) -> Token:
        self.place += 1
        return self._peek(-1)


def _refuse_zones(anchors: Iterable[Phrase]) -> None:
    """As an anchor, a zone would stand for the things in it, and they may be far from its edge."""
    if zone := next((each.head.text for each in anchors if each.head.kind == "zone"), None):
        raise NotUnderstood(f'"{zone}" is a zone, and I can tell only what is in it or outside it')


def _anything() -> Phrase:
    return Phrase(Token("thing", None, "thing"))
