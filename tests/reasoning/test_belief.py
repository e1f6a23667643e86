from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from graph_service.language import plan as p
from graph_service.language.answer import Answer, Evidence, no_answer
from graph_service.reasoning import prompts
from graph_service.reasoning.belief import Belief
from graph_service.reasoning.readings import Reading
from graph_service.reasoning.tiers import TIERS

SOME_PLAN = p.Plan(question=p.Inventory(of="things"))
replies = st.lists(st.tuples(st.integers(0, 3), st.floats(0, 1)), min_size=1, max_size=6)


def answer(value, confidence):
    return Answer(value, confidence, str(value), Evidence(plan=f"plan {value}"))


@given(st.floats(0.6, 0.8), st.sampled_from(TIERS), replies)
def test_one_model_never_displaces_a_fair_computed_answer(confidence, tier, said):
    belief = Belief(answer(9, confidence))
    for value, sureness in said:
        belief.add(Reading(tier, "a/b", answer(value, 1), SOME_PLAN, sureness))
    assert belief.answer().answer == 9
    assert belief.answer().confidence <= confidence + 5e-4


@given(st.floats(0, 1), replies)
def test_agreement_cannot_make_up_for_doubtful_data(data_confidence, said):
    belief = Belief(no_answer("of the words"))
    for number, (value, sureness) in enumerate(said):
        belief.add(Reading("strong", f"{number}/model", answer(value, data_confidence), SOME_PLAN, sureness))
    assert 0 <= belief.answer().confidence <= data_confidence + 5e-4


def test_a_fresh_voice_tells_more_than_a_repeat_and_a_strong_one_more_than_a_fast():
    belief = Belief(no_answer("of the words"))
    belief.add(Reading("fast", "a/small", answer(1, 1), SOME_PLAN))
    voices = [("fast", "a/small"), ("fast", "a/other"), ("fast", "b/other"), ("strong", "b/other")]
    bits = [belief.expected_bits(*voice) for voice in voices]
    assert 0 < bits[0] < bits[1] < bits[2] < bits[3] < 2


def test_the_prompt_names_every_op():
    kinds = [kind for union in (p.Question, p.Condition) for kind in get_args(get_args(union)[0])]
    ops = {op for kind in kinds for op in get_args(kind.model_fields["op"].annotation)}
    assert [op for op in ops if op not in prompts.FOR_QUESTIONS] == []
