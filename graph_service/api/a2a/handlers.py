"""Does a task of either kind. These block, and run in a worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson
from a2a.helpers import new_data_part, new_raw_part, new_text_part
from a2a.types import Part

from graph_service.api.a2a.requests import Request
from graph_service.api.choice import likely_worlds
from graph_service.api.uploads import saved_files, with_plain_names
from graph_service.api.workers import cancellation
from graph_service.competitions import Competitions
from graph_service.database.connection import Database
from graph_service.errors import BadInput
from graph_service.language.answer import CONFIDENT, MAX_REPLIES, Answer, Step
from graph_service.tasks.brief import read_brief
from graph_service.tasks.classification import classify
from graph_service.world import World

Progress = Callable[[str], object]


@dataclass(frozen=True)
class Finished:
    name: str
    parts: list[Part]
    metadata: dict[str, Any]


@dataclass(frozen=True)
class Question:
    """To be put to the caller before the task can go on."""

    text: str
    choices: list[str]
    is_about_the_world: bool = False


def handle(database: Database, request: Request, progress: Progress) -> Finished | Question:
    with saved_files([(name, BytesIO(content)) for name, content in request.files]) as paths:
        if classify(request.text, [path.name for path in paths]) == "ml":
            return _compete(database, request, paths, progress)
        return _answer(database, request, paths, progress)


def _answer(database: Database, request: Request, paths: Sequence[Path], progress: Progress) -> Finished | Question:
    stated, brief = request.options, read_brief(request.text, request.options.output_format)
    names = [stated.world] if stated.world else likely_worlds(database)
    # Files may be all that the task is about.
    names = ["default"] if len(names) > 1 and (paths or brief.data()) else names
    if len(names) > 1:
        return Question(f"Which world is this about? There are: {', '.join(names)}.", names, is_about_the_world=True)

    def on_step(step: Step) -> None:
        progress(step.purpose.capitalize() + f" ({step.tier} tier, {step.tokens:,} tokens)" * bool(step.tokens))

    answer = (
        World(names[0], database)
        .at(stated.at, stated.timezone)
        .ask(
            request.text, attachments=paths, output_format=stated.output_format, options=stated.options,
            speaker=stated.speaker, asker=stated.asker, timezone=stated.timezone, replies=request.replies,
            on_step=on_step, cancelled=cancellation.get(),
        )
    )  # fmt: skip
    asked = answer.evidence.clarification
    if asked and stated.clarify and answer.confidence <= CONFIDENT and len(request.replies) < MAX_REPLIES:
        return Question(asked.question, list(asked.replies))
    answer = with_plain_names(answer, paths)
    whole = orjson.loads(orjson.dumps(answer))
    # A caller that required a format may join all the parts, so it gets that alone.
    if brief.output_format:
        return Finished("answer", [new_text_part(answer.text)], whole)
    return Finished("answer", [new_text_part(_with_doubts(answer)), new_data_part(whole)], whole)


def _with_doubts(answer: Answer) -> str:
    if answer.answer is None or answer.confidence > CONFIDENT or "\n" in answer.text:
        return answer.text
    return "\n".join([answer.text, f"Confidence {answer.confidence:.2f}.", *answer.evidence.notes])


def _compete(database: Database, request: Request, paths: Sequence[Path], progress: Progress) -> Finished:
    if not paths:
        raise BadInput("Attach the competition: one archive, or its files, such as train.csv and test.csv.")
    stated = request.options
    with TemporaryDirectory(prefix="groundgraph-") as folder:
        result = Competitions(database).run(
            paths[0].parent, Path(folder, "submission.csv"), metric=stated.metric, targets=stated.targets,
            description=request.text, minutes=stated.minutes, uploaded=True, on_progress=progress,
            cancelled=cancellation.get(),
        )  # fmt: skip
        submission = new_raw_part(result.submission.read_bytes(), "text/csv", "submission.csv")
    shown = ("run", "metric", "higher_is_better", "validation_score", "standard_error", "split", "sha256")
    facts = {name: getattr(result, name) for name in shown} | {"warnings": list(result.warnings)}
    return Finished("submission", [submission, new_data_part(facts)], facts)
