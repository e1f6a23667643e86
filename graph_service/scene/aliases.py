"""Ids that stand for another entity: a position tag bound to it, or an entity that was merged into it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from graph_service.database.connection import Queries
from graph_service.scene.sighting import NO_ROTATION
from perception.geometry import rotate
from perception.observation import Observation


def resolve_aliases(
    queries: Queries, world: str, observations: Sequence[Observation]
) -> tuple[list[Observation], set[str]]:
    """The observations under their entities' own ids, and the entities that were reported by a tag."""
    ids = list({seen.id for seen in observations if seen.id is not None})
    aliases = {row["alias"]["id"]: row["alias"] for row in queries.run("reads/aliases", world=world, ids=ids)}
    tagged = {alias["entity"] for alias in aliases.values() if alias.get("is_tag")}
    return [_through(aliases[seen.id], seen) if seen.id in aliases else seen for seen in observations], tagged


def _through(alias: Mapping[str, Any], seen: Observation) -> Observation:
    if not alias.get("is_tag"):
        return seen._replace(id=alias["entity"])
    (length, width, height), (forward, left, up) = alias["size"], alias["offset"]
    uncertainty = seen.uncertainty
    if seen.rotation is None:
        # With no heading, the body may lie any way round the tag.
        swing = math.hypot(forward, left) + (math.hypot(length, width) - min(length, width)) / 2
        uncertainty, forward, left = (uncertainty or 0.0) + swing or None, 0.0, 0.0
    dx, dy, dz = rotate(seen.rotation or NO_ROTATION, (forward, left, up))
    return seen._replace(
        id=alias["entity"],
        label=alias["label"],
        x=seen.x - dx,
        y=seen.y - dy,
        z=None if seen.z is None else seen.z - dz,
        size=(length, width, height),
        uncertainty=uncertainty,
    )
