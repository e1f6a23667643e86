"""Rotations as unit quaternions in the order w, x, y, z."""

from math import cos, radians, sin

from perception.observation import Quaternion, Vector

IDENTITY: Quaternion = (1.0, 0.0, 0.0, 0.0)


def axis_quaternion(axis: Vector, angle_deg: float) -> Quaternion:
    """A right-handed turn about the unit vector `axis`."""
    half = radians(angle_deg) / 2
    sine = sin(half)
    return (cos(half), axis[0] * sine, axis[1] * sine, axis[2] * sine)


def yaw_quaternion(yaw_deg: float) -> Quaternion:
    """A turn about z, counter-clockwise seen from above."""
    half = radians(yaw_deg) / 2
    return (cos(half), 0.0, 0.0, sin(half))


def multiply(q1: Quaternion, q2: Quaternion) -> Quaternion:
    """The rotation that applies `q2` and then `q1`."""
    w1, x1, y1, z1 = q1
    w2, x2, y2, z2 = q2
    return (
        w1 * w2 - x1 * x2 - y1 * y2 - z1 * z2,
        w1 * x2 + x1 * w2 + y1 * z2 - z1 * y2,
        w1 * y2 - x1 * z2 + y1 * w2 + z1 * x2,
        w1 * z2 + x1 * y2 - y1 * x2 + z1 * w2,
    )


def conjugate(q: Quaternion) -> Quaternion:
    """The rotation that undoes `q`."""
    return (q[0], -q[1], -q[2], -q[3])


def rotate(q: Quaternion, vector: Vector) -> Vector:
    w, x, y, z = q
    vx, vy, vz = vector
    tx, ty, tz = 2 * (y * vz - z * vy), 2 * (z * vx - x * vz), 2 * (x * vy - y * vx)
    return (vx + w * tx + y * tz - z * ty, vy + w * ty + z * tx - x * tz, vz + w * tz + x * ty - y * tx)
