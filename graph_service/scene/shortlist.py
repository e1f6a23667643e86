"""For many boxes at once, picks the few pairs whose exact gap Cypher has to work out to link them.

Only bounds on the gap are computed here. A pair is left out when its lower bound proves it cannot be an edge.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from graph_service.database.library import constants

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]

_CONSTANTS = constants()
_NEIGHBOURS, _REACH_M, _CONTACT_M = (_CONSTANTS[name] for name in ("NEIGHBOURS", "NEIGHBOUR_REACH_M", "CONTACT_M"))
_SLOTS = _CONSTANTS["W_Z"] + 1
_SLACK_M = 1e-6
# These two keep a heap of coincident boxes from costing the square of their number.
_MOST_SEARCHED = 512
_MOST_TIED = 32


def with_axes(box: list[float]) -> list[float]:
    if len(box) == _SLOTS:
        return box
    return [*box, 0.0, -box[_CONSTANTS["U_Y"]], box[_CONSTANTS["U_X"]], 0.0, 0.0, 0.0, 1.0]


class Shortlister:
    def __init__(self, packed_boxes: NDArray[np.float64]) -> None:
        boxes = packed_boxes.reshape(-1, _SLOTS)
        self._centres, self._reaches, self._halves = (
            boxes[:, _CONSTANTS[slot] : _CONSTANTS[slot] + 3] for slot in ("X", "REACH_X", "HALF_U")
        )
        self._axes = boxes[:, _CONSTANTS["U_X"] :]
        self._radii = np.linalg.norm(self._halves, axis=1)
        self._all = KDTree(self._centres, balanced_tree=False)
        # One long box must not widen the search among all the small ones, so each class of sizes has its own tree.
        size_classes = np.ceil(np.log2(np.maximum(self._radii, 0.5))).astype(int)
        members = (np.flatnonzero(size_classes == size_class) for size_class in np.unique(size_classes))
        self._classes = [
            (each, KDTree(self._centres[each], balanced_tree=False), self._radii[each].max()) for each in members
        ]

    def pairs(self, subjects: Indexes) -> tuple[Indexes, Indexes]:
        """Each subject with every box that may be among its nearest, under it or around it; ordered by subject."""
        reach = np.maximum(self._first_reach(subjects), _CONTACT_M) + _SLACK_M
        rows, others = map(np.concatenate, zip(*self._within(subjects, reach), strict=True))
        lower, upper = self._bounds(subjects[rows], others)
        order = np.lexsort((upper, rows))
        rows, others, lower, upper = rows[order], others[order], lower[order], upper[order]
        rank = np.arange(len(rows)) - np.searchsorted(rows, rows)
        limit = np.full(len(subjects), float(_REACH_M))
        limit[rows[rank == _NEIGHBOURS - 1]] = np.minimum(upper[rank == _NEIGHBOURS - 1], _REACH_M)
        own = subjects[rows]
        above = self._centres[own, 2] > self._centres[others, 2]
        smaller = self._halves[own].sum(axis=1) < self._halves[others].sum(axis=1)
        may_be_near = (lower <= limit[rows] + _SLACK_M) & (rank < _MOST_TIED)
        kept = may_be_near | ((lower <= _CONTACT_M + _SLACK_M) & (above | smaller))
        return own[kept], others[kept]

    def _first_reach(self, subjects: Indexes) -> Floats:
        """A distance within which each subject surely has its full number of neighbours."""
        count = min(_NEIGHBOURS + 2, len(self._centres))
        if count <= _NEIGHBOURS:
            return np.full(len(subjects), float(_REACH_M))
        _, nearest = self._all.query(self._centres[subjects], k=count)
        _, upper = self._bounds(np.repeat(subjects, count), np.ravel(nearest))
        reach: Floats = np.minimum(np.sort(upper.reshape(-1, count), axis=1)[:, _NEIGHBOURS], _REACH_M)
        return reach

    def _within(self, subjects: Indexes, reach: Floats) -> Iterator[tuple[Indexes, Indexes]]:
        centres = self._centres[subjects]
        for members, tree, widest in self._classes:
            radii = reach + self._radii[subjects] + widest
            crowded = _crowded(tree, centres, radii)
            found = tree.query_ball_point(centres, np.where(crowded, -1.0, radii), return_sorted=False)
            for row in np.flatnonzero(crowded):
                found[row] = tree.query(centres[row], k=_MOST_SEARCHED)[1]
            rows = np.repeat(np.arange(len(subjects)), list(map(len, found)))
            others = members[np.fromiter(chain.from_iterable(found), np.intp, len(rows))]
            apart = (
                np.abs(self._centres[others] - centres[rows]) - self._reaches[others] - self._reaches[subjects][rows]
            )
            kept = (_length(np.maximum(apart, 0)) <= reach[rows]) & (others != subjects[rows])
            yield rows[kept], others[kept]

    def _bounds(self, a: Indexes, b: Indexes) -> tuple[Floats, Floats]:
        """Below: the gap to the other box's bounds, in the frame of each. Above: between two points, one in each."""
        axes_a, axes_b = self._axes[a].reshape(-1, 3, 3), self._axes[b].reshape(-1, 3, 3)
        half_a, half_b = self._halves[a], self._halves[b]
        a_from_b = axes_a @ axes_b.transpose(0, 2, 1)
        b_from_a = a_from_b.transpose(0, 2, 1)
        b_in_a = _turned(axes_a, self._centres[b] - self._centres[a])
        a_in_b = -_turned(b_from_a, b_in_a)
        lower = np.maximum(
            _length(np.maximum(np.abs(b_in_a) - half_a - _turned(np.abs(a_from_b), half_b), 0)),
            _length(np.maximum(np.abs(a_in_b) - half_b - _turned(np.abs(b_from_a), half_a), 0)),
        )
        in_a = np.clip(b_in_a, -half_a, half_a)
        in_b = b_in_a + _turned(a_from_b, np.clip(a_in_b + _turned(b_from_a, in_a), -half_b, half_b))
        return lower, _length(in_b - np.clip(in_b, -half_a, half_a))


def _crowded(tree: KDTree, centres: Floats, radii: Floats) -> NDArray[np.bool_]:
    """Counting costs as much as searching, so it is skipped where a sample shows that there is no crowd."""
    if tree.query_ball_point(centres[::16], radii[::16], return_length=True).max() <= _MOST_SEARCHED / 2:
        return np.zeros(len(centres), bool)
    return np.asarray(tree.query_ball_point(centres, radii, return_length=True) > _MOST_SEARCHED)


def _turned(matrices: Floats, vectors: Floats) -> Floats:
    turned: Floats = np.einsum("nij,nj->ni", matrices, vectors)
    return turned


def _length(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("ni,ni->n", vectors, vectors))
    return lengths
