import pytest

from graph_service.errors import BadInput


def test_a_name_that_is_a_deeply_nested_list_is_refused(world):
    name = []
    for _ in range(1000):
        name = [name]
    with pytest.raises(BadInput, match="rule 1: a name is 1 to 256 printable characters"):
        world.add_rules([{"name": name, "every": "person", "must": {"keep": "1 m", "from": "forklift"}}])
