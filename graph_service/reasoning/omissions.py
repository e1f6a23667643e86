"""What a question says and a model's plan does not. Models drop the same words, so their agreement is no comfort."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from graph_service.language import plan as p
from graph_service.language.answer import CannotTell
from graph_service.language.parsing.lexicon import KNOWN_WORDS
from graph_service.language.parsing.mentions import Mentions
from graph_service.language.parsing.parser import now_of
from graph_service.language.parsing.sentence import set_ids_aside, tidied
from graph_service.language.parsing.times import read_time, zone_named
from graph_service.language.surroundings import Surroundings
from graph_service.language.units import SPELLINGS

_UNIT_ASKED = re.compile(rf"\b(?:in|how many) ({'|'.join(SPELLINGS)})\b")
_PAST = re.compile(r"\b(was|were|did|ever)\b")
_OF_THE_PRESENT = (p.Gather, p.Exists, p.Holds, p.Breaches, p.Distance, p.Combine)
_QUALITIES = (p.Has, p.Coloured, p.Is, p.Ranked, p.Exceeds, p.Linked, p.Breaks, p.Breaches)
_SAME_TIME = timedelta(seconds=1)


def unit_asked(question: str) -> p.Unit | None:
    found = _UNIT_ASKED.search(tidied(question))
    return SPELLINGS[found[1]] if found else None


def words_left_out(plan: p.Plan, said: Mentions, surroundings: Surroundings) -> Iterator[str]:
    nodes, selects = list(p.parts_of(plan, p.Node)), list(p.parts_of(plan, p.Select))
    labels, ids = surroundings.catalogue.labels, sorted({id_ for select in selects for id_ in select.ids})
    used = {label for select in selects for word in select.labels for label in labels.matches(word)}
    used |= {thing.label for thing in surroundings.remembered(ids)}
    names = {getattr(node, key, None) for node in nodes for key in ("quantity", "by", "attribute", "zone")} | {*ids}
    # A rule may stand for the labels, zones and attributes that it is about.
    is_by_rule = any(isinstance(node, p.Breaks | p.Breaches) for node in nodes)
    has_a_quality = any(isinstance(node, _QUALITIES) for node in nodes)
    takes_all = isinstance(plan.question, p.Gather | p.Exists) and not plan.question.select.where
    figures = {getattr(node, key, None) for node in nodes for key in ("number", "value", "metres", "nth", "keep")}
    kinds = [token.kind for token in said.tokens]
    for place, token in enumerate(said.tokens):
        if token.kind == "label":
            is_lost = bool(matches := labels.matches(token.value)) and used.isdisjoint(matches) and not is_by_rule
        elif token.kind == "zone":
            is_lost = token.value not in names
        elif token.kind in ("attribute", "value", "link"):
            is_lost = token.value[0] not in names and not is_by_rule
        elif token.kind == "not":
            is_lost = not any(map(_denies, nodes))
        elif token.kind == "number":
            is_lost = place > 0 and kinds[place - 1] in ("compare", "than") and token.value not in figures
        elif token.kind == "colour" or (token.kind == "unknown" and token.text not in KNOWN_WORDS):
            is_an_adjective = place > 0 and kinds[place + 1 : place + 2] == ["label"]
            is_lost = (is_an_adjective and not has_a_quality) or (takes_all and "label" in kinds[:place])
        else:
            is_lost = False
        if is_lost:
            yield token.text


def doubt_of_time(plan: p.Plan, question: str, surroundings: Surroundings, timezone: str | None) -> str | None:
    """A model has to work out "ten minutes ago" itself, so its time is held against the parser's."""
    now = now_of(surroundings).astimezone(zone_named(timezone))
    text = tidied(set_ids_aside(question, surroundings)[0])
    try:
        when = read_time(text, now)
    except CannotTell as why:
        return f"The plan's time is in doubt, because {why}."
    if plan.at is None and plan.during is None:
        is_of_change = any(each.state in ("moved", "added", "removed") for each in p.parts_of(plan, p.Is))
        is_past = _PAST.search(text) and isinstance(plan.question, _OF_THE_PRESENT) and not is_of_change
        return "The plan leaves out the time that the question tells of." if when.at or when.during or is_past else None
    pairs = zip(_times(plan.at, plan.during, now), _times(when.at, when.during, now), strict=True)
    if all(ours == theirs or (ours and theirs and abs(ours - theirs) <= _SAME_TIME) for ours, theirs in pairs):
        return None
    return "The model worked out the plan's time, and the question's words do not confirm it."


def _times(at: datetime | None, during: p.Period | None, now: datetime) -> tuple[datetime | None, ...]:
    return at, during.start if during else None, min(during.end or now, now) if during else now


def _denies(node: p.Node) -> bool:
    return (
        getattr(node, "negated", False)
        or getattr(node, "value", None) is False
        or getattr(node, "number", None) == 0
        or getattr(node, "compare", None) in ("less", "at_most")
        or getattr(node, "give", None) == "none"
        or getattr(node, "state", None) in ("empty", "alone")
        or isinstance(node, p.Breaks)
    )
