"""Measures a page with all its frames, and gives each element an id that it keeps for as long as the page is open."""

import re
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from itertools import count

from playwright.async_api import Error, Frame, JSHandle, Page
from pydantic import ValidationError

from perception.errors import UnreadableInput
from perception.observation import MAX_COORDINATE_M, MAX_SIZE_M, AttributeValue
from perception.pages.elements import MAX_ELEMENTS, Element, Probe, Rectangle, Snapshot
from perception.pages.placing import Found, Survey, moved_out, turn_of
from perception.pages.sites import shown

Key = tuple[JSHandle, int]
"""A document, and an element's serial in it."""

_ID_WORDS = 4


@dataclass(frozen=True)
class _Seen:
    key: Key
    found: Found
    parent: Key | None
    covers: list[Key | None]
    """For each probe."""


class Surveyor:
    def __init__(self, page: Page, within: str | None) -> None:
        self._page, self._within = page, within
        self._scripts: dict[Frame, JSHandle] = {}
        self._ids: dict[Key, str] = {}

    async def snapshot(self) -> Snapshot:
        warnings: list[str] = []
        survey, seen = await self._survey(self._page.main_frame, self._within, MAX_ELEMENTS, warnings)
        placed = [each for each in seen if _has_a_place(each.found)]
        if len(placed) < len(seen):
            warnings.append(f"{len(seen) - len(placed)} elements are over {MAX_SIZE_M:,.0f} px long, and are left out.")
        self._name(placed)
        elements = (self._element(each, *survey.scroll) for each in placed)
        viewport = Rectangle(*survey.scroll, *survey.viewport)
        return Snapshot(shown(self._page.url), viewport, {each.id: each for each in elements}, warnings)

    async def reveal(self, element_id: str) -> None:
        script, serial = next(key for key, known in self._ids.items() if known == element_id)
        await script.evaluate("(script, serial) => script.reveal(serial)", serial)

    async def _survey(
        self, frame: Frame, within: str | None, most: int, warnings: list[str]
    ) -> tuple[Survey, list[_Seen]]:
        script = await self._script_in(frame)
        stated = await script.evaluate("(script, asked) => script.survey(asked)", {"within": within, "most": most})
        if stated is None:
            raise UnreadableInput(
                f"The page shows more than {MAX_ELEMENTS:,} elements. Measure a part of it, with --within SELECTOR."
            )
        try:
            survey = Survey.model_validate_json(stated)
        except ValidationError as error:
            raise UnreadableInput(f"The page cannot be measured: its scripts alter what is read. {error}") from None

        def key(serial: int | None) -> Key | None:
            return None if serial is None else (script, serial)

        seen = [
            _Seen((script, each.serial), each, key(each.parent), [key(probe.cover) for probe in each.probes])
            for each in survey.elements
        ]
        by_serial = {each.serial: each for each in survey.elements}
        for child in frame.child_frames:
            try:
                serial = await script.evaluate("(script, node) => script.serialOf(node)", await child.frame_element())
                if serial in by_serial and child.url:
                    _, inner = await self._survey(child, None, most - len(seen), warnings)
                    seen += await _moved_out(inner, script, by_serial[serial])
                elif serial in by_serial:
                    warnings.append("A frame has not loaded yet, so what it holds is left out.")
            except Error:
                warnings.append(f"The frame {shown(child.url)} changed while it was measured, and is left out.")
        return survey, seen

    async def _script_in(self, frame: Frame) -> JSHandle:
        if script := self._scripts.get(frame):
            try:
                await script.evaluate("() => 0")
                return script
            except Error:
                pass  # the frame holds another document by now
        self._scripts[frame] = await frame.evaluate_handle(_script())
        return self._scripts[frame]

    def _name(self, seen: list[_Seen]) -> None:
        self._ids = {each.key: self._ids[each.key] for each in seen if each.key in self._ids}
        taken, numbers = set(self._ids.values()), dict[str, "count[int]"]()
        for each in (each for each in seen if each.key not in self._ids):
            found = each.found
            words = re.findall(r"[^\W_]+", (found.html_id or found.text or found.name).lower())[:_ID_WORDS]
            stem = "-".join([*found.label.split(), *words])[:60].rstrip("-")
            names = (
                stem if words and number == 1 else f"{stem}-{number}" for number in numbers.setdefault(stem, count(1))
            )
            self._ids[each.key] = next(name for name in names if name not in taken)
            taken.add(self._ids[each.key])

    def _element(self, seen: _Seen, scroll_x: float, scroll_y: float) -> Element:
        found = seen.found
        bounds = found.bounds._replace(left=found.box[0] + scroll_x, top=found.box[1] + scroll_y)
        probes = [
            Probe((bounds.left + probe.x, bounds.top + probe.y), cover is not None, cover and self._ids.get(cover))
            for probe, cover in zip(found.probes, seen.covers, strict=True)
        ]
        attributes: dict[str, AttributeValue | None] = {
            "role": found.label,
            "text": found.text,
            "name": found.name or None,
            "tag": found.tag,
            "selector": found.selector,
            "hints": found.hints or None,
            "z_index": found.z_index,
            "stacking": max((probe.beneath for probe in found.probes), default=None),
            "disabled": found.disabled,
            "inert": found.inert,
            "checked": found.checked,
            "value": found.value,
            "color": found.rgb and "#" + "".join(f"{part % 256:02x}" for part in found.rgb),
        }
        parent = seen.parent and self._ids.get(seen.parent)
        return Element(
            self._ids[seen.key], found.label, bounds, turn_of(found), parent, found.in_view, probes, attributes
        )


async def _moved_out(inner: list[_Seen], script: JSHandle, frame: Found) -> list[_Seen]:
    """What covers the frame covers what is in it."""
    moved = [
        replace(each, found=moved_out(each.found, frame), parent=each.parent or (script, frame.serial))
        for each in inner
    ]
    points = [
        [found.box[0] + probe.x - frame.box[0], found.box[1] + probe.y - frame.box[1], found.is_control]
        for found in (each.found for each in moved)
        for probe in found.probes
    ]
    asked = {"serial": frame.serial, "points": points}
    over = iter(await script.evaluate("(script, asked) => script.coversOver(asked)", asked))
    return [
        replace(each, covers=[own if (serial := next(over, None)) is None else (script, serial) for own in each.covers])
        for each in moved
    ]


def _has_a_place(found: Found) -> bool:
    return 0 < min(found.box[2:]) <= max(found.box[2:]) <= MAX_SIZE_M and max(map(abs, found.box)) < MAX_COORDINATE_M


@cache
def _script() -> str:
    return files("perception.pages").joinpath("survey.js").read_text(encoding="utf-8")
