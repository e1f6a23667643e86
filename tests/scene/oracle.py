"""Awkward boxes, and the gap between two boxes by bounded least squares."""

import numpy as np
from scipy.optimize import lsq_linear
from scipy.spatial.transform import Rotation

SIDES = ("length", "width", "height")
QUATERNION = ("qw", "qx", "qy", "qz")


def awkward_boxes(seed, origin=(0, 0), count=24):
    """Points, flat, upright, turned, tilted, nested, crossing and 100 m long boxes."""
    chance = np.random.default_rng(seed)
    rows = []
    for number in range(count):
        centre, size = chance.uniform(-6, 6, 3) * (1, 1, 0.3) + (*origin, 0), chance.uniform(0.1, 3, 3)
        kind = number % 8
        if kind == 0:
            size = np.zeros(3)
        elif kind == 1:
            size[chance.integers(3)] = 0
        elif kind == 2:
            size[0] = 100
            centre[:2] += chance.uniform(-40, 40, 2) * chance.integers(2)
        elif kind in (4, 6):
            centre = np.array([rows[-1][axis] for axis in "xyz"])
            size = np.array([0.03, 0.04, 0.05] if kind == 4 else [9, 0.05, 0.05])
        upright = Rotation.from_euler("z", chance.choice([0, 90, chance.uniform(0, 360)]), degrees=True)
        turn = chance.normal(size=4) if number % 3 == 0 else upright.as_quat(scalar_first=True)
        values = np.concatenate([centre, size, turn / np.linalg.norm(turn)]).tolist()
        stated = dict(zip((*"xyz", *SIDES, *QUATERNION), values, strict=True))
        rows.append({"id": f"b{number:02}", "label": "crate"} | stated)
    return rows


def gap(a, b):
    offset = np.array([b[axis] - a[axis] for axis in "xyz"])
    return float(
        np.linalg.norm(
            lsq_linear(np.hstack([_half_edges(a), -_half_edges(b)]), offset, (-1, 1), "bvls", 1e-14, max_iter=200).fun
        )
    )


def neighbours(rows):
    """For each id, all the others as (gap, id), nearest first."""
    found = {row["id"]: [] for row in rows}
    for index, a in enumerate(rows):
        for b in rows[:index]:
            metres = round(gap(a, b), 8)
            found[a["id"]].append((metres, b["id"]))
            found[b["id"]].append((metres, a["id"]))
    return {key: sorted(others) for key, others in found.items()}


def _half_edges(row):
    turn = Rotation.from_quat([row[part] for part in QUATERNION], scalar_first=True)
    return turn.as_matrix() * [row[side] / 2 for side in SIDES]
