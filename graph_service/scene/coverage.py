"""What a session looked at. A still thing that a look covered and did not see is absent."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import orjson

from graph_service.errors import BadInput, NotFound
from graph_service.scene.pose import Motion
from graph_service.scene.timeline import Belief
from perception.geometry import rotate
from perception.observation import MAX_COORDINATE_M, Quaternion, Vector

_ANY_HEIGHT = (-MAX_COORDINATE_M, MAX_COORDINATE_M)


@dataclass(frozen=True)
class Everything:
    def covers(self, centre: Vector, size: Vector, rotation: Quaternion) -> bool:
        return True

    def moved(self, motion: Motion) -> "Everything":
        return self

    def as_mapping(self) -> dict[str, Any]:
        return {"complete": True}


@dataclass(frozen=True)
class Region:
    """A polygon on the floor plan, with a range of heights. It covers a thing whose centre is inside."""

    polygon: tuple[tuple[float, float], ...]
    z: tuple[float, float] = _ANY_HEIGHT

    def covers(self, centre: Vector, size: Vector, rotation: Quaternion) -> bool:
        return self.z[0] <= centre[2] <= self.z[1] and self._contains(centre[0], centre[1])

    def moved(self, motion: Motion) -> "Region":
        lift = motion.translation[2]
        corners = tuple(motion.point((x, y, 0.0))[:2] for x, y in self.polygon)
        return Region(corners, (self.z[0] + lift, self.z[1] + lift))

    def bounds(self) -> tuple[Vector, Vector]:
        xs, ys = zip(*self.polygon, strict=True)
        return (min(xs), min(ys), self.z[0]), (max(xs), max(ys), self.z[1])

    def as_mapping(self) -> dict[str, Any]:
        return {"region": {"polygon": self.polygon} | ({} if self.z == _ANY_HEIGHT else {"z": self.z})}

    @cached_property
    def _contains(self) -> Callable[[float, float], bool]:
        import shapely

        shape = shapely.Polygon(self.polygon)
        shapely.prepare(shape)
        return lambda x, y: bool(shapely.intersects_xy(shape, x, y))


@dataclass(frozen=True)
class CameraView:
    """A camera's pyramid of view. It covers a thing that is wholly inside. Pitch is down from level."""

    position: Vector
    yaw_deg: float
    pitch_deg: float
    horizontal_fov_deg: float
    vertical_fov_deg: float
    range_m: float

    def covers(self, centre: Vector, size: Vector, rotation: Quaternion) -> bool:
        for signs in product((-0.5, 0.5), repeat=3):
            corner = rotate(rotation, (signs[0] * size[0], signs[1] * size[1], signs[2] * size[2]))
            if not self._sees(*(centre[i] + corner[i] - self.position[i] for i in range(3))):
                return False
        return True

    def moved(self, motion: Motion) -> "CameraView":
        return replace(self, position=motion.point(self.position), yaw_deg=self.yaw_deg + motion.yaw_deg)

    def bounds(self) -> tuple[Vector, Vector]:
        (x, y, z), reach = self.position, self.range_m
        return (x - reach, y - reach, z - reach), (x + reach, y + reach, z + reach)

    def widened(self) -> "CameraView":
        """To take in the centres of things that its edges cut through."""
        across, down = (min(each * 1.5, 178.0) for each in (self.horizontal_fov_deg, self.vertical_fov_deg))
        return replace(self, horizontal_fov_deg=across, vertical_fov_deg=down, range_m=max(self.range_m, 300.0))

    def as_mapping(self) -> dict[str, Any]:
        return {"camera": asdict(self)}

    def _sees(self, dx: float, dy: float, dz: float) -> bool:
        yaw, pitch = math.radians(self.yaw_deg), math.radians(self.pitch_deg)
        level_ahead, left = dx * math.cos(yaw) + dy * math.sin(yaw), dy * math.cos(yaw) - dx * math.sin(yaw)
        ahead = level_ahead * math.cos(pitch) - dz * math.sin(pitch)
        up = level_ahead * math.sin(pitch) + dz * math.cos(pitch)
        return (
            math.hypot(dx, dy, dz) <= self.range_m
            and abs(left) <= ahead * math.tan(math.radians(self.horizontal_fov_deg) / 2)
            and abs(up) <= ahead * math.tan(math.radians(self.vertical_fov_deg) / 2)
        )


@dataclass(frozen=True)
class Detected:
    """What a detector could have found from some cameras' views: only its labels, and nothing too small to make out."""

    views: tuple[CameraView, ...]
    labels: tuple[str, ...]
    cameras: tuple[str, ...]
    smallest_deg: float

    def covers(self, centre: Vector, size: Vector, rotation: Quaternion) -> bool:
        """Some part of it may have been in view."""
        return any(view.widened().covers(centre, (0.0, 0.0, 0.0), rotation) for view in self.views)

    def shows(self, view: CameraView, centre: Vector, size: Vector, rotation: Quaternion) -> bool:
        least_m = math.radians(self.smallest_deg) * math.dist(centre, view.position)
        return sorted(size)[1] >= least_m and view.covers(centre, size, rotation)

    def moved(self, motion: Motion) -> "Detected":
        return replace(self, views=tuple(view.moved(motion) for view in self.views))

    def bounds(self) -> tuple[Vector, Vector]:
        xs, ys, zs = zip(*(corner for view in self.views for corner in view.widened().bounds()), strict=True)
        return (min(xs), min(ys), min(zs)), (max(xs), max(ys), max(zs))

    def as_mapping(self) -> dict[str, Any]:
        return {"detected": asdict(self)}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Detected":
        views = tuple(_parse_camera(view) for view in stored["views"])
        return cls(views, tuple(stored["labels"]), tuple(stored["cameras"]), stored["smallest_deg"])


Coverage = Everything | Region | CameraView | Detected


@dataclass(frozen=True)
class Look:
    session: int
    from_us: int
    until_us: int
    coverage: Coverage
    unhidden: frozenset[str] | None = None
    """For a camera: the unseen entities to which it had a clear line of sight."""

    def misses(self, entity_id: str, belief: Belief) -> bool:
        return (
            belief.status == "present"
            and belief.seen_us < self.from_us
            and (belief.timed or belief.session != self.session)
            and (self.unhidden is None or entity_id in self.unhidden)
            and self.coverage.covers(belief.centre, belief.size, belief.rotation)
        )

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Look":
        unhidden = stored.get("unhidden")
        stated = orjson.loads(stored["coverage"])
        coverage = Detected.from_stored(stated["detected"]) if "detected" in stated else parse_coverage(stated)
        return cls(
            stored["session"],
            stored["from_us"],
            stored["until_us"],
            coverage,
            None if unhidden is None else frozenset(unhidden),
        )


def coverage_json(coverage: Coverage | None) -> str | None:
    return None if coverage is None else orjson.dumps(coverage.as_mapping()).decode()


def parse_coverage(stated: object) -> Coverage:
    if not isinstance(stated, Mapping) or len(stated) != 1:
        raise BadInput("coverage must have exactly one of `complete: true`, `region` and `camera`.")
    fields = _with_keys(stated, "coverage", required=(), optional=("complete", "region", "camera"))
    if "region" in fields:
        return _parse_region(fields["region"])
    if "camera" in fields:
        return _parse_camera(fields["camera"])
    if fields["complete"] is not True:
        raise BadInput("coverage.complete can only be true. Leave coverage out for a partial look.")
    return Everything()


def _parse_region(stated: object) -> Region:
    import shapely

    is_polygon = isinstance(stated, Mapping) and "polygon" in stated
    fields = _with_keys(stated, "coverage.region", required=("polygon",) if is_polygon else ("x", "y"), optional=("z",))
    if is_polygon:
        listed = fields["polygon"] if isinstance(fields["polygon"], list | tuple) else []
        corners = [_numbers(corner, 2, "each corner of coverage.region.polygon") for corner in listed]
    else:
        xs, ys = _numbers(fields["x"], 2, "coverage.region.x"), _numbers(fields["y"], 2, "coverage.region.y")
        corners = [[xs[0], ys[0]], [xs[1], ys[0]], [xs[1], ys[1]], [xs[0], ys[1]]]
    if len(corners) < 3 or not shapely.Polygon(corners).is_valid:
        raise BadInput("coverage.region must enclose an area, with three or more corners and no crossing sides.")
    low, high = sorted(_numbers(fields["z"], 2, "coverage.region.z")) if "z" in fields else _ANY_HEIGHT
    return Region(tuple((x, y) for x, y in corners), (low, high))


def _parse_camera(stated: object) -> CameraView:
    scalars = ("yaw_deg", "horizontal_fov_deg", "vertical_fov_deg", "range_m")
    fields = _with_keys(stated, "coverage.camera", required=("position", *scalars), optional=("pitch_deg",))
    x, y, z = _numbers(fields["position"], 3, "coverage.camera.position")
    values = {key: _numbers([fields.get(key, 0)], 1, f"coverage.camera.{key}")[0] for key in (*scalars, "pitch_deg")}
    view = CameraView((x, y, z), **values)
    if not (0 < view.horizontal_fov_deg < 180 and 0 < view.vertical_fov_deg < 180 and view.range_m > 0):
        raise BadInput("coverage.camera needs fields of view between 0 and 180 degrees, and a range above 0.")
    return view


def _with_keys(stated: object, where: str, *, required: Sequence[str], optional: Sequence[str]) -> Mapping[str, Any]:
    if not isinstance(stated, Mapping):
        raise BadInput(f"{where} must be a mapping with {', '.join(required)}.")
    for key in stated:
        if key not in (*required, *optional):
            raise BadInput(f"{where}: {NotFound.among('key', str(key), (*required, *optional))}")
    if missing := [key for key in required if key not in stated]:
        raise BadInput(f"{where} lacks {', '.join(missing)}.")
    return stated


def _numbers(stated: object, count: int, where: str) -> list[float]:
    if (
        not isinstance(stated, list | tuple)
        or len(stated) != count
        or not all(type(value) in (int, float) and abs(value) <= 2 * MAX_COORDINATE_M for value in stated)
    ):
        raise BadInput(f"{where} must be {'a number' if count == 1 else f'a list of {count} numbers'}.")
    return [float(value) for value in stated]
