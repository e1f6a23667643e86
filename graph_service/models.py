"""`Models`: the Python API for watching and evaluating language models, and the one way in for the doors."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from graph_service.database.connection import Database
from graph_service.reasoning.tiers import models_set
from graph_service.reasoning.watch import canaries, events, figures
from graph_service.reasoning.watch.canaries import USUAL_SHARE, Canary, Lineup
from graph_service.reasoning.watch.events import ModelEvent
from graph_service.reasoning.watch.figures import Figure
from graph_service.reasoning.watch.measures import Measure
from graph_service.world import default_database

if TYPE_CHECKING:
    from graph_service.language.evaluation import Graded


class Models:
    """What is known of models is shared by every world and process of one database."""

    def __init__(self, database: Database | None = None) -> None:
        self._database = database

    @property
    def database(self) -> Database:
        return self._database or default_database()

    def tiers(self) -> list[Lineup]:
        """Those that the settings give a model."""
        return list(canaries.read_lineups(self.database, models_set(self.database.settings)).values())

    def figures(self, model: str | None = None) -> list[Figure]:
        return figures.list_figures(self.database, model)

    def reset(self, model: str) -> None:
        figures.reset_figures(self.database, model)

    def limits(self) -> dict[Measure, float]:
        return figures.read_limits(self.database)

    def set_limit(self, measure: str, value: float) -> None:
        figures.set_limit(self.database, measure, value)

    def events(self, after: int = 0, limit: int = 1000) -> list[ModelEvent]:
        return events.events_after(self.database, after, max(limit, 0))

    def canaries(self, limit: int = 20) -> list[Canary]:
        """Newest first, also those that have ended."""
        return canaries.list_canaries(self.database, max(limit, 0))

    def start_canary(self, tier: str, model: str, share: float = USUAL_SHARE) -> Canary:
        return canaries.start(self.database, tier, model, share)

    def stop_canary(self, tier: str) -> Canary:
        """With none running, it takes back the tier's last promotion."""
        return canaries.stop(self.database, tier)

    def promote_canary(self, tier: str) -> Canary:
        return canaries.promote(self.database, tier)

    def evaluate(
        self,
        seed: int = 0,
        *,
        questions: int = 10,
        model: str | None = None,
        tier: str | None = None,
        on_answer: Callable[[], object] = lambda: None,
    ) -> "list[Graded]":
        """Generates so many `questions` of each category. With no `model` or `tier`, the router answers."""
        from graph_service.tasks.suite.generating import generate
        from graph_service.tasks.suite.running import run_suite

        return run_suite(self.database, generate(seed, questions), model=model, tier=tier, on_answer=on_answer)
