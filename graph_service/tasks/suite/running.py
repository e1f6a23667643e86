"""Asks a suite's questions in scratch worlds."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, get_args

from graph_service.database.connection import Database
from graph_service.errors import BadInput, NotFound
from graph_service.language.answer import Answer, Context, Tier
from graph_service.language.evaluation import Graded, grade
from graph_service.reasoning import router
from graph_service.reasoning.consultation import Consultation
from graph_service.reasoning.tiers import TIERS, ModelTier, models_set
from graph_service.reasoning.watch.canaries import check_model_name, read_lineups
from graph_service.safety.monitor import Monitor
from graph_service.scene import live, pages
from graph_service.scene.editor import Editor
from graph_service.scene.scene import Scene
from graph_service.tasks.scratch import scratch_world
from graph_service.tasks.suite import page
from graph_service.tasks.suite.cases import Suite
from perception.pages.elements import Element, Rectangle, Snapshot
from perception.rows import parse_rows
from perception.source import Source


def run_suite(
    database: Database, suite: Suite, *, model: str | None, tier: str | None, on_answer: Callable[[], object]
) -> list[Graded]:
    """Nothing is stored, and nothing counts towards a model's figures: a hard suite must raise no alert."""
    models, only = _who_answers(database, model, tier)
    named = {f"{each}_model": models.get(each) for each in TIERS}
    settings, editor = replace(database.settings, **named), Editor(database, Monitor())  # type: ignore[arg-type]
    with scratch_world(editor, None) as yard, scratch_world(editor, None) as screen:
        _fill(editor, suite, yard.name, screen.name)
        scenes = {"place": Scene(database, yard.name), "page": Scene(database, screen.name)}

        def ask(line: Mapping[str, Any]) -> Answer:
            by = "agent" if only in TIERS and line["needs_code"] else only
            answer = router.ask(
                scenes[line["world"]], line["question"], Context(line["options"]), Consultation(settings), only=by
            )
            on_answer()
            return answer

        return grade(suite.lines, ask)


def _who_answers(database: Database, model: str | None, tier: str | None) -> tuple[dict[ModelTier, str], Tier | None]:
    if model is not None:
        if tier is not None:
            raise BadInput("Evaluate a model or a tier, not both.")
        check_model_name(model)
        return {"standard": model}, "standard"
    only = next((each for each in get_args(Tier) if each == tier), None)
    if tier is not None and only is None:
        raise NotFound.among("tier", tier, get_args(Tier))
    models = {each.tier: each.model for each in read_lineups(database, models_set(database.settings)).values()}
    if only in TIERS and only not in models:
        raise BadInput(f"The {only} tier has no model. Set GROUNDGRAPH_MODEL_{only.upper()}.")
    return {only: models[only]} if only in TIERS else models, only


def _fill(editor: Editor, suite: Suite, yard: str, screen: str) -> None:
    observations = parse_rows([each._asdict() for each in suite.things], Source())
    live.observe(editor, yard, observations, live.Feed("observe", "suite", Source(), None, None))
    elements = {
        id_: Element(id_, "button", Rectangle(*bounds), None, None, True, [], {"text": id_.removeprefix("button-")})
        for id_, *bounds in suite.buttons
    }
    viewport = Rectangle(0, 0, page.COLUMNS * page.CELL_WIDTH, page.ROWS * page.CELL_HEIGHT)
    pages.write_snapshot(editor, screen, Snapshot("suite", viewport, elements, []), "suite")
