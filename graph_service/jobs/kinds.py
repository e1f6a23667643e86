"""What each kind of job does. Any may be run again, whole or after a part of it, and then writes nothing twice."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from graph_service.competitions import Competitions
from graph_service.database.connection import Database
from graph_service.errors import NotFound
from graph_service.language.answer import CONFIDENT, MAX_REPLIES, Speaker, Step
from graph_service.progress import announce
from graph_service.reasoning.budget import Budget
from graph_service.world import World


@dataclass(frozen=True)
class Work:
    id: str
    attempt: int
    database: Database
    world: World
    is_remote: bool
    outputs: Path
    cancelled: threading.Event


@dataclass(frozen=True)
class Question:
    """To be put to the submitter before the job can go on."""

    question: str
    choices: list[str]


def _load(work: Work, files: list[Path], **options: Any) -> object:
    loaded = work.world.load(*files, **options)
    return {name: getattr(loaded, name) for name in ("observations", "entities", "worlds", "warnings")}


def _perceive(work: Work, files: list[Path], budget: dict[str, Any] | None = None, **options: Any) -> object:
    return work.world.perceive(
        *files, run=work.id, only_these_files=work.is_remote, budget=Budget(**budget) if budget else None,
        stop=work.cancelled, **options,
    )  # fmt: skip


def _ask(
    work: Work, question: str, answer_id: str, at: str | float | None = None, clarify: bool = False,
    speaker: dict[str, Any] | None = None, budget: dict[str, Any] | None = None, **options: Any,
) -> object:  # fmt: skip
    def on_step(step: Step) -> None:
        announce(step.purpose.capitalize() + f" ({step.tier} tier, {step.tokens:,} tokens)" * bool(step.tokens))

    answer = None
    if work.attempt > 1:
        with suppress(NotFound):
            answer = work.world.answer(answer_id).answer
    answer = answer or work.world.at(at, options.get("timezone")).ask(
        question, speaker=Speaker(**speaker) if speaker else None, budget=Budget(**budget) if budget else None,
        on_step=on_step, cancelled=work.cancelled, answer_id=answer_id, **options,
    )  # fmt: skip
    asked = answer.evidence.clarification
    if asked and clarify and answer.confidence <= CONFIDENT and len(options.get("replies", ())) < MAX_REPLIES:
        return Question(asked.question, list(asked.replies))
    return answer


def _compete(work: Work, files: list[Path], budget: dict[str, Any] | None = None, **options: Any) -> object:
    source = files[0] if len(files) == 1 and not work.is_remote else files[0].parent
    result = Competitions(work.database).run(
        source, work.outputs / "submission.csv", budget=Budget(**budget) if budget else None, uploaded=work.is_remote,
        on_progress=announce, cancelled=work.cancelled, **options,
    )  # fmt: skip
    return asdict(result)


WORK: dict[str, Callable[..., object]] = {"load": _load, "perceive": _perceive, "ask": _ask, "compete": _compete}
