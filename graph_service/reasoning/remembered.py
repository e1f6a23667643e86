"""Models' plans, kept by question. They are checked and computed again each time, since the world moves."""

import hashlib
from collections.abc import Mapping, Sequence

import orjson

from graph_service.language.plan import Plan
from graph_service.reasoning import prompts
from graph_service.reasoning.grounding import Unusable, is_lasting
from graph_service.reasoning.readings import Reader, Reading
from graph_service.reasoning.tiers import ModelTier


def key_of(reader: Reader, models: Mapping[ModelTier, str]) -> str:
    context = reader.context
    asked = (" ".join(reader.question.split()), context.options, context.replies, dict(reader.documents))
    return hashlib.sha256(orjson.dumps([asked, dict(models), prompts.FOR_QUESTIONS])).hexdigest()


def recall(reader: Reader, key: str) -> list[Reading]:
    scene = reader.surroundings.scene
    try:
        return [
            reader.computed(tier, model, Plan.model_validate(plan), sureness)
            for row in scene.queries.run("answers/plans", world=scene.world, key=key)
            for tier, model, plan, sureness in orjson.loads(row["readings"])
        ]
    except Unusable:
        return []


def to_remember(readings: Sequence[Reading]) -> str | None:
    """All or none, since to drop a dissenter would raise the confidence. What a model chose by eye may go stale."""
    plans = [reading.plan for reading in readings if reading.plan and is_lasting(reading.plan) and not reading.assumes]
    if not plans or len(plans) < len(readings):
        return None
    stored = [
        (reading.tier, reading.model, plan.model_dump(mode="json"), reading.sureness)
        for reading, plan in zip(readings, plans, strict=True)
    ]
    return orjson.dumps(stored).decode()
