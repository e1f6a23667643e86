"""Reads rules' outcomes, zones and actions for a question, and says whether the records cover its time."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from graph_service.language import plan as p
from graph_service.language.answer import CannotTell
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.thing import Thing
from graph_service.language.wording import some, time_text
from graph_service.safety import incidents, visits, zones
from graph_service.safety.check import check
from graph_service.scene.actions import Action, list_actions
from graph_service.scene.clock import DAWN_US, US_PER_S, to_us
from graph_service.scene.sessions import list_sessions
from graph_service.scene.sparse_sightings import sparse_labels
from graph_service.scene.vocabulary import term_of

_SLACK_US = 60 * US_PER_S


class Breach(NamedTuple):
    """A violation or an incident."""

    rule: str
    entities: list[str]
    text: str
    start: datetime | None = None
    is_open: bool = True
    zones: list[str] | None = None


def breaches(inquiry: Inquiry, rules: Sequence[str]) -> tuple[list[Breach], list[Breach]]:
    """What broke those rules, or any: now, or over the plan's period. Then what cannot be told."""
    scene, known = inquiry.surroundings.scene, {rule.name: rule for rule in inquiry.surroundings.catalogue.rules}
    if not known:
        raise CannotTell("this world has no rules, so nothing says what is safe")
    if unknown := [name for name in rules if name not in known]:
        raise CannotTell(f'there is no rule "{unknown[0]}"')
    inquiry.is_about_movers |= any(
        map(inquiry.labels.moves, (term for name in rules or known for term in known[name].subjects))
    )
    violated: list[Breach] = []
    undecided: list[Breach] = []
    if _reaches_now(inquiry):
        outcome = check(scene)
        violated, undecided = (
            [Breach(each.rule, each.entities, each.explanation) for each in findings if each.rule in (rules or known)]
            for findings in (outcome.violations, outcome.unknown)
        )
    if not inquiry.plan.during:
        return violated, undecided
    start_us, end_us = inquiry.use_period()
    for rule in (known[name] for name in rules or known):
        if rule.since and to_us(rule.since) > start_us:
            inquiry.note(f"Incidents of {rule.name} are kept only from {time_text(rule.since)}.", 0.6)
    inquiry.note("An incident is a violation that was seen. What could not be told at the time is not one.", 0.95)
    try:
        listed = incidents.list_incidents(scene, start_us=start_us, end_us=end_us)
    except incidents.NotWorkedOut:
        raise CannotTell("the rules are still being run over that time, or that was cut short") from None
    return [
        Breach(each.rule, each.entities, f"{time_text(each.start)} {each.rule}: {each.explanation}", each.start,
               each.end is None or to_us(each.end) > end_us, each.zones)
        for each in listed
        if each.rule in (rules or known)
    ], undecided  # fmt: skip


def doubt_lack_of_incidents(inquiry: Inquiry) -> None:
    if not _reaches_now(inquiry):
        inquiry.note("Checks that were undecided then left no record, so a violation may have gone unseen.", 0.75)
    if inquiry.plan.during:
        scene, (start_us, end_us) = inquiry.surroundings.scene, inquiry.period_us()
        if sparse := sparse_labels(scene.queries, scene.world, start_us, end_us):
            inquiry.note(f"A violation may have gone unseen while {some(sparse)} was lost between sightings.", 0.6)


def _reaches_now(inquiry: Inquiry) -> bool:
    during, surroundings = inquiry.plan.during, inquiry.surroundings
    now_us = surroundings.scene.at_us or surroundings.catalogue.record.clock_us
    return during is None or during.end is None or now_us is None or to_us(during.end) >= now_us


def ids_in_zone(inquiry: Inquiry, zone: str) -> list[str]:
    """Now, or at any time in the plan's period."""
    _require_zone(inquiry, zone)
    if inquiry.plan.during:
        return list(dict.fromkeys(visit.id for visit in visits_to(inquiry, zone)))
    return [member.id for member in zones.members(inquiry.surroundings.scene, zone)]


def visits_to(inquiry: Inquiry, zone: str, entity: str | None = None) -> list[visits.Visit]:
    _require_zone(inquiry, zone)
    start_us, end_us = inquiry.use_period()
    now_us = min(end_us, inquiry.surroundings.catalogue.record.clock_us or end_us)
    since_us = None if start_us == DAWN_US else start_us
    return visits.visits(inquiry.surroundings.scene, zone, entity=entity, start_us=since_us, end_us=now_us)


def zones_of(inquiry: Inquiry, things: Sequence[Thing]) -> dict[Thing, list[str]]:
    scene = inquiry.surroundings.scene
    if not inquiry.surroundings.catalogue.zones:
        return {thing: [] for thing in things}
    [row] = scene.queries.run("questions/zones_holding", world=scene.world, boxes=[thing.box for thing in things])
    return dict(zip(things, row["zones"], strict=True))


def last_action(inquiry: Inquiry, labels: Sequence[str] | None, by: str | None) -> Action | None:
    scene = inquiry.surroundings.scene
    until_us = inquiry.use_period()[1]
    newest = (
        action
        for term in ([None] if labels is None else map(term_of, labels))
        for action in list_actions(
            scene.queries, scene.world, entity_id=None, term=term, by=by, until_us=until_us, limit=1
        )
    )
    return max(newest, key=lambda action: action.time, default=None)


def vouch_for_time(inquiry: Inquiry, *, period_is_loose: bool) -> None:
    """Nobody seen, at a time when nothing was watching, is not nobody there."""
    plan, scene, record = inquiry.plan, inquiry.surroundings.scene, inquiry.surroundings.catalogue.record
    if plan.during and isinstance(plan.question, p.Locate) and not inquiry.used_period:
        inquiry.note("This is where it was at the end of that period.", 0.9 if plan.during.end else 0.75)
        inquiry.use_period()
    if plan.during and not inquiry.used_period:
        if not period_is_loose and plan.during.end and to_us(plan.during.end) < (record.clock_us or 0):
            raise CannotTell("that needs one moment and not a period. Give a time of day")
        inquiry.note("This is how things stand now.", 0.7)
        return
    if not inquiry.is_about_movers or (plan.during is None and scene.at_us is None):
        return
    start_us, end_us = inquiry.period_us() if plan.during else (scene.at_us or 0, scene.at_us or 0)
    spans = [(each.first_time, each.last_time) for each in list_sessions(scene.queries, scene.world, None)]
    watched = [
        (first, last)
        for first, last in spans
        if first and last and to_us(first) <= end_us and start_us <= to_us(last) + record.longest_hold_us
    ]
    if not watched:
        raise CannotTell("nothing that moves was being recorded then")
    if plan.during:
        first, last = min(span[0] for span in watched), max(span[1] for span in watched)
        is_short = (plan.during.start is not None and to_us(first) - start_us > _SLACK_US) or (
            plan.during.end is not None and min(end_us, record.clock_us or end_us) - to_us(last) > _SLACK_US
        )
        inquiry.note(f"The records run from {time_text(first)} to {time_text(last)}.", 0.9 if is_short else 1.0)


def _require_zone(inquiry: Inquiry, zone: str) -> None:
    if zone not in inquiry.surroundings.catalogue.zone_words:
        raise CannotTell(f'there is no zone "{zone}"')
