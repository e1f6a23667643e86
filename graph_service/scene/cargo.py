"""What an entity is carrying. Each sighting of the carrier is a sighting of its cargo too."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

import orjson

from graph_service.database.connection import Transaction
from graph_service.scene.clock import FOREVER_US
from graph_service.scene.entity import Entity
from graph_service.scene.pose import Motion, yaw_deg_of
from graph_service.scene.rebuild import History, rebuild_since
from graph_service.scene.sighting import Sighting, as_tuples
from graph_service.scene.world_record import WorldRecord
from perception.observation import Observation

Items = list[dict[str, Any]]


def load(
    transaction: Transaction, world: WorldRecord, carrier: Entity, things: Iterable[Entity], since_us: int
) -> None:
    """Each thing keeps the place that it now has in relation to the carrier."""
    grip = {"since_us": since_us, "centre": carrier.position, "yaw_deg": yaw_deg_of(carrier.rotation)}
    added = [grip | {"thing": list(thing.as_observation())} for thing in things]
    _edit(transaction, world, carrier.id, lambda items: items + added)


def unload(transaction: Transaction, world: WorldRecord, carrier: str, ids: Collection[str]) -> None:
    _edit(transaction, world, carrier, lambda items: [item for item in items if _thing(item).id not in ids])


def cargo_following(carrying: str, carrier: Sighting) -> Iterator[Observation]:
    for item in _items(carrying):
        if carrier.time_us >= item["since_us"]:
            x, y, z = item["centre"]
            turn_deg = 0.0 if carrier.rotation is None else yaw_deg_of(carrier.rotation) - item["yaw_deg"]
            motion = Motion.taking((x, y, z), (carrier.x, carrier.y, z if carrier.z is None else carrier.z), turn_deg)
            yield motion.observation(_thing(item))._replace(time_us=carrier.time_us, uncertainty=carrier.uncertainty)


def _edit(transaction: Transaction, world: WorldRecord, carrier: str, edit: Callable[[Items], Items]) -> None:
    def apply(history: History) -> None:
        items = edit(_items(history.dossier.carrying))
        history.dossier.carrying = orjson.dumps(items).decode() if items else None

    rebuild_since(transaction, world, [carrier], FOREVER_US, apply)


def _items(carrying: str | None) -> Items:
    return list(orjson.loads(carrying or "[]"))


def _thing(item: dict[str, Any]) -> Observation:
    return Observation(*as_tuples(item["thing"]))
