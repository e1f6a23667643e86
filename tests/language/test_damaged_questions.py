from random import Random

from benchmarks.fuzz.targets import question_target


def test_a_damaged_question_is_parsed_or_refused(warehouse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    target, chance = question_target(warehouse), Random(1)
    taken = [target.takes(target.mutated(seed.encode(), chance)) for seed in target.seeds]
    assert set(taken) == {True, False}
