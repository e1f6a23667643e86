"""Follows things from frame to frame on the floor plan, where cameras that move or overlap all agree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from perception.observation import AttributeValue
from perception.vision.camera import Array
from perception.vision.detection import may_be_confused
from perception.vision.fusion import mahalanobis, spread_of
from perception.vision.observer import DESCRIBE_EVERY_US, Sighting
from perception.vision.video import US_PER_S

_GATE = 11.8
"""Chi-squared with two degrees of freedom, 997 times in 1,000."""
_NEVER = 1e6
_MOVER_MEMORY_S, _MOVER_MEMORY_STEPS, _STILL_MEMORY_S = 2.0, 3, 120.0
_SURE_SCORE = 0.97
_SPEED_SHARE, _ACCELERATION_SHARE = 0.5, 0.25
"""One standard deviation of a new thing's speed, and of its change in a second, as shares of its top speed."""


@dataclass
class _Track:
    number: int
    label: str
    top_speed: float
    state: Array
    """x, y and their velocities."""
    covariance: Array
    seen_us: int
    sightings: int = 1
    missed: int = 0
    attributes: dict[str, AttributeValue | None] = field(default_factory=dict)
    read_us: int = 0

    def predicted(self, time_us: int) -> tuple[Array, Array]:
        seconds = (time_us - self.seen_us) / US_PER_S
        motion = np.kron([[1, seconds], [0, 1]], np.eye(2))
        wander = np.kron([[seconds**3 / 3, seconds**2 / 2], [seconds**2 / 2, seconds]], np.eye(2))
        noise = wander * (_ACCELERATION_SHARE * self.top_speed) ** 2
        return motion @ self.state, motion @ self.covariance @ motion.T + noise

    def update(self, sighting: Sighting, time_us: int) -> None:
        state, covariance = self.predicted(time_us)
        gain = covariance[:, :2] @ np.linalg.inv(covariance[:2, :2] + spread_of(sighting)[:2, :2])
        self.state = state + gain @ (sighting.lifted.centre[:2] - state[:2])
        self.covariance = covariance - gain @ covariance[:2]
        self.seen_us, self.sightings, self.missed = time_us, self.sightings + 1, 0

    def is_remembered(self, time_us: int) -> bool:
        seconds = (time_us - self.seen_us) / US_PER_S
        if not self.top_speed:
            return seconds <= _STILL_MEMORY_S or self.missed < _MOVER_MEMORY_STEPS
        return seconds <= _MOVER_MEMORY_S or (self.missed < _MOVER_MEMORY_STEPS and seconds <= 5 * _MOVER_MEMORY_S)


class Tracker:
    def __init__(self, top_speed_of: Callable[[str], float]) -> None:
        self._top_speed_of = top_speed_of
        self._tracks: list[_Track] = []
        self._count = 0

    def follow(self, sightings: Sequence[Sighting], time_us: int) -> list[tuple[str, Sighting]]:
        """Each with its track's id. A doubtful still thing waits for a second sighting, as it would stay for good."""
        self._tracks = [track for track in self._tracks if track.is_remembered(time_us)]
        matched = self._match(sightings, time_us)
        for track in self._tracks:
            track.missed += 1
        followed = []
        for place, sighting in enumerate(sightings):
            if track_seen := matched.get(place):
                track_seen.update(sighting, time_us)
            track = track_seen or self._begin(sighting, time_us)
            if sighting.attributes or time_us - track.read_us > 1.5 * DESCRIBE_EVERY_US:
                track.attributes, track.read_us = sighting.attributes, time_us
            if track.top_speed or track.sightings > 1 or (sighting.score or 1) >= _SURE_SCORE:
                followed.append((str(track.number), sighting._replace(label=track.label, attributes=track.attributes)))
        return followed

    def _match(self, sightings: Sequence[Sighting], time_us: int) -> dict[int, _Track]:
        from scipy.optimize import linear_sum_assignment

        if not sightings or not self._tracks:
            return {}
        states, covariances = map(np.array, zip(*(track.predicted(time_us) for track in self._tracks), strict=True))
        places = np.array([each.lifted.centre[:2] for each in sightings])
        spreads = np.array([spread_of(each)[:2, :2] for each in sightings])[:, None] + covariances[:, :2, :2]
        apart = mahalanobis(places[:, None] - states[:, :2], spreads)
        may_be = np.array([[may_be_confused(each.label, track.label) for track in self._tracks] for each in sightings])
        # By likelihood, or a vague track would take sightings from a sharp one.
        costs = np.where(may_be & (apart <= _GATE), apart + np.linalg.slogdet(spreads)[1], _NEVER)
        unmatched = _GATE + np.linalg.slogdet(spreads)[1].max(axis=1, keepdims=True) + np.zeros(len(sightings))
        rows, columns = linear_sum_assignment(np.hstack([costs, unmatched]))
        return {int(row): self._tracks[at] for row, at in zip(rows, columns, strict=True) if at < len(self._tracks)}

    def _begin(self, sighting: Sighting, time_us: int) -> _Track:
        self._count += 1
        top_speed = self._top_speed_of(sighting.label)
        covariance = np.eye(4) * (_SPEED_SHARE * top_speed) ** 2
        covariance[:2, :2] = spread_of(sighting)[:2, :2]
        state = np.array([*sighting.lifted.centre[:2], 0, 0])
        self._tracks.append(_Track(self._count, sighting.label, top_speed, state, covariance, time_us))
        return self._tracks[-1]
