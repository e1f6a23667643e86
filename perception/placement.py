"""From the numbers in a row to a box in the world: its centre, size, rotation and facing."""

from collections.abc import Mapping, Sequence
from math import hypot

from perception.errors import UnreadableInput
from perception.fields import CORNERS, POSITION, QUATERNION, SIZE
from perception.frames import WORLD_FRAME, Frame
from perception.geometry import IDENTITY, conjugate, multiply, rotate, yaw_quaternion
from perception.observation import MAX_COORDINATE_M, MAX_SIZE_M, Quaternion, Vector
from perception.source import Source

Numbers = Sequence[float | None]
Placed = tuple[float, float, float | None, Vector | None, Quaternion | None, float | None]

_SHORTEST_QUATERNION = 1e-6
_AGREEMENT = 0.02
"""Between unit vectors: about a degree, which allows for rounded cells."""


def unit_quaternion(w: float, x: float, y: float, z: float) -> Quaternion:
    norm = hypot(w, x, y, z)
    if norm < _SHORTEST_QUATERNION:
        raise UnreadableInput("the quaternion qw, qx, qy, qz is zero. For no rotation, give 1, 0, 0, 0.")
    return (w / norm, x / norm, y / norm, z / norm)


def place(numbers: Mapping[str, Numbers], source: Source, count: int) -> Sequence[Sequence[object]]:
    """The columns x, y, z, size, rotation and facing_deg of `count` rows."""
    unstated = [None] * count
    frame = source.frame
    if numbers.keys() & CORNERS:
        numbers = {**numbers, **_from_corners(numbers, frame, unstated)}
    x, y, z = (numbers.get(field, unstated) for field in POSITION)
    sizes = _sizes(*(numbers.get(field, unstated) for field in SIZE)) if numbers.keys() & SIZE else unstated
    rotations = _rotations(numbers, frame, unstated)
    facings = numbers.get("facing", unstated)
    if frame == WORLD_FRAME and source.box_origin == "centre":
        return (x, y, z, sizes, rotations, facings)
    rows = zip(zip(x, y, z, strict=True), sizes, rotations, facings, strict=True)
    return list(zip(*(_in_world(*row, source) for row in rows), strict=True))


def _sizes(lengths: Numbers, widths: Numbers, heights: Numbers) -> list[Vector | None]:
    return [
        None if length is None and width is None and height is None else (length or 0.0, width or 0.0, height or 0.0)
        for length, width, height in zip(lengths, widths, heights, strict=True)
    ]


def _from_corners(numbers: Mapping[str, Numbers], frame: Frame, unstated: Numbers) -> dict[str, Numbers]:
    derived: dict[str, Numbers] = {}
    extents = SIZE if frame.axes.vertical == 2 else ("length", "height", "width")
    for axis, extent in zip(POSITION, extents, strict=True):
        if f"{axis}_min" in numbers or f"{axis}_max" in numbers:
            ends = zip(numbers.get(f"{axis}_min", unstated), numbers.get(f"{axis}_max", unstated), strict=True)
            derived[axis], derived[extent] = zip(*(_span(axis, low, high) for low, high in ends), strict=True)
    return derived


def _span(axis: str, low: float | None, high: float | None) -> tuple[float | None, float | None]:
    if low is None and high is None:
        return None, None
    if low is None or high is None:
        raise UnreadableInput(f"only one of {axis}_min and {axis}_max is given. Give both.")
    if not 0 <= high - low <= MAX_SIZE_M:
        raise UnreadableInput(
            f"{axis}_max is {high:g} m and {axis}_min is {low:g} m. "
            f"The first must exceed the second by 0 to {MAX_SIZE_M:,.0f} m; check their order and unit."
        )
    return (low + high) / 2, high - low


def _rotations(numbers: Mapping[str, Numbers], frame: Frame, unstated: Sequence[None]) -> Sequence[Quaternion | None]:
    turn = yaw_quaternion if frame.axes.vertical == 2 else frame.turn
    yaws = [None if yaw is None else turn(yaw) for yaw in numbers["yaw"]] if "yaw" in numbers else unstated
    if not numbers.keys() & QUATERNION:
        return yaws
    parts = (numbers.get(field, unstated) for field in QUATERNION)
    return [_rotation(yaw, w, x, y, z, frame) for yaw, w, x, y, z in zip(yaws, *parts, strict=True)]


def _rotation(
    yaw: Quaternion | None, w: float | None, x: float | None, y: float | None, z: float | None, frame: Frame
) -> Quaternion | None:
    if w is None or x is None or y is None or z is None:
        missing = [field for field, part in zip(QUATERNION, (w, x, y, z), strict=True) if part is None]
        if len(missing) < len(QUATERNION):
            raise UnreadableInput(f"the quaternion lacks {', '.join(missing)}. Give all of qw, qx, qy, qz, or none.")
        return yaw
    rotation = unit_quaternion(w, x, y, z)
    if yaw is not None:
        # A tilted box agrees with its yaw when its length points that way on the floor plan.
        along = rotate(multiply(conjugate(yaw), rotation), (1.0, 0.0, 0.0))
        if along[0] < -_AGREEMENT or abs(along[3 - frame.axes.vertical]) > _AGREEMENT:
            raise UnreadableInput("yaw_deg and the quaternion qw, qx, qy, qz disagree. Keep one of them.")
    return rotation


def _in_world(
    point: tuple[float | None, float | None, float | None],
    size: Vector | None,
    rotation: Quaternion | None,
    facing_deg: float | None,
    source: Source,
) -> Placed:
    frame = source.frame
    x, y, z = point[0] or 0.0, point[1] or 0.0, point[2] or 0.0
    if size and source.box_origin != "centre":
        dx, dy, dz = frame.centre_offset(source.box_origin, size, rotation or IDENTITY)
        x, y, z = x + dx, y + dy, z + dz
    x, y, z = frame.point_in_world((x, y, z))
    if max(abs(x), abs(y), abs(z)) > MAX_COORDINATE_M:
        raise UnreadableInput(f"it lies over {MAX_COORDINATE_M:,.0f} m from the origin. Check the units and the frame.")
    if rotation:
        rotation = frame.rotation_in_world(rotation)
    elif size and abs((unturned := frame.rotation_in_world(IDENTITY))[0]) < 1 - 1e-15:
        rotation = unturned
    facing_deg = None if facing_deg is None else frame.facing_in_world(facing_deg)
    return (x, y, None if point[frame.axes.vertical] is None else z, size, rotation, facing_deg)
