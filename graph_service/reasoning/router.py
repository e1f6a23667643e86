"""Answers by computation where it can, and spends tokens only on a doubt that a model can settle."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from graph_service.errors import BadInput
from graph_service.language.answer import CONFIDENT, Answer, Context, Step, Tier, no_answer, noted
from graph_service.language.computing import PARTLY_LOADED, compute, run_plan
from graph_service.language.plan import Plan
from graph_service.reasoning.agent.doubts import GUESSED
from graph_service.reasoning.consultation import Consultation
from graph_service.reasoning.tiers import TIERS
from graph_service.scene.scene import Scene


def ask(
    scene: Scene,
    question: str | Plan,
    context: Context,
    consultation: Consultation,
    documents: Mapping[str, str] | None = None,
    images: Sequence[str] = (),
    *,
    only: Tier | None = None,
    files: Sequence[Path] = (),
) -> Answer:
    """`images` are data URLs, and `files` are for the code agent. With `only`, that tier answers alone."""
    if isinstance(question, Plan):
        return run_plan(scene, question, context)
    if only == "agent":
        if not consultation.models:
            raise BadInput("The code agent has no model. Set GROUNDGRAPH_MODEL_STANDARD.")
        return _by_code(scene, question, context, consultation, files, documents)
    answer = compute(scene, question, context)
    if only in TIERS:
        if only not in consultation.models:
            raise BadInput(f"The {only} tier has no model. Set GROUNDGRAPH_MODEL_{only.upper()}.")
        consultation.models = {tier: name for tier, name in consultation.models.items() if tier == only}
        answer = no_answer("the parser was not asked", replace(answer.evidence, plan=None, words_at_fault=True))
    elif only or not consultation.models or not may_be_misread(answer, has_documents=bool(documents)):
        return answer
    consultation.record(Step("plan", "parse", question, f"{answer.evidence.plan or 'No plan'}: {answer.text}"))
    # Only now, since most questions need no model.
    from graph_service.reasoning.deliberation import Deliberation

    deliberation = Deliberation(
        scene, question, context, consultation, documents or {}, images, answer, is_routed=only is None
    )
    answer = deliberation.run()
    if only is None and deliberation.calls_for_code:
        measured = _by_code(scene, question, context, consultation, files, documents)
        # A guess is worse than "I cannot tell".
        if measured.confidence > max(answer.confidence, GUESSED):
            return measured
        why = measured.evidence.reason or "its answer was in too much doubt"
        deliberation.setbacks.append(f"The code agent did no better: {why}.")
    return replace(noted(answer, *deliberation.setbacks), tokens=consultation.tokens, cost_usd=consultation.cost_usd)


def _by_code(
    scene: Scene,
    question: str,
    context: Context,
    consultation: Consultation,
    files: Sequence[Path],
    documents: Mapping[str, str] | None,
) -> Answer:
    from graph_service.reasoning.agent.loop import run_agent

    return run_agent(scene, question, context, consultation, files, documents)


def may_be_misread(answer: Answer, *, has_documents: bool = False) -> bool:
    """A model has the same facts as the parser, so it can help with the words and never with missing data."""
    if answer.confidence > CONFIDENT or PARTLY_LOADED in answer.evidence.notes:
        return False
    return answer.evidence.words_at_fault or has_documents
