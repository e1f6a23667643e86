"""Where each of one camera's images comes in time, going by their names."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePath

_NUMBERED = re.compile(r"(.*?)(\d{1,9})")


def frame_numbers(names: Sequence[str]) -> list[int]:
    """From 0. Names such as dock_7 and dock_9 are two frames apart; any others follow one another in natural order."""
    found = [match for name in names if (match := _NUMBERED.fullmatch(PurePath(name).stem))]
    numbers = [int(match[2]) for match in found]
    first = min(numbers, default=0)
    is_counted = len({match[1] for match in found}) == 1 and len(set(numbers)) == len(names)
    # Numbers that never come close, or fill all their digits, are dates, clock times or ids.
    if is_counted and max(numbers) < 10**8 and min((b - a for a, b in pairwise(sorted(numbers))), default=1) < 1000:
        return [number - first for number in numbers]
    order = sorted(range(len(names)), key=lambda index: re.sub(r"\d+", lambda run: run[0].zfill(30), names[index]))
    places = {index: place for place, index in enumerate(order)}
    return [places[index] for index in range(len(names))]
