"""Holds what a model wrote against the question, the world and the facts."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from graph_service.language import plan as p
from graph_service.language.parsing.mentions import Mentions, mentions_in
from graph_service.language.parsing.sentence import tidied
from graph_service.language.running.quantities import BUILT_IN_QUANTITIES
from graph_service.language.surroundings import Surroundings
from graph_service.language.units import UNITS, converted, unit_of
from graph_service.language.wording import some
from graph_service.reasoning.omissions import words_left_out
from graph_service.scene.vocabulary import term_of

_FIGURE = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")
_CLOCK = re.compile(r"[+-]?\d\d:\d\d(?::\d\d(?:\.\d+)?)?")
_RANKINGS = ("distance", "leftness", "depth", "incidents")
_YES_OR_NO = re.compile(r"(is|are|was|were|does|do|did|has|have)\b(?!.*\bor\b)(?! you)")
_HOW_MUCH = re.compile(r"\bhow (many|much|far|close|near|long|tall|high|wide|fast|heavy)\b")
_ONLY_A_FIGURE = re.compile(r"((there|it) (is|are) )?((about|roughly|around) )?-?\d+(\.\d+)?( ?[a-z]+)?\.?")
_PLACES = re.compile(r"\b(where|which way|closest|nearest|farthest|furthest)\b")


class Unusable(Exception):
    """Its message goes back to the model."""


class UnknownName(Unusable):
    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self.name = name


def assumptions_in(plan: p.Plan, question: str, surroundings: Surroundings, documents: Mapping[str, str]) -> list[str]:
    """What the plan adds to the question, or drops from it. Raises Unusable where they plainly disagree."""
    said = mentions_in(question, surroundings)
    _require_known_names(plan, surroundings)
    _require_its_amounts(plan, said)
    selects, labels = list(p.parts_of(plan, p.Select)), surroundings.catalogue.labels
    words = {word for select in selects for word in select.labels}
    ids = sorted({id_ for select in selects for id_ in select.ids} - {p.SPEAKER})
    things = surroundings.remembered(ids)
    used = {label for word in words for label in labels.matches(word)} | {thing.label for thing in things}
    named = {label for word in said.labels for label in labels.matches(word)}
    if named and selects and used.isdisjoint(named) and set(ids).isdisjoint(said.ids):
        raise Unusable("The plan is about none of the things that the question names.")
    if left_out := [id_ for id_ in said.ids if id_ not in ids and id_ not in said.zones]:
        raise Unusable(f"The plan leaves out {some(left_out)}.")
    picked = [each.id for each in things if each.id not in said.ids and surroundings.catalogue.how_many(each.label) > 1]
    if picked and isinstance(plan.question, p.Gather) and not set(picked).isdisjoint(plan.question.select.ids):
        raise Unusable("Select by labels and conditions, not by listing ids, so that it is computed.")
    unsaid = [word for word in sorted(words) if word not in said.labels and named.isdisjoint(labels.matches(word))]
    stated = {*said.figures, *(float(each) for text in documents.values() for each in _FIGURE.findall(text))}
    limits = [
        f"{limit:g} {unit or ''}".strip() for limit, unit in _limits(plan) if limit and not _among(limit, unit, stated)
    ]
    limits += [str(each.number) for each in p.parts_of(plan, p.Exists) if each.number not in {0, 1, *stated}]
    is_loose = isinstance(plan.question, p.Find) and not plan.question.literal
    lost = [] if is_loose else [f'"{word}"' for word in dict.fromkeys(words_left_out(plan, said, surroundings))]
    doubts = [f"The model's plan has nothing for {some(lost)}."] * bool(lost) + [*_unseen_values(plan, surroundings)]
    return doubts + [
        f"The model chose {what} {some(names)}, which the question does not state."
        for what, names in (("the id", picked), ("the label", unsaid), ("the limit", limits))
        if names
    ]


def require_fitting_answer(question: str, value: object, *, has_options: bool) -> None:
    text, is_a_flag = tidied(question), isinstance(value, bool)
    if _YES_OR_NO.match(text) and not (has_options or is_a_flag):
        raise Unusable("The question asks for yes or no, and the plan gives something else.")
    if _HOW_MUCH.search(text) and not has_options and (is_a_flag or not isinstance(value, int | float)):
        raise Unusable("The question asks for a figure, and the plan gives something else.")


def require_grounded_text(text: str, question: str, facts: str, *, has_other_sources: bool) -> None:
    """Free text may repeat a figure, rounded or not, and may never work one out."""
    asked = tidied(question)
    if not has_other_sources and (_YES_OR_NO.match(asked) or _HOW_MUCH.search(asked) or _PLACES.search(asked)):
        raise Unusable("That has to be computed. Reply with a plan, or say that you cannot.")
    # However the question is worded. Some figure in the facts is always a small whole number.
    if not has_other_sources and _ONLY_A_FIGURE.fullmatch(_plain(text)):
        raise Unusable("A figure has to be computed. Reply with a plan, or say that you cannot.")
    # A time of day may be repeated, but its minutes and seconds vouch for no other figure.
    text = _CLOCK.sub(lambda time: " " if time[0] in facts else time[0], text)
    known = [float(each) for each in _FIGURE.findall(f"{_plain(_CLOCK.sub(' ', facts))} {asked}")]
    invented = [
        figure
        for figure in _FIGURE.findall(_plain(text))
        if not any(round(each, len(figure.partition(".")[2])) == float(figure) for each in known)
    ]
    if invented:
        raise Unusable(f"The figure {some(invented)} is not in the facts. Have a plan compute it.")


def is_lasting(plan: p.Plan) -> bool:
    """Whether the same words will mean the same plan tomorrow, as "today" will not."""
    return plan.at is None and not (plan.during and (plan.during.start or plan.during.end))


def _plain(text: str) -> str:
    """With figures in digits, and set apart in "at 1.0,2.0" and "2x3"."""
    return tidied(re.sub(r"(\.\d+),(?=\d)|(?<=\d)x(?=\d)", r"\1 ", text))


def _require_known_names(plan: p.Plan, surroundings: Surroundings) -> None:
    catalogue = surroundings.catalogue
    labels, selects = catalogue.labels, list(p.parts_of(plan, p.Select))
    for word in (word for select in selects for word in select.labels):
        if term_of(word) not in labels.terms and not labels.matches(word):
            raise UnknownName(f'Nothing is labelled "{word}". The labels are: {some(labels.stored, 60)}.', word)
    ids = {id_ for select in selects for id_ in select.ids} - {p.SPEAKER}
    _require("id", sorted(ids), [thing.id for thing in surroundings.remembered(sorted(ids))], listed=False)
    nodes = list(p.parts_of(plan, p.Node))
    _require("zone", [zone for each in nodes if (zone := getattr(each, "zone", None))], list(catalogue.zone_words))
    rules = [rule for each in nodes for rule in getattr(each, "rules", ())]
    _require("rule", rules, [rule.name for rule in catalogue.rules])
    if surroundings.is_small:
        names = [name for each in nodes for key in ("quantity", "by", "attribute") if (name := getattr(each, key, ""))]
        on_a_page = ("words", "region", "visible", "clickable", "reading order") * catalogue.is_a_page
        _require("quantity", names, [*catalogue.attributes, *BUILT_IN_QUANTITIES, *_RANKINGS, *on_a_page])


def _require(what: str, names: Sequence[str], known: Sequence[str], *, listed: bool = True) -> None:
    if unknown := [name for name in names if name not in known]:
        others = f" There are: {some(known, 40) or 'none'}." * listed
        raise UnknownName(f'There is no {what} "{unknown[0]}".{others}', unknown[0])


def _unseen_values(plan: p.Plan, surroundings: Surroundings) -> Iterator[str]:
    """Looking for "damaged" where the world says "broken" finds nothing, and says nothing."""
    for has in p.parts_of(plan, p.Has):
        seen = {term_of(str(value)) for value in surroundings.catalogue.attributes.get(has.quantity, ())}
        if isinstance(has.value, str) and seen and term_of(has.value) not in seen:
            yield f'The model looked for {has.quantity} "{has.value}", which nothing here is known to have.'


def _require_its_amounts(plan: p.Plan, said: Mentions) -> None:
    limits = list(_limits(plan))
    for figure, unit in said.amounts:
        if UNITS[unit].dimension != "duration" and not any(
            math.isclose(limit, converted(figure, unit, own or unit) or math.inf, rel_tol=1e-6) for limit, own in limits
        ):
            raise Unusable(f'The plan does not use "{figure:g} {unit}". Give it as it is worded.')


def _limits(plan: p.Plan) -> Iterator[tuple[float, p.Unit | None]]:
    for within in p.parts_of(plan, p.Within):
        yield within.metres, within.unit
    for has in p.parts_of(plan, p.Has):
        if isinstance(has.value, float):
            yield has.value, unit_of(has.quantity)


def _among(limit: float, unit: p.Unit | None, figures: set[float]) -> bool:
    spellings = [limit, *(filter(None, (converted(limit, unit, other) for other in UNITS)) if unit else ())]
    return any(math.isclose(spelling, figure, rel_tol=1e-6) for spelling in spellings for figure in figures)
