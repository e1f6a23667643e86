"""Conditions that are settled by rules, zones and history, and not by where things now stand."""

from collections import Counter
from collections.abc import Callable, Sequence

from graph_service.language import plan as p
from graph_service.language.answer import CannotTell
from graph_service.language.running import records, trails
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.running.predicates import NEAR_M, NEXT_TO_M
from graph_service.language.running.quantities import MOVING_M_PER_S
from graph_service.language.surroundings import TooMany
from graph_service.language.thing import Thing
from graph_service.language.wording import condition_text, time_text
from graph_service.scene.clock import DAWN_US, to_us
from graph_service.scene.diff import SMALLEST_MOVE_M, Change, diff
from perception.wording import figure

Degrees = list[float | None]
Resolver = Callable[[p.Select], list[Thing]]

_CHANGES = ("moved", "added", "removed")
_MOST_EXPLAINED = 10


def degrees(inquiry: Inquiry, condition: p.Condition, things: list[Thing], anchors_of: Resolver) -> Degrees | None:
    """None for a condition that is not one of these."""
    match condition:
        case p.InZone():
            inside = set(records.ids_in_zone(inquiry, condition.zone))
            if _asks_for_a_lapse(inquiry, condition):
                return _stayed_in(inquiry, condition.zone, things, inside)
            return [float(thing.id in inside) for thing in things]
        case p.Breaks():
            return _breaks(inquiry, condition, things, anchors_of)
        case p.HandledLast():
            return _handled_last(inquiry, condition, things)
        case p.Is(state=state) if state in _CHANGES:
            return _changed(inquiry, state, things)
    if not inquiry.plan.during or isinstance(condition, p.AnyOf):
        return None
    anchor = (
        condition.of if isinstance(condition, p.Within) else condition.to if isinstance(condition, p.Related) else None
    )
    involved = [*things, *(anchors_of(anchor) if anchor else ())]
    if isinstance(condition, p.Linked) or not any(inquiry.labels.moves(thing.label) for thing in involved):
        return None
    found = _over_the_period(inquiry, condition, things, involved[len(things) :])
    if _asks_for_a_lapse(inquiry, condition) and not (isinstance(condition, p.Has) and condition.compare == "is"):
        # That it held at some time does not say whether it held throughout.
        return [None if degree else degree for degree in found]
    return found


def _asks_for_a_lapse(inquiry: Inquiry, condition: p.Condition) -> bool:
    """To be "outside" in a period is to be so at some time; to be "not in" is never to be inside."""
    during = inquiry.plan.during
    return during is not None and condition.negated and during.worded not in ("never", "not")


def _stayed_in(inquiry: Inquiry, zone: str, things: list[Thing], inside: set[str]) -> Degrees:
    stays = records.visits_to(inquiry, zone)
    seen = trails.sightings(inquiry, [thing for thing in things if thing.id in inside])

    def stayed(thing: Thing) -> float | None:
        own = [stay for stay in stays if stay.id == thing.id]
        if not own:
            return 0.0
        rows, entered = seen.get(thing), own[0].entered
        came_in = bool(rows and entered and rows[0].sighting.time_us < to_us(entered))
        if came_in or any(stay.ending == "left" for stay in own):
            # Zones of one type may adjoin, so leaving one need not be leaving them all.
            return 0.0 if len({stay.zone for stay in own}) == 1 else None
        return 1.0 if len(own) == 1 and own[0].ending != "lost" else None

    return list(map(stayed, things))


def gone_but_relevant(inquiry: Inquiry, select: p.Select, labels: list[str] | None) -> list[Thing]:
    """What is no longer present, but is what the conditions ask about."""
    ids = []
    for condition in select.where:
        if isinstance(condition, p.Is) and condition.state == "removed":
            ids += [change.id for change in _changes(inquiry, "removed")]
        elif isinstance(condition, p.HandledLast):
            newest = records.last_action(inquiry, labels, inquiry.context.asker if condition.by_asker else None)
            ids += [newest.entity] if newest else []
    return [thing for thing in inquiry.surroundings.remembered(ids) if labels is None or thing.label in labels]


def incident_counts(inquiry: Inquiry, things: Sequence[Thing], rules: Sequence[str]) -> list[float]:
    counts = Counter(id_ for breach in records.breaches(inquiry, rules)[0] for id_ in breach.entities)
    return [counts[thing.id] for thing in things]


def _breaks(inquiry: Inquiry, condition: p.Breaks, things: list[Thing], anchors_of: Resolver) -> Degrees:
    violated, undecided = records.breaches(inquiry, condition.rules)
    rules = [
        each for each in inquiry.surroundings.catalogue.rules if not condition.rules or each.name in condition.rules
    ]
    others = anchors_of(condition.other) if condition.other else None
    covering = [rule for rule in rules if any(rule.covers(thing.label, inquiry.labels) for thing in things)]
    if others:
        covering = [
            rule
            for rule in covering
            if any(rule.keeps_apart(thing.label, other.label, inquiry.labels) for thing in things for other in others)
        ]
    if things and not covering:
        raise CannotTell(f"no rule of that kind applies to {things[0].label}")
    other_ids = None if others is None else {other.id for other in others}

    def involves(breach: records.Breach, thing: Thing) -> bool:
        rest = set(breach.entities) - {thing.id}
        return thing.id in breach.entities and (other_ids is None or not other_ids.isdisjoint(rest))

    result: Degrees = []
    for thing in things:
        found = [breach.text for breach in violated if involves(breach, thing)]
        # A finding that names one party, or none, is a silence: it may hide a violation by anyone.
        is_unsure = any(
            involves(each, thing) or not each.entities or set(each.entities) <= (other_ids or {thing.id})
            for each in undecided
        )
        inquiry.measurements += found[: max(0, _MOST_EXPLAINED - len(inquiry.measurements))]
        result.append(1.0 if found else None if is_unsure else 0.0)
    if not any(result):
        records.doubt_lack_of_incidents(inquiry)
    present = {thing.id for thing in things}
    if silent := [each for each in undecided if len(each.entities) < 2 and present.isdisjoint(each.entities)]:
        inquiry.note(silent[0].text, 0.4)
    return result


def _handled_last(inquiry: Inquiry, condition: p.HandledLast, things: list[Thing]) -> Degrees:
    asker = inquiry.context.asker if condition.by_asker else None
    newest = records.last_action(inquiry, sorted({thing.label for thing in things}), asker)
    if newest is None:
        raise CannotTell("no such handling is recorded")
    if condition.by_asker and asker is None:
        inquiry.note("I do not know who you are, so this is the last that anyone handled.", 0.7)
    inquiry.measurements.append(
        f"{newest.entity}: {newest.kind} by {newest.by or 'someone'} at {time_text(newest.time)}"
    )
    return [float(thing.id == newest.entity) for thing in things]


def _changes(inquiry: Inquiry, state: str) -> list[Change]:
    scene, record = inquiry.surroundings.scene, inquiry.surroundings.catalogue.record
    if not inquiry.surroundings.is_small:
        raise TooMany
    if record.clock_us is None:
        raise CannotTell("this world has no history")
    start_us, end_us = inquiry.use_period()
    start_us = max(start_us, record.horizon_us or DAWN_US, -to_us("2100-01-01T00:00:00Z"))
    changes = diff(scene.queries, scene.world, start_us, min(end_us, record.clock_us), SMALLEST_MOVE_M)
    found: list[Change] = getattr(changes, state)
    return found


def _changed(inquiry: Inquiry, state: str, things: list[Thing]) -> Degrees:
    changed = {change.id for change in _changes(inquiry, state)}
    if state == "moved":
        # One that went out and came back is in no diff, and nor is one first seen after the period began.
        seen = [thing for thing in things if thing.entity.last_seen and thing.id not in changed]
        if len(seen) > trails.MOST_FOLLOWED:
            inquiry.note("Only the start and the end of the period were compared.", 0.7)
            seen = []
        changed |= {thing.id for thing in seen if _strayed(inquiry, thing)}
    inquiry.note("Only changes that were observed are known.", 0.9)
    return [float(thing.id in changed) for thing in things]


def _strayed(inquiry: Inquiry, thing: Thing) -> bool:
    places = [waypoint.position for waypoint in trails.trajectory_of(inquiry, thing).waypoints]
    return any(max(axis) - min(axis) > SMALLEST_MOVE_M for axis in zip(*places, strict=True))


def _over_the_period(inquiry: Inquiry, condition: p.Condition, things: list[Thing], anchors: list[Thing]) -> Degrees:
    """Flags go by the wording. The rest hold if they ever did."""
    match condition:
        case p.Has(quantity="speed", compare="more" | "at_least", value=float(limit)):
            speeds = (trails.trajectory_of(inquiry, thing).top_speed for thing in things)
            return [None if speed is None else float(speed > limit) for speed in speeds]
        case p.Is(state="moving"):
            speeds = (trails.trajectory_of(inquiry, thing).top_speed for thing in things)
            return [None if speed is None else float(speed > MOVING_M_PER_S) for speed in speeds]
        case p.Has(compare="is", quantity=name, value=wanted):
            seen = trails.sightings(inquiry, things)
            values = [{row.sighting.attributes.get(name) for row in seen.get(thing, ())} or {None} for thing in things]
            worded = inquiry.plan.during.worded if inquiry.plan.during else None
            if worded == "never" or (worded == "ever" and not condition.negated):
                return [1.0 if wanted in each else None if None in each else 0.0 for each in values]
            throughout = [0.0 if each - {wanted, None} else None if None in each else 1.0 for each in values]
            # "Did they wear it?" is neither yes nor no of someone who wore it for part of the time.
            return [
                None if not condition.negated and wanted in each and not degree else degree
                for each, degree in zip(values, throughout, strict=True)
            ]
        case p.Within(metres=metres, inclusive=inclusive):
            return _came_within(inquiry, things, anchors, metres if inclusive else metres - 1e-9)
        case p.Related(relation="near" | "next_to" as relation):
            metres = NEAR_M if relation == "near" else NEXT_TO_M
            inquiry.note(f"That is taken to mean within {metres:g} {inquiry.unit}.", 0.8)
            return _came_within(inquiry, things, anchors, metres)
    raise CannotTell(f'"{condition_text(condition)}" changes as things move. Give a time of day')


def _came_within(inquiry: Inquiry, things: list[Thing], anchors: list[Thing], metres: float) -> Degrees:
    pairs = [(thing, anchor) for thing in things for anchor in anchors if thing is not anchor]
    approaches = trails.closest_approaches(inquiry, pairs)
    close = [each for each in approaches if each.gap <= metres]
    for each in approaches:
        inquiry.doubt_points(each.one, each.other, each.gap, metres)
    inquiry.measurements += [
        f"{each.one.id} was {figure(each.gap)} {inquiry.unit} from {each.other.id}"
        + (f" at {time_text(each.time)}" if each.time else "")
        for each in close[:_MOST_EXPLAINED]
    ]
    return [float(any(each.one is thing for each in close)) for thing in things]
