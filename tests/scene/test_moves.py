import random

from graph_service.scene import dossier
from tests.scene.rows import point

NODES = "MATCH (e:Entity {world: $world}) RETURN e {.*, world: null} ORDER BY e.id"


def test_writing_only_what_changed_leaves_the_same_nodes_as_writing_them_whole(new_world):
    chance, t = random.Random(1), 0.0
    remembered, forgotten = new_world(), new_world()
    for _ in range(40):
        t += chance.choice([0.1, 0.1, 0.4, 0.9, 1.5])
        rows = [
            point(
                id, chance.uniform(0, 9), t=t - chance.choice([0, 0, 0, 0.35]),
                label=chance.choice(["person", "robot"]),
                hard_hat=chance.choice([True, 1, False, "red", None]), facing_deg=chance.choice([None, 90]),
                **chance.choice([{}, {"length": chance.uniform(1, 9), "width": 1, "height": 1, "yaw_deg": 30}]),
            )
            for id in chance.sample("abcd", 3)
        ]  # fmt: skip
        remembered.observe(rows)
        dossier._acquaintances.pop(forgotten.name, None)
        forgotten.observe(rows)
        assert nodes(remembered) == nodes(forgotten)


def nodes(world):
    rows = world.database.run_own_cypher(NODES, {"world": world.name}, may_write=False)
    return [{name: repr(value) for name, value in row[0].items()} for row in rows]
