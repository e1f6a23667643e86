"""For many past times at once, picks the few moving things that a rule about nearness has to be evaluated for.

Only bounds on the floor plan are compared here. A thing is left out when they prove that it is party to no violation.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from graph_service.database.connection import Queries
from graph_service.safety.evaluation import Suspects
from perception.observation import MAX_COORDINATE_M

Indexes = NDArray[np.intp]

_SLACK_M = 0.001
# Times are kept apart in one tree by a third coordinate, with more between them than any rule reaches.
_STEP_APART_M = 1e10


class _Clause(NamedTuple):
    rule: str
    subjects: list[str] | None
    others: list[str] | None
    reach_m: float


def suspects_at(queries: Queries, world: str, times_us: Sequence[int]) -> list[Suspects]:
    """For each of those times, which must be in order."""
    clauses = queries.run("reads/nearness", world=world)
    unscreened = {clause["rule"] for clause in clauses if clause["reach_m"] is None}
    screened = [_Clause(*clause) for clause in clauses if clause["rule"] not in unscreened]
    found: list[defaultdict[str, set[int]]] = [defaultdict(set) for _ in times_us]
    if screened and (held := _held_at(queries, world, times_us)):
        for clause in screened:
            rows = np.concatenate(_near_something(queries, world, (times_us[0], times_us[-1]), held, clause))
            for step, number in zip(held.step[rows].tolist(), held.number[rows].tolist(), strict=True):
                found[step][clause.rule].add(number)
    return [
        {clause.rule: sorted(numbers[clause.rule]) for clause in screened} | dict.fromkeys(unscreened)
        for numbers in found
    ]


@dataclass(frozen=True)
class _Held:
    """A row for each moving thing at each step."""

    step: Indexes
    number: Indexes
    xy: NDArray[np.float64]
    radius: NDArray[np.float64]
    label: Indexes
    labels: dict[str, int]

    def having(self, labels: list[str] | None) -> Indexes:
        is_wanted = np.array([labels is None or label in labels for label in self.labels])
        return np.flatnonzero(is_wanted[self.label])


def _held_at(queries: Queries, world: str, times_us: Sequence[int]) -> _Held | None:
    rows = queries.run("reads/positions", world=world, from_us=times_us[0], until_us=times_us[-1])
    if not rows or not rows[0]["frames"]:
        return None
    frame_us, hold_us, names, radii, numbers, xs, ys = zip(*rows[0]["frames"], strict=True)
    frame = np.repeat(np.arange(len(numbers)), list(map(len, numbers)))
    number, xy = _joined(numbers, np.intp), np.column_stack([_joined(xs, np.float64), _joined(ys, np.float64)])
    labels: dict[str, int] = {}
    label = np.array([labels.setdefault(name, len(labels)) for name in names])[frame]
    for corrected, name in rows[0]["corrected"]:
        label[number == corrected] = labels.setdefault(name, len(labels))

    # A row holds until its hold runs out, or the next row of the same thing.
    order = np.argsort(number, kind="stable")
    from_us = np.array(frame_us)[frame[order]]
    until_us = from_us + np.array(hold_us)[frame[order]] + 1
    followed = np.flatnonzero(np.diff(number[order]) == 0)
    until_us[followed] = np.minimum(until_us[followed], from_us[followed + 1])
    first, last = np.searchsorted(times_us, from_us), np.searchsorted(times_us, until_us)
    row = np.repeat(order, last - first)
    step = np.arange(len(row)) + np.repeat(last - np.cumsum(last - first), last - first)
    return _Held(step, number[row], xy[row], np.array(radii)[frame[row]], label[row], labels)


def _near_something(
    queries: Queries, world: str, period: tuple[int, int], held: _Held, clause: _Clause
) -> list[Indexes]:
    """Subjects near any other party, and other parties near a still subject."""
    subjects, others, reach_m = held.having(clause.subjects), held.having(clause.others), clause.reach_m + _SLACK_M
    return [
        _near_moving(held, subjects, others, reach_m),
        _near_still(queries, world, period, held, subjects, clause.others, reach_m),
        _near_still(queries, world, period, held, others, clause.subjects, reach_m),
    ]


def _near_moving(held: _Held, rows: Indexes, others: Indexes, reach_m: float) -> Indexes:
    if not len(rows) or not len(others):
        return rows[:0]
    places, other_places = (
        np.column_stack([held.xy[each], held.step[each] * _STEP_APART_M]) for each in (rows, others)
    )
    within = reach_m + held.radius[rows] + held.radius[others].max()
    distances = np.asarray(KDTree(other_places).query(places, k=2, distance_upper_bound=within.max())[0])
    # A thing that is among the others finds itself first.
    nearest = np.where(np.isin(rows, others), distances[:, 1], distances[:, 0])
    return rows.compress(nearest <= within)


def _near_still(
    queries: Queries,
    world: str,
    period: tuple[int, int],
    held: _Held,
    rows: Indexes,
    labels: list[str] | None,
    reach_m: float,
) -> Indexes:
    if not len(rows):
        return rows
    xy, within = held.xy[rows], reach_m + held.radius[rows]
    area = {
        "low": [*xy.min(axis=0).tolist(), -MAX_COORDINATE_M],
        "high": [*xy.max(axis=0).tolist(), MAX_COORDINATE_M],
        "labels": labels,
    }
    [(bounds,)] = queries.run(
        "reads/still_bounds", world=world, area=area, reach=float(within.max()), from_us=period[0], until_us=period[1]
    )
    if not bounds:
        return rows[:0]
    x, y, reach_x, reach_y = np.transpose(bounds)
    tree = shapely.STRtree(shapely.box(x - reach_x, y - reach_y, x + reach_x, y + reach_y))
    low, high = (xy + sign * within[:, None] for sign in (-1, 1))
    near: Indexes = np.unique(tree.query(shapely.box(*low.T, *high.T))[0])
    return rows[near]


def _joined(columns: Sequence[list[Any]], kind: type) -> NDArray[Any]:
    return np.fromiter(chain.from_iterable(columns), kind)
