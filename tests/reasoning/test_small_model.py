"""A real language model, far too small for the job, behind real litellm."""

import json

import pytest

from graph_service.reasoning import consultation
from graph_service.reasoning.budget import Budget
from tests.reasoning.test_router import HALF_PARSED, ROWS

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def generate():
    from transformers import pipeline

    chat = pipeline("text-generation", SMALL, dtype="float32")

    def reply(messages):
        turns = chat(messages, max_new_tokens=40, do_sample=False)[0]["generated_text"]
        return turns[-1]["content"]

    return reply


def test_its_nonsense_does_not_displace_a_computed_answer(world, with_models, scripted_model, generate, monkeypatch):
    def reply(request):
        """The world's name is new in each run, and would change what it says."""
        return generate(json.loads(json.dumps(request["messages"]).replace(world.name, "yard")))

    monkeypatch.setattr(consultation, "TIMEOUT_S", 600)
    world.observe(ROWS)
    scripted_model.script += [reply] * 3
    answer = with_models(world, fast_model=f"openai/{SMALL}").ask(HALF_PARSED, budget=Budget(seconds=3600))
    said = [step.output for step in world.answer(answer.id).steps if step.kind == "model"]
    assert len(said) > 1 and all(said), json.dumps(said)
    assert (answer.answer, answer.tier) == (2, "computed")
    assert answer.confidence <= world.ask(HALF_PARSED).confidence
