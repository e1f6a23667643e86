"""Conditions that are answered from rules, zones and history, and not from where things now stand."""

from collections.abc import Callable, Sequence
from datetime import datetime

from graph_service.language import plan as p
from graph_service.language.answer import CannotTell
from graph_service.language.inquiry import Inquiry
from graph_service.language.thing import Thing
from graph_service.scene.actions import Action, list_actions
from graph_service.scene.vocabulary import term_of


def degrees(
    inquiry: Inquiry, condition: p.Condition, things: list[Thing], referents: Callable[[Inquiry, p.Select], list[Thing]]
) -> list[float | None] | None:
    if isinstance(condition, p.InZone | p.Breaks | p.HandledLast) or inquiry.plan.during:
        raise CannotTell("I cannot yet answer from rules, zones and history")
    return None


def gone_but_relevant(inquiry: Inquiry, select: p.Select, labels: list[str] | None) -> list[Thing]:
    return []


def ids_in_zone(inquiry: Inquiry, zone: str, words: Sequence[str]) -> list[str]:
    raise CannotTell("I cannot yet answer from zones")


def incident_counts(inquiry: Inquiry, things: Sequence[Thing]) -> list[float]:
    raise CannotTell("I cannot yet answer from incidents")


def zones_of(inquiry: Inquiry, things: Sequence[Thing]) -> dict[Thing, list[str]]:
    return {thing: [] for thing in things}


def vouch_for_time(inquiry: Inquiry, *, period_is_loose: bool) -> None:
    if inquiry.plan.during:
        raise CannotTell("I cannot yet answer about a period")


def last_action(inquiry: Inquiry, labels: list[str] | None, by: str | None) -> Action | None:
    scene = inquiry.surroundings.scene
    newest = (
        action
        for term in ([None] if labels is None else map(term_of, labels))
        for action in list_actions(
            scene.queries, scene.world, entity_id=None, term=term, by=by, until_us=scene.at_us, limit=1
        )
    )
    return max(newest, key=lambda action: action.time, default=None)


def closest_approaches(
    inquiry: Inquiry, pairs: Sequence[tuple[Thing, Thing]]
) -> list[tuple[float, Thing, Thing, datetime]]:
    raise CannotTell("I cannot yet answer about a period")
