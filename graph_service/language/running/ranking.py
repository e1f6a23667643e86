"""Takes a description loosely: how probable each candidate is, over readings of the label, anchors and frames.

Each condition gives each candidate some features, and their weighted sum is its log odds. `weights.toml` holds
the weights, which `benchmarks/fit_weights.py` fits.
"""

import math
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from graph_service.language import plan as p
from graph_service.language.answer import CannotTell
from graph_service.language.labels import Match
from graph_service.language.running import selection, viewpoints
from graph_service.language.running.features import MOST_ANCHORS, Features, Odds
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.thing import Thing
from graph_service.language.wording import condition_text, select_text

_PRIOR_OF_LABEL = {Match.EXACT: 1.0, Match.INFLECTED: 0.4, Match.SYNONYM: 0.6, Match.NARROWER: 0.1,
                   Match.ENDING: 0.1, Match.LOOSE: 0.01}  # fmt: skip
_PRIOR_OF_ALL_KINDS = 0.1
# Nobody describes at length a thing that its name already singles out.
_PRIOR_OF_A_LONE_THING = 0.04
_MOST_CANDIDATES = 200


@cache
def fitted_weights() -> dict[str, float]:
    return tomllib.loads(Path(__file__).with_name("weights.toml").read_text(encoding="utf-8"))


@dataclass
class Reading:
    """One guess at which things the label stands for."""

    things: list[Thing]
    prior: float
    columns: list[tuple[str, Sequence[float]]] = field(default_factory=list)
    fits: list[tuple[p.Condition, Sequence[float]]] = field(default_factory=list)
    """How well each condition holds, from 0 to 1, whoever else is in the running."""

    def odds(self, weights: Mapping[str, float]) -> Odds:
        scores = [sum(weights[name] * column[i] for name, column in self.columns) for i in range(len(self.things))]
        shifted = [math.exp(score - max(scores)) for score in scores]
        return {thing: share / sum(shifted) for thing, share in zip(self.things, shifted, strict=True)}

    def worst_fit(self, thing: Thing) -> float:
        return min((column[self.things.index(thing)] for _, column in self.fits), default=1.0)


class Ranker:
    def __init__(self, inquiry: Inquiry, weights: Mapping[str, float] | None = None) -> None:
        self.inquiry, self.surroundings = inquiry, inquiry.surroundings
        self.weights = weights or fitted_weights()
        self._features = Features(inquiry, self.anchors)
        self.unchecked: list[str] = []
        """Conditions that name something that is not there, or that nothing recorded can settle."""

    def readings(self, select: p.Select, near: Sequence[Thing] = ()) -> list[Reading]:
        """With `near`, it is an anchor for those things."""
        readings = self._groups(select, near)
        for reading in readings:
            for condition in select.where:
                try:
                    fit, columns = self._features.of(condition, reading.things)
                except CannotTell as why:
                    self.unchecked.append(str(why))
                    continue
                sign = -self.weights["negation"] if condition.negated else 1.0
                reading.columns += [(name, [sign * each for each in column]) for name, column in columns.items()]
                if fit is not None:
                    reading.fits.append((condition, [1 - each if condition.negated else each for each in fit]))
            if not near:
                reading.columns += self._features.of_attention(reading.things).items()
        return readings

    def odds(self, readings: Sequence[Reading]) -> Odds:
        """Most probable first."""
        total: Odds = {}
        for reading in readings:
            odds = reading.odds(self.weights)
            support = 0.15 + sum(share * reading.worst_fit(thing) for thing, share in odds.items())
            for thing, share in odds.items():
                total[thing] = total.get(thing, 0.0) + reading.prior * support * share
        whole = sum(total.values())
        return {
            thing: total[thing] / whole for thing in sorted(total, key=lambda each: (-round(total[each], 12), each.id))
        }

    def anchors(self, select: p.Select, near: Sequence[Thing]) -> Odds:
        """Each relative to the likeliest, which has 1."""
        odds = self.odds(self.readings(select, near))
        best = max(odds.values())
        kept = [thing for thing, share in odds.items() if share >= 0.12 * best]
        if len(kept) > MOST_ANCHORS:
            kept.sort(
                key=lambda anchor: min(
                    math.dist(anchor.xy, each.xy) for each in near if each is not anchor or len(near) == 1
                )
            )
        return {thing: odds[thing] / best for thing in kept[: 4 * MOST_ANCHORS]}

    def _groups(self, select: p.Select, near: Sequence[Thing]) -> list[Reading]:
        labels = self.inquiry.labels
        matches = {label: match for word in select.labels for label, match in labels.matches(word).items()}
        stored = list(matches) if select.labels or select.ids else None
        bounds = select if not self.surroundings.is_small else p.Select(ids=select.ids)
        things = selection.pool(self.inquiry, bounds, stored, (near, viewpoints.ROOM_REACH_M) if near else None)
        if not things:
            raise CannotTell(f"there is no {select_text(p.Select(labels=select.labels))} here")
        if len(things) > _MOST_CANDIDATES and not near:
            raise CannotTell(f"{len(things):,} things could be meant. Name a thing or a zone that it is near")
        by_label = {label: [each for each in things if each.label == label] for label in matches}
        priors = {label: _PRIOR_OF_LABEL[matches[label]] for label, group in by_label.items() if group}
        if not priors or any(map(labels.moves, priors)) or len(select.labels) > 1:
            named = [each for each in things if matches.get(each.label, Match.EXACT) >= Match.ENDING]
            return [Reading(named or things, 1.0)]
        if near:
            is_named = not select.where and any(matches[label] == Match.EXACT for label in priors)
            apt = [_PRIOR_OF_LABEL[matches[each.label]] ** (2 if is_named else 0.5) for each in things]
            return [Reading(things, 1.0, [("certain", [math.log(each) for each in apt])])]
        readings = [Reading(by_label[label], prior) for label, prior in priors.items()]
        kinds = [each for each in things if matches[each.label] >= Match.ENDING]
        if len({each.label for each in kinds}) > 1:
            readings.append(Reading(kinds, _PRIOR_OF_ALL_KINDS))
        for reading in readings:
            reading.prior *= _PRIOR_OF_A_LONE_THING if len(reading.things) == 1 and select.where else 1.0
        best = max(reading.prior for reading in readings)
        if all(matches[label] == Match.LOOSE for label in priors):
            self.inquiry.note(f'"{select.labels[0]}" is taken to mean {" or ".join(priors)}.', 0.7)
        return [reading for reading in readings if reading.prior >= 0.02 * best]


def reasons(readings: Sequence[Reading], thing: Thing) -> list[str]:
    reading = max((each for each in readings if thing in each.things), key=lambda each: each.prior)
    place = reading.things.index(thing)
    return [f"{condition_text(condition)}: fits {column[place]:.2f}" for condition, column in reading.fits]
