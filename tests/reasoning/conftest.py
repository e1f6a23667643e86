from dataclasses import replace

import pytest

from graph_service import Database, World
from graph_service.reasoning import consultation

ALL_THREE = {"fast_model": "openai/small", "standard_model": "openai/medium", "strong_model": "hosted_vllm/large"}


@pytest.fixture
def with_models(settings, scripted_model, monkeypatch):
    """A world, seen through a database whose settings name models: by default all three, from two providers."""
    monkeypatch.setenv("HOSTED_VLLM_API_BASE", scripted_model.variables["OPENAI_API_BASE"])
    monkeypatch.setattr(consultation, "RETRY_WAITS_S", (0, 0))
    opened = []

    def of(world, **models):
        opened.append(Database(replace(settings, **(models or ALL_THREE))))
        return World(world.name, opened[-1])

    yield of
    for database in opened:
        database.close()
