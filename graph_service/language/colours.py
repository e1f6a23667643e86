"""How well a stored colour, a name or #rrggbb, fits a colour word."""

import math
import re
from functools import lru_cache

from graph_service.language.thing import Thing

Lab = tuple[float, float, float]

COLOUR_ATTRIBUTES = ("color", "colour")
# As they come out in scans and photographs, which is duller than on a chart.
_TYPICAL = {
    "black": "#202020", "white": "#e0e0dc", "grey": "#808080", "red": "#a03030", "orange": "#d07830",
    "yellow": "#d0c050", "green": "#488048", "blue": "#405890", "purple": "#684080", "pink": "#d890a0",
    "brown": "#684830", "beige": "#c0ac88",
}  # fmt: skip
OTHER_NAMES = {
    "gray": "grey", "silver": "grey", "tan": "beige", "cream": "beige", "gold": "yellow", "golden": "yellow",
    "maroon": "red", "burgundy": "red", "navy": "blue", "teal": "blue", "turquoise": "blue", "cyan": "blue",
    "violet": "purple", "darker": "dark", "darkest": "dark", "lighter": "pale", "lightest": "pale", "bright": "pale",
    "light colored": "pale", "light coloured": "pale",
}  # fmt: skip
NAMES = (*_TYPICAL, "dark", "pale")
_HEX = re.compile(r"#[0-9a-f]{6}")
_SPREAD = 12.0


def stated_colour(thing: Thing) -> str | None:
    stated = (thing.entity.attributes.get(name) for name in COLOUR_ATTRIBUTES)
    return next((value.lower() for value in stated if isinstance(value, str)), None)


def colour_name(thing: Thing) -> str | None:
    stated = stated_colour(thing)
    if stated is None or not _HEX.fullmatch(stated):
        return stated
    return min(_TYPICAL, key=lambda name: math.dist(_lab(stated), _lab(_TYPICAL[name])))


def is_measured(thing: Thing) -> bool:
    return bool(_HEX.fullmatch(stated_colour(thing) or ""))


def fit(thing: Thing, word: str) -> float | None:
    """0 to 1, or None where the thing has no colour."""
    stated = stated_colour(thing)
    if stated is None:
        return None
    if not _HEX.fullmatch(stated):
        return float(any(word in (part, OTHER_NAMES.get(part)) for part in [stated, *re.split(r"[\s_-]+", stated)]))
    lab = _lab(stated)
    if word in ("dark", "pale"):
        return 1 / (1 + math.exp((lab[0] - 50) / (8 if word == "dark" else -8)))
    likeness = {name: math.exp(-((math.dist(lab, _lab(each)) / _SPREAD) ** 2) / 2) for name, each in _TYPICAL.items()}
    return likeness.get(word, 0.0) / sum(likeness.values())


def leaning(thing: Thing, word: str) -> tuple[float, float]:
    """How far its lightness, and its hue, lean towards the word. Light varies by room, so compare with peers."""
    stated = stated_colour(thing)
    if stated is None or not _HEX.fullmatch(stated):
        return 0.0, 0.0
    lightness, a, b = _lab(stated)
    if word in ("black", "dark", "white", "pale"):
        return lightness / (20 if word in ("white", "pale") else -20), -math.hypot(a, b) / 25
    if word not in _TYPICAL or word == "grey":
        return -abs(lightness - 50) / 40, -math.hypot(a, b) / 10
    typical, typical_a, typical_b = _lab(_TYPICAL[word])
    chroma = math.hypot(typical_a, typical_b)
    along, across = (a * typical_a + b * typical_b) / chroma, abs(a * typical_b - b * typical_a) / chroma
    return -abs(lightness - typical) / 60, (min(along, chroma) - 0.5 * across) / 8


@lru_cache(maxsize=4096)
def _lab(colour: str) -> Lab:
    """CIELAB from sRGB, under D65."""
    channels = (int(colour[place : place + 2], 16) / 255 for place in (1, 3, 5))
    red, green, blue = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels)
    x, y, z = (
        value ** (1 / 3) if value > 0.008856 else 7.787 * value + 16 / 116
        for value in (
            (0.4124 * red + 0.3576 * green + 0.1805 * blue) / 0.95047,
            0.2126 * red + 0.7152 * green + 0.0722 * blue,
            (0.0193 * red + 0.1192 * green + 0.9505 * blue) / 1.08883,
        )
    )
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)
