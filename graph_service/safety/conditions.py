"""Compiles a rule's `must` into tests. docs/rules.md describes each condition."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from graph_service.errors import BadInput, NotFound
from graph_service.safety import terms
from graph_service.safety.clauses import MAX_CLAUSES, Clauses, Selector, Test, any_of
from graph_service.safety.terms import Names, keys_of, length, sentences, within
from perception.observation import MAX_SIZE_M

_NEVER_IN_THE_WAY = ("floor", "ceiling")
_PLANE_REACH = "30 m"
_NOT_ON_A_PAGE = frozenset(
    ("keep_clear", "height_under", "headroom", "keep_below", "free_width", "speed_under", "barrier_between", "plus",
     "in_sight", "walking")
)  # fmt: skip


class Conditions:
    def __init__(self, subject: Selector, names: Names) -> None:
        self._subject = subject
        self._names = names
        self._readers: dict[str, tuple[Callable[[dict[str, Any]], Clauses], tuple[str, ...], tuple[str, ...]]] = {
            "keep": (self._keep, ("from",), ("by", "plus")),
            "be_within": (self._be_within, ("of",), ("by", "in_sight", "linked_by")),
            "have": (lambda stated: [[test] for test in terms.attribute_tests(stated["have"])], (), ()),
            "stay_inside": (lambda stated: [[terms.zone_test("inside", stated["stay_inside"], names)]], (), ()),
            "stay_outside": (lambda stated: [[terms.zone_test("outside", stated["stay_outside"], names)]], (), ()),
            "at_most": (self._count, ("in",), ("of", "at_least")),
            "at_least": (self._count, ("in",), ("of",)),
            "keep_clear": (self._keep_clear, (), ("depth", "width", "height", "of")),
            "height_under": (self._height, (), ()),
            "headroom": (self._height, (), ()),
            "keep_below": (self._keep_below, ("margin",), ("within",)),
            "free_width": (self._free_width, ("to",), ("along",)),
            "speed_under": (lambda stated: [[terms.speed_test(stated["speed_under"])]], (), ()),
            "barrier_between": (self._barrier, ("height",), ()),
            "linked_by": (
                lambda stated: [[Test("linked", {"key": terms.attribute_name(stated["linked_by"])})]],
                (),
                (),
            ),
            "any_of": (lambda stated: any_of([self.compile(each) for each in _cases(stated["any_of"])]), (), ()),
            "all_of": (lambda stated: self.compile(_cases(stated["all_of"])), (), ()),
        }

    def compile(self, stated: object) -> Clauses:
        if isinstance(stated, list):
            clauses = [tests for each in _cases(stated) for tests in self.compile(each)]
            if len(clauses) > MAX_CLAUSES:
                raise BadInput(f"it comes to more than {MAX_CLAUSES} cases. Split it into several rules.")
            return clauses
        if not isinstance(stated, Mapping) or not stated:
            raise BadInput("expected a condition, such as {keep: 3 m, from: forklift}.")
        stated_keys = [terms.key_of(key) for key in stated]
        kind = next((kind for kind in self._readers if kind in stated_keys), None)
        if kind is None:
            raise BadInput(str(NotFound.among("condition", stated_keys[0], self._readers)))
        if self._names.unit == "px" and (
            unfit := _NOT_ON_A_PAGE.intersection([*stated_keys, *map(str, stated.values())])
        ):
            raise BadInput(f"`{min(unfit)}` means nothing on a web page. Use keep, be_within, have or a zone.")
        read, required, optional = self._readers[kind]
        if second := [key for key in stated_keys if key in self._readers and key not in (kind, *optional)]:
            raise BadInput(f"`{kind}` and `{second[0]}` are two conditions. List them under all_of or any_of.")
        with within(kind):
            entries = keys_of(stated, required=(kind, *required), optional=(*optional, "unless"))
            clauses = read(entries)
        return self.excused(clauses, entries["unless"]) if "unless" in entries else clauses

    def excused(self, clauses: Clauses, unless: object) -> Clauses:
        with within("unless"):
            return any_of([clauses, self.compile(unless)])

    def _others(self, stated: object) -> Selector:
        return terms.selector(stated, self._names)

    def _keep(self, stated: dict[str, Any]) -> Clauses:
        limit = length(stated["keep"], self._names.unit)
        flat = terms.choice(stated.get("by", "3d"), ("3d", "floor plan")) != "3d"
        seconds = terms.seconds(stated["plus"]) if "plus" in stated else None
        said = sentences(
            "{subject} keeps {limit} from {other}" if seconds is None else "{subject} keeps its distance from {other}",
            "{subject} is {measured} from {other}, and must keep "
            + ("{limit}" if seconds is None else "{required} at their speeds"),
            limit=limit.written,
        )
        shape = {"search_m": limit.si, "reach_m": limit.si, "on_floor_plan": flat, "seconds": seconds, "worse": -1}
        return [[Test("keep", limit.stored() | shape | said, self._others(stated["from"]))]]

    def _be_within(self, stated: dict[str, Any]) -> Clauses:
        limit, others = length(stated["be_within"], self._names.unit), self._others(stated["of"])
        way = terms.choice(stated.get("by", "straight line"), ("straight line", "3d", "floor plan", "walking"))
        in_sight = terms.flag(stated.get("in_sight", False))
        links = [terms.attribute_name(stated["linked_by"])] if "linked_by" in stated else []
        if way == "walking" and (in_sight or links):
            raise BadInput("in_sight and linked_by go with a straight line, not with walking.")
        words = {
            "limit": limit.written + (" on foot" if way == "walking" else " and in sight" if in_sight else ""),
            "what": f"the nearest {others.words}" + (f" linked by {links[0]}" if links else ""),
            "label": others.words,
        }
        said = sentences(
            "{subject} is within {limit} of {what}",
            "{subject} is {measured} from {what}"
            + ("" if way == "walking" else "{detail}")
            + ", and must be within {limit}",
            "{subject} has no {label} within reach, and must have one within {limit}",
            **words,
        )
        properties = limit.stored() | said | {"worse": 1}
        if way == "walking":
            return [[Test("walk", properties, others)]]
        shape = {"search_m": limit.si, "on_floor_plan": way == "floor plan", "in_sight": in_sight, "linked_by": links}
        return [[Test("within", properties | shape, others)]]

    def _count(self, stated: dict[str, Any]) -> Clauses:
        inside = terms.zone_test("inside", stated["in"], self._names)
        if self._names.zones[inside.properties["zone"]] > 1:
            raise BadInput(f'several zones are "{stated["in"]}", and a count is for one. Name it.')
        counted = self._others(stated["of"]) if "of" in stated else self._subject
        counted = replace(counted, conditions=(*counted.conditions, inside))
        clauses = []
        for key in {"at_most", "at_least"} & stated.keys():
            if type(stated[key]) is not int or not 0 <= stated[key] < 2**31:
                raise BadInput(f'"{stated[key]}" is not a whole number.')
            words = {
                "bound": f"{key.replace('_', ' ')} {stated[key]}",
                "what": counted.words,
                "zone": str(stated["in"]),
            }
            said = sentences(
                "the count of {what} in {zone}, with {subject}, is {bound}",
                "{subject} is in {zone}, where the count of {what} is {measured} and must be {bound}",
                **words,
            )
            shape = {
                "limit": float(stated[key]),
                "at_most": key == "at_most",
                "zone": inside.properties["zone"],
                "search_m": 0.0,
            }
            scale = {"unit_size": 1.0, "worse": 1 if key == "at_most" else -1}
            clauses.append([Test("count", shape | scale | said, counted), inside.as_exemption()])
        return sorted(clauses, key=lambda tests: tests[0].properties["worse"])

    def _keep_clear(self, stated: dict[str, Any]) -> Clauses:
        side = terms.choice(stated["keep_clear"], ("in front", "above", "under"))
        if side == "in front" and ("depth" not in stated or "height" not in stated):
            raise BadInput("a space in front needs a `depth` and a `height`.")
        if side != "in front" and ("width" in stated or "height" in stated):
            raise BadInput(f"the space {side} a thing has its footprint, and takes only a `depth`.")
        others = self._others(stated.get("of", "anything"))
        if others.terms is None:
            others = replace(others, except_terms=(*others.except_terms, *_NEVER_IN_THE_WAY))
        width, height = (length(stated[key]).si if key in stated else 0.0 for key in ("width", "height"))

        def test(written: object) -> Test:
            depth = terms.Figure(MAX_SIZE_M / 100, "", "m", 1.0) if written is None else length(written)
            if depth.si < 0.05:
                raise BadInput("the depth must be at least 5 cm.")
            place = "in front of" if side == "in front" else side
            said = sentences(
                "the {space} {place} {subject} is clear of {other}",
                "{other} is {measured} {place} {subject}, where {space} must be clear",
                "{other} is in the {space} {place} {subject}, which must be clear",
                space=depth.written or "space",
                place=place,
            )
            reach_m = depth.si + width / 2 if side == "in front" else 0.0
            shape = {"side": side, "width": width, "height": height, "search_m": 0.0, "reach_m": reach_m, "worse": -1}
            return Test("clear", depth.stored() | shape | said, others)

        if not isinstance(stated.get("depth"), Mapping):
            return [[test(stated.get("depth"))]]
        # Each depth must be clear unless the attribute is low enough for a lesser one; the least always must.
        name, steps = _steps(stated["depth"])
        exemptions = [[], *([terms.attribute_test(name, {"at_most": bound})] for bound, _ in steps[:-1])]
        clauses = [
            [test(depth), *(replace(each, selects=True) for each in exempt)]
            for (_, depth), exempt in zip(steps, exemptions, strict=True)
        ]
        in_table = terms.attribute_test(name, {"at_most": steps[-1][0]})
        return [*clauses, [replace(in_table, properties=in_table.properties | {"ends_a_table": True})]]

    def _height(self, stated: dict[str, Any]) -> Clauses:
        if "headroom" in stated:
            limit, kind, worse = length(stated["headroom"]), "headroom", -1
            claim, breach = (
                "{subject} leaves {limit} of headroom",
                "{subject} leaves {measured} of headroom, and must leave {limit}",
            )
        else:
            limit, kind, worse = length(stated["height_under"]), "height", 1
            claim, breach = "{subject} stays under {limit}", "{subject} reaches {measured}, and must stay under {limit}"
        return [[Test(kind, limit.stored() | {"worse": worse} | sentences(claim, breach, limit=limit.written))]]

    def _keep_below(self, stated: dict[str, Any]) -> Clauses:
        margin, others = length(stated["margin"]), self._others(stated["keep_below"])
        said = sentences(
            "{subject} stays {limit} below the lowest {what}",
            "{subject} is {measured} below the lowest {what}, and must be {limit} below it",
            limit=margin.written,
            what=others.words,
        )
        shape = {"search_m": length(stated.get("within", _PLANE_REACH)).si, "on_floor_plan": True, "worse": -1}
        return [[Test("below", margin.stored() | shape | said, others)]]

    def _free_width(self, stated: dict[str, Any]) -> Clauses:
        limit, others = length(stated["free_width"]), self._others(stated["to"])
        said = sentences(
            "the way from {subject} to any {what} is {limit} wide",
            "the widest way from {subject} to any {what} narrows to {measured}, and must be {limit} wide",
            limit=limit.written,
            what=others.words,
        )
        along = {"zone": self._names.zone(stated["along"])} if "along" in stated else {}
        return [[Test("width", limit.stored() | along | {"worse": -1} | said, others)]]

    def _barrier(self, stated: dict[str, Any]) -> Clauses:
        barrier = self._others(stated["barrier_between"])
        if barrier.terms is None or barrier.conditions or barrier.except_terms:
            raise BadInput("a barrier is named by its label or labels alone.")
        return [[Test("barrier", {"barrier_terms": barrier.terms, "barrier_height": length(stated["height"]).si})]]


def _cases(stated: object) -> list[object]:
    if not isinstance(stated, list) or not stated:
        raise BadInput("expected a list of conditions.")
    return stated


def _steps(stated: object) -> tuple[str, list[tuple[float, object]]]:
    entries = keys_of(stated, required=("by", "up_to"))
    table = entries["up_to"]
    try:
        steps = sorted(((float(bound), depth) for bound, depth in table.items()), key=lambda step: step[0])
    except (AttributeError, TypeError, ValueError, OverflowError):
        steps = []
    depths = [length(depth).si for _, depth in steps]
    if not steps or depths != sorted(depths) or not all(math.isfinite(bound) for bound, _ in steps):
        raise BadInput("up_to maps rising numbers to rising depths, such as {150: 3 ft, 600: 4 ft}.")
    return terms.attribute_name(entries["by"]), steps
