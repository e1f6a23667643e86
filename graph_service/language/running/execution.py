"""Runs one question of a plan."""

import math
from collections import Counter
from typing import assert_never

from graph_service.language import plan as p
from graph_service.language.answer import CannotTell, NotUnderstood
from graph_service.language.result import Result
from graph_service.language.running import (
    finding,
    page_layout,
    placement,
    records,
    relations,
    reports,
    selection,
    trails,
    viewpoints,
)
from graph_service.language.running.arithmetic import combined
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.running.naming import stored_labels
from graph_service.language.running.quantities import COMPARE, number_of, quantity_of
from graph_service.language.thing import Thing, dot, leftwards, offset
from graph_service.language.units import require_fitting, unit_of
from graph_service.language.wording import some, time_text
from perception.wording import figure

_ON_THE_LINE_DEG = 3.0
_FINE_M, _FINE_SHARE = 0.25, 0.1
_OFF_THE_FLOOR_M = 0.12


def execute(inquiry: Inquiry, unknown_words: int) -> Result:
    question = inquiry.plan.question
    is_about_a_set = isinstance(question, p.Gather | p.Exists | p.Holds | p.Breaches | p.Combine | p.Inventory) or (
        isinstance(question, p.Measure) and question.combine
    )
    if inquiry.plan.view and is_about_a_set and not viewpoints.matter_to(question):
        # The words that were taken for a viewpoint most likely say which things are meant.
        raise NotUnderstood("it seems to say where you stand or look, and nothing that it asks depends on that")
    return _answer(inquiry, unknown_words)


def _answer(inquiry: Inquiry, unknown_words: int) -> Result:
    question, view = inquiry.plan.question, inquiry.plan.view
    require_fitting(inquiry.plan.unit, inquiry.unit)
    if inquiry.unit == "px" and (view or isinstance(question, p.Direction | p.Spot | p.Travel)):
        raise CannotTell("that is asked of a place, and this world is a web page")
    if isinstance(question, p.Find) and not question.literal and inquiry.unit == "m":
        return _found(inquiry, finding.find_loosely(inquiry, question.select, unknown_words))
    if view and view.standing_at:
        inquiry.standing_at = selection.referents(inquiry, view.standing_at)
    if view and view.facing:
        inquiry.facing = selection.referents(inquiry, view.facing)
    match question:
        case p.Find():
            return _found(inquiry, finding.find_literally(inquiry, question.select))
        case p.Gather() | p.Exists():
            return _gather(inquiry, question)
        case p.Holds():
            return _holds(inquiry, question)
        case p.Distance():
            return _distance(inquiry, question)
        case p.Measure():
            return _measure(inquiry, question)
        case p.Locate():
            return _locate(inquiry, question)
        case p.Direction():
            return _direction(inquiry, question)
        case p.Breaches():
            return reports.breaches(inquiry, question)
        case p.Travel():
            return reports.travel(inquiry, question, selection.the_one(inquiry, question.select))
        case p.Dwell():
            return reports.dwell(inquiry, question, selection.the_one(inquiry, question.select))
        case p.Spot():
            return placement.free_spot(inquiry, question)
        case p.Inventory():
            return _inventory(inquiry, question)
        case p.Combine():
            return combined(question.how, _part(inquiry, question.a), _part(inquiry, question.b))
        case _:
            assert_never(question)


def _part(inquiry: Inquiry, question: p.Question) -> Result:
    whole, inquiry.plan = inquiry.plan, inquiry.plan.model_copy(update={"question": question})
    try:
        return _answer(inquiry, 0)
    finally:
        inquiry.plan = whole


def _found(inquiry: Inquiry, thing: Thing) -> Result:
    inquiry.entities.insert(0, thing.id)
    return Result(thing.id, about=thing)


def _gather(inquiry: Inquiry, question: p.Gather | p.Exists) -> Result:
    select, surroundings = question.select, inquiry.surroundings
    if question.op != "list" and any(isinstance(each, p.Ranked) for each in select.where):
        raise NotUnderstood("it counts by a comparison that has no stated limit. Give a distance or a size")
    if question.op != "list" and not (surroundings.is_small or select.where or select.ids or inquiry.plan.during):
        count = surroundings.count(stored_labels(inquiry, select))
    else:
        ids = [thing.id for thing in selection.members(inquiry, select)]
        inquiry.entities[:0], count = ids, len(ids)
        if question.op == "list":
            _require_some_evidence(inquiry, count)
            return Result(ids)
    if not select.labels and not select.ids and inquiry.unit == "m":
        inquiry.note("Walls, floors and ceilings are not counted as things.")
    if isinstance(question, p.Gather):
        _require_some_evidence(inquiry, count)
        return Result(count)
    unsure = sum(map(len, inquiry.undecided.values()))
    outcomes = {COMPARE[question.compare](total, question.number) for total in range(count, count + unsure + 1)}
    if len(outcomes) > 1:
        raise CannotTell(_undecided(inquiry))
    inquiry.undecided.clear()
    return Result(outcomes.pop())


def _require_some_evidence(inquiry: Inquiry, count: int) -> None:
    if inquiry.undecided and not count:
        raise CannotTell(_undecided(inquiry))


def _undecided(inquiry: Inquiry) -> str:
    return "; ".join(f'"{what}" is not known for {some(ids)}' for what, ids in inquiry.undecided.items())


def _holds(inquiry: Inquiry, question: p.Holds) -> Result:
    subjects = selection.referents(inquiry, question.select)
    passed = set(
        selection.passing(inquiry, subjects, [each for each in question.conditions if not isinstance(each, p.Ranked)])
    )
    for rank in (each for each in question.conditions if isinstance(each, p.Ranked)):
        tops = selection.degrees(inquiry, rank, subjects)
        passed &= {thing for thing, top in zip(subjects, tops, strict=True) if bool(top) != rank.negated}
    unsure = {id_ for ids in inquiry.undecided.values() for id_ in ids}
    if failed := [thing.id for thing in subjects if thing not in passed and thing.id not in unsure]:
        inquiry.measurements.append(f"It does not hold for {some(failed)}")
        inquiry.entities[:0] = failed
        inquiry.undecided.clear()
    elif unsure:
        raise CannotTell(_undecided(inquiry))
    return Result(not failed)


def _distance(inquiry: Inquiry, question: p.Distance) -> Result:
    ones = selection.referents(inquiry, question.a)
    others = selection.referents(inquiry, question.b)
    pairs = (
        [(one, other) for one in ones for other in others if one is not other]
        if len(ones) * len(others) < 1e6
        else None
    )
    if not pairs:
        raise CannotTell("it takes two different things, and not too many, to measure a distance")
    if len(pairs) > 1 + (ones == others):
        inquiry.note("Several pairs fit, and this is the closest.", 0.9 if 1 in (len(ones), len(others)) else 0.6)
    if inquiry.plan.during:
        if not (approaches := trails.closest_approaches(inquiry, pairs)):
            raise CannotTell("they were never seen at the same time")
        gap, one, other, time = min(approaches, key=lambda each: each.gap)
        if time:
            inquiry.note(f"This is the closest that {one.id} came to {other.id}, at {time_text(time)}.", 0.95)
    else:
        inquiry.surroundings.measure(ones, others)
        gap, one, other = min(
            ((inquiry.surroundings.contact(*pair).gap, *pair) for pair in pairs), key=lambda each: each[0]
        )
        inquiry.measurements.append(f"{one.id} is {figure(gap)} {inquiry.unit} from {other.id}, surface to surface")
    if points := [each.id for each in (one, other) if inquiry.unstated_reach_m(each)]:
        inquiry.note(f"No size is recorded for {some(points)}, so the true gap is less.", 0.7)
    if doubt_m := (one.entity.uncertainty or 0) + (other.entity.uncertainty or 0):
        is_rough = doubt_m > max(_FINE_M, _FINE_SHARE * gap)
        inquiry.note(f"Their positions are uncertain, so this may be out by {doubt_m:.2g} m.", 0.7 if is_rough else 1.0)
    inquiry.entities += [one.id, other.id]
    return Result(gap, inquiry.unit)


def _measure(inquiry: Inquiry, question: p.Measure) -> Result:
    name = question.quantity
    if question.combine is None:
        thing = selection.the_one(inquiry, question.select)
        if question.may_mean_elevation and thing.bottom > relations.floor_level(inquiry, [thing]) + _OFF_THE_FLOOR_M:
            raise CannotTell(f"{thing.id} is off the floor. Ask how tall it is, or for its elevation")
        if (value := quantity_of(inquiry, thing, name)) is None:
            raise CannotTell(f"the {name} of {thing.id} is not recorded")
        return Result(value, unit_of(name, inquiry.unit) if not isinstance(value, bool | str) else None)
    things = selection.referents(inquiry, question.select.model_copy(update={"one": False}))
    values = {thing.id: number_of(inquiry, thing, name) for thing in things}
    if missing := [id_ for id_, value in values.items() if value is None]:
        raise CannotTell(f"the {name} of {some(missing)} is not recorded")
    inquiry.entities += values
    total = sum(value or 0.0 for value in values.values())
    return Result(total / len(things) if question.combine == "mean" else total, unit_of(name, inquiry.unit))


def _locate(inquiry: Inquiry, question: p.Locate) -> Result:
    select = question.select
    is_several = question.op == "where" and not (select.one or select.ids)
    things = selection.referents(inquiry, select) if is_several else [selection.the_one(inquiry, select)]
    inquiry.entities += [thing.id for thing in things]
    if question.op == "last_seen":
        if things[0].entity.last_seen is None:
            raise CannotTell(f"{things[0].id} comes from a layout, which has no time")
        inquiry.use_period()
        return Result(time_text(things[0].entity.last_seen))
    zones = records.zones_of(inquiry, things[:8])
    if question.op == "zone_of":
        if not inquiry.surroundings.catalogue.zones:
            raise CannotTell("this world has no zones")
        return Result(", ".join(zones[things[0]]) or "no zone")
    places = [_whereabouts(inquiry, thing, zones[thing]) for thing in things[:8]]
    return Result("; ".join(places) + (f"; and {len(things) - 8:,} more" if len(things) > 8 else ""))


def _whereabouts(inquiry: Inquiry, thing: Thing, zones: list[str]) -> str:
    if inquiry.unit == "px":
        return page_layout.whereabouts(thing)
    surroundings = inquiry.surroundings
    around = [
        each
        for each in surroundings.around([thing], 3.0)
        if each is not thing and not inquiry.labels.is_structure(each.label)
    ]
    surroundings.measure([thing], around, 3.0)
    contacts = sorted(
        ((surroundings.contact(thing, each), each) for each in around), key=lambda pair: (pair[0].gap, pair[1].id)
    )
    parts = [f"in zone {zone}" for zone in zones]
    parts += [
        f"{'on' if contact.on else 'in'} {other.id}" for contact, other in contacts if contact.on or contact.inside
    ]
    beside = ((contact, other) for contact, other in contacts if not any(contact[1:]) and contact.gap <= 3)
    parts += [f"{figure(contact.gap)} m from {other.id}" for contact, other in list(beside)[:1]]
    seen = thing.entity.last_seen
    verb = (
        "is"
        if thing.entity.status == "present"
        else f"is {thing.entity.status}, and was last seen" + (f" at {time_text(seen)}" if seen else "")
    )
    return f"{thing.id} {verb} {', '.join([*parts, f'at x {thing.x:.2f}, y {thing.y:.2f}'])}"


def _direction(inquiry: Inquiry, question: p.Direction) -> Result:
    thing, eye, speaker = (
        selection.the_one(inquiry, question.select),
        viewpoints.stated_eye(inquiry),
        inquiry.context.speaker,
    )
    gaze = viewpoints.stated_gaze(inquiry, [thing])
    if eye is None or gaze is None or not (inquiry.facing or (speaker and speaker.facing_deg is not None)):
        raise CannotTell("it depends on where you stand and which way you face")
    away = offset(eye, thing.xy)
    if not any(away) or not any(gaze):
        raise CannotTell("two of those things are in the same place")
    turn_deg = math.degrees(math.atan2(dot(away, leftwards(gaze)), dot(away, gaze)))
    side, size = ("left" if turn_deg > 0 else "right"), abs(turn_deg)
    answer, lines = {
        "sides": (side, (0, 180)),
        "sides_and_back": ("back" if size >= question.back_from_deg else side, (0, question.back_from_deg)),
        "quadrants": (f"{'front' if size < 90 else 'back'}-{side}", (0, 90, 180)),
        "four": ("front" if size <= 45 else "back" if size >= 135 else side, (45, 135)),
    }[question.sectors]
    inquiry.measurements.append(f"{thing.id} is {size:.0f} degrees to the {side}, by centres on the floor plan")
    if any(abs(size - line) < _ON_THE_LINE_DEG for line in lines):
        inquiry.note("It lies almost on the line between two answers.", 0.65)
    return Result(answer)


def _inventory(inquiry: Inquiry, question: p.Inventory) -> Result:
    catalogue = inquiry.surroundings.catalogue
    if question.of == "things":
        counts = Counter(inquiry.surroundings.scene.counts())
        listed = [f"{count:,} {label}" for label, count in counts.most_common()]
        return Result(counts.total() if question.count else some(listed, 30) or "nothing")
    names = catalogue.zones if question.of == "zones" else [rule.name for rule in catalogue.rules]
    return Result(len(names) if question.count else sorted(names))
