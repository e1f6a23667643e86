"""Answers from a world's rules and history."""

from graph_service.language import plan as p
from graph_service.language.answer import CannotTell
from graph_service.language.result import Result
from graph_service.language.running import records, selection, trails
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.thing import Thing
from graph_service.language.wording import some, time_text

_MOST_EXPLAINED = 20


def breaches(inquiry: Inquiry, question: p.Breaches) -> Result:
    violated, undecided = records.breaches(inquiry, question.rules)
    if question.involving:
        parties = selection.referents(inquiry, question.involving, any_will_do=True)
        rules = [each for each in inquiry.surroundings.catalogue.rules if each.name in (question.rules or [each.name])]
        if not any(rule.covers(party.label, inquiry.labels) for rule in rules for party in parties):
            raise CannotTell(f"no rule of that kind applies to {parties[0].label}")
        ids = {party.id for party in parties}
        violated = [each for each in violated if not ids.isdisjoint(each.entities)]
        undecided = [each for each in undecided if len(each.entities) < 2 or not ids.isdisjoint(each.entities)]
    if question.zone:
        violated = _in_zone(inquiry, violated, question.zone)
    found = [each for each in violated if each.is_open or not question.open_only]
    inquiry.entities += [id_ for each in found for id_ in each.entities]
    inquiry.measurements += [each.text for each in found[:_MOST_EXPLAINED]]

    is_closed = question.give in ("any", "none")
    if undecided and not found:
        raise CannotTell(
            f"none is known, but {len(undecided):,} checks are undecided: {undecided[0].text.removesuffix('.')}"
        )
    if undecided and not is_closed:
        inquiry.note(f"There may be more: {len(undecided):,} checks are undecided. {undecided[0].text}", 0.7)
    if not found:
        records.doubt_lack_of_incidents(inquiry)
    if not found and not question.rules:
        inquiry.note(f"That is by the {len(inquiry.surroundings.catalogue.rules)} rules that are set.", 0.9)
    if is_closed:
        return Result(bool(found) == (question.give == "any"))
    if question.give == "count":
        return Result(len(found))
    if question.give in ("list", "rules"):
        return Result(
            sorted({each.rule for each in found}) if question.give == "rules" else [each.text for each in found]
        )
    starts = sorted(each.start for each in found if each.start)
    if not starts:
        raise CannotTell("none is recorded")
    return Result(time_text(starts[0 if question.give == "first" else -1]))


def travel(inquiry: Inquiry, question: p.Travel, thing: Thing) -> Result:
    trail = trails.trajectory_of(inquiry, thing)
    if trail.mean_speed is None or trail.top_speed is None:
        raise CannotTell(f"{thing.id} was not being followed then")
    inquiry.measurements.append(f"{len(trail.waypoints):,} sightings of {thing.id}")
    if any(waypoint.speed is None for waypoint in trail.waypoints[1:]):
        inquiry.note("It was lost at times, and those stretches are left out.", 0.7)
    if question.op == "mean_speed":
        return Result(trail.mean_speed, "m/s")
    inquiry.note("Jitter in the positions adds to this figure.", 0.9)
    return Result(trail.distance, "m") if question.op == "travelled" else Result(trail.top_speed, "m/s")


def dwell(inquiry: Inquiry, question: p.Dwell, thing: Thing) -> Result:
    stays = records.visits_to(inquiry, question.zone, thing.id)
    inquiry.measurements.append(f"Visits: {len(stays):,}")
    if question.give == "seconds":
        if any(visit.seconds is None for visit in stays):
            raise CannotTell(f"{thing.id} was there before the records begin")
        if any(visit.ending == "lost" for visit in stays):
            inquiry.note("It was lost while inside, so it may have stayed longer.", 0.7)
        return Result(float(sum(visit.seconds or 0 for visit in stays)), "s")
    times = [time for visit in stays if (time := visit.entered if question.give == "entered" else visit.left)]
    if not times:
        raise CannotTell(f"{thing.id} was not seen to do so")
    if question.give == "entered":
        inquiry.note("It may already have been inside when it was first seen.", 0.9)
    return Result(some(list(map(time_text, times))))


def _in_zone(inquiry: Inquiry, found: list[records.Breach], zone: str) -> list[records.Breach]:
    if inquiry.plan.during:
        names = inquiry.surroundings.catalogue.zone_words.get(zone, [])
        return [each for each in found if not set(names).isdisjoint(each.zones or ())]
    inside = set(records.ids_in_zone(inquiry, zone))
    return [each for each in found if not inside.isdisjoint(each.entities)]
