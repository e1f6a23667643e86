"""A box as seen from above, for drawing."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from perception.geometry import rotate


def footprint(position: Sequence[float], size: Sequence[float], rotation: Sequence[float]) -> BaseGeometry:
    (length, width, height), (w, x, y, z) = size, rotation
    corners = product((-length / 2, length / 2), (-width / 2, width / 2), (-height / 2, height / 2))
    return shapely.MultiPoint(np.add([rotate((w, x, y, z), each) for each in corners], position)).convex_hull
