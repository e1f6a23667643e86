"""One run of a plan, under one choice for each ambiguous phrase, and the evidence that it gathers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from graph_service.language import plan as p
from graph_service.language.answer import Candidate, CannotTell, Clarification, Context
from graph_service.language.labels import Labels
from graph_service.language.surroundings import Surroundings
from graph_service.language.thing import Thing
from graph_service.scene.clock import DAWN_US, FOREVER_US, to_us
from graph_service.scene.unit import LengthUnit


class Ambiguous(Exception):
    """Several things fit a phrase that means one. The plan is run again for each."""

    def __init__(self, select: p.Select, odds: dict[Thing, float], *, any_will_do: bool) -> None:
        self.select, self.odds, self.any_will_do = select, odds, any_will_do


@dataclass
class Inquiry:
    surroundings: Surroundings
    plan: p.Plan
    context: Context
    choices: Mapping[p.Select, Sequence[str]] = field(default_factory=dict)
    standing_at: list[Thing] = field(default_factory=list)
    facing: list[Thing] = field(default_factory=list)
    entities: list[str] = field(default_factory=list)
    measurements: list[str] = field(default_factory=list)
    notes: dict[str, float] = field(default_factory=dict)
    """Each with the factor by which it lowers the confidence."""
    undecided: dict[str, list[str]] = field(default_factory=dict)
    """The ids for which a condition could not be told, by reason."""
    candidates: list[Candidate] = field(default_factory=list)
    clarification: Clarification | None = None
    used_period: bool = False
    is_about_movers: bool = False

    @property
    def labels(self) -> Labels:
        return self.surroundings.catalogue.labels

    @property
    def unit(self) -> LengthUnit:
        return self.surroundings.catalogue.record.unit

    def note(self, text: str, confidence: float = 1.0) -> None:
        self.notes[text] = min(confidence, self.notes.get(text, 1.0))

    def unstated_reach_m(self, thing: Thing) -> float:
        """How far something that is recorded as a point would usually extend."""
        return 0.0 if any(thing.entity.size) else self.labels.usual_reach_m(thing.label)

    def doubt_points(self, one: Thing, other: Thing, gap_m: float, limit_m: float) -> None:
        """Where a gap is over a limit only for want of a size."""
        if limit_m < gap_m <= limit_m + self.unstated_reach_m(one) + self.unstated_reach_m(other):
            point = one if self.unstated_reach_m(one) else other
            self.note(f"Some {point.label} has no recorded size. At its usual size the answer could differ.", 0.6)

    def cannot_decide(self, thing: Thing, reason: str) -> None:
        self.undecided.setdefault(reason, []).append(thing.id)

    def period_us(self) -> tuple[int, int]:
        during, at_us = self.plan.during or p.Period(), self.surroundings.scene.at_us
        end_us = to_us(during.end) if during.end else FOREVER_US - 1
        return to_us(during.start) if during.start else DAWN_US, end_us if at_us is None else min(end_us, at_us)

    def use_period(self) -> tuple[int, int]:
        """A period that nothing uses must not pass for having been answered about."""
        self.used_period = True
        return self.period_us()

    def speaker(self) -> Thing:
        if self.standing_at:
            return self.standing_at[0]
        if pose := self.context.speaker:
            return self.surroundings.point(p.SPEAKER, (pose.x, pose.y, pose.z), pose.facing_deg)
        if self.context.asker and (found := self.surroundings.named([self.context.asker])):
            return found[0]
        raise CannotTell("I do not know where you are. Name a thing to measure from, or give your position")
