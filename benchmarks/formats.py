"""How still KITTI's parked cars stay in the world's frame while the vehicle drives past."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

import numpy as np

from benchmarks.harness import SHARED_DATA, own_database
from graph_service import World

DRIVEN_M = 5.0
PARKED_WITHIN_M = 1.5


def parked_scatter(world: World, labels: Path) -> Iterator[float]:
    """For each car that the vehicle passes and that goes nowhere, its median distance from its median place."""
    world.load(labels)
    in_camera = defaultdict(list)
    for words in map(str.split, labels.read_text().splitlines()):
        if words[2] == "Car":
            in_camera[int(words[1])].append([float(words[13]), float(words[15])])
    for entity_id in (each["id"] for each in _cars(world)):
        path = np.array([waypoint.position for waypoint in world.trajectory(entity_id).waypoints])
        seen = np.array(in_camera[world.entity(entity_id).attributes["track"]])
        if np.linalg.norm(seen[-1] - seen[0]) >= DRIVEN_M and np.linalg.norm(path[-1] - path[0]) < PARKED_WITHIN_M:
            yield float(np.median(np.linalg.norm(path - np.median(path, axis=0), axis=1)))


def _cars(world: World) -> list[dict[str, str]]:
    query = "MATCH (car:Entity {world: $world, label: 'car'}) RETURN car.id AS id"
    return [dict(row) for row in world.database.run_own_cypher(query, {"world": world.name}, may_write=False)]


def main() -> None:
    with own_database() as database:
        scatters = [
            scatter
            for labels in sorted((SHARED_DATA / "tracks/kitti/label").glob("*.txt"))
            for scatter in parked_scatter(World(f"kitti-{uuid4().hex[:6]}", database), labels)
        ]
    median, worst = np.percentile(scatters, [50, 90])
    print(f"{len(scatters)} parked cars scatter {median:.3f} m at the median, and {worst:.3f} m at the 90th percentile")


if __name__ == "__main__":
    main()
