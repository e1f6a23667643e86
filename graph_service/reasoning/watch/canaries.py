"""Canaries in the graph: starting, scoring, rolling back, stopping and promoting."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any, Literal

from graph_service.database.connection import Database, Queries, Transaction
from graph_service.errors import BadInput, NotFound
from graph_service.reasoning.tiers import TIERS, ModelTier, models_set
from graph_service.reasoning.watch.events import add_event
from graph_service.reasoning.watch.sequential import why_worse
from graph_service.scene.clock import optional_datetime, to_datetime, to_us, wall_clock_us

State = Literal["running", "rolled back", "stopped", "promoted"]
Result = Literal["wins", "losses", "unsettled", "ties"]

USUAL_SHARE = 0.5
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Canary:
    number: int
    tier: ModelTier
    setting: str
    """The model that the settings name for the tier. A process that names another is left alone."""
    incumbent: str
    """What it is compared with: that model, or one that was promoted in its place."""
    model: str
    share: float
    started: datetime
    state: State = "running"
    ended: datetime | None = None
    reason: str | None = None
    wins: int = 0
    losses: int = 0
    unsettled: int = 0
    ties: int = 0

    @property
    def compared(self) -> int:
        return self.wins + self.losses + self.unsettled + self.ties


@dataclass(frozen=True)
class Lineup:
    """Who serves a tier."""

    tier: ModelTier
    setting: str
    promoted: Canary | None
    canary: Canary | None

    @property
    def model(self) -> str:
        return self.promoted.model if self.promoted else self.setting


def read_lineups(queries: Queries, named: Mapping[ModelTier, str]) -> dict[ModelTier, Lineup]:
    newest = {(each.tier, each.setting, each.state): each for each in _in_force(queries)}
    return {
        tier: Lineup(tier, name, newest.get((tier, name, "promoted")), newest.get((tier, name, "running")))
        for tier, name in named.items()
    }


def list_canaries(queries: Queries, limit: int) -> list[Canary]:
    """Newest first."""
    return [_canary(each) for [each] in queries.run("models/canaries", limit=limit)]


def start(database: Database, tier: str, model: str, share: float) -> Canary:
    check_model_name(model)
    if not 0 < share <= 1:
        raise BadInput("A canary's share is above 0 and at most 1, such as 0.25.")

    def change(transaction: Transaction) -> Canary:
        lineup = _locked(database, transaction, tier)
        if lineup.canary:
            raise BadInput(f"{lineup.canary.model} is already the {tier} tier's canary. Stop or promote it first.")
        if model == lineup.model:
            raise BadInput(f"{model} is already the {tier} tier's model. Name another.")
        number = max((each.number for each in list_canaries(transaction, 1)), default=0) + 1
        return _store(transaction, Canary(number, lineup.tier, lineup.setting, lineup.model, model, share, _now()))

    return database.write(change)


def stop(database: Database, tier: str) -> Canary:
    """The one that runs, or else the promotion."""

    def change(transaction: Transaction) -> Canary:
        lineup = _locked(database, transaction, tier)
        if (canary := lineup.canary or lineup.promoted) is None:
            raise NotFound(f"The {tier} tier has no canary and no promoted model. `groundgraph canary status` tells.")
        return _store(transaction, replace(canary, state="stopped", ended=_now()))

    return database.write(change)


def promote(database: Database, tier: str) -> Canary:
    def change(transaction: Transaction) -> Canary:
        canary = _locked(database, transaction, tier).canary
        if canary is None:
            raise NotFound(
                f"The {tier} tier has no running canary. `groundgraph canary status` tells what became of it."
            )
        return _store(transaction, replace(canary, state="promoted", ended=_now()))

    return database.write(change)


def score(transaction: Transaction, number: int, result: Result) -> None:
    """Under the lock. A question that was under way when the canary ended counts for nothing."""
    for canary in _in_force(transaction):
        if canary.number == number and canary.state == "running":
            count: dict[str, Any] = {result: getattr(canary, result) + 1}
            _judge(transaction, replace(canary, **count))


def check_model_name(model: str) -> None:
    if not 0 < len(model) <= _LONGEST_NAME or not model.isprintable() or " " in model:
        raise BadInput("A model is named as litellm names it, such as openai/gpt-4o-mini.")


def _judge(transaction: Transaction, canary: Canary) -> None:
    reason = why_worse(compared=canary.compared, wins=canary.wins, losses=canary.losses, unsettled=canary.unsettled)
    if reason:
        canary = replace(canary, state="rolled back", ended=_now(), reason=reason)
        summary = f"The {canary.tier} tier's canary {canary.model} was rolled back to {canary.incumbent}. {reason}"
        add_event(transaction, "canary.rolled_back", summary, canary)
    _store(transaction, canary)


def _locked(database: Database, transaction: Transaction, tier: str) -> Lineup:
    if tier not in TIERS:
        raise NotFound.among("tier", tier, TIERS)
    transaction.run("models/lock")
    for lineup in read_lineups(transaction, models_set(database.settings)).values():
        if lineup.tier == tier:
            return lineup
    raise BadInput(f"The {tier} tier has no model. Set GROUNDGRAPH_MODEL_{tier.upper()} as the service has it.")


def _in_force(queries: Queries) -> list[Canary]:
    return [_canary(each) for [each] in queries.run("models/canaries_in_force")]


def _store(transaction: Transaction, canary: Canary) -> Canary:
    stored = asdict(canary)
    stored |= {"started_us": to_us(stored.pop("started")), "ended_us": (ended := stored.pop("ended")) and to_us(ended)}
    transaction.run("models/store_canary", canary=stored)
    return canary


def _canary(stored: dict[str, Any]) -> Canary:
    started, ended = to_datetime(stored.pop("started_us")), optional_datetime(stored.pop("ended_us", None))
    return Canary(started=started, ended=ended, **stored)


def _now() -> datetime:
    return to_datetime(wall_clock_us())
