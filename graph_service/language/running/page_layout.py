"""What conditions and rankings mean on a web page, where y runs down and things lie over one another."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graph_service.language import plan as p
from graph_service.language.answer import CannotTell
from graph_service.language.parsing.page_words import hints_of, names_of, plain
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.thing import XY, Thing, dot
from graph_service.language.wording import some

DRAWN_AT_PX = {"against": 1.0, "next_to": 32.0, "near": 120.0, "far": 240.0}
_SLACK_PX = 1.0
_SIDES: dict[str, XY] = {"left": (-1, 0), "right": (1, 0), "above": (0, -1), "under": (0, 1)}
_REGIONS: dict[str, XY] = {"left": (-1, 0), "right": (1, 0), "top": (0, -1), "bottom": (0, 1)}
_DENIAL = re.compile(r"\b(?:not|never|dont|don t|without|cancel|undo|stop)$")
_WORTH_CONSIDERING = 0.2
"""Beside the likeliest thing."""


class _Frame(NamedTuple):
    centre: XY
    half: XY

    def share(self, thing: Thing) -> XY:
        """From -1 to 1 across it."""
        return (thing.x - self.centre[0]) / max(self.half[0], 1), (thing.y - self.centre[1]) / max(self.half[1], 1)


def degrees(inquiry: Inquiry, condition: p.Condition, things: Sequence[Thing]) -> list[float | None] | None:
    """None for a condition that means the same as in a room."""
    match condition:
        case p.Has(quantity="words", value=words):
            if not any(_fit(each, plain(words)) for each in inquiry.surroundings.labelled(None)):
                inquiry.note(f'Nothing on the page has the words "{words}".', 0.75)
            return [float(_fit(thing, plain(words)) > 0) for thing in things]
        case p.Has(quantity="region", value=region):
            content = _content(inquiry)
            return [_in_region(inquiry, thing, str(region), content) for thing in things]
        case p.Has(quantity="covered" | "visible" | "clickable" as state, value=wanted):
            found = (_is(inquiry, thing, state, alone=len(things) == 1) for thing in things)
            return [None if each is None else float(each == wanted) for each in found]
        case p.Has(quantity="partly covered"):
            shares = (thing.entity.attributes.get("covered_share") for thing in things)
            return [None if share is None else float(bool(share)) for share in shares]
        case p.Is(state="blocked"):
            return degrees(inquiry, p.Has(quantity="covered"), things)
        case p.Is(state=state):
            raise CannotTell(f'I cannot work out "{state.replace("_", " ")}" on a page')
    return None


def related(inquiry: Inquiry, relation: p.Relation, things: Sequence[Thing], anchors: Sequence[Thing]) -> list[float]:
    if relation in DRAWN_AT_PX:
        limit = DRAWN_AT_PX[relation]
        inquiry.note(f'"{relation.replace("_", " ").capitalize()}" is drawn at {limit:g} px.', 0.9)
        gaps = inquiry.surroundings.gaps(things, anchors, limit)
        apart = [not any(_are_nested(inquiry, thing, anchor) for anchor in anchors) for thing in things]
        return [
            float((gap > limit) == (relation == "far") and is_apart) for gap, is_apart in zip(gaps, apart, strict=True)
        ]
    return [
        max((_holds(inquiry, relation, thing, each) for each in anchors if each is not thing), default=0.0)
        for thing in things
    ]


def between(things: Sequence[Thing], ones: Sequence[Thing], others: Sequence[Thing]) -> list[float]:
    def lies(thing: Thing, one: Thing, other: Thing) -> bool:
        return any(
            _beyond(thing, one, way) >= -_SLACK_PX
            and _beyond(other, thing, way) >= -_SLACK_PX
            and _in_lane(thing, one, way)
            for way in _SIDES.values()
        )

    return [float(any(lies(thing, one, other) for one in ones[:40] for other in others[:40])) for thing in things]


def overlapping(inquiry: Inquiry, things: Sequence[Thing], anchors: Sequence[Thing]) -> list[float]:
    """An element does not overlap what it is part of, nor what it only touches."""
    inquiry.surroundings.measure(things, anchors, 0)

    def overlaps(thing: Thing, anchor: Thing) -> bool:
        depth = -max(_beyond(thing, anchor, way) for way in _SIDES.values())
        is_touching = inquiry.surroundings.contact(thing, anchor).gap == 0
        return is_touching and depth > _SLACK_PX / 2 and not _are_nested(inquiry, thing, anchor)

    return [float(any(overlaps(thing, anchor) for anchor in anchors)) for thing in things]


def aligned(inquiry: Inquiry, how: str, things: Sequence[Thing], anchors: Sequence[Thing]) -> list[float]:
    """`how` is "left aligned with" and the like, or "aligned with" for any edge or middle."""
    edge = how.split()[0]
    ways = [_REGIONS[edge]] if edge in _REGIONS else list(_REGIONS.values())
    outwards = {"middle": (0,), "aligned": (0, 1)}.get(edge, (1,))

    def offset(thing: Thing, anchor: Thing) -> float:
        ahead = [dot(thing.xy, way) - dot(anchor.xy, way) for way in ways]
        longer = [thing.half_along(way) - anchor.half_along(way) for way in ways]
        return min(abs(each + share * more) for each, more in zip(ahead, longer, strict=True) for share in outwards)

    offsets = [
        min((offset(thing, each) for each in anchors if each is not thing), default=math.inf) for thing in things
    ]
    if len(things) == 1 and math.isfinite(offsets[0]):
        inquiry.measurements.append(f"{things[0].id} is {offsets[0]:.2f} px out of line")
    return [float(each < _SLACK_PX) for each in offsets]


def values(inquiry: Inquiry, by: str, things: Sequence[Thing]) -> list[float] | None:
    """What is ranked. None for a quantity that things have by themselves."""
    if by == "reading order":
        rows: list[list[Thing]] = []
        for thing in sorted(things, key=lambda each: each.y):
            if not rows or thing.y - rows[-1][0].y > min(thing.reach[1], rows[-1][0].reach[1]):
                rows.append([])
            rows[-1].append(thing)
        order = {thing: at for at, thing in enumerate(each for row in rows for each in sorted(row, key=lambda t: t.x))}
        return [order[thing] + 1 for thing in things]
    if by == "depth":
        raise CannotTell("a page has no front and back. Ask what covers a thing")
    region = {"elevation": "top", "leftness": "left"}.get(by) or by.partition("towards the ")[2]
    if region == "middle":
        content = _content(inquiry, things)
        return [-math.dist(thing.xy, content.centre) for thing in things]
    return [_towards(thing, region) for thing in things] if region else None


def likeliest(
    inquiry: Inquiry, select: p.Select, things: list[Thing], anchors: dict[p.Related, list[Thing]]
) -> dict[Thing, float]:
    """Of several, "the link below the heading" is the nearest, and "the buy button" the one that says just that."""
    odds = dict.fromkeys(things, 1.0)
    for condition in (each for each in select.where if not each.negated):
        for thing, aptness in zip(things, _aptness(inquiry, condition, things, anchors), strict=False):
            odds[thing] *= aptness
    least = _WORTH_CONSIDERING * max(odds.values())
    kept = {thing: odds[thing] for thing in sorted(odds, key=lambda each: -odds[each]) if odds[thing] >= least}
    if passed_over := [thing.id for thing in things if thing not in kept]:
        inquiry.note(f"{some(passed_over)} fit too, but less well than {next(iter(kept)).id}.", 0.92)
    return {thing: each / sum(kept.values()) for thing, each in kept.items()}


def whereabouts(thing: Thing) -> str:
    stated = thing.entity.attributes
    box = f"{2 * thing.reach[0]:.6g} x {2 * thing.reach[1]:.6g} px"
    parts = [
        f"{box}, with its top left corner at x {thing.x - thing.reach[0]:.6g}, y {thing.y - thing.reach[1]:.6g} px"
    ]
    parts += [f"in {stated['parent']}"] if stated.get("parent") else []
    parts += [] if stated.get("in_view") else ["out of view"]
    parts += [f"covered by {stated.get('covered_by') or 'something'}"] if stated.get("covered") else []
    return f"{thing.id} {'is' if thing.entity.status == 'present' else 'is gone, and was'} {', '.join(parts)}"


def _aptness(
    inquiry: Inquiry, condition: p.Condition, things: list[Thing], anchors: dict[p.Related, list[Thing]]
) -> list[float]:
    match condition:
        case p.Has(quantity="words", value=words):
            # A field and its label have the same words, and the field is what is acted on.
            return [_fit(each, plain(words)) * (0.15 if each.label == "label" else 1) for each in things]
        case p.Has(quantity="region", value=region):
            progress = values(inquiry, f"towards the {region}", things) or []
            return [max(0.1, 1 - (max(progress) - each) / 16) for each in progress]
        case p.Related(relation=relation) if relation in (*_SIDES, "next_to", "near") and anchors[condition]:
            gaps = inquiry.surroundings.gaps(things, anchors[condition])
            if way := _SIDES.get(relation):
                in_lane = (any(_in_lane(thing, anchor, way) for anchor in anchors[condition]) for thing in things)
                gaps = [gap if is_in_lane else 2 * gap + 16 for gap, is_in_lane in zip(gaps, in_lane, strict=True)]
            return [max(1e-3, math.exp((min(gaps) - gap) / 8)) if math.isfinite(gap) else 1e-3 for gap in gaps]
    return []


def _fit(thing: Thing, words: str) -> float:
    names = names_of(thing)
    if words in names:
        return 1.0
    if before := [f" {name} ".partition(f" {words} ")[0] for name in names if f" {words} " in f" {name} "]:
        # "Don't save" is no save button.
        return 0.0 if all(map(_DENIAL.search, before)) else 0.15
    return 0.025 * (f" {words} " in f" {hints_of(thing)} ")


def _is(inquiry: Inquiry, thing: Thing, state: str, *, alone: bool) -> bool | None:
    stated = thing.entity.attributes
    covered, share = stated.get("covered"), stated.get("covered_share")
    if isinstance(share, int | float) and share > 0 and (alone or covered):
        inquiry.measurements.append(
            f"{stated.get('covered_by') or 'Something'} lies over about {share:.0%} of {thing.id}"
        )
        if not covered:
            inquiry.note(f"Part of {thing.id} is covered, though not its middle.", 0.7)
    if state == "covered":
        return None if covered is None else bool(covered)
    if (
        not stated.get("in_view")
        if state == "visible"
        else stated.get("disabled") or stated.get("inert") or not inquiry.labels.is_a(thing.label, "control")
    ):
        return False
    return None if covered is None else not covered


def _content(inquiry: Inquiry, things: Sequence[Thing] = ()) -> _Frame:
    things = things or inquiry.surroundings.labelled(None)
    low, high = (
        [pick((each.xy[i] + sign * each.reach[i] for each in things), default=0) for i in (0, 1)]
        for pick, sign in ((min, -1), (max, 1))
    )
    return _Frame(((low[0] + high[0]) / 2, (low[1] + high[1]) / 2), ((high[0] - low[0]) / 2, (high[1] - low[1]) / 2))


def _in_region(inquiry: Inquiry, thing: Thing, region: str, content: _Frame) -> float:
    """People go by the window or by the content. A region is a half or a quarter of either, or its middle third."""
    frames, stated = [content], thing.entity.attributes
    if stated.get("in_view"):
        left, top, width, height = (float(stated[f"viewport_{key}_px"]) for key in ("left", "top", "width", "height"))
        corner = thing.x - thing.reach[0] - left, thing.y - thing.reach[1] - top
        frames.append(_Frame((corner[0] + width / 2, corner[1] + height / 2), (width / 2, height / 2)))

    def is_in(x: float, y: float) -> bool:
        ways = [_REGIONS[word] for word in region.split() if word in _REGIONS]
        return all(x * right + y * down > 0.02 for right, down in ways) if ways else max(abs(x), abs(y)) <= 1 / 3

    found = [is_in(*frame.share(thing)) for frame in frames]
    if any(found) != all(found) and not isinstance(inquiry.plan.question, p.Find):
        inquiry.note(f"{thing.id} is at the {region} of the {'content' if found[0] else 'window'} only.", 0.7)
    return float(any(found))


def _towards(thing: Thing, region: str) -> float:
    return sum(thing.x * _REGIONS[word][0] + thing.y * _REGIONS[word][1] for word in region.split() if word in _REGIONS)


def _holds(inquiry: Inquiry, relation: p.Relation, thing: Thing, anchor: Thing) -> float:
    if way := _SIDES.get(relation):
        beyond = _beyond(thing, anchor, way)
        return 1.0 if beyond >= -_SLACK_PX else 0.6 * (beyond > -min(thing.half_along(way), anchor.half_along(way)))
    match relation:
        case "inside" | "on":
            is_over = not thing.entity.attributes.get("covered") and not _are_nested(inquiry, thing, anchor)
            fits = all(abs(thing.xy[i] - anchor.xy[i]) + thing.reach[i] <= anchor.reach[i] + _SLACK_PX for i in (0, 1))
            return float(anchor.id in _lineage(inquiry, thing.id) or (fits and is_over))
        case "contains" | "supports" | "with":
            return _holds(inquiry, "inside", anchor, thing)
        case "blocking" | "front":
            cover = anchor.entity.attributes.get("covered_by")
            if thing.id == cover:
                return 1.0
            # Where several things are asked about, the innermost is the answer.
            is_about_it = isinstance(inquiry.plan.question, p.Holds)
            return float(
                is_about_it and thing.id in _lineage(inquiry, cover) and not _are_nested(inquiry, thing, anchor)
            )
        case "behind":
            cover = thing.entity.attributes.get("covered_by")
            return float(
                anchor.id in _lineage(inquiry, cover)
                and (anchor.id == cover or not _are_nested(inquiry, thing, anchor))
            )
    raise CannotTell(f'I cannot work out "{relation.replace("_", " ")}" on a page')


def _beyond(thing: Thing, anchor: Thing, way: XY) -> float:
    """From the anchor's far edge to the thing's near one."""
    ahead = (thing.x - anchor.x) * way[0] + (thing.y - anchor.y) * way[1]
    return ahead - thing.half_along(way) - anchor.half_along(way)


def _in_lane(thing: Thing, anchor: Thing, way: XY) -> bool:
    across = 1 if way[0] else 0
    return abs(thing.xy[across] - anchor.xy[across]) < thing.reach[across] + anchor.reach[across]


def _lineage(inquiry: Inquiry, element_id: object) -> Iterator[str]:
    """It, its parent, and so on up."""
    by_id = inquiry.surroundings.catalogue.by_id
    for _ in by_id:
        if (thing := by_id.get(str(element_id))) is None:
            return
        yield thing.id
        element_id = thing.entity.attributes.get("parent")


def _are_nested(inquiry: Inquiry, one: Thing, other: Thing) -> bool:
    return one.id in _lineage(inquiry, other.id) or other.id in _lineage(inquiry, one.id)
