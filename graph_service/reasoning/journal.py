"""Stores each answer with its steps, linked to the entities that it used."""

import secrets
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from functools import cache
from typing import Any

import orjson
from pydantic import TypeAdapter

from graph_service.database.connection import Database
from graph_service.errors import NotFound
from graph_service.language.answer import Answer, Step
from graph_service.reasoning.consultation import Consultation
from graph_service.scene.clock import to_datetime, to_us, wall_clock_us
from graph_service.scene.scene import Scene


@dataclass(frozen=True)
class StoredAnswer:
    id: str
    question: str
    asked: datetime
    answer: Answer
    steps: list[Step]


def store(database: Database, scene: Scene, question: str, answer: Answer, consultation: Consultation) -> Answer:
    """A job's, or one that cost tokens, is stored before it is returned. The rest follow in a batch."""
    asked_us, evidence = wall_clock_us(), answer.evidence
    answer = replace(answer, id=consultation.answer_id or f"{asked_us:013x}{secrets.token_hex(3)}")
    plan_key, readings = consultation.plans
    properties = {
        "id": answer.id,
        "question": question,
        "text": answer.text,
        "confidence": answer.confidence,
        "tier": answer.tier,
        "tokens": answer.tokens,
        "cost_usd": answer.cost_usd,
        "plan": evidence.plan,
        "whole": orjson.dumps(answer).decode(),
        "asked_us": asked_us,
        "plan_key": readings and plan_key,
        "readings": readings,
    }
    steps = [asdict(step) | {"number": number} for number, step in enumerate(consultation.steps, 1)]
    at_us = to_us(evidence.as_of) if evidence.as_of else None
    row = {"properties": properties, "steps": steps, "entities": evidence.entities, "at_us": at_us}
    if consultation.answer_id:
        # A job must not succeed with an answer that was not stored, and a batch that fails is only logged.
        database.write(lambda transaction: transaction.run("answers/store", world=scene.world, rows=[row]))
        return answer
    database.deferred.add("answers/store", scene.world, row)
    if answer.tokens:
        database.deferred.flush()
    return answer


def list_answers(
    database: Database, scene: Scene, *, entity: str | None, before: str | None, limit: int
) -> list[StoredAnswer]:
    database.deferred.flush()
    rows = database.run("answers/newest", world=scene.world, entity=entity, before=before or "~", limit=max(limit, 0))
    if not rows:
        scene.record()
    return [_stored(*row) for row in rows]


def read_answer(database: Database, scene: Scene, answer_id: str) -> StoredAnswer:
    found = list_answers(database, scene, entity=None, before=f"{answer_id} ", limit=1)
    if not found or found[0].id != answer_id:
        raise NotFound(f'Unknown answer "{answer_id}" in world "{scene.world}". `groundgraph answers` lists them.')
    return found[0]


def _stored(question: str, asked_us: int, whole: str, steps: list[dict[str, Any]]) -> StoredAnswer:
    answer = _answer_reader().validate_json(whole)
    in_order = sorted(steps, key=lambda step: step.pop("number"))
    taken = [Step(cost_usd=step.pop("cost_usd", None), **step) for step in in_order]
    return StoredAnswer(answer.id or "", question, to_datetime(asked_us), answer, taken)


@cache
def _answer_reader() -> TypeAdapter[Answer]:
    return TypeAdapter(Answer)
