"""Works out the incidents of a period again, by evaluating the rules at each time in it."""

from collections.abc import Callable, Collection, Iterator
from copy import copy
from functools import partial

from graph_service.database.connection import Queries, Transaction
from graph_service.safety.episodes import Signals, widened
from graph_service.safety.evaluation import Evaluation, Step, violations_at
from graph_service.safety.ledger import Stored, read_episodes, write_episodes
from graph_service.scene.changes import MOST_LISTED
from graph_service.scene.clock import DAWN_US, FOREVER_US
from graph_service.scene.prefetch import mapped_ahead
from graph_service.scene.world_record import WorldRecord, read_world

Change = tuple[int, list[str] | None]
"""A time, and the still things whose state began then: None for too many to list."""

_Page = list[tuple[int, Evaluation]]

_WORTH_SCREENING = 4
_STEPS_PER_PAGE = 200


class Replay:
    def __init__(
        self, queries: Queries, world: WorldRecord, period: tuple[int, int], changed: Collection[str] | None
    ) -> None:
        """`changed` are still things whose history in the period is other than it was: None for anything."""
        self._world = world
        self._rules = [row["name"] for row in queries.run("reads/rules_that_watch", world=world.name)]
        earliest_us = DAWN_US if world.horizon_us is None else world.horizon_us
        wanted = (max(period[0], earliest_us), FOREVER_US if period[1] >= world.latest_us else period[1])
        while True:
            self._period = wanted
            self.steps = self._steps(queries, *wanted)
            self._changed = _union(changed, self.steps)
            earlier = [each.episode for each in self._episodes(queries, world)]
            from_us, until_us = widened(earlier, *wanted)
            wanted = (max(from_us, earliest_us), FOREVER_US if until_us >= world.latest_us else until_us)
            if wanted == self._period:
                break
        # Where nothing was sighted at the very start, what stood then must be looked at all the same.
        if self._changed is None and (not self.steps or self.steps[0][0] > wanted[0]) and wanted[0] > DAWN_US:
            self.steps.insert(0, (wanted[0], None))
        [(before_us,)] = queries.run("reads/time_before", world=world.name, before_us=wanted[0])
        self._signals = Signals(earlier, wanted[0], lambda: int(before_us))
        self._done_us: int | None = None

    def run(self, queries: Queries, until_us: int, *, lanes: int) -> Iterator[int]:
        """Evaluates the steps up to that time, without the lock and a page in each lane. Yields each page's length."""
        return self._run(partial(self._evaluated_beside_writers, queries), until_us, lanes)

    def copy(self) -> "Replay":
        twin = copy(self)
        twin._signals = self._signals.copy()
        return twin

    def take_in_news(self, transaction: Transaction) -> None:
        """Adds the steps that were written while it ran without the lock."""
        from_us = self._period[0] if self._done_us is None else self._done_us + 1
        self.steps = sorted((dict(self.steps) | dict(self._steps(transaction, from_us, self._period[1]))).items())
        self._changed = _union(self._changed, self.steps)

    def finish(self, transaction: Transaction, world: WorldRecord) -> None:
        """Evaluates what is left, and stores the result."""
        for _ in self._run(partial(self._evaluated, transaction), FOREVER_US, 1):
            pass
        before = self._episodes(transaction, world)
        write_episodes(
            transaction, world, before, self._signals.spliced((each.episode for each in before), self._period[1])
        )

    def _run(self, evaluated: Callable[[list[Step]], _Page], until_us: int, lanes: int) -> Iterator[int]:
        done_us = self._done_us
        steps = [Step(*each) for each in self.steps if (done_us is None or done_us < each[0]) and each[0] <= until_us]
        if steps and done_us is None:
            steps[0] = steps[0]._replace(changed=self._changed)
        pages = [steps[start : start + _STEPS_PER_PAGE] for start in range(0, len(steps), _STEPS_PER_PAGE)]
        for page in mapped_ahead(evaluated, pages, lanes):
            for time_us, found in page:
                self._signals.step(time_us, found.violations, found.covers)
                self._done_us = time_us
            yield len(page)

    def _evaluated_beside_writers(self, queries: Queries, steps: list[Step]) -> _Page:
        # A page seeks no ended states at times after the layout's last change, which it reads only once.
        # It would lose sight of a thing that was moved while it ran, so it then runs again.
        while True:
            changed_us = self._layout_changed_us(queries)
            page = self._evaluated(queries, steps)
            if changed_us > page[-1][0] or changed_us == self._layout_changed_us(queries):
                return page

    def _layout_changed_us(self, queries: Queries) -> int:
        return (read_world(queries, self._world.name) or self._world).layout_changed_us

    def _evaluated(self, queries: Queries, steps: list[Step]) -> _Page:
        times_us = [step.at_us or 0 for step in steps]
        if len(steps) >= _WORTH_SCREENING:
            from graph_service.safety.suspects import suspects_at  # scipy and shapely are slow to import

            suspects = suspects_at(queries, self._world.name, times_us)
            steps = [step._replace(suspects=each) for step, each in zip(steps, suspects, strict=True)]
        return list(zip(times_us, violations_at(queries, self._world, steps), strict=True))

    def _episodes(self, queries: Queries, world: WorldRecord) -> list[Stored]:
        return read_episodes(queries, world, self._period, self._changed, self._rules)

    def _steps(self, queries: Queries, from_us: int, until_us: int) -> list[Change]:
        [row] = queries.run("reads/times", world=self._world.name, from_us=from_us, until_us=until_us)
        return [(time_us, ids) for time_us, ids in row["times"]]


def _union(changed: Collection[str] | None, steps: list[Change]) -> set[str] | None:
    if changed is None or any(ids is None for _, ids in steps):
        return None
    union = set(changed).union(*(ids or () for _, ids in steps))
    return union if len(union) <= MOST_LISTED else None
