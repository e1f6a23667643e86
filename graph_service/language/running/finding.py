"""Finds the one thing that is meant, with ranked candidates and, where it stays unclear, a question back."""

import math
from dataclasses import dataclass

from graph_service.language import plan as p
from graph_service.language.answer import CONFIDENT, Candidate, CannotTell
from graph_service.language.running import selection
from graph_service.language.running.clarification import best_question, narrowed
from graph_service.language.running.features import Odds
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.running.ranking import Ranker, reasons
from graph_service.language.thing import Thing
from graph_service.language.wording import select_text, some

_MOST_CANDIDATES = 8
_POOR_FIT = 0.1


@dataclass(frozen=True)
class Signs:
    """What says how far a best fit can be trusted."""

    log_odds: float
    unknown: int
    fit: float


def find_literally(inquiry: Inquiry, select: p.Select) -> Thing:
    found = selection.members(inquiry, select)
    if not found and inquiry.undecided:
        reason, ids = next(iter(inquiry.undecided.items()))
        raise CannotTell(f'"{reason}" is not recorded for {some(ids)}')
    if not found:
        raise CannotTell(f"nothing fits {select_text(select)}")
    odds = dict.fromkeys(found, 1 / len(found))
    odds = narrowed(inquiry, selection.likeliest_on_a_page(inquiry, select, found) if inquiry.unit == "px" else odds)
    best = next(iter(odds))
    inquiry.candidates = [Candidate(each.id, each.label, share, []) for each, share in odds.items()][:_MOST_CANDIDATES]
    if len(odds) > 1:
        inquiry.note(f"{len(odds):,} things fit: {some([each.id for each in odds])}.", odds[best])
        inquiry.clarification = best_question(inquiry, odds)
    return best


def find_loosely(inquiry: Inquiry, select: p.Select, unknown_words: int) -> Thing:
    ranker = Ranker(inquiry)
    odds, signs = best_fits(ranker, select, unknown_words)
    best, weights = next(iter(odds)), ranker.weights
    score = (
        weights["confidence_bias"]
        + weights["confidence_odds"] * signs.log_odds
        + weights["confidence_unknown"] * signs.unknown
        + weights["confidence_fit"] * (signs.fit - 1)
    )
    confidence = min(odds[best], 1 / (1 + math.exp(-score)))
    inquiry.note(f"{best.id} is the best fit of {len(odds)}.", confidence)
    for why in dict.fromkeys(ranker.unchecked):
        inquiry.note(f"Part of it could not be checked: {why}.", 0.5)
    if signs.fit < _POOR_FIT:
        inquiry.note("Even the best fit does not match all that was said.", min(1.0, 0.7 / confidence))
    if unknown_words and not select.where:
        inquiry.note("Nothing but its label was understood.", 0.5)
    if odds[best] < CONFIDENT:
        inquiry.clarification = best_question(inquiry, odds)
    return best


def best_fits(ranker: Ranker, select: p.Select, unknown_words: int) -> tuple[Odds, Signs]:
    inquiry = ranker.inquiry
    look_loosely(ranker, select)
    readings = ranker.readings(select)
    odds = narrowed(inquiry, ranker.odds(readings))
    inquiry.candidates = [
        Candidate(thing.id, thing.label, round(share, 4), reasons(readings, thing))
        for thing, share in list(odds.items())[:_MOST_CANDIDATES]
    ]
    best, share = next(iter(odds.items()))
    fit = max(reading.worst_fit(best) for reading in readings if best in reading.things)
    share = min(max(share, 1e-3), 0.999)
    return odds, Signs(math.log(share / (1 - share)), min(unknown_words, 4), fit)


def look_loosely(ranker: Ranker, target: p.Select) -> None:
    """Settles where the speaker stands and what they face. Several things faced are faced as a group."""
    inquiry, view = ranker.inquiry, ranker.inquiry.plan.view
    if view is None:
        return
    near = [
        thing for reading in ranker.readings(p.Select(labels=target.labels, ids=target.ids)) for thing in reading.things
    ]
    for select, seen in ((view.standing_at, inquiry.standing_at), (view.facing, inquiry.facing)):
        try:
            odds = ranker.anchors(select, near) if select else {}
        except CannotTell as why:
            ranker.unchecked.append(str(why))
            continue
        likely = [thing for thing, share in odds.items() if share > 0.6]
        if len(likely) > 1 and select and select.one and not set(likely) <= set(near):
            if inquiry.labels.is_structure(likely[0].label):
                continue
            likely = [min(likely, key=lambda each: sum(math.dist(each.xy, thing.xy) for thing in near))]
        seen += likely
