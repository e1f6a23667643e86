"""Act and verify on a web page: say where a thing should be, act, measure again, and on a miss reason again."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from uuid import uuid4

from graph_service.errors import BadInput, Unavailable, as_bad_input
from graph_service.language.answer import CONFIDENT, Answer, Context
from graph_service.language.computing import compute
from graph_service.reasoning.aiming import Aim, corrected_aim, way_back
from graph_service.reasoning.consultation import Consultation
from graph_service.reasoning.page_advice import advice_on
from graph_service.scene import pages
from graph_service.scene.clock import to_datetime, wall_clock_us
from graph_service.scene.editor import Editor
from graph_service.scene.pages import Attempt, Measured
from graph_service.scene.scene import Scene
from perception.pages.elements import Element, Point, Snapshot
from perception.pages.tab import BrowserFailed, Tab, TabOptions

MOST_ATTEMPTS = 10
Reasoner = Literal["computed", "model"]


@dataclass
class Acted:
    succeeded: bool = False
    reason: str | None = None
    """Why not."""
    attempts: list[Attempt] = field(default_factory=list)
    url: str = ""
    """Where the page is afterwards."""
    refused: list[str] = field(default_factory=list)
    """Other sites and new windows that the page tried to open."""
    warnings: list[str] = field(default_factory=list)
    tokens: int = 0


class _Goal(NamedTuple):
    centre: Point
    onto: str | None


class _GiveUp(Exception):
    """Says why another attempt is no use."""


@contextmanager
def open_page(editor: Editor, world: str, url: str, options: TabOptions) -> Iterator["Page"]:
    pages.refuse_a_place(editor.database, world)
    with _our_errors(), Tab(url, options, editor.database.settings.chromium) as tab:
        yield Page(editor, world, tab)


@contextmanager
def _our_errors() -> Iterator[None]:
    try:
        with as_bad_input():
            yield
    except BrowserFailed as error:
        raise Unavailable(str(error)) from error


class Page:
    """An open page, and the world that mirrors it. Positions are CSS pixels from the page's top left corner."""

    def __init__(self, editor: Editor, world: str, tab: Tab) -> None:
        self._editor, self._world, self._tab, self._run = editor, world, tab, uuid4().hex
        self._scene = Scene(editor.database, world)
        self._warnings: list[str] = []

    @_our_errors()
    def measure(self) -> Measured:
        return self._write(self._tab.measure())

    @_our_errors()
    def scroll_to(self, x: float, y: float) -> Measured:
        self._tab.scroll_to(*_checked((x, y)))
        return self.measure()

    @_our_errors()
    def click(
        self, description: str, *, expect: str | None = None, tolerance_px: float = 2, attempts: int = 3
    ) -> Acted:
        """Presses at most once, and only with the pointer on the thing. `expect` is a question to be yes after."""
        with self._task(tolerance_px, attempts) as (acted, consultation):
            for _ in range(attempts):
                element_id, reasoner = self._resolve(description, acted, consultation)
                self._record(acted, *self._try_click(self._brought_into_view(element_id), tolerance_px), reasoner)
                if acted.attempts[-1].pressed:
                    self._verify(acted, expect)
                    break
        return acted

    @_our_errors()
    def drag(
        self,
        description: str,
        *,
        to: Point | None = None,
        by: Point | None = None,
        onto: str | None = None,
        expect: str | None = None,
        tolerance_px: float = 2,
        attempts: int = 3,
    ) -> Acted:
        """Its centre should end at `to`, or moved `by` so much, or anywhere inside the thing described by `onto`."""
        if [to, by, onto].count(None) != 2:
            raise BadInput("A drag goes to a point, by a distance, or onto another element. Give one of them.")
        with self._task(tolerance_px, attempts) as (acted, consultation):
            element_id, reasoner = self._resolve(description, acted, consultation)
            target = None if onto is None else self._resolve(onto, acted, consultation)[0]
            x, y = self._brought_into_view(element_id).bounds.centre
            goal = _Goal(_checked(to or (x + (by or (0, 0))[0], y + (by or (0, 0))[1])), target)
            aims: list[Aim] = []
            for _ in range(attempts):
                if element_id not in self._elements:
                    element_id, reasoner = self._resolve(description, acted, consultation)
                element = self._brought_into_view(element_id)
                goal = self._where_now(goal)
                aim, is_advised = self._next_aim(description, goal, aims, acted, consultation)
                tried = self._try_drag(element, goal, aim, tolerance_px)
                self._record(acted, *tried, "model" if is_advised else reasoner)
                aims += [Aim(element.bounds.centre, aim)] * acted.attempts[-1].pressed
                last = acted.attempts[-1]
                if is_advised and last.pressed and last.deviation_px is not None:
                    consultation.observer.note(consultation.last_model, "deviation_px", last.deviation_px)
                # A thing that is dropped in a bin has no position left, so only `expect` can say that it went well.
                has_vanished = last.pressed and last.actual is None
                if last.hit or (has_vanished and expect):
                    self._verify(acted, expect)
                if last.hit or has_vanished:
                    break
        return acted

    @property
    def _elements(self) -> dict[str, Element]:
        return self._snapshot.elements

    @contextmanager
    def _task(self, tolerance_px: float, attempts: int) -> Iterator[tuple[Acted, Consultation]]:
        if not (0 <= tolerance_px < math.inf and 1 <= attempts <= MOST_ATTEMPTS):
            raise BadInput(f"A tolerance is 0 px or more, and there are 1 to {MOST_ATTEMPTS} attempts.")
        acted, consultation = Acted(), Consultation(self._editor.database.settings, database=self._editor.database)
        self._warnings = []
        self.measure()
        self._tab.refused()
        try:
            yield acted, consultation
        except _GiveUp as why:
            if not acted.attempts:
                raise BadInput(f"{why} Nothing was done.") from None
            acted.reason = f"{acted.attempts[-1].detail} {why}"
        acted.refused, acted.url, acted.tokens = self._tab.refused(), self._snapshot.url, consultation.tokens
        acted.warnings = list(dict.fromkeys(self._warnings))
        if acted.refused:
            acted.succeeded = False
            acted.reason = f"It led to {acted.refused[0]}, which is another site or a new window, and was not opened."
        elif not acted.succeeded:
            acted.reason = acted.reason or acted.attempts[-1].detail

    def _write(self, snapshot: Snapshot) -> Measured:
        self._snapshot = snapshot
        self._warnings += snapshot.warnings
        return pages.write_snapshot(self._editor, self._world, snapshot, self._run)

    def _resolve(self, description: str, acted: Acted, consultation: Consultation) -> tuple[str, Reasoner]:
        """A model may say what the words mean. It may not choose among things that fit them equally."""
        answer = compute(self._scene, description, Context(), describing=True)
        if str(answer.answer) in self._elements and answer.confidence >= CONFIDENT:
            return str(answer.answer), "computed"
        if answer.answer is None and (advice := advice_on(consultation, description, self._snapshot, acted.attempts)):
            return advice.element, "model"
        raise _GiveUp(_unresolved(description, answer))

    def _brought_into_view(self, element_id: str) -> Element:
        element = self._elements[element_id]
        if not element.in_view or element.is_covered or not self._snapshot.viewport.holds(element.bounds.centre):
            self._tab.reveal(element_id)
            self.measure()
        return self._elements.get(element_id, element)

    def _in_viewport(self, point: Point) -> Point:
        return point[0] - self._snapshot.viewport.left, point[1] - self._snapshot.viewport.top

    def _approach(self, element: Element, tolerance_px: float) -> tuple[Element | None, str | None]:
        """Puts the pointer on it, and looks again, since hovering can move or cover it. Also gives any hindrance."""
        point = element.free_point
        if point is not None:
            self._tab.point_at(self._in_viewport(point))
            self._snapshot = self._tab.measure()
        now = self._elements.get(element.id)
        if now is None:
            return None, "It was gone when the pointer reached it."
        if now.attributes["disabled"]:
            return now, "It is disabled."
        if math.dist(now.bounds.centre, element.bounds.centre) > tolerance_px:
            return now, "It moved before it could be pressed."
        under = point and min(now.probes, key=lambda probe: math.dist(probe.at, point), default=None)
        if point is None or under is None or under.is_covered or not now.bounds.holds(point):
            return now, f"It is covered by {now.cover or 'something'}." if now.probes else "It cannot be reached."
        if now.attributes["inert"]:
            return now, "It takes no pointer, so a press would go to what lies beneath."
        return now, None if self._snapshot.viewport.holds(point) else "It cannot be brought into view."

    def _try_click(self, element: Element, tolerance_px: float) -> tuple[Element, dict[str, Any]]:
        now, hindrance = self._approach(element, tolerance_px)
        if hindrance is None:
            self._tab.press()
            self._tab.release()
        self.measure()
        return element, {
            "kind": "click", "expected": element.bounds.centre, "actual": now and now.bounds.centre,
            "hit": hindrance is None, "pressed": hindrance is None, "detail": hindrance or "It was under the pointer.",
        }  # fmt: skip

    def _try_drag(
        self, element: Element, goal: _Goal, aim: Point, tolerance_px: float
    ) -> tuple[Element, dict[str, Any]]:
        now, hindrance = self._approach(element, tolerance_px)
        if hindrance is None and (grip := element.free_point):
            (x, y), viewport = element.bounds.centre, self._snapshot.viewport
            release = (grip[0] + aim[0] - x, grip[1] + aim[1] - y)
            self._tab.press()
            if not viewport.holds(release):
                self._tab.point_at(self._in_viewport(grip), holding=True)
                self._tab.scroll_to(release[0] - viewport.width / 2, release[1] - viewport.height / 2)
                self._snapshot = self._tab.measure()
            self._tab.point_at(self._in_viewport(release), holding=True)
            self._tab.release()
        self.measure()
        now, target = self._elements.get(element.id), self._elements.get(goal.onto or "")
        actual = now and now.bounds.centre
        is_there = actual and (
            target.bounds.holds(actual) if target else math.dist(actual, goal.centre) <= tolerance_px
        )
        ending = f"It ended at {_place(actual)}" if actual else "It is no longer on the page"
        detail = hindrance or (f"{ending}." if is_there else f"{ending}, and was expected at {_place(goal.centre)}.")
        return element, {
            "kind": "drag", "expected": goal.centre, "actual": actual,
            "hit": bool(is_there) and hindrance is None, "pressed": hindrance is None, "detail": detail,
        }  # fmt: skip

    def _where_now(self, goal: _Goal) -> _Goal:
        if goal.onto is not None and goal.onto not in self._elements:
            raise _GiveUp(f"{goal.onto} is no longer on the page.")
        return goal._replace(centre=self._elements[goal.onto].bounds.centre) if goal.onto else goal

    def _next_aim(
        self, description: str, goal: _Goal, aims: list[Aim], acted: Acted, consultation: Consultation
    ) -> tuple[Point, bool]:
        """Where to let go next, and whether a model chose that."""
        if (aim := corrected_aim(goal.centre, aims, acted.attempts, may_aim_off=goal.onto is None)) is not None:
            return aim, False
        advice = advice_on(consultation, description, self._snapshot, acted.attempts, [each.to for each in aims])
        if advice and advice.aim and (goal.onto is None or self._elements[goal.onto].bounds.holds(advice.aim)):
            return advice.aim, True
        if (aim := way_back(aims, acted.attempts)) is not None:
            return aim, False
        raise _GiveUp("It snaps or is held, so no other aim would bring it nearer.")

    def _record(self, acted: Acted, element: Element, outcome: dict[str, Any], reasoner: Reasoner) -> None:
        expected, actual = (point and (round(point[0], 2), round(point[1], 2)) for point in map(outcome.pop, _POINTS))
        attempt = Attempt(
            element=element.id, expected=expected, actual=actual,
            deviation_px=actual and round(math.dist(expected, actual), 2), reasoned_by=reasoner,
            time=to_datetime(wall_clock_us()), screenshot=self._tab.screenshot(), **outcome,
        )  # fmt: skip
        pages.record_attempt(self._editor, self._world, attempt, element.label)
        acted.attempts.append(attempt)

    def _verify(self, acted: Acted, expect: str | None) -> None:
        answer = None if expect is None else compute(self._scene, expect, Context())
        acted.succeeded = answer is None or (answer.answer is True and answer.confidence >= CONFIDENT)
        if answer and not acted.succeeded:
            acted.reason = f'It was done, but the answer to "{expect}" is not a sure yes. It is: {answer.text}'


_POINTS = ("expected", "actual")


def _unresolved(description: str, answer: Answer) -> str:
    if answer.answer is None:
        return f'Cannot find "{description}", because {answer.evidence.reason}.'
    return f'It is not clear what "{description}" means. {" ".join(answer.evidence.notes)} Say more, or give its id.'


def _checked(point: Point) -> Point:
    if not all(abs(each) < 1e7 for each in point):
        raise BadInput("A position is two finite numbers of CSS pixels.")
    return float(point[0]), float(point[1])


def _place(point: Point) -> str:
    return f"({point[0]:.6g}, {point[1]:.6g}) px"
