"""Reads a description, such as "facing the bed, the small lamp on the left", into a selection and a viewpoint."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Any

from graph_service.language import plan as p
from graph_service.language.parsing.grammar import Grammar
from graph_service.language.parsing.lexicon import (
    OFF_FEET,
    WEIGHTY,
    WEIGHTY_OF_PEOPLE,
    WEIGHTY_OF_THINGS,
    WEIGHTY_WITHOUT_A_PLACE,
)
from graph_service.language.parsing.phrases import (
    Phrase,
    group,
    is_a_rank,
)
from graph_service.language.parsing.postures import STANDING, reassigned, says_where
from graph_service.language.parsing.targets import select_of, target_of
from graph_service.language.parsing.tokens import Tagger, Token

_DANGLING = ("in", "on", "away", "up", "way", "going", "through", "for")


@dataclass
class Description:
    select: p.Select
    phrase: Phrase
    predicate: int
    """Where in `select.where` the last thing said of it begins: in a yes-or-no question, the part that is asked."""
    ignored: list[str]
    view: p.View | None = None


def describe(words: Sequence[str], tagger: Tagger, *, literal: bool) -> Description:
    if len(words) == 1 and words[0] in tagger.catalogue.by_id and not tagger.catalogue.labels.matches(words[0]):
        return Description(p.Select(ids=(words[0],)), Phrase(Token("id", words[0], words[0])), 0, [])
    tokens = reassigned(tagger.tag(words), tagger, literal=literal)
    items = group(tokens, tagger.catalogue)
    target = target_of(items, tagger, literal)
    is_a_person = _is_a_person(target, tagger)
    if literal and is_a_person:
        tokens = [
            Token("state", ("standing", True), token.text)
            if token.kind == "filler" and token.text in STANDING and not says_where(tokens, place)
            else token
            for place, token in enumerate(tokens)
        ]
        items = group(tokens, tagger.catalogue)
        target = target_of(items, tagger, literal)
    grammar = Grammar(tagger, items, literal, target)
    grammar.read()
    if literal:
        grammar.ignored += _weighty_words(tokens, is_a_person=is_a_person) + _idioms(tokens, target)
        if is_a_person and any(each.kind == "filler" and each.text in STANDING for each in tokens):
            _leave_out_the_seated(grammar, tokens)
    is_ranked = any(map(is_a_rank, target.conditions))
    if not any(isinstance(each, p.Ranked) and each.nth > 1 for each in target.conditions):
        grammar.ignored += [
            each.text
            for each in target.modifiers
            if each.kind == "ordinal" and (each.value > 1 or (literal and not is_ranked))
        ]
    view: dict[str, Any] = {
        role: select_of(each) if isinstance(each, Phrase) else each for role, each in grammar.view.items()
    }
    return Description(select_of(target), target, grammar.predicate, grammar.ignored, p.View(**view) if view else None)


def _is_a_person(target: Phrase, tagger: Tagger) -> bool:
    head = target.head
    named = tagger.catalogue.by_id.get(head.value) if head.kind == "id" else None
    label = named.label if named else str(head.value)
    return head.kind == "who" or tagger.catalogue.labels.is_a(label.replace("-", " "), "person")


def _leave_out_the_seated(grammar: Grammar, tokens: Sequence[Token]) -> None:
    """Whoever is in the dock is "standing in the dock", unless the world says that they sit or lie."""
    attributes = grammar.tagger.attributes
    values = (value for each in attributes.values() for value in each if isinstance(value, str))
    recorded = " ".join([*grammar.labels.stored, *attributes, *values]).lower()
    if not any(word in recorded for word in OFF_FEET):
        return
    if any(token.kind == "not" and token.text in ("not", "never") for token in tokens):
        grammar.ignored.append("standing")
    else:
        grammar.target.conditions.append(p.Is(state="off_feet", negated=True))


def _idioms(tokens: Sequence[Token], target: Phrase) -> list[str]:
    """Little words that are mostly harmless, where they are not: "who is in", "on the way", "for the dock"."""
    said = [each for each in tokens if each.kind != "the"]
    found = [
        token.text
        for token, after in pairwise(said)
        if (token.text in ("for", "from", "to") and after.kind == "zone")
        or (token.text in ("each", "every") and after.text in ("zone", "area", "section"))
        or (token.text, after.text) == ("go", "on")
        or token.text == "besides"
    ]
    found += [each.text for each in target.modifiers if each.text == "another"]
    tail = list(takewhile(lambda each: each.kind in ("filler", "relation", "from", "is", "stop"), reversed(said)))
    # In "has a hard hat on" and "3 m away", the last word belongs to what comes before it.
    stands_alone = any(each.kind == "is" for each in tail) or (
        tail != said[::-1] and said[-len(tail) - 1] is target.head
    )
    if stands_alone and not any(each.text in ("here", "there") for each in tail[:2]):
        found += [each.text for each in reversed(tail) if each.text in _DANGLING]
    return found


def _weighty_words(tokens: Sequence[Token], *, is_a_person: bool) -> list[str]:
    """Words that a loose description can spare, but that change a question which is taken literally."""
    weighty = WEIGHTY | (WEIGHTY_OF_PEOPLE if is_a_person else WEIGHTY_OF_THINGS)
    return [
        token.text
        for place, (before, token) in enumerate(zip(["", *(each.text for each in tokens)], tokens, strict=False))
        if token.kind in ("filler", "cue", "is")
        and (token.text in weighty or (token.text in WEIGHTY_WITHOUT_A_PLACE and not says_where(tokens, place)))
        and (before, token.text) not in (("the", "only"), ("i", "just"))
        and not (token.kind == "cue" and tokens[0].text == "i" and token is tokens[1])
    ]
