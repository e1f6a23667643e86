from types import SimpleNamespace
from uuid import uuid4

import pytest

from tests.scene.rows import box


@pytest.fixture(scope="module")
def stored_yard(new_world):
    world = new_world()
    crates = [box(f"crate-{number}", x, t=0) for number, x in enumerate((2, 4, 9), 1)]
    world.observe([box("door-1", 0, t=0, label="door"), *crates])
    return world


@pytest.fixture
def cast(scripted_model):
    """Models under names that no other test has. Each gives the reply, or calls the function, in `says`."""
    run = uuid4().hex[:8]
    cast = SimpleNamespace(**{role: f"openai/{role}-{run}" for role in ("own", "canary", "referee")}, says={})

    def reply(request):
        scripted_model.script.append(reply)
        said = cast.says[request["model"].partition("-")[0]]
        return said() if callable(said) else said

    scripted_model.script.append(reply)
    cast.calls = lambda role: sum(name.startswith(role) for name in scripted_model.models_asked)
    return cast


@pytest.fixture
def yard(stored_yard, with_models, cast):
    return with_models(stored_yard, fast_model=cast.own, standard_model=cast.referee)
