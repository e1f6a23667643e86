"""Turns beliefs into `Entity` and `State` nodes, and writes them in bulk."""

from typing import Any

from graph_service.database.connection import Transaction
from graph_service.database.library import constants
from graph_service.scene.clock import FOREVER_US
from graph_service.scene.dossier import Dossier
from graph_service.scene.timeline import Belief, State
from graph_service.scene.world_record import WorldRecord
from perception.observation import Vector

ATTRIBUTE_PREFIX = "attribute_"
_BUILT_IN = frozenset(constants()["BUILT_IN"])


class NodeWriter:
    """Collects one transaction's changes to entities, states and tracks. Rows are as `fragments/placed.cypher` says."""

    def __init__(self, transaction: Transaction, world: WorldRecord, session: int = 0) -> None:
        self._transaction = transaction
        self._world = world
        self._session = session
        self._new_entities: list[list[Any]] = []
        self._entities: list[list[Any]] = []
        self._states: list[list[Any]] = []
        self._open_states: list[list[Any]] = []
        self._labels: set[str] = set()
        self._rearranged: list[str] = []

    def add_states(self, dossier: Dossier, states: list[State]) -> None:
        for place, state in enumerate(states):
            if state.until_us == FOREVER_US:
                self._open_states.append([dossier.id, state.from_us, state.packed()])
            else:
                period = (state.from_us, state.until_us, state.packed(), place)
                self._states.append([*self._placed(dossier, state.belief, _sighting_times(state)), *period])

    def set_from_state(self, dossier: Dossier, state: State) -> None:
        self._set(
            dossier, state.belief, dossier.kept_properties() | _sighting_times(state) | {"from_us": state.from_us}
        )
        self._rearranged.append(dossier.id)

    def set_from_frame(self, dossier: Dossier, belief: Belief, hold_us: int, velocity: Vector | None = None) -> None:
        extra = dossier.kept_properties()
        if self._world.holds(belief.seen_us, hold_us):
            extra["hold_us"] = hold_us
        else:
            belief = belief._replace(status="lost")
        if velocity:
            extra["velocity"] = velocity
        self._set(dossier, belief, extra)

    def flush(self) -> None:
        transaction, world = self._transaction, self._world
        world.declare_labels(transaction, self._labels)
        if self._states:
            transaction.run("writes/states", world=world.name, rows=self._states)
        if self._open_states:
            transaction.run("writes/open_states", world=world.name, rows=self._open_states)
        if self._entities:
            transaction.run("writes/entities", world=world.name, rows=self._entities)
        if self._new_entities:
            transaction.run("writes/new_entities", world=world.name, session=self._session, rows=self._new_entities)
        world.entity_count += len(self._new_entities)
        if self._rearranged:
            world.mark_edges_stale(self._rearranged)

    def _set(self, dossier: Dossier, belief: Belief, own: dict[str, Any]) -> None:
        centre, last_seen_us, properties = self._placed(dossier, belief, own)
        if dossier.is_new:
            self._new_entities.append([centre, last_seen_us, properties, dossier.new_tracks or []])
        else:
            self._entities.append([centre, last_seen_us, properties])

    def _placed(
        self, dossier: Dossier, belief: Belief, own: dict[str, Any]
    ) -> tuple[Vector, int | None, dict[str, Any]]:
        label = dossier.corrected_label or belief.label
        if label != dossier.label:
            self._labels.add(label)
        properties: dict[str, Any] = {
            "id": dossier.id,
            "label": label,
            "status": belief.status,
            "size": belief.size,
            "rotation": belief.rotation,
            "session": belief.session,
            "seen_us": belief.seen_us,
            **own,
        }
        if label != belief.label:
            properties["seen_label"] = belief.label
        if belief.facing_deg is not None:
            properties["facing_deg"] = belief.facing_deg
        if belief.confidence is not None:
            properties["confidence"] = belief.confidence
        if belief.uncertainty:
            properties["uncertainty"] = belief.uncertainty
            self._world.largest_uncertainty = max(self._world.largest_uncertainty, belief.uncertainty)
        for name, value in belief.attributes.items():
            clashes = name in _BUILT_IN or name.startswith(ATTRIBUTE_PREFIX)
            properties[ATTRIBUTE_PREFIX + name if clashes else name] = value
        return belief.centre, belief.seen_us if belief.timed else None, properties


def _sighting_times(state: State) -> dict[str, Any]:
    if len(state.sightings) == 1:
        return {}
    return {"sighted_us": [seen.time_us for seen in state.sightings if seen.kind == "seen"]}
