"""Notices a file whose moving things are lost between their sightings, where rules cannot see them meet."""

from collections.abc import Iterable
from statistics import median_low
from typing import NamedTuple

from graph_service.database.connection import Queries
from graph_service.scene.vocabulary import Vocabulary
from perception.observation import Observation

SAMPLE_ROWS = 10_000
# A source that reports once in each hold, give or take, is present nearly all the time.
_LEEWAY = 1.2


class Sparse(NamedTuple):
    usual_interval_us: int
    label: str


def sparsest(in_time_order: Iterable[Observation], vocabulary: Vocabulary, hold_us: int) -> Sparse | None:
    """The moving label with the longest usual interval, if that outlasts the hold."""
    last_us: dict[tuple[str, object], int] = {}
    intervals: dict[str, list[int]] = {}
    for seen in in_time_order:
        key, time_us = (seen.label, seen.id or seen.track_id), seen.time_us or 0
        if interval_us := time_us - last_us.get(key, time_us):
            intervals.setdefault(seen.label, []).append(interval_us)
        last_us[key] = time_us
    usual = (Sparse(median_low(each), label) for label, each in intervals.items() if vocabulary.meaning(label).moves)
    return max((each for each in usual if each.usual_interval_us > _LEEWAY * hold_us), default=None)


def sparse_labels(queries: Queries, world: str, start_us: int, end_us: int) -> list[str]:
    """Those of which a load warned, among the loads that cover part of that period."""
    return [row["label"] for row in queries.run("reads/sparse_labels", world=world, start_us=start_us, end_us=end_us)]
