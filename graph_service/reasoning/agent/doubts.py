"""How far an answer can be trusted, given what it rests on. The figures are judgements, and were not fitted."""

from dataclasses import dataclass, field

AT_BEST = 0.8
FROM_SENSORS = 0.7
FROM_A_DETECTOR = 0.65
JUDGED_BY_EYE = 0.55
ESTIMATED = 0.5
PARTLY_KNOWN = 0.4
GUESSED = 0.2


@dataclass
class Grounds:
    """What the tools have been used for so far."""

    doubts: dict[str, float] = field(default_factory=dict)
    """Each note, with the most confidence that it allows."""
    has_measured: bool = False
    has_metres: bool = False
    has_pixels: bool = False
    entities: dict[str, None] = field(default_factory=dict)
