"""The one question that would best tell candidates apart, and what a reply to it leaves."""

import math
import re
from collections.abc import Iterator

from graph_service.language.answer import CannotTell, Clarification, Context
from graph_service.language.colours import COLOUR_ATTRIBUTES, colour_name
from graph_service.language.parsing.parser import parse
from graph_service.language.plan import Find, Select
from graph_service.language.running import records
from graph_service.language.running.features import Odds
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.running.quantities import number_of
from graph_service.language.running.ranking import Ranker
from graph_service.language.thing import Thing

_MOST_TOLD_APART = 12
_MOST_REPLIES = 4
_LANDMARK_REACH_M = 3.0
_SMALL_WORDS = frozenset(("the|a|an|one|it|is|its|by|in|to|near|next|yes|that|please").split("|"))


def best_question(inquiry: Inquiry, odds: Odds) -> Clarification | None:
    """A truthful reply settles which group it is in, so the expected gain is the entropy over the groups."""
    likely = dict([(thing, share) for thing, share in odds.items() if share >= 0.01][:_MOST_TOLD_APART])
    if len(likely) < 2:
        return None
    questions = [_question(answers, likely) for answers in _distinctions(inquiry, list(likely))]
    best = max(questions, key=lambda question: round(question.expected_bits, 6), default=None)
    return best if best and best.expected_bits > 0.05 else _question({thing: thing.id for thing in likely}, likely)


def narrowed(inquiry: Inquiry, odds: Odds) -> Odds:
    """After the replies so far, most probable first."""
    for reply in inquiry.context.replies:
        if len(odds) > 1:
            left = _after(inquiry, odds, reply)
            odds = {thing: left[thing] / sum(left.values()) for thing in sorted(left, key=lambda each: -left[each])}
    return odds


def _after(inquiry: Inquiry, odds: Odds, reply: str) -> Odds:
    if named := {thing: 1.0 for thing in odds if thing.id.lower() == reply.strip().lower()}:
        return named
    question, said = best_question(inquiry, odds), _words(reply)
    chosen = [ids for text, ids in question.replies.items() if said and said <= _words(text)] if question else []
    if len(chosen) == 1:
        return {thing: share for thing, share in odds.items() if thing.id in chosen[0]}
    parsed = parse(
        f"the thing {reply}" if not re.search(r"\bone\b", reply) else reply,
        inquiry.surroundings,
        Context(),
        describing=True,
    )
    asked, ranker = parsed.plan.question, Ranker(inquiry)
    if not isinstance(asked, Find) or not asked.select.where or parsed.ignored:
        raise CannotTell(f'I do not understand the reply "{reply}"')
    fits = ranker.odds(ranker.readings(Select(ids=tuple(thing.id for thing in odds), where=asked.select.where)))
    if ranker.unchecked:
        raise CannotTell(ranker.unchecked[0])
    return {thing: share * fits[thing] + 1e-12 for thing, share in odds.items()}


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w-]+", text.lower())) - _SMALL_WORDS


def _question(answers: dict[Thing, str], odds: Odds) -> Clarification:
    groups: dict[str, list[Thing]] = {}
    for thing, answer in answers.items():
        is_listed = answer in groups or len(groups) < _MOST_REPLIES
        groups.setdefault(answer if is_listed else "another", []).append(thing)
    shares = [sum(odds[thing] for thing in group) / sum(odds.values()) for group in groups.values()]
    *first, last = groups
    return Clarification(
        f"Do you mean {', '.join(first)} or {last}?",
        {answer: [thing.id for thing in group] for answer, group in groups.items()},
        round(-sum(share * math.log2(share) for share in shares), 4),
    )


def _distinctions(inquiry: Inquiry, things: list[Thing]) -> Iterator[dict[Thing, str]]:
    """Ways to tell them apart, easiest to answer first: of two with equal gain, the earlier is asked."""
    yield {thing: f"the {thing.label}" for thing in things}
    if all(names := [colour_name(thing) for thing in things]):
        yield {thing: f"the {name} one" for thing, name in zip(things, names, strict=True)}
    if inquiry.surroundings.catalogue.zones:
        zones = records.zones_of(inquiry, things)
        yield {thing: f"the one in {zones[thing][0]}" if zones[thing] else "another" for thing in things}
    yield {thing: f"the one by the {mark.label}" if mark else "another" for thing, mark in _landmarks(inquiry, things)}
    for quantity, ratio, word in (("size", 1.3, "largest"), ("height", 1.2, "tallest")):
        values = sorted(((number_of(inquiry, thing, quantity) or 0, thing.id) for thing in things), reverse=True)
        if values[0][0] > ratio * values[1][0]:
            yield {thing: f"the {word} one" if thing.id == values[0][1] else "another" for thing in things}
    for name in sorted(set.intersection(*(set(each.entity.attributes) for each in things)) - set(COLOUR_ATTRIBUTES)):
        stated = {thing: thing.entity.attributes[name] for thing in things}
        if all(isinstance(value, bool | str) for value in stated.values()):
            yield {thing: f"the one with {name} {str(value).lower()}" for thing, value in stated.items()}


def _landmarks(inquiry: Inquiry, things: list[Thing]) -> Iterator[tuple[Thing, Thing | None]]:
    surroundings, own = inquiry.surroundings, {thing.label for thing in things}
    marks = [
        each
        for each in surroundings.around(things, _LANDMARK_REACH_M)
        if each.label not in own and each.label != "object" and not inquiry.labels.is_structure(each.label)
    ]
    for thing in things:
        near = sorted(marks, key=lambda mark: math.dist(mark.xy, thing.xy))[:4]
        yield thing, near[0] if near and near[0].may_be_within(thing, _LANDMARK_REACH_M) else None
