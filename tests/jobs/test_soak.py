import os

import pytest

from benchmarks import postgres
from benchmarks.soak.run import soak


def test_nothing_is_lost_or_doubled_while_each_process_is_killed_in_turn():
    if postgres.programs() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    assert soak(minutes=0) == []
