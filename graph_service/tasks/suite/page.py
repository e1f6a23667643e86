"""A page of buttons, and questions on its layout."""

import math
from collections.abc import Sequence
from random import Random

from graph_service.tasks.suite.cases import Button, Case

COLUMNS, ROWS, CELL_WIDTH, CELL_HEIGHT = 4, 4, 320, 180
_WORDS = (
    "save", "cancel", "print", "share", "export", "search", "upload", "delete",
    "undo", "help", "login", "refresh", "archive", "rename", "publish", "reply",
)  # fmt: skip


def lay_out(chance: Random) -> list[Button]:
    """One in each cell of a grid, so none overlap, and each covers its cell's middle, so rows and columns are plain."""
    buttons = []
    for place, word in enumerate(chance.sample(_WORDS, COLUMNS * ROWS)):
        width, height = chance.randrange(80, 260, 2), chance.randrange(32, 90, 2)
        left = place % COLUMNS * CELL_WIDTH + (CELL_WIDTH - width) // 2 + chance.randint(-20, 20)
        top = place // COLUMNS * CELL_HEIGHT + (CELL_HEIGHT - height) // 2 + chance.randint(-8, 8)
        buttons.append(Button(f"button-{word}", left, top, width, height))
    return buttons


def page_layout(chance: Random, buttons: Sequence[Button], form: int) -> Case | None:
    a, b = chance.sample(buttons, 2)
    across = max(a.left - b.left - b.width, b.left - a.left - a.width, 0)
    down = max(a.top - b.top - b.height, b.top - a.top - a.height, 0)
    if form % 4 == 0:
        return Case(f"How far is {a.id} from {b.id}, in pixels?", round(math.hypot(across, down), 3))
    if form % 4 == 1:
        return None if across else Case(f"Is {a.id} above {b.id}?", a.top < b.top)
    if form % 4 == 2:
        return None if down else Case(f"Is {a.id} to the left of {b.id}?", a.left < b.left)
    # Widths are even and the limit odd, so none is on it.
    limit = chance.randrange(81, 260, 2)
    return Case(f"How many buttons are wider than {limit} px?", sum(each.width > limit for each in buttons))
