"""Reads a description, such as "facing the bed, the small lamp on the left", into a selection and a viewpoint."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from graph_service.language import plan as p
from graph_service.language.parsing.grammar import Grammar
from graph_service.language.parsing.lexicon import WEIGHTY, WEIGHTY_OF_PEOPLE, WEIGHTY_OF_THINGS
from graph_service.language.parsing.phrases import (
    Phrase,
    group,
    is_a_rank,
)
from graph_service.language.parsing.targets import select_of, target_of
from graph_service.language.parsing.tokens import Tagger, Token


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
    tokens = tagger.tag(words)
    items = group(tokens, tagger.catalogue)
    target = target_of(items, tagger, literal)
    grammar = Grammar(tagger, items, literal, target)
    grammar.read()
    if literal:
        grammar.ignored += _weighty_words(tokens, target, tagger)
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


def _weighty_words(tokens: Sequence[Token], target: Phrase, tagger: Tagger) -> list[str]:
    """Words that a loose description can spare, but that change a question which is taken literally."""
    head, labels = target.head, tagger.catalogue.labels
    named = tagger.catalogue.by_id.get(head.value) if head.kind == "id" else None
    label = named.label if named else str(head.value)
    is_a_person = head.kind == "who" or labels.is_a(label.replace("-", " "), "person")
    weighty = WEIGHTY | (WEIGHTY_OF_PEOPLE if is_a_person else WEIGHTY_OF_THINGS)
    return [
        token.text
        for before, token in zip(["", *(each.text for each in tokens)], tokens, strict=False)
        if token.kind in ("filler", "cue", "is")
        and token.text in weighty
        and (before, token.text) not in (("the", "only"), ("i", "just"))
        and not (token.kind == "cue" and tokens[0].text == "i" and token is tokens[1])
    ]
