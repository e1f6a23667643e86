"""Decides where a load lies in its world: aligns it when asked, and stops it when it looks shifted."""

import math
from collections.abc import Sequence

from graph_service.database.connection import Database
from graph_service.errors import BadInput
from graph_service.scene.alignment import Aligner, Fit, Landmark
from graph_service.scene.sighting import NO_ROTATION, NO_SIZE, standing_z
from graph_service.scene.world_record import WorldRecord
from perception.observation import Observation

# A few things moved together are likelier to be just that than a shifted map.
_FEWEST_TO_LOOK_SHIFTED = 4
_SEARCHED_WHOLE = 200_000
_SEARCH_REACH_M = 100.0


def align(database: Database, world: WorldRecord, observations: Sequence[Observation]) -> Fit:
    aligner = _aligner(database, world, observations, _widest_reach(world))
    fit = aligner.best_fit()
    if fit is None or 4 * fit.matched < fit.landmarks:
        raise BadInput(
            f'Cannot align this load with world "{world.name}": no turn and shift lays enough of its still things '
            f"onto known ones (at best {fit.matched if fit else 0} of {aligner.landmarks}; at least 3, and a quarter, "
            "are needed). Check the world and the units, or give the sensor's pose as `frame` in a source file."
        )
    if fit.rival is not None:
        raise BadInput(
            f'Cannot align this load with world "{world.name}": the fit is ambiguous. Either {describe(fit)}, '
            f"or {describe(fit.rival)}. Scan something that is there only once, give a few things their known ids, "
            "or give the sensor's pose as `frame` in a source file."
        )
    return fit


def refuse_if_shifted(database: Database, world: WorldRecord, observations: Sequence[Observation]) -> None:
    anonymous = [seen for seen in observations if seen.id is None]
    nearby = _aligner(database, world, anonymous, 1.0)
    as_it_lies = nearby.matched_as_it_lies()
    if as_it_lies >= max(1, 0.8 * nearby.landmarks):
        return
    fit = _aligner(database, world, anonymous, _widest_reach(world)).best_fit()
    if fit is None or fit.matched < max(_FEWEST_TO_LOOK_SHIFTED, fit.landmarks / 2, 1.25 * as_it_lies + 1):
        return
    # One more row of like racks, away from all the others, fits them in many ways, and is new.
    if fit.rival is not None and nearby.landmarks == 0:
        return
    raise BadInput(
        f'This load looks shifted against world "{world.name}": {as_it_lies} of its things are where known ones are, '
        f"but {describe(fit)}. Loading it so would double the world. Pass --align to fit it to the world, "
        "or --no-align if these really are other things."
    )


def describe(fit: Fit) -> str:
    x, y, z = fit.motion.translation
    return (
        f"{fit.matched} of {fit.landmarks} match when it is turned {fit.motion.yaw_deg:.1f} degrees and shifted by "
        f"({x:.2f}, {y:.2f}, {z:.2f}) m, with a residual of {fit.residual_m:.3f} m"
    )


def _widest_reach(world: WorldRecord) -> float:
    return math.inf if world.entity_count <= _SEARCHED_WHOLE else _SEARCH_REACH_M


def _aligner(database: Database, world: WorldRecord, observations: Sequence[Observation], reach_m: float) -> Aligner:
    meaning = world.vocabulary.meaning
    still = [seen for seen in observations if not meaning(seen.label).moves]
    if not still:
        return Aligner([], [])
    xs, ys = [seen.x for seen in still], [seen.y for seen in still]
    bounds = [min(xs), min(ys), max(xs), max(ys)]
    [(known,)] = database.run("reads/landmarks", world=world.name, bounds=bounds, reach=min(reach_m, 1e9))
    shared_ids = {seen.id for seen in still} & {entity_id for entity_id, *_ in known}

    def key(entity_id: str | None, label: str) -> str:
        return f"id {entity_id}" if entity_id in shared_ids else f"kind {meaning(label).kind}"

    def centre(seen: Observation) -> tuple[float, float, float]:
        z = standing_z(seen.size or NO_SIZE, seen.rotation or NO_ROTATION) if seen.z is None else seen.z
        return seen.x, seen.y, z

    return Aligner(
        [Landmark(key(seen.id, seen.label), centre(seen), seen.size or NO_SIZE) for seen in still],
        [
            Landmark(key(id_, label), tuple(at), tuple(size))
            for id_, label, at, size in known
            if not meaning(label).moves
        ],
    )
