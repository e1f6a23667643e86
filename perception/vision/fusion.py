"""One thing from its sightings in several pictures of a scene that stands still."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from perception.observation import AttributeValue
from perception.vision.camera import Array, Camera
from perception.vision.detection import may_be_confused
from perception.vision.observer import Sighting

_GATE = 11.3
"""Chi-squared with three degrees of freedom, 99 times in 100."""
_JOINED_AT_ONCE = 300
_PART_OF_A_THING = 0.2
_RADIUS_PER_SIGMA = 2.2
_FEWEST_TO_OUTVOTE = 5
_LEAST_SHARE_SEEN = 0.25
_SMALLEST_PX = 30


class _Group(NamedTuple):
    thing: Sighting
    by_picture: dict[int, Sighting]


def fuse(pictures: Sequence[tuple[Camera, Sequence[Sighting]]]) -> list[Sighting]:
    """Two boxes in one picture are two things. One that most pictures of its place did not show is dropped."""
    singles = [_Group(each, {place: each}) for place, (_, seen) in enumerate(pictures) for each in seen]
    if len(pictures) < 2:
        return [each.thing for each in singles]
    groups: list[_Group] = []
    for start in range(0, len(singles), _JOINED_AT_ONCE):
        groups = _joined(groups + singles[start : start + _JOINED_AT_ONCE])
    cameras = [camera for camera, _ in pictures]
    return [thing for thing, group in groups if _is_borne_out(thing, group, cameras)]


def _joined(groups: list[_Group]) -> list[_Group]:
    """The nearest two first, until none are near."""
    centres = np.array([each.thing.lifted.centre for each in groups])
    spreads = np.array([spread_of(each.thing) for each in groups])

    def may_join(a: _Group, b: _Group) -> bool:
        are_apart = bool(b.by_picture) and a.by_picture.keys().isdisjoint(b.by_picture)
        return are_apart and may_be_confused(a.thing.label, b.thing.label)

    def costs_of(index: int) -> Array:
        apart = mahalanobis(centres - centres[index], spreads + spreads[index])
        near = [other for other in np.flatnonzero(apart <= _GATE) if may_join(groups[index], groups[other])]
        return np.where(np.isin(np.arange(len(groups)), near), apart, np.inf)

    costs = np.array([costs_of(index) for index in range(len(groups))])
    while np.isfinite(costs.min()):
        kept, other = divmod(int(costs.argmin()), len(costs))
        both = groups[kept].by_picture | groups[other].by_picture
        thing = combined(list(both.values()))
        groups[kept], groups[other] = _Group(thing, both), _Group(thing, {})
        centres[kept], spreads[kept] = thing.lifted.centre, spread_of(thing)
        costs[kept] = costs[:, kept] = costs_of(kept)
        costs[other] = costs[:, other] = np.inf
    return [each for each in groups if each.by_picture]


def combined(sightings: Sequence[Sighting]) -> Sighting:
    """By covariance intersection: views from two sides gain on one, and a view repeated gains nothing."""
    if len(sightings) == 1:
        return sightings[0]
    label = Counter(each.label for each in sorted(sightings, key=lambda each: -(each.score or 1))).most_common(1)[0][0]
    best = min((each for each in sightings if each.label == label), key=lambda each: each.lifted.uncertainty)
    centres = np.array([each.lifted.centre for each in sightings])
    informations = np.linalg.inv([spread_of(each) for each in sightings])
    weights = np.array([each.lifted.uncertainty**-2 * (1 if each.label == label else 0.1) for each in sightings])
    weights /= weights.sum()
    weighted = informations * weights[:, None, None]
    covariance = np.linalg.inv(weighted.sum(axis=0))
    centre = centres[0] + covariance @ np.einsum("nij,nj->i", weighted, centres - centres[0])
    # What the views disagree by, beyond what their own doubt allows, is doubt too.
    discord = max(1.0, float(weights @ mahalanobis(centres - centre, np.linalg.inv(informations))) / 3)
    x, y, z = centre.tolist()
    lifted = best.lifted._replace(
        centre=(x, y, z),
        covariance=covariance * discord,
        uncertainty=min(_RADIUS_PER_SIGMA * math.sqrt(np.trace(covariance)), best.lifted.uncertainty)
        * math.sqrt(discord),
    )
    scores = [each.score for each in sightings if each.score is not None]
    return Sighting(label, lifted, max(scores, default=None), best.camera, _agreed(sightings))


def spread_of(sighting: Sighting) -> Array:
    """How far another sighting of it may lie: each sees only a part of it."""
    return np.asarray(sighting.lifted.covariance + np.eye(3) * (_PART_OF_A_THING * max(sighting.lifted.size)) ** 2)


def mahalanobis(offsets: Array, covariances: Array) -> Array:
    """Squared."""
    return np.asarray(np.sum(offsets * np.linalg.solve(covariances, offsets[..., None])[..., 0], axis=-1))


def _agreed(sightings: Sequence[Sighting]) -> dict[str, AttributeValue | None]:
    """Where two views disagree, it is unknown."""
    names = dict.fromkeys(name for each in sightings for name in each.attributes)
    told = {name: {each.attributes.get(name) for each in sightings} - {None} for name in names}
    return {name: values.pop() if len(values) == 1 else None for name, values in told.items()}


def _is_borne_out(thing: Sighting, group: dict[int, Sighting], cameras: Sequence[Camera]) -> bool:
    def shows_its_place(camera: Camera) -> bool:
        pixel, depth = camera.project(thing.lifted.centre)
        is_inside = bool(((pixel >= 0) & (pixel <= (camera.size or np.inf))).all())
        return is_inside and bool(max(thing.lifted.size) * camera.fx >= _SMALLEST_PX * depth)

    chances = sum(place in group or shows_its_place(camera) for place, camera in enumerate(cameras))
    # Other cameras may have their view blocked, so only a camera's own further pictures can outvote it.
    is_one_camera = len({camera.name for camera in cameras}) == 1
    return not is_one_camera or chances < _FEWEST_TO_OUTVOTE or len(group) >= max(2, _LEAST_SHARE_SEEN * chances)
