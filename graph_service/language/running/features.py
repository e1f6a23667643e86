"""What each condition of a loose description says of each candidate, as the features that `weights.toml` weighs."""

import math
from collections.abc import Callable, Sequence

from graph_service.language import colours
from graph_service.language import plan as p
from graph_service.language.answer import CannotTell
from graph_service.language.running import predicates as graded
from graph_service.language.running import relations, selection, viewpoints
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.running.quantities import number_of
from graph_service.language.thing import Thing, centroid, dot, heading, leftwards, offset, unit

Odds = dict[Thing, float]
Columns = dict[str, Sequence[float]]
"""For each feature, its value for each candidate."""

_UNLIKELY_ANCHOR_M = 1.5
MOST_ANCHORS = 12
_GAZE_SPREAD_DEG = 20.0
_VERTICAL = ("on", "supports", "above", "under", "inside", "contains")


class Features:
    def __init__(self, inquiry: Inquiry, anchors: Callable[[p.Select, Sequence[Thing]], Odds]) -> None:
        """`anchors` ranks what a condition refers to, which is itself a loose description."""
        self.inquiry, self.surroundings, self.anchors = inquiry, inquiry.surroundings, anchors

    def of(self, condition: p.Condition, things: list[Thing]) -> tuple[Sequence[float] | None, Columns]:
        """With how well it holds for each, from 0 to 1, where that does not depend on the others."""
        match condition:
            case p.Related(relation="between"):
                return self._between(condition, things)
            case p.Related():
                return self._related(condition, things)
            case p.Ranked():
                return None, self._ranked(condition, things)
            case p.Coloured():
                return self._coloured(condition, things)
            case p.Is(state="corner" | "middle" | "room_middle" | "end" | "alone" | "on_floor" | "empty"):
                return self._placed(condition, things)
        fit = [0.5 if each is None else each for each in selection.degrees(self.inquiry, condition, things)]
        return fit, {"stated_fact": fit}

    def _nearness(self, things: list[Thing], anchors: Odds) -> list[float]:
        """The gap to the nearest anchor, where a less likely anchor counts as further off."""
        self.surroundings.measure(things, list(anchors))
        return [
            min(
                (
                    self.surroundings.contact(thing, anchor).gap
                    + 0.02 * math.dist(thing.entity.position, anchor.entity.position)
                    - _UNLIKELY_ANCHOR_M * math.log(share)
                    for anchor, share in anchors.items()
                    if anchor is not thing
                ),
                default=viewpoints.ROOM_REACH_M,
            )
            for thing in things
        ]

    def _related(self, condition: p.Related, things: list[Thing]) -> tuple[Sequence[float] | None, Columns]:
        relation, anchors = condition.relation, self.anchors(condition.to, things)
        gaps = self._nearness(things, anchors)
        closeness = [-math.log(gap + 0.2) for gap in gaps]
        if relation == "far":
            return None, {"farthest": _standing(gaps, most=True, scale=0.5), "distant": [-each for each in closeness]}
        if relation in ("near", "next_to", "against", "with"):
            fit = [graded.fading(gap, graded.NEAR_M) for gap in gaps]
            if all(self.inquiry.labels.is_structure(anchor.label) for anchor in anchors):
                return fit, {"by_structure": closeness}
            return fit, {
                "with" if relation == "with" else "near": closeness,
                "nearest": _standing(gaps, most=False, scale=0.3),
            }
        if relation in relations.SIDES:
            return self._to_a_side(relation, things, anchors, closeness)
        rows = [
            [
                share * (0.5 if each is None else each)
                for each in relations.related(self.inquiry, relation, things, anchor)
            ]
            for anchor, share in anchors.items()
        ]
        fit = [max(column) for column in zip(*rows, strict=True)]
        if relation in ("above", "under"):
            heights = [
                max(
                    (
                        math.tanh(4 * (thing.z - anchor.z) * (1 if relation == "above" else -1))
                        for anchor in anchors
                        if anchor is not thing
                    ),
                    default=0.0,
                )
                for thing in things
            ]
            return fit, {"over": fit, "over_near": closeness, "over_height": heights}
        if relation in _VERTICAL:
            return fit, {"held": fit, "held_near": closeness}
        if relation in ("end_of", "middle_of"):
            return fit, {"part": fit, "part_near": closeness}
        return fit, {relation: fit}

    def _to_a_side(
        self, side: str, things: list[Thing], anchors: Odds, closeness: list[float]
    ) -> tuple[Sequence[float], Columns]:
        group = "side" if side in ("left", "right") else "depth"
        columns: dict[str, list[float]] = {}
        fit = [0.0] * len(things)
        for anchor, share in list(anchors.items())[:MOST_ANCHORS]:
            gazes = viewpoints.likely_gazes(self.inquiry, [anchor])
            if "front" in gazes and (group == "depth" or not self.inquiry.facing):
                gazes = {"front": gazes["front"]}
            for frame, gaze in gazes.items():
                direction, strength = relations.direction_of(side, unit(gaze)), min(1.0, math.hypot(*gaze))
                lane, way = (
                    f"{group}_{frame if frame in ('stated', 'front') else 'room'}_{part}" for part in ("lane", "way")
                )
                for name, degree in ((lane, graded.in_lane), (way, graded.towards)):
                    values = [
                        0.0 if each is anchor else share * strength * degree(each, anchor, direction) for each in things
                    ]
                    key = f"{name} {frame}"
                    columns[key] = list(map(max, columns.get(key, values), values))
                    fit = list(map(max, fit, values))
        merged: dict[str, Sequence[float]] = {}
        for key, column in columns.items():
            name = key.split()[0]
            merged[name] = [a + b for a, b in zip(column, merged.get(name, [0.0] * len(things)), strict=True)]
        is_precise = any(name.startswith((f"{group}_stated", "depth_front")) for name in merged)
        return fit, merged | {f"{group}_near{'_framed' * is_precise}": closeness}

    def _between(self, condition: p.Related, things: list[Thing]) -> tuple[Sequence[float], Columns]:
        ones = self.anchors(condition.to, things)
        others = self.anchors(condition.second, things) if condition.second else None
        fit = relations.between(things, list(ones), None if others is None else list(others))
        gaps = zip(self._nearness(things, ones), self._nearness(things, others or ones), strict=True)
        columns: Columns = {"between": [math.log(each + 0.02) for each in fit]}
        return fit, columns | {"between_near": [-math.log(one + other + 0.4) for one, other in gaps]}

    def _ranked(self, rank: p.Ranked, things: list[Thing]) -> Columns:
        if rank.by == "distance":
            anchors = self.anchors(rank.of, things) if rank.of else {self.inquiry.speaker(): 1.0}
            gaps = self._nearness(things, anchors)
            standing = _standing(gaps, most=rank.most, nth=rank.nth, scale=0.5 if rank.most else 0.3)
            logs = [math.log(gap + 0.2) * (rank.nth == 1) for gap in gaps]
            return (
                {"farthest": standing, "distant": logs}
                if rank.most
                else {"closest": standing, "close": [-each for each in logs]}
            )
        if rank.by in ("leftness", "depth"):
            columns: Columns = {}
            for frame, gaze in viewpoints.likely_gazes(self.inquiry, things).items():
                axis, strength = (
                    (leftwards(unit(gaze)) if rank.by == "leftness" else unit(gaze)),
                    min(1.0, math.hypot(*gaze)),
                )
                standing = _standing([dot(each.xy, axis) for each in things], most=rank.most, nth=rank.nth, scale=0.6)
                name = f"leftmost_{frame}" if rank.by == "leftness" else "deepest"
                columns[name] = [strength * each for each in standing]
            return columns
        values = [number_of(self.inquiry, thing, rank.by) for thing in things]
        known = [value for value in values if value is not None]
        if len(known) < len(values):
            raise CannotTell(f"the {rank.by} of some is not recorded")
        if rank.by == "elevation":
            return {"highest": _standing(known, most=rank.most, nth=rank.nth, scale=0.25)}
        logs = [math.log(max(value, 1e-3)) for value in known]
        name = rank.by if rank.by in ("size", "slenderness") else "extent"
        columns = {name: _standing(logs, most=rank.most, nth=rank.nth, scale=0.3)}
        if rank.by in ("height", "length"):
            sizes = [math.log(max(number_of(self.inquiry, thing, "size") or 0, 1e-3)) for thing in things]
            columns["extent_size"] = _standing(sizes, most=rank.most, nth=rank.nth, scale=0.3)
        return columns

    def _coloured(self, condition: p.Coloured, things: list[Thing]) -> tuple[Sequence[float] | None, Columns]:
        if all(map(colours.is_measured, things)):
            lightness, hue = zip(*(colours.leaning(thing, condition.colour) for thing in things), strict=True)
            return None, {"lightness": lightness, "hue": hue}
        fits = [colours.fit(thing, condition.colour) for thing in things]
        if all(each is None for each in fits):
            raise CannotTell("no colours are recorded")
        fit = [0.3 if each is None else each for each in fits]
        return fit, {"stated_fact": fit}

    def _placed(self, condition: p.Is, things: list[Thing]) -> tuple[Sequence[float] | None, Columns]:
        inquiry = self.inquiry
        match condition.state:
            case "corner":
                distances = relations.corner_distances(inquiry, things)
                fit = [graded.fading(each, 3.0) for each in distances]
                return fit, {"corner": [-math.log(max(each, 0.0) + 0.4) for each in distances]}
            case "room_middle":
                return None, {"room_middle": [-each for each in relations.shares_from_the_middle(inquiry, things)]}
            case "middle" | "end":
                sign, centre = (1 if condition.state == "middle" else -1), centroid(things)
                flanked = [sign * each for each in relations.among_peers(things)]
                central = _standing([math.dist(each.xy, centre) for each in things], most=sign < 0, scale=0.6)
                if len(things) < 3 and sign > 0:
                    return self._placed(p.Is(state="room_middle"), things)
                return None, {"flanked": flanked, "central": central}
            case "alone":
                gaps = self.surroundings.gaps(things, things) if len(things) > 1 else [1.0]
                return None, {"alone": [math.log(gap + 0.2) for gap in gaps]}
            case "on_floor":
                return None, {"highest": _standing([each.bottom for each in things], most=False, scale=0.25)}
        fit = [each or 0.0 for each in relations.in_state(inquiry, condition.state, things)]
        return fit, {"held": fit}

    def of_attention(self, things: list[Thing]) -> Columns:
        """What someone looks at, or says they face, is more likely to be what they mean."""
        speaker, columns = self.inquiry.context.speaker, Columns()
        if speaker and (degrees := speaker.facing_deg if speaker.gaze_deg is None else speaker.gaze_deg) is not None:
            spread = math.radians(_GAZE_SPREAD_DEG * (3 if speaker.gaze_deg is None else 1))
            cosines = (dot(unit(offset((speaker.x, speaker.y), each.xy)), heading(degrees)) for each in things)
            columns["certain"] = [
                max(-4.0, -((math.acos(max(-1.0, min(1.0, each))) / spread) ** 2) / 2) for each in cosines
            ]
        faced = [each for each in self.inquiry.facing if each not in things]
        if faced:
            columns["faced"] = [-math.log(gap + 0.5) for gap in self.surroundings.gaps(things, faced)]
        return columns


def _standing(values: Sequence[float], *, most: bool, scale: float, nth: int = 1) -> list[float]:
    """0 for the nth from the top or bottom, falling towards -1 for those more than `scale` from it, then slowly on."""
    wanted = sorted(values, reverse=most)[min(nth, len(values)) - 1]
    return [-math.log1p(abs(value - wanted) / scale) for value in values]
