"""The suite of a seed."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import Any

from graph_service.errors import BadInput
from graph_service.tasks.suite import page, place
from graph_service.tasks.suite.cases import Case, Suite

CATEGORIES = ("coordinate transforms", "relative direction", "page layout", "tool use")
MOST_QUESTIONS = 150
"""Of a category. The page does not allow many more that differ."""


def generate(seed: int, questions: int) -> Suite:
    """Each category draws by itself, so a longer suite begins each with the same questions."""
    if not 1 <= questions <= MOST_QUESTIONS:
        raise BadInput(f"A suite has 1 to {MOST_QUESTIONS} questions of each category.")
    things, buttons = place.scatter(Random(f"{seed} place")), page.lay_out(Random(f"{seed} page"))
    transforms, directions, layouts, tools = (Random(f"{seed} {category}") for category in CATEGORIES)
    draws = (
        partial(place.coordinate_transform, transforms, things),
        partial(place.relative_direction, directions, things),
        partial(page.page_layout, layouts, buttons),
        partial(place.tool_use, tools, things),
    )
    lines = [
        _line(category, case)
        for category, draw in zip(CATEGORIES, draws, strict=True)
        for case in _distinct(draw, questions)
    ]
    return Suite(things, buttons, lines)


def _distinct(draw: Callable[[int], Case | None], count: int) -> Iterator[Case]:
    """The forms take turns. One that keeps drawing unclear or repeated questions gives way to the next."""
    seen: set[str] = set()
    form = 0
    while len(seen) < count:
        drawn = (draw(form) for _ in range(200))
        if case := next((each for each in drawn if each and each.question not in seen), None):
            seen.add(case.question)
            yield case
        form += 1


def _line(category: str, case: Case) -> dict[str, Any]:
    return {
        "kind": category,
        "world": "page" if category == "page layout" else "place",
        "scorer": "numerical" if isinstance(case.answer, float) else "exact",
        **case._asdict(),
    }
