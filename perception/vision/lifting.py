"""From a box in an image to a box in the world, with an honest uncertainty.

Each side of the image's box is a plane through the camera that touches the thing. For a given yaw that is linear in the
thing's centre and size, and so are its usual size, its standing on the floor and a measured range. So each yaw, under
each account of the thing (whole, partly hidden, oddly sized, off the floor), is a small least-squares problem. The fits
are weighed by their evidence, and the uncertainty is the radius that holds 95% of the mixture.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from perception.geometry import yaw_quaternion
from perception.observation import AttributeValue, Observation, Vector
from perception.vision.camera import Array, Camera
from perception.vision.sizes import UsualSize

PixelBox = tuple[float, float, float, float]
"""Left, top, right and bottom, in the image as it was taken, distortion and all."""

FARTHEST_M = 300.0


class Surface(NamedTuple):
    """The nearest face of a thing, as depth or lidar measured it."""

    direction: Vector
    """A unit vector in the world, from the camera."""
    distance_m: float
    doubt_m: float
    """One standard deviation."""
    means: str


class Lifted(NamedTuple):
    centre: Vector
    size: Vector
    yaw_deg: float
    uncertainty: float
    """The true centre is within this many metres, 95 times in 100."""
    means: str
    """What gave the scale, such as "floor and size"."""
    covariance: Array
    """Of the centre. From one camera the doubt lies nearly all along the ray."""

    def observation(
        self,
        label: str,
        *,
        time_us: int | None = None,
        track_id: str | None = None,
        confidence: float | None = None,
        attributes: Mapping[str, AttributeValue | None] | None = None,
    ) -> Observation:
        x, y, z = (round(value, 4) for value in self.centre)
        length, width, height = (round(value, 4) for value in self.size)
        return Observation(
            label, x, y, z, (length, width, height), yaw_quaternion(self.yaw_deg), None, None, track_id, time_us, None,
            confidence, round(self.uncertainty, 4), {**(attributes or {}), "lifted_by": self.means},
        )  # fmt: skip


class Drawing(NamedTuple):
    """How boxes were drawn round things."""

    roundness: float
    """The p of the p-norm that gives a thing's outline: 1 is a brick, and 2 an egg."""
    edge_px: float
    edge_share: float
    """With `edge_px`, one standard deviation of a side's place, as a share of the box."""


WHOLE = Drawing(1.0, 0.7, 0.012)
"""Round all of the thing, corners included, as labels and trackers' files have them."""
DETECTED = Drawing(1.2, 1.2, 0.025)
"""Tight round what a detector could see, which is rounder than a box."""


class _Account(NamedTuple):
    chance: float
    height_spread: float = 0.0
    """At least this much."""
    slope: float = 1.0
    """Times the camera's doubt about the floor."""
    hidden_below: bool = False
    hidden_aside: bool = False
    raised: bool = False


_ACCOUNTS = (
    _Account(0.83),
    _Account(0.1, slope=3.0),
    _Account(0.02, height_spread=0.3),
    _Account(0.02, hidden_below=True),
    _Account(0.03, hidden_aside=True),
    _Account(1.0, raised=True),
)
_YAWS = np.radians(np.arange(0, 180, 15))
# Streets, aisles and rooms run along the axes that people choose for them.
_YAW_CHANCES = np.where(np.arange(len(_YAWS)) % 6 == 0, 4.0, 1.0)
_ANY_SIZE = UsualSize((1.0, 1.0, 1.0), (0.6, 0.6, 0.6), 0.9)
_SIZE_CORRELATION = 0.2
_BORDER_SHARE = 0.004
_FLOOR_M = 0.06
_RAISED_M = 1.2
_LEAST_SHARE_UNSIZED = 0.25
_BOXES_AT_ONCE = 256
_DRAWS = np.random.default_rng(0).standard_normal((24, 3))
_DRAWS = np.concatenate([_DRAWS, -_DRAWS]) @ np.linalg.inv(np.linalg.cholesky(_DRAWS.T @ _DRAWS / len(_DRAWS))).T


def lift_boxes(
    camera: Camera,
    boxes: Sequence[PixelBox],
    sizes: Sequence[UsualSize | None],
    surfaces: Sequence[Surface | None] | None = None,
    drawing: Drawing = WHOLE,
) -> list[Lifted | None]:
    """None for a box that nothing gives a scale: no usual size, no measured surface, and no foot on the floor."""
    surfaces = surfaces or [None] * len(boxes)
    lifted: list[Lifted | None] = [None] * len(boxes)
    priors = [_prior(camera, *each) for each in zip(boxes, sizes, surfaces, strict=True)]
    usable = [(index, prior) for index, prior in enumerate(priors) if prior is not None]
    for start in range(0, len(usable), _BOXES_AT_ONCE):
        indexes, chosen = zip(*usable[start : start + _BOXES_AT_ONCE], strict=True)
        corners = np.array([boxes[index] for index in indexes], dtype=float)
        fits = _Fits(camera, corners, chosen, [surfaces[index] for index in indexes], drawing)
        for row, index in enumerate(indexes):
            lifted[index] = _summary(camera, fits, row, sizes[index], surfaces[index])
    return lifted


def _prior(camera: Camera, box: PixelBox, usual: UsualSize | None, surface: Surface | None) -> UsualSize | None:
    """A thing of no usual size is taken to be about as large as it looks, and as deep as it is wide."""
    left, top, right, bottom = box
    if not (right > left and bottom > top and all(map(math.isfinite, box))):
        return None
    if usual is not None:
        return usual
    foot = camera.on_floor(((left + right) / 2, bottom))
    distance = surface.distance_m if surface else float(np.linalg.norm(foot - camera.position))
    if not distance < FARTHEST_M:
        return None
    width, height = distance * (right - left) / camera.fx, distance * (bottom - top) / camera.fy
    return _ANY_SIZE._replace(size=(width, min(width, height), height), on_floor=0.5 if surface else 1.0)


class _Fits:
    """Arrays run over box, account and yaw. The unknowns are the centre, from the camera, and the three sides."""

    def __init__(
        self,
        camera: Camera,
        boxes: Array,
        priors: Sequence[UsualSize],
        surfaces: Sequence[Surface | None],
        drawing: Drawing,
    ) -> None:
        self._camera, self._priors, self._roundness = camera, priors, drawing.roundness
        self._usual = np.array([prior.size for prior in priors])
        normals, angles = _edges(camera, boxes, drawing)
        self.is_valid = np.asarray(np.isfinite(normals).all(axis=(1, 2, 3)))
        edges = self._touching(np.nan_to_num(normals, nan=0.5))
        known, told, chances = self._beliefs()
        is_measured = np.array([surface is not None for surface in surfaces])[:, None, None]
        directions, near, doubts = (
            np.array([each[field] if each else blank for each in surfaces], dtype=float)
            for field, blank in enumerate(((1, 0, 0), 0, 1))
        )
        # What is hidden may be nearer than what was measured, as a chair's seat under a table is.
        unseen = np.array([[0.4 * each.hidden_below] for each in _ACCOUNTS]) * self._usual[:, 0, None, None]
        face_doubt = np.hypot(doubts[:, None, None], is_measured * unseen)
        faces = self._touching(directions[:, None, None])[..., 0, :] * (is_measured / face_doubt)[..., None]
        near = is_measured * (near[:, None, None] - unseen) / face_doubt

        apparent = np.hypot((boxes[:, 2] - boxes[:, 0]) / camera.fx, (boxes[:, 3] - boxes[:, 1]) / camera.fy)
        ranges = np.broadcast_to((np.linalg.norm(self._usual, axis=1) / apparent)[:, None, None], chances.shape)
        # An edge's error is an angle, so its weight depends on the range that is being found.
        for _ in range(3):
            floor, level, floor_doubt = self._floor(ranges)
            rows = np.concatenate(
                [edges / (angles[:, :, None, :] * ranges[..., None])[..., None], floor[..., None, :],
                 np.broadcast_to(faces[..., None, :], (*chances.shape, 1, 6)), known], axis=-2,
            )  # fmt: skip
            aims = np.concatenate(
                [
                    np.zeros((*chances.shape, 4)),
                    level[..., None],
                    np.broadcast_to(near, chances.shape)[..., None],
                    told,
                ],
                axis=-1,
            )
            precision = rows.swapaxes(-1, -2) @ rows + 1e-9 * np.eye(6)
            self.values = np.linalg.solve(precision, rows.swapaxes(-1, -2) @ aims[..., None])[..., 0]
            ranges = np.clip(np.linalg.norm(self.values[..., :3], axis=-1), 0.1, 10 * FARTHEST_M)
        self.covariances = np.linalg.inv(precision)[..., :3, :3]
        misfit = np.sum(((rows @ self.values[..., None])[..., 0] - aims) ** 2, axis=-1)
        evidence = np.log(chances / floor_doubt / face_doubt) - (misfit + np.linalg.slogdet(precision)[1]) / 2
        # Things are as likely at any order of distance, so that far fits gain nothing from the room out there.
        evidence -= np.log(angles).sum(axis=-1)[..., None] + 2 * np.log(ranges)
        is_ahead = self.values[..., :3] @ camera.rotation[:, 2] > 0
        evidence = np.where(is_ahead, evidence, -1e30)
        self.is_valid &= is_ahead.any(axis=(1, 2))
        weights = np.exp(evidence - evidence.max(axis=(1, 2), keepdims=True))
        self.weights = weights / weights.sum(axis=(1, 2), keepdims=True)

    def _touching(self, normals: Array) -> Array:
        """For planes (box, account, plane, 3) through the camera: rows for the gap from each to the thing."""
        x, y, z = np.moveaxis(normals[:, :, None], -1, 0)
        cos, sin = np.cos(_YAWS)[:, None], np.sin(_YAWS)[:, None]
        along = np.abs(np.stack(np.broadcast_arrays(x * cos + y * sin, y * cos - x * sin, z), axis=-1))
        reach = along * self._usual[:, None, None, None] + 1e-12
        rounded = np.linalg.norm(reach, ord=self._roundness, axis=-1)
        column = np.hypot(reach[..., 0], reach[..., 1]) ** 1.5 + reach[..., 2] ** 1.5
        is_round = np.array([prior.is_round for prior in self._priors])[:, None, None, None]
        share = np.where(is_round, column ** (1 / 1.5), rounded) / reach.sum(axis=-1)
        return np.concatenate(
            [np.broadcast_to(normals[:, :, None], along.shape), -along * share[..., None] / 2], axis=-1
        )

    def _beliefs(self) -> tuple[Array, Array, Array]:
        """Rows and aims for the usual size, and each fit's chance beforehand."""
        spreads = np.repeat(np.array([prior.spread for prior in self._priors])[:, None], len(_ACCOUNTS), axis=1)
        spreads[..., 2] = np.maximum(spreads[..., 2], [account.height_spread for account in _ACCOUNTS])
        doubts = spreads * self._usual[:, None]
        whitening = np.linalg.inv(np.linalg.cholesky(_SIZE_CORRELATION + (1 - _SIZE_CORRELATION) * np.eye(3)))
        shape = (len(self._priors), len(_ACCOUNTS), len(_YAWS))
        rows = np.zeros((*shape, 3, 6))
        rows[..., 3:] = (whitening / doubts[..., None, :])[:, :, None]
        on_floor = np.array([[prior.on_floor] for prior in self._priors]).clip(0.01, 1 - 1e-9)
        chances = np.where([each.raised for each in _ACCOUNTS], 1 - on_floor, on_floor * [e.chance for e in _ACCOUNTS])
        aims = (rows[..., 3:] @ self._usual[:, None, None, :, None])[..., 0]
        return rows, aims, (chances / doubts.prod(axis=-1))[..., None] * _YAW_CHANCES

    def _floor(self, ranges: Array) -> tuple[Array, Array, Array]:
        """The row, aim and doubt that put the thing's underside on the floor."""
        camera = self._camera
        raised = np.array([[_RAISED_M * account.raised] for account in _ACCOUNTS])
        slope = np.array([[account.slope] for account in _ACCOUNTS]) * math.radians(camera.floor_doubt_deg)
        doubt = np.sqrt(_FLOOR_M**2 + (slope * ranges) ** 2 + raised**2)
        if camera.floor_z is None:
            return np.zeros((*ranges.shape, 6)), np.zeros(ranges.shape), ranges
        return (
            np.array([0, 0, 1, 0, 0, -0.5]) / doubt[..., None],
            (camera.floor_z - camera.position[2] + raised) / doubt,
            doubt,
        )


def _edges(camera: Camera, boxes: Array, drawing: Drawing) -> tuple[Array, Array]:
    """For each box, account and side: the inward normal of the side's plane, and the doubt of its angle."""
    extents = np.tile(boxes[:, 2:] - boxes[:, :2], 2)[:, None]
    width, height = camera.size or (np.inf, np.inf)
    margin = max(2.0, _BORDER_SHARE * max(camera.size or (0,)))
    # A tracker's box that runs well past the border is whole; one that stops at it is cut off.
    is_cut = np.abs(boxes[:, None] - (0, 0, width, height)) <= margin
    hidden = np.array([(each.hidden_aside / 2, 0, each.hidden_aside / 2, each.hidden_below) for each in _ACCOUNTS])
    unseen = np.maximum(is_cut, hidden) * extents
    doubts_px = np.sqrt(drawing.edge_px**2 + (drawing.edge_share * extents) ** 2 + (0.4 * unseen) ** 2)
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    touched = np.stack([np.where(np.arange(2) == side % 2, boxes[:, side, None], middles) for side in range(4)], axis=1)
    outward = np.array([(-1.0, 0), (0, -1), (1, 0), (0, 1)])
    rays, beside, beyond = (camera.rays(touched + step)[:, None] for step in (0, outward @ ((0, 1), (-1, 0)), outward))
    moved = (beyond - rays) * 0.4 * unseen[..., None]
    normals = np.cross(rays + moved, beside - rays)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    middle = np.linalg.norm(rays.mean(axis=2, keepdims=True), axis=-1)
    per_pixel = np.abs(np.sum(normals * (beyond - rays), axis=-1)) / middle
    return normals @ camera.rotation.T, np.nan_to_num(doubts_px * per_pixel, nan=1.0) + 1e-9


def _summary(camera: Camera, fits: _Fits, row: int, usual: UsualSize | None, surface: Surface | None) -> Lifted | None:
    weights = fits.weights[row]
    likely = weights > 1e-4
    shares, values = weights[likely] / weights[likely].sum(), fits.values[row][likely]
    if not fits.is_valid[row]:
        return None
    scatter = _DRAWS @ np.linalg.cholesky(fits.covariances[row][likely]).swapaxes(1, 2)
    draws = (values[:, None, :3] + scatter).reshape(-1, 3)
    masses = np.repeat(shares, len(_DRAWS)) / len(_DRAWS)
    centre = masses @ draws
    # Towards the geometric median, so that an unlikely account widens the doubt and does not drag the answer.
    for _ in range(6):
        pull = masses / (np.linalg.norm(draws - centre, axis=1) + 1e-3)
        centre = pull @ draws / pull.sum()
    distance = float(np.linalg.norm(centre))
    if not distance < FARTHEST_M:
        return None
    offsets = draws - centre
    radius = float(np.quantile(np.linalg.norm(offsets, axis=1), 0.95, weights=masses, method="inverted_cdf"))
    if usual is None and surface is None:
        radius = max(radius, _LEAST_SHARE_UNSIZED * distance)  # nothing confirms that it stands on the floor
    lens = 2 * camera.focal_doubt * distance
    covariance = (offsets.T * masses) @ offsets + np.outer(centre, centre) * camera.focal_doubt**2
    yaw = int(np.argmax(weights.sum(axis=0)))
    sides = weights[:, yaw] @ fits.values[row][:, yaw, 3:] / weights[:, yaw].sum()
    length, width, height = np.maximum(sides, 0.3 * np.array(usual.size) if usual else 0.1 * sides.max()).tolist()
    x, y, z = (centre + camera.position).tolist()
    cues = [name for name, is_used in (("floor", camera.floor_z is not None), ("size", usual is not None)) if is_used]
    return Lifted(
        (x, y, z), (length, width, height), round(math.degrees(_YAWS[yaw]), 6),
        math.hypot(radius, lens, camera.position_doubt_m), surface.means if surface else " and ".join(cues),
        covariance + np.eye(3) * (camera.position_doubt_m / 2.5) ** 2,
    )  # fmt: skip
