"""What a text names, whether or not it can be parsed."""

import re
from dataclasses import dataclass

from graph_service.language.parsing.page_words import Meant
from graph_service.language.parsing.sentence import set_ids_aside, tidied, words_of
from graph_service.language.parsing.tokens import Tagger, Token
from graph_service.language.plan import Unit
from graph_service.language.surroundings import Surroundings


@dataclass(frozen=True)
class Mentions:
    ids: list[str]
    labels: list[str]
    """As worded, not as stored."""
    zones: list[str]
    amounts: list[tuple[float, Unit]]
    figures: list[float]
    """With a unit or without."""
    tokens: list[Token]


def mentions_in(text: str, surroundings: Surroundings) -> Mentions:
    rest, ids = set_ids_aside(text, surroundings)
    tagger = Tagger(surroundings.catalogue, ids, surroundings.catalogue.attributes)
    tokens = tagger.tag(tagger.spelt_right(words_of(tidied(rest)))[0])
    labels = [each.value for each in tokens if each.kind == "label"]
    labels += ["person"] * bool(re.search(r"\b(who|(any|some|every|no) ?(one|body))\b", text.lower()))
    amounts = [each.value for each in tokens if each.kind == "amount"]
    figures = [figure for figure, _ in amounts] + [each.value for each in tokens if each.kind == "number"]
    zones = [each.value for each in tokens if each.kind == "zone"]
    plain_ids = [each for each in ids if not isinstance(each, Meant)]
    return Mentions(plain_ids, list(dict.fromkeys(labels)), zones, amounts, figures, tokens)
