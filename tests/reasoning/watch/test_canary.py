"""Through real litellm and Neo4j. Only the models' replies are scripted."""

import json
from random import Random
from uuid import uuid4

import pytest

from benchmarks.canary import USUAL, Skill, caught_after
from graph_service import BadInput, Models
from graph_service.alerts.channels import read_channels
from graph_service.alerts.watching import watching
from graph_service.reasoning import trials
from graph_service.reasoning.budget import Budget
from tests.reasoning.test_router import RIGHT, UNPARSED, WRONG
from tests.safety.test_alerts import SECRET, endpoint  # noqa: F401
from tests.scripted_model import Say


def erring(seed, share):
    """Half of its mistakes are valid plans. It is sure when it is right, which spares a call to the next tier."""
    chance, right = Random(seed), Say(json.dumps(RIGHT), logprob=-0.001)
    return lambda: chance.choice([WRONG, "Two, I think."]) if chance.random() < share else right


def newest(models, cast):
    return next(each for each in models.canaries(1000) if each.model == cast.canary)


@pytest.fixture
def models(yard):
    return Models(yard.database)


@pytest.fixture
def upper_tiers(stored_yard, with_models, cast):
    yard = with_models(stored_yard, standard_model=cast.own, strong_model=cast.referee)
    return yard, Models(yard.database)


def test_a_worse_model_is_rolled_back_within_200_questions_and_announced(
    upper_tiers, cast, endpoint, tmp_path, monkeypatch  # noqa: F811
):  # fmt: skip
    yard, models = upper_tiers
    monkeypatch.setattr(trials, "CHANCE", Random(1))
    monkeypatch.setenv("HOOK_SECRET", SECRET)
    channel = {"name": uuid4().hex, "models": True, "webhook": endpoint.url, "secret": "${HOOK_SECRET}"}
    (file := tmp_path / "channels.yaml").write_text(json.dumps([channel | {"events": ["canary.rolled_back"]}]))
    cast.says = {"own": erring(1, 0.1), "canary": erring(2, 0.6), "referee": RIGHT}
    models.start_canary("standard", cast.canary)
    with watching(yard.database, read_channels(file, "default")):
        for _ in range(200):
            answer = yard.ask(UNPARSED, store=False)
            assert answer.answer == 2 or answer.confidence <= 0.6
            if newest(models, cast).state != "running":
                break
        assert newest(models, cast).state == "rolled back"
        event = next(each for each in iter(endpoint.next_event, None) if each["data"]["detail"]["model"] == cast.canary)
    assert (event["type"], event["data"]["detail"]["incumbent"]) == ("canary.rolled_back", cast.own)
    calls = cast.calls("canary")
    for _ in range(5):
        yard.ask(UNPARSED, store=False)
    assert cast.calls("canary") == calls == newest(models, cast).compared


def test_an_equal_model_takes_its_share_of_200_questions_and_stays(upper_tiers, cast, monkeypatch):
    yard, models = upper_tiers
    monkeypatch.setattr(trials, "CHANCE", Random(1))
    cast.says = {"own": erring(1, 0.1), "canary": erring(2, 0.1), "referee": RIGHT}
    models.start_canary("standard", cast.canary)
    for _ in range(200):
        yard.ask(UNPARSED, store=False)
    canary = newest(models, cast)
    assert (canary.state, canary.compared) == ("running", cast.calls("canary"))
    assert 80 < canary.compared < 120 and canary.wins > 3 and canary.losses > 3


@pytest.mark.parametrize(
    ("own", "its", "result", "note"),
    [
        (RIGHT, Say(status=500), "losses", "failed, so"),
        (RIGHT, {"text": "There are 3."}, "losses", "failed, so"),
        (RIGHT, WRONG, "losses", "was not followed: 1"),
        (RIGHT, {"cannot": "no"}, "losses", "was not followed"),
        ("Hmm.", RIGHT, "wins", "stood in"),
        (RIGHT, RIGHT, "ties", "Read this way by openai/canary"),
    ],
)
def test_whatever_the_canary_does_the_answer_is_right_and_says_so(yard, models, cast, own, its, result, note):
    cast.says = {"own": own, "canary": its, "referee": RIGHT}
    models.start_canary("fast", cast.canary, 1)
    answer = yard.ask(UNPARSED, store=False)
    assert (answer.answer, answer.confidence > 0.8, cast.calls("canary")) == (2, True, 1)
    assert note in " ".join(answer.evidence.notes)
    assert getattr(newest(models, cast), result) == newest(models, cast).compared == 1


def test_with_one_tier_valid_but_wrong_plans_are_caught_too(stored_yard, with_models, cast):
    alone = with_models(stored_yard, strong_model=cast.own)
    cast.says = {"own": RIGHT, "canary": WRONG}
    Models(alone.database).start_canary("strong", cast.canary, 1)
    assert {alone.ask(UNPARSED, store=False).answer for _ in range(7)} == {2}
    assert "no third model" in newest(Models(alone.database), cast).reason


def test_no_plan_of_a_canary_is_remembered_and_a_tight_budget_or_a_named_tier_skips_it(yard, models, cast):
    cast.says = dict.fromkeys(("own", "canary", "referee"), RIGHT)
    models.start_canary("fast", cast.canary, 1)
    yard.ask(UNPARSED, store=False, budget=Budget(seconds=100))
    yard.ask(UNPARSED, store=False, tier="fast")
    assert cast.calls("canary") == 0
    assert cast.canary in " ".join(yard.ask(UNPARSED).evidence.notes)
    models.stop_canary("fast")
    again = yard.ask(UNPARSED)
    assert (again.answer, again.tokens) == (2, 0)
    assert cast.own in " ".join(again.evidence.notes) and cast.canary not in " ".join(again.evidence.notes)


def test_a_promotion_from_the_command_line_holds_in_other_processes_until_stopped(yard, models, cast, groundgraph):
    cast.says = dict.fromkeys(("own", "canary", "referee"), RIGHT)
    models.start_canary("fast", cast.canary)
    promoted = groundgraph("canary", "promote", "fast", "--json", GROUNDGRAPH_MODEL_FAST=cast.own)
    assert json.loads(promoted.stdout)["state"] == "promoted"
    assert (yard.ask(UNPARSED).answer, cast.calls("own"), cast.calls("canary")) == (2, 0, 1)
    models.stop_canary("fast")
    assert (yard.ask(UNPARSED).answer, cast.calls("own"), cast.calls("canary")) == (2, 1, 1)


def test_a_canary_that_makes_no_sense_is_refused(models, cast):
    for tier, model, share, message in (
        ("strong", cast.canary, 0.5, "GROUNDGRAPH_MODEL_STRONG"),
        ("quick", cast.canary, 0.5, "Unknown tier"),
        ("fast", cast.own, 0.5, "already the fast tier's model"),
        ("fast", cast.canary, float("nan"), "share"),
        ("fast", "", 0.5, "named as litellm"),
    ):
        with pytest.raises(BadInput, match=message):
            models.start_canary(tier, model, share)
    with pytest.raises(BadInput, match="no running canary"):
        models.promote_canary("fast")
    models.start_canary("fast", cast.canary)
    with pytest.raises(BadInput, match="Stop or promote it first"):
        models.start_canary("fast", "openai/another")


def test_simulated_power_and_false_alarms():
    def share_caught(canary, questions, runs, **more):
        chance = Random(0)
        return sum(caught_after(chance, canary, questions, **more) is not None for _ in range(runs)) / runs

    assert share_caught(Skill(0.5, 0.05), 200, 200) >= 0.99
    assert share_caught(Skill(0.05, 0.5), 200, 200) >= 0.97
    assert share_caught(USUAL, 1000, 300) <= 0.01
    # Two poor models differ most often, so chance has the most to work with.
    assert share_caught(Skill(0.4, 0.1), 500, 300, own=Skill(0.4, 0.1)) <= 0.01
