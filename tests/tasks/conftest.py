from dataclasses import replace

import pytest

from graph_service import Database, World


@pytest.fixture
def with_model(settings, scripted_model):
    """Gives a world as it is with a fast model set."""
    with Database(replace(settings, fast_model="openai/fast")) as database:
        yield lambda world: World(world.name, database)
