"""What a moving thing's frame rows take from its layout row: whatever they have no column for."""

from collections.abc import Iterable
from typing import NamedTuple

import orjson

from graph_service.database.connection import Transaction
from graph_service.scene.clock import DAWN_US
from graph_service.scene.dossier import Dossier
from graph_service.scene.sighting import NO_ROTATION, Sighting, as_tuples, standing_z
from graph_service.scene.timeline import Belief, fold, unpack
from perception.observation import AttributeValue, Quaternion, Vector


class Standing(NamedTuple):
    since_us: int
    size: Vector
    rotation: Quaternion
    attributes: dict[str, AttributeValue]

    @classmethod
    def of(cls, belief: Belief) -> "Standing":
        return cls(belief.seen_us, belief.size, belief.rotation, belief.attributes)

    def packed(self) -> str:
        return orjson.dumps(tuple(self)).decode()


class Standings:
    """For one transaction. The newest is kept on the entity, and earlier ones are read when a late row needs them."""

    def __init__(self, transaction: Transaction, world: str) -> None:
        self._transaction = transaction
        self._world = world
        self._earlier: dict[str, list[Standing]] = {}

    def at(self, dossier: Dossier, time_us: int) -> Standing:
        newest = dossier.standing and Standing(*as_tuples(orjson.loads(dossier.standing)))
        if newest and newest.since_us <= time_us:
            return newest
        if dossier.id not in self._earlier:
            [(_, stored)] = self._transaction.run("reads/states", world=self._world, wanted=[[dossier.id, DAWN_US]])
            states = (state for *_, packed in stored for state in fold(dossier.id, *unpack(packed), []))
            self._earlier[dossier.id] = [Standing.of(each.belief)._replace(since_us=each.from_us) for each in states]
        known = self._earlier[dossier.id]
        # Before it was laid out it was as large, but nothing is known of its attributes.
        return next((each for each in reversed(known) if each.since_us <= time_us), known[0]._replace(attributes={}))


def give_bodies(transaction: Transaction, world: str, laid_out: Iterable[tuple[Dossier, Sighting]]) -> None:
    """Gives a layout's sizes to the points that were tracked before it was loaded, as if it had come first."""
    bodies = [
        {
            "number": dossier.number,
            "from_us": max(seen.time_us, dossier.first_frame_us or DAWN_US),
            "until_us": dossier.last_frame_us,
            "size": seen.size,
            "rotation": seen.rotation or NO_ROTATION,
            "z": standing_z(seen.size, seen.rotation or NO_ROTATION),
        }
        for dossier, seen in laid_out
        if seen.size and dossier.last_frame_us is not None and seen.time_us <= dossier.last_frame_us
    ]
    if bodies:
        transaction.run("writes/give_bodies", world=world, bodies=bodies)
