"""How large things usually are, and how much they vary: what turns a height in pixels into a distance."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from perception.observation import Vector


class UsualSize(NamedTuple):
    size: Vector
    """Length, width and height, in metres."""
    spread: Vector = (0.2, 0.2, 0.2)
    """One standard deviation of each, as a share of it."""
    on_floor: float = 0.9
    """How often it stands on the floor, and not on a shelf, a table or a wall."""
    is_round: bool = False
    """Seen from above."""


Sizes = Callable[[str], UsualSize | None]


def _standing(length: float, width: float, height: float, spread: float = 0.2, on_floor: float = 0.95) -> UsualSize:
    return UsualSize((length, width, height), (spread, spread, spread), on_floor)


def _loose(length: float, width: float, height: float, spread: float = 0.3) -> UsualSize:
    return _standing(length, width, height, spread, on_floor=0.1)


# Round figures. They cover every label that a COCO detector can give, and a warehouse's usual things.
_USUAL = {
    "person": UsualSize((0.7, 0.6, 1.72), (0.3, 0.2, 0.06), 0.97, is_round=True),
    "child": UsualSize((0.4, 0.35, 1.2), (0.3, 0.25, 0.2), 0.95, is_round=True),
    "cyclist": UsualSize((1.75, 0.6, 1.75), (0.1, 0.2, 0.07), 0.98),
    "car": UsualSize((4.1, 1.65, 1.5), (0.11, 0.06, 0.075), 0.99),
    "van": UsualSize((4.8, 1.85, 2.05), (0.15, 0.08, 0.12), 0.98),
    "truck": UsualSize((8, 2.5, 3.3), (0.35, 0.12, 0.18), 0.98),
    "bus": UsualSize((12, 2.5, 3.2), (0.2, 0.06, 0.12), 0.98),
    "forklift": UsualSize((2.5, 1.2, 2.2), (0.25, 0.15, 0.15), 0.98),
    "pallet": UsualSize((1.2, 1.0, 0.15), (0.08, 0.12, 1.5), 0.7),
    "motorcycle": _standing(2.1, 0.8, 1.2, 0.15), "bicycle": _standing(1.75, 0.55, 1.05, 0.12),
    "train": _standing(40, 3, 4, 0.4), "airplane": _standing(35, 33, 11, 0.5, 0.6), "boat": _standing(7, 2.5, 2.5, 0.5),
    "traffic light": _loose(0.35, 0.35, 0.95), "stop sign": _loose(0.7, 0.1, 0.7, 0.2),
    "fire hydrant": _standing(0.35, 0.35, 0.75), "parking meter": _standing(0.3, 0.25, 1.0, 0.4, 0.5),
    "cone": _standing(0.35, 0.35, 0.7, 0.25), "bollard": _standing(0.15, 0.15, 1.0),
    "drum": UsualSize((0.58, 0.58, 0.88), (0.1, 0.1, 0.1), 0.8, is_round=True),
    "box": _standing(0.5, 0.4, 0.35, 0.45, 0.4), "cart": _standing(1.0, 0.6, 1.0, 0.25),
    "door": UsualSize((0.95, 0.1, 2.05), (0.25, 0.3, 0.06), 0.98),
    "exit": UsualSize((1.1, 0.1, 2.1), (0.35, 0.3, 0.08), 0.95),
    "dock door": _standing(2.7, 0.15, 3.0), "ladder": _standing(0.9, 0.5, 2.0, 0.35),
    "fire extinguisher": _standing(0.2, 0.17, 0.55, 0.2, 0.3), "hard hat": _loose(0.28, 0.22, 0.16, 0.12),
    "bird": _loose(0.25, 0.12, 0.18, 0.5), "cat": _standing(0.55, 0.18, 0.3, 0.25, 0.5),
    "dog": _standing(0.8, 0.28, 0.55, 0.35), "horse": _standing(2.3, 0.65, 1.9), "sheep": _standing(1.2, 0.5, 0.85),
    "cow": _standing(2.3, 0.8, 1.45), "elephant": _standing(4.5, 1.8, 2.8, 0.25), "bear": _standing(1.8, 0.7, 1.0, 0.3),
    "zebra": _standing(2.2, 0.6, 1.6), "giraffe": _standing(3, 0.9, 4.7),
    "backpack": _standing(0.32, 0.22, 0.45, 0.2, 0.3), "umbrella": _loose(1.0, 1.0, 0.45, 0.4),
    "handbag": _loose(0.33, 0.15, 0.3), "tie": _loose(0.08, 0.03, 0.45),
    "suitcase": _standing(0.45, 0.27, 0.65, 0.25, 0.8),
    "frisbee": _loose(0.26, 0.26, 0.08), "skis": _standing(1.65, 0.3, 0.15, 0.4, 0.7),
    "snowboard": _standing(1.5, 0.28, 0.15, 0.4, 0.7), "sports ball": _standing(0.18, 0.18, 0.18, 0.45, 0.5),
    "kite": _loose(1.2, 0.6, 0.9, 0.5), "baseball bat": _loose(0.6, 0.07, 0.5, 0.4),
    "baseball glove": _loose(0.25, 0.18, 0.25), "skateboard": _standing(0.8, 0.2, 0.13, 0.25, 0.7),
    "surfboard": _loose(2.0, 0.55, 0.3, 0.4), "tennis racket": _loose(0.5, 0.2, 0.45, 0.35),
    "bottle": _loose(0.075, 0.075, 0.24, 0.25), "wine glass": _loose(0.08, 0.08, 0.2, 0.2),
    "cup": _loose(0.1, 0.085, 0.1, 0.25), "bowl": _loose(0.17, 0.17, 0.07), "fork": _loose(0.19, 0.03, 0.03),
    "knife": _loose(0.23, 0.03, 0.03), "spoon": _loose(0.18, 0.04, 0.03), "banana": _loose(0.18, 0.08, 0.06),
    "apple": _loose(0.08, 0.08, 0.075, 0.15), "orange": _loose(0.075, 0.075, 0.075, 0.15),
    "sandwich": _loose(0.15, 0.1, 0.06), "broccoli": _loose(0.1, 0.08, 0.07, 0.5), "carrot": _loose(0.15, 0.03, 0.03),
    "hot dog": _loose(0.17, 0.06, 0.05), "pizza": _loose(0.3, 0.3, 0.03), "donut": _loose(0.09, 0.09, 0.035, 0.2),
    "cake": _loose(0.22, 0.22, 0.1, 0.4),
    "chair": UsualSize((0.52, 0.52, 0.88), (0.15, 0.15, 0.13), 0.97), "bench": _standing(1.6, 0.55, 0.75, 0.25),
    "sofa": _standing(2.0, 0.9, 0.85), "couch": _standing(2.0, 0.9, 0.85), "bed": _standing(2.05, 1.5, 0.75, 0.25),
    "table": UsualSize((1.5, 0.9, 0.75), (0.35, 0.25, 0.12), 0.98),
    "dining table": UsualSize((1.5, 0.9, 0.75), (0.35, 0.25, 0.12), 0.98),
    "desk": UsualSize((1.4, 0.7, 0.75), (0.25, 0.2, 0.08), 0.98),
    "plant": _standing(0.45, 0.45, 0.7, 0.5, 0.5), "potted plant": _standing(0.45, 0.45, 0.7, 0.5, 0.5),
    "toilet": _standing(0.68, 0.4, 0.75, 0.15), "trash can": _standing(0.4, 0.35, 0.6, 0.35),
    "tv": _loose(0.8, 0.12, 0.5, 0.4), "monitor": _loose(0.55, 0.15, 0.42, 0.2),
    "laptop": _loose(0.33, 0.25, 0.22, 0.15),
    "mouse": _loose(0.11, 0.06, 0.04, 0.15), "remote": _loose(0.17, 0.05, 0.03),
    "keyboard": _loose(0.42, 0.14, 0.03, 0.2),
    "cell phone": _loose(0.1, 0.05, 0.1, 0.35), "microwave": _loose(0.5, 0.38, 0.3, 0.15),
    "oven": _standing(0.65, 0.62, 0.85, 0.2, 0.7), "toaster": _loose(0.28, 0.18, 0.19, 0.2),
    "sink": _loose(0.55, 0.43, 0.18), "refrigerator": _standing(0.75, 0.7, 1.75, 0.18),
    "book": _loose(0.2, 0.08, 0.18, 0.4), "clock": _loose(0.3, 0.08, 0.3, 0.5), "vase": _loose(0.15, 0.15, 0.28, 0.45),
    "scissors": _loose(0.18, 0.07, 0.04), "teddy bear": _loose(0.25, 0.2, 0.33, 0.45),
    "hair drier": _loose(0.23, 0.09, 0.2), "toothbrush": _loose(0.12, 0.02, 0.12, 0.4),
}  # fmt: skip


def usual_size(label: str, stated: Vector | None = None, kinds: Sequence[str] = ()) -> UsualSize | None:
    """`stated` is the vocabulary's size for the label, which wins. `kinds` are what it is a kind of, nearest first."""
    known = next((_USUAL[name] for name in (label.lower().replace("_", " "), *kinds) if name in _USUAL), None)
    if stated is None:
        return known
    return UsualSize(stated) if known is None else known._replace(size=stated)
