import re

import pytest

# The driver is refused the first three, and a refusal is logged under the bare name.
HEAVY = {"numpy.lib", "pandas.core", "pyarrow.lib", "scipy", "shapely", "litellm", "graph_service.scene.loading"}


@pytest.mark.parametrize("arguments", [["count"], ["ask", "How many pallets are there?"], ["cypher", "RETURN 1"]])
def test_a_command_that_reads_imports_nothing_heavy(world, groundgraph, arguments):
    world.observe([{"label": "pallet", "x": 0, "y": 0}])
    finished = groundgraph(*arguments, "--world", world.name, PYTHONPROFILEIMPORTTIME="1")
    imported = set(re.findall(r"(?m)^import time:.*\| +(\S+)$", finished.stderr))
    assert "1" in finished.stdout
    assert "neo4j.api" in imported
    assert imported & HEAVY == set()
