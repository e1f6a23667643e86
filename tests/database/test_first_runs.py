import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from graph_service.database.first_runs import FirstRuns


def test_callers_of_a_new_query_wait_for_the_first_and_then_run_together():
    runs, began, may_end, together = FirstRuns(), threading.Event(), threading.Event(), threading.Barrier(3)

    def first():
        began.set()
        may_end.wait()

    def later():
        was_late = may_end.is_set()
        together.wait(60)
        return was_late

    with ThreadPoolExecutor(5) as threads:
        threads.submit(runs.in_turn, "a", first)
        began.wait()
        followers = [threads.submit(runs.in_turn, "a", later) for _ in range(3)]
        assert threads.submit(runs.in_turn, "b", lambda: "another query does not wait").result(60)
        may_end.set()
        assert [each.result() for each in followers] == [True] * 3


def test_a_first_run_that_fails_holds_nobody_up():
    runs = FirstRuns()
    with pytest.raises(ZeroDivisionError):
        runs.in_turn("a", lambda: 1 / 0)
    assert runs.in_turn("a", lambda: 2) == 2
