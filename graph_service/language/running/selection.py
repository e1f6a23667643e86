"""Takes a selection literally: which things pass its conditions, which do not, and which cannot be told."""

import math
from collections.abc import Sequence

from graph_service.language import colours
from graph_service.language import plan as p
from graph_service.language.answer import CannotTell
from graph_service.language.running import page_layout, recollection, records, relations, stated, trails, viewpoints
from graph_service.language.running.inquiry import Ambiguous, Inquiry
from graph_service.language.running.naming import aptness, is_a_known_kind, stored_labels
from graph_service.language.running.predicates import NEAR_M, NEXT_TO_M, overhang
from graph_service.language.running.quantities import has, number_of
from graph_service.language.surroundings import TooMany
from graph_service.language.thing import Thing, dot, leftwards, unit
from graph_service.language.units import require_fitting
from graph_service.language.wording import condition_text, select_text, some, time_text
from perception.wording import figure

Degrees = list[float | None]
_AROUND_THE_SPEAKER_M = 10.0
_VAGUE = {"near": NEAR_M, "next_to": NEXT_TO_M, "far": 2 * NEAR_M}
_MOST_MEASUREMENTS = 20


def members(inquiry: Inquiry, select: p.Select, near: tuple[Sequence[Thing], float] | None = None) -> list[Thing]:
    """`near` says that only those within that reach of those things matter, which bounds the read of a large world."""
    things = pool(inquiry, select, stored_labels(inquiry, select), near)
    return passing(inquiry, things, select.where)


def passing(inquiry: Inquiry, things: list[Thing], conditions: Sequence[p.Condition]) -> list[Thing]:
    """Those for which a condition cannot be told are left out, and recorded if no other condition rules them out."""
    undecided: dict[Thing, str] = {}
    for condition in conditions:
        if isinstance(condition, p.Ranked):
            continue
        kept, marginal = [], []
        for thing, degree in zip(things, degrees(inquiry, condition, things), strict=True):
            if degree is None:
                undecided[thing] = condition_text(condition.model_copy(update={"negated": False}))
            if degree is None or (degree > 0.5) != condition.negated:
                kept.append(thing)
            if degree is not None and 0.25 < degree < 0.75:
                marginal.append(thing.id)
        if marginal:
            inquiry.note(f"Borderline for {condition_text(condition)}: {some(marginal)}.", 0.7)
        things = kept
    for thing in things:
        if thing in undecided:
            inquiry.cannot_decide(thing, undecided[thing])
    things = [thing for thing in things if thing not in undecided]
    for condition in conditions:
        if isinstance(condition, p.Ranked) and things:
            top = _top(inquiry, condition, things)
            things = [thing for thing in things if thing not in top] if condition.negated else top
    return things


def referents(
    inquiry: Inquiry, select: p.Select, near: tuple[Sequence[Thing], float] | None = None, *, any_will_do: bool = False
) -> list[Thing]:
    """What a phrase stands for. One that is taken for granted must be there, and "the X" must be just one."""
    if select in inquiry.choices:
        return inquiry.surroundings.remembered(inquiry.choices[select])
    found = members(inquiry, select, near)
    if not found and (select.one or near is None or (inquiry.surroundings.is_small and not select.where)):
        is_only_missing = near is not None and not select.one and is_a_known_kind(inquiry, select)
        if not is_only_missing:
            raise CannotTell(f"there is no {select_text(select.model_copy(update={'one': False}))} here")
        inquiry.note(f"There is no {select_text(select)} here at all.", 0.6)
    if select.one and len(found) > 1 and inquiry.unit == "px":
        found = list(likeliest_on_a_page(inquiry, select, found))
    if select.one and len(found) > 1:
        raise Ambiguous(select, {thing: aptness(inquiry, select, thing) for thing in found}, any_will_do=any_will_do)
    if len(found) <= _MOST_MEASUREMENTS and (select.one or select.ids):
        inquiry.entities += [thing.id for thing in found if thing.id != p.SPEAKER]
    return found


def likeliest_on_a_page(inquiry: Inquiry, select: p.Select, found: list[Thing]) -> dict[Thing, float]:
    related = (each for each in select.where if isinstance(each, p.Related))
    return page_layout.likeliest(inquiry, select, found, {each: _anchors(inquiry, each.to) for each in related})


def pool(
    inquiry: Inquiry, select: p.Select, labels: list[str] | None, near: tuple[Sequence[Thing], float] | None = None
) -> list[Thing]:
    """The things that could pass, read by the narrowest way that the selection offers."""
    found = _by_id(inquiry, select.ids)
    inquiry.is_about_movers |= any(inquiry.labels.moves(thing.label) for thing in found)
    if labels == []:
        return found
    found += _by_label(inquiry, select, labels, near)
    has_movers = any(map(inquiry.labels.moves, inquiry.labels.stored if labels is None else labels))
    inquiry.is_about_movers |= has_movers
    if inquiry.plan.during and has_movers and not isinstance(inquiry.plan.question, p.Locate):
        is_all_that_is_asked = isinstance(inquiry.plan.question, p.Gather | p.Exists) and not select.where
        start_us, end_us = inquiry.use_period() if is_all_that_is_asked else inquiry.period_us()
        still = [each for each in found if each.id in select.ids or not inquiry.labels.moves(each.label)]
        found = still + inquiry.surroundings.movers(labels, start_us, end_us)
    found += recollection.gone_but_relevant(inquiry, select, labels)
    return [each for each in dict.fromkeys(found) if labels is not None or not inquiry.labels.is_structure(each.label)]


def degrees(inquiry: Inquiry, condition: p.Condition, things: list[Thing]) -> Degrees:
    """Before any negation."""
    recalled = recollection.degrees(inquiry, condition, things, lambda select: _anchors(inquiry, select))
    if recalled is not None:
        return recalled
    if inquiry.unit == "px" and (laid_out := _on_a_page(inquiry, condition, things)) is not None:
        return list(laid_out)
    match condition:
        case p.Has():
            return [has(inquiry, condition, thing) for thing in things]
        case p.Coloured():
            return [colours.fit(thing, condition.colour) for thing in things]
        case p.Is() if things:
            return stated.in_state(inquiry, condition.state, things)
        case p.Within():
            return _within(inquiry, condition, things)
        case p.Related():
            return _related(inquiry, condition, things)
        case p.Exceeds():
            return _exceeds(inquiry, condition, things)
        case p.Among():
            others = _anchors(inquiry, condition.of.model_copy(update={"one": False}))
            return [float(thing in others) for thing in things]
        case p.Linked(attribute=name, reverse=reverse):
            others = referents(inquiry, condition.to, any_will_do=True)
            ends = {other.entity.attributes.get(name) if reverse else other.id for other in others}
            return [float((thing.id if reverse else thing.entity.attributes.get(name, "")) in ends) for thing in things]
        case p.AnyOf():
            columns = (_as_asked(inquiry, each, things) for each in condition.of)
            return [_best_of(row) for row in zip(*columns, strict=True)]
        case p.Ranked() if things:
            peers = pool(inquiry, p.Select(), sorted({thing.label for thing in things}))
            top = _top(inquiry, condition, peers)
            return [float(thing in top) for thing in things]
    return []


def _on_a_page(inquiry: Inquiry, condition: p.Condition, things: list[Thing]) -> Sequence[float | None] | None:
    match condition:
        case p.Within(metres=0, inclusive=False, unit="px"):
            return page_layout.overlapping(inquiry, things, _anchors(inquiry, condition.of))
        case p.Linked(attribute=how, to=to) if how.endswith("aligned with"):
            return page_layout.aligned(inquiry, how, things, _anchors(inquiry, to))
        case p.Related(relation="between", to=to, second=second):
            return page_layout.between(things, _anchors(inquiry, to), _anchors(inquiry, second or to))
        case p.Related():
            return page_layout.related(inquiry, condition.relation, things, _anchors(inquiry, condition.to))
    return page_layout.degrees(inquiry, condition, things)


def _as_asked(inquiry: Inquiry, condition: p.Condition, things: list[Thing]) -> Degrees:
    found = degrees(inquiry, condition, things)
    return [1 - degree if condition.negated and degree is not None else degree for degree in found]


def _best_of(row: Sequence[float | None]) -> float | None:
    best = max((degree for degree in row if degree is not None), default=0.0)
    return None if best <= 0.5 and None in row else best


def _anchors(inquiry: Inquiry, select: p.Select) -> list[Thing]:
    is_any_of_a_kind = not (select.one or select.ids) and is_a_known_kind(inquiry, select)
    return members(inquiry, select) if is_any_of_a_kind else referents(inquiry, select, any_will_do=True)


def _by_id(inquiry: Inquiry, ids: Sequence[str]) -> list[Thing]:
    stated = [id_ for id_ in ids if id_ != p.SPEAKER]
    found = inquiry.surroundings.remembered(stated)
    if missing := [id_ for id_ in stated if id_ not in {thing.id for thing in found}]:
        by_then = " by that time" * (inquiry.surroundings.scene.at_us is not None)
        raise CannotTell(f'nothing called "{missing[0]}" has been seen{by_then}')
    for thing in found:
        remembers = inquiry.plan.during or isinstance(inquiry.plan.question, p.Locate)
        if thing.entity.status != "present" and not remembers:
            seen = f": it was last seen at {time_text(thing.entity.last_seen)}" if thing.entity.last_seen else ""
            raise CannotTell(f"{thing.id} is not present{seen}")
    return found + ([inquiry.speaker()] if p.SPEAKER in ids else [])


def _by_label(
    inquiry: Inquiry, select: p.Select, labels: list[str] | None, near: tuple[Sequence[Thing], float] | None
) -> list[Thing]:
    surroundings = inquiry.surroundings
    if surroundings.is_small:
        return surroundings.labelled(labels)
    for condition in sorted(select.where, key=lambda each: isinstance(each, p.Ranked)):
        try:
            if not condition.negated and (bounded := _bounded_by(inquiry, select, condition, labels)) is not None:
                return bounded
        except TooMany:
            continue
    if near and not select.one and math.isfinite(near[1]):
        return surroundings.around(*near, labels)
    try:
        return surroundings.labelled(labels)
    except TooMany:
        if not (near or inquiry.context.speaker) or not select.one:
            raise
    inquiry.note(f"Only the nearby {select_text(select)} were considered.", 0.8)
    return surroundings.around(near[0] if near else [inquiry.speaker()], _AROUND_THE_SPEAKER_M, labels)


def _bounded_by(
    inquiry: Inquiry, select: p.Select, condition: p.Condition, labels: list[str] | None
) -> list[Thing] | None:
    surroundings = inquiry.surroundings
    match condition:
        case p.Within():
            anchors = referents(inquiry, condition.of, any_will_do=True)
            spare_m = max(map(inquiry.labels.usual_reach_m, labels or inquiry.labels.stored), default=0.0)
            return surroundings.around(anchors, condition.metres + spare_m + _unstated_m(inquiry, anchors), labels)
        case p.Related(relation=relation) if relation in relations.REACH_M:
            if relation in relations.SIDES and viewpoints.stated_eye(inquiry):
                inquiry.note(f"Only things within {relations.REACH_M[relation]:g} m were considered.", 0.8)
            anchors = referents(inquiry, condition.to, any_will_do=True)
            return surroundings.around(anchors, relations.REACH_M[relation], labels)
        case p.InZone():
            found = surroundings.remembered(records.ids_in_zone(inquiry, condition.zone))
            return [thing for thing in found if labels is None or thing.label in labels]
        case p.Ranked(by="distance", most=False):
            anchors = referents(inquiry, condition.of) if condition.of else [inquiry.speaker()]
            others = [each for each in select.where if not isinstance(each, p.Ranked)]
            for reach_m in (2.0, 8.0, 32.0, 128.0, 512.0):
                found = surroundings.around(anchors, reach_m, labels)
                fitting = passing(
                    inquiry, [each for each in found if labels or not inquiry.labels.is_structure(each.label)], others
                )
                if (
                    sum(gap <= reach_m for gap in surroundings.gaps(fitting, anchors))
                    >= condition.nth + condition.keep - 1
                ):
                    return found
    return None


def _unstated_m(inquiry: Inquiry, things: Sequence[Thing]) -> float:
    return max(map(inquiry.unstated_reach_m, things), default=0.0)


def _within(inquiry: Inquiry, condition: p.Within, things: list[Thing]) -> Degrees:
    require_fitting(condition.unit, inquiry.unit)
    anchors = referents(inquiry, condition.of, (things, condition.metres), any_will_do=True)
    spare_m = _unstated_m(inquiry, things) + _unstated_m(inquiry, anchors)
    gaps = inquiry.surroundings.gaps(things, anchors, math.inf if len(things) == 1 else condition.metres + 1 + spare_m)
    result: Degrees = []
    for thing, gap in zip(things, gaps, strict=True):
        holds = gap <= condition.metres if condition.inclusive else gap < condition.metres
        if (holds or len(things) == 1) and len(inquiry.measurements) < _MOST_MEASUREMENTS and math.isfinite(gap):
            inquiry.measurements.append(f"{thing.id} is {figure(gap)} {inquiry.unit} from {select_text(condition.of)}")
        if math.isfinite(gap):
            nearest = min(anchors, key=lambda anchor: inquiry.surroundings.contact(thing, anchor).gap)
            slack_m = (thing.entity.uncertainty or 0) + (nearest.entity.uncertainty or 0)
            if abs(gap - condition.metres) < slack_m:
                inquiry.note("Some distances are nearer to the limit than the positions are certain.", 0.6)
        for anchor in anchors if spare_m and not holds else ():
            inquiry.doubt_points(thing, anchor, inquiry.surroundings.contact(thing, anchor).gap, condition.metres)
        result.append(float(holds))
    # A thing is neither within a distance of itself nor beyond it.
    return [
        float(condition.negated) if [thing] == anchors else each for thing, each in zip(things, result, strict=True)
    ]


def _related(inquiry: Inquiry, condition: p.Related, things: list[Thing]) -> Degrees:
    relation, reach_m = condition.relation, relations.REACH_M.get(condition.relation, math.inf)
    anchors = referents(inquiry, condition.to, (things, reach_m), any_will_do=True)
    if relation == "between":
        others = referents(inquiry, condition.second) if condition.second else None
        return list(relations.between(things, anchors, others))
    if relation in _VAGUE:
        inquiry.note(f'"{relation.replace("_", " ").capitalize()}" is drawn at {_VAGUE[relation]:g} m.', 0.85)
    if relation in ("with", "contains") and any(inquiry.labels.is_a(thing.label, "person") for thing in things):
        inquiry.note("What someone holds, or who they are with, is not recorded. This goes by what they touch.", 0.6)
    inquiry.surroundings.measure(things, anchors, reach_m)
    rows = [relations.related(inquiry, relation, things, anchor) for anchor in anchors]
    result: Degrees = []
    for thing, column in zip(things, zip(*rows, strict=True) if rows else [()] * len(things), strict=True):
        known = [(degree, place) for place, degree in enumerate(column) if degree is not None]
        degree, place = (min if relation == "far" else max)(known, default=(0.0, 0))
        result.append(None if len(known) < len(column) else degree)
        gap = inquiry.surroundings.contact(thing, anchors[place]).gap if anchors else math.inf
        if degree > 0.5 and math.isfinite(gap) and len(inquiry.measurements) < _MOST_MEASUREMENTS:
            share = overhang(thing, anchors[place]) if relation == "on" and any(thing.entity.size) else 0.0
            overhanging = f", and {share:.0%} of it overhangs" * (share >= 0.005)
            inquiry.measurements.append(f"{thing.id} is {figure(gap)} m from {anchors[place].id}{overhanging}")
    if relation in relations.SIDES:
        left_out = [thing for thing, degree in zip(things, result, strict=True) if (degree or 0.0) <= 0.5]
        for anchor in anchors:
            relations.doubt_far_off(inquiry, relation, left_out, anchor)
    return result


def _exceeds(inquiry: Inquiry, condition: p.Exceeds, things: list[Thing]) -> Degrees:
    limits = [number_of(inquiry, other, condition.quantity) for other in referents(inquiry, condition.than)]
    known = [limit for limit in limits if limit is not None]
    values = [number_of(inquiry, thing, condition.quantity) for thing in things]
    return [
        None
        if value is None or len(known) < len(limits)
        else float(value > max(known) if condition.more else value < min(known))
        for value in values
    ]


def _top(inquiry: Inquiry, rank: p.Ranked, things: list[Thing]) -> list[Thing]:
    """Equal values sort by id, and a tie at the cut lowers the confidence."""
    values = _values(inquiry, rank, things)
    known = [(value, thing) for value, thing in zip(values, things, strict=True) if value is not None]
    for value, thing in zip(values, things, strict=True):
        if value is None:
            inquiry.cannot_decide(thing, rank.by)
    ordered = sorted(
        ((value, thing) for value, thing in known if math.isfinite(value)),
        key=lambda pair: (-pair[0] if rank.most else pair[0], pair[1].id),
    )
    chosen = ordered[rank.nth - 1 : rank.nth - 1 + rank.keep]
    inquiry.measurements += [
        f"{thing.id}: {rank.by} {value:.4g}" for value, thing in ordered[: rank.nth + rank.keep][-5:]
    ]
    if chosen and (
        ties := [each[1].id for each in ordered if each not in chosen and abs(each[0] - chosen[-1][0]) < 1e-6]
    ):
        inquiry.note(f"{chosen[-1][1].id} ties with {some(ties)}.", 1 / (1 + len(ties)))
    return [thing for _, thing in chosen]


def _values(inquiry: Inquiry, rank: p.Ranked, things: list[Thing]) -> Degrees:
    if rank.by == "incidents":
        return list(recollection.incident_counts(inquiry, things, rank.rules))
    if inquiry.plan.during and rank.by == "speed":
        return [trails.trajectory_of(inquiry, thing).top_speed for thing in things]
    if inquiry.plan.during and any(inquiry.labels.moves(thing.label) for thing in things):
        raise CannotTell("which one that is changes as things move. Give a time of day")
    if rank.by == "distance":
        anchors = referents(inquiry, rank.of, any_will_do=True) if rank.of else [inquiry.speaker()]
        return list(inquiry.surroundings.gaps(things, anchors))
    if inquiry.unit == "px" and (laid_out := page_layout.values(inquiry, rank.by, things)) is not None:
        return list(laid_out)
    if rank.by in ("leftness", "depth"):
        gazes = viewpoints.likely_gazes(inquiry, things)
        if "stated" not in gazes:
            inquiry.note("No position was given, so they are seen from the room.", 0.75 if inquiry.facing else 0.55)
        gaze = unit((sum(x for x, _ in gazes.values()), sum(y for _, y in gazes.values())))
        return [dot(thing.xy, leftwards(gaze) if rank.by == "leftness" else gaze) for thing in things]
    return [number_of(inquiry, thing, rank.by) for thing in things]


def the_one(inquiry: Inquiry, select: p.Select) -> Thing:
    return referents(inquiry, select.model_copy(update={"one": True}))[0]


def picked_up(inquiry: Inquiry, select: p.Select) -> Thing | None:
    """The thing of that kind which was handled last, if that was to pick it up."""
    newest = records.last_action(inquiry, stored_labels(inquiry, select), by=None)
    is_held = newest is not None and newest.kind == "pick" and not select.where
    return inquiry.surroundings.remembered([newest.entity])[0] if newest and is_held else None
