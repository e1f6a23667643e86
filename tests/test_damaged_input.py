"""A seeded few of what `python -m benchmarks.fuzz` tries. Any error but our own fails the test."""

from random import Random

import pytest

from benchmarks.fuzz.targets import file_targets

ATTEMPTS = 30


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_damaged_file_is_taken_or_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, target in file_targets().items():
        chance, seeds = Random(name), [seed.encode() for seed in target.seeds]
        assert all(map(target.takes, seeds)), name
        taken = [target.takes(target.mutated(chance.choice(seeds), chance)) for _ in range(ATTEMPTS)]
        assert not all(taken), name
