"""Finds the turn and shift that lay a scan's still things onto those already known. Pure."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from graph_service.scene.pose import Motion
from perception.observation import Vector

FEWEST_LANDMARKS = 3

_TOLERANCE_M = 0.3
_DISTINCT_M = 0.5
_MOST_SCORED = 300
_ANCHORS = 24
_PLACES_FOR_AN_ANCHOR = 60
_REFINED = 40
# Keys are a fourth coordinate, so far apart that one search finds the nearest thing of the same key.
_KEY_SPACING = 1e9

Floats = NDArray[np.float64]


class Landmark(NamedTuple):
    key: str
    """What two sightings of one thing share: its id where that is known, and otherwise its kind."""
    centre: Vector
    size: Vector


@dataclass(frozen=True)
class Fit:
    motion: Motion
    residual_m: float
    """The root mean square distance between the matched things."""
    matched: int
    landmarks: int
    rival: "Fit | None" = None
    """Another motion that fits about as well."""


class Aligner:
    def __init__(self, scan: Sequence[Landmark], known: Sequence[Landmark]) -> None:
        counts = Counter(landmark.key for landmark in known)
        codes = {key: float(code) for code, key in enumerate(counts)}
        distinct = {(each.key, *(round(value / _TOLERANCE_M) for value in each.centre)): each for each in scan}
        # Rare things pin a scan down best, so they come first and are never left out of the sample.
        usable = sorted((each for each in distinct.values() if each.key in codes), key=lambda each: counts[each.key])
        rare, common = usable[: _MOST_SCORED // 3], usable[_MOST_SCORED // 3 :]
        sample = rare + common[:: len(common) // (_MOST_SCORED - _MOST_SCORED // 3) + 1]
        self.landmarks = len(sample)
        self._scan, self._scan_sizes = _arrays(sample, codes)
        self._known, self._known_sizes = _arrays(known, codes)
        self._tree = KDTree(self._known)

    def matched_as_it_lies(self) -> int:
        return self._fit(Motion(0.0, (0.0, 0.0, 0.0))).matched if self.landmarks else 0

    def best_fit(self) -> Fit | None:
        """None where fewer than three things can be laid onto known ones."""
        guesses = sorted(map(self._fit, self._guesses()), key=lambda fit: -fit.matched)
        distinct: list[Fit] = []
        for guess in guesses:
            if guess.matched >= FEWEST_LANDMARKS - 1 and len(distinct) < _REFINED and self._is_new(guess, distinct):
                distinct.append(guess)
        refined = (self._refined(self._refined(fit)) for fit in distinct)
        fits = sorted(refined, key=lambda fit: (-fit.matched, fit.residual_m))
        if not fits or fits[0].matched < FEWEST_LANDMARKS:
            return None
        best = fits[0]
        rival = next((fit for fit in fits[1:] if self._is_new(fit, [best])), None)
        if rival is None or self._outdoes(best, rival):
            return best
        return Fit(best.motion, best.residual_m, best.matched, best.landmarks, rival)

    def _outdoes(self, best: Fit, rival: Fit) -> bool:
        """In rows of like racks, a fit one bay over matches nearly as many; what it cannot explain tells them apart."""
        left_by_best, left_by_rival = self.landmarks - best.matched, self.landmarks - rival.matched
        return (
            rival.matched < FEWEST_LANDMARKS
            or 2 * rival.matched <= best.matched
            or left_by_rival >= 2 * left_by_best + 2
        )

    def _guesses(self) -> Iterator[Motion]:
        """Motions that lay some pair of the scan's things onto a known pair the same distance apart."""
        yield Motion(0.0, (0.0, 0.0, 0.0))
        anchors = self._scan[:_ANCHORS]
        for first, anchor in enumerate(anchors):
            spans = np.linalg.norm(self._scan[:, :2] - anchor[:2], axis=1)
            # A partner should be far enough to fix the turn, and near enough to have been seen with it.
            partners = np.flatnonzero((spans > 1) & (spans < max(15, 2 * np.median(spans))))
            if len(partners) == 0:
                continue
            second = partners[first % min(len(partners), 5)]
            partner, places = self._scan[second], self._alike(first)
            places = places[np.argsort(np.linalg.norm(places[:, :3] - anchor[:3], axis=1))[:_PLACES_FOR_AN_ANCHOR]]
            partner_places = self._alike(second)
            for place in places:
                steps = partner_places[:, :3] - place[:3]
                error = np.hypot(np.hypot(*steps[:, :2].T) - spans[second], steps[:, 2] - (partner[2] - anchor[2]))
                for index in np.argsort(error)[:6]:
                    if error[index] < _TOLERANCE_M:
                        yield _motion_between(np.array([anchor, partner]), np.array([place, partner_places[index]]))

    def _alike(self, index: int) -> Floats:
        same_key = self._known[:, 3] == self._scan[index, 3]
        alike: Floats = self._known[same_key & _like_size(self._known_sizes, self._scan_sizes[index])]
        return alike

    def _pairs(self, motion: Motion) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
        found = self._tree.query(_moved(self._scan, motion), distance_upper_bound=_TOLERANCE_M)
        distances, nearest = np.ravel(found[0]), np.ravel(found[1])
        rows = np.flatnonzero(np.isfinite(distances))
        rows = rows[_like_size(self._known_sizes[nearest[rows]], self._scan_sizes[rows])]
        return rows, nearest[rows], distances[rows]

    def _fit(self, motion: Motion) -> Fit:
        _, known, distances = self._pairs(motion)
        residual_m = float(np.sqrt(np.mean(distances**2))) if len(known) else math.inf
        return Fit(motion, residual_m, len(set(known.tolist())), self.landmarks)

    def _refined(self, fit: Fit) -> Fit:
        rows, known, _ = self._pairs(fit.motion)
        return self._fit(_motion_between(self._scan[rows], self._known[known])) if len(rows) >= 2 else fit

    def _is_new(self, fit: Fit, others: Sequence[Fit]) -> bool:
        here = _moved(self._scan[:_ANCHORS], fit.motion)
        apart = (np.linalg.norm(here - _moved(self._scan[:_ANCHORS], other.motion), axis=1).mean() for other in others)
        return all(distance > _DISTINCT_M for distance in apart)


def _arrays(landmarks: Sequence[Landmark], codes: dict[str, float]) -> tuple[Floats, Floats]:
    points = np.array([(*each.centre, codes[each.key] * _KEY_SPACING) for each in landmarks]).reshape(-1, 4)
    return points, np.sort(np.array([each.size for each in landmarks]).reshape(-1, 3), axis=1)


def _like_size(sizes: Floats, others: Floats) -> NDArray[np.bool_]:
    unstated = (sizes[..., 2] == 0) | (others[..., 2] == 0)
    alike: NDArray[np.bool_] = unstated | (np.abs(sizes - others).max(axis=-1) < _TOLERANCE_M + 0.25 * others[..., 2])
    return alike


def _moved(points: Floats, motion: Motion) -> Floats:
    cosine, sine = math.cos(math.radians(motion.yaw_deg)), math.sin(math.radians(motion.yaw_deg))
    moved: Floats = points + np.array([*motion.translation, 0.0])
    moved[:, :2] = points[:, :2] @ np.array([[cosine, sine], [-sine, cosine]]) + motion.translation[:2]
    return moved


def _motion_between(start: Floats, end: Floats) -> Motion:
    """The least-squares turn about the vertical, and shift."""
    start_mean, end_mean = start[:, :3].mean(axis=0), end[:, :3].mean(axis=0)
    spread = (start[:, :2] - start_mean[:2]).T @ (end[:, :2] - end_mean[:2])
    yaw_deg = math.degrees(math.atan2(spread[0, 1] - spread[1, 0], spread[0, 0] + spread[1, 1]))
    return Motion.taking(tuple(start_mean.tolist()), tuple(end_mean.tolist()), yaw_deg)
