"""Ids for entities that came with none: `pallet#7`."""

from collections.abc import Iterable

from graph_service.scene.world_record import WorldRecord
from perception.observation import Observation

_LONGEST_STEM = 200


def make_up_id(world: WorldRecord, label: str) -> str:
    world.last_made_up_id += 1
    return f"{label.replace(' ', '-')[:_LONGEST_STEM]}#{world.last_made_up_id}"


def reserve_made_up_ids(world: WorldRecord, observations: Iterable[Observation]) -> None:
    """An export of another world brings ids of this form, and none of them may be made up again."""
    for seen in observations:
        if seen.id and "#" in seen.id:
            digits = seen.id.rpartition("#")[2]
            if digits.isdecimal() and len(digits) < 18:
                world.last_made_up_id = max(world.last_made_up_id, int(digits))
