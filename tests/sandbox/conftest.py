import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

import pytest

from graph_service.errors import Unavailable
from graph_service.sandbox.limits import Limits, Outcome
from graph_service.sandbox.running import run

NOBODY = 65534
ROOT = Path(__file__).parents[2]
DRIVER = """
import json, sys
from pathlib import Path
from graph_service.sandbox.running import Limits, run
code, place, limits, isolation = json.loads(sys.argv[1])
inputs = {"given": Path(place, "given")}
outcome = run([sys.executable, "-c", code], folder=Path(place, "work"), inputs=inputs, limits=Limits(**limits),
              isolation=isolation)
print(json.dumps(vars(outcome)))
"""


def lacking(why):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


@pytest.fixture(scope="session", params=["bubblewrap", "landlock"])
def isolation(request, tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("the sandbox needs Linux")
    try:
        tried = run(["true"], folder=tmp_path_factory.mktemp("tried"), isolation=request.param)
    except Unavailable as error:
        lacking(f"{request.param}: {error}")
    if tried.exit_code:
        lacking(f"{request.param}: {tried.stderr}")
    return request.param


@pytest.fixture(scope="session")
def as_nobody():
    """Runs Python as an ordinary user, on a copy of the sandbox that such a user can read."""
    if os.geteuid() != 0:
        pytest.skip("the tests already run as an ordinary user")
    with tempfile.TemporaryDirectory() as copy:
        Path(copy).chmod(0o755)
        source, being_compiled = ROOT / "graph_service" / "sandbox", shutil.ignore_patterns("*.pyc.*")
        shutil.copytree(source, Path(copy, "graph_service", "sandbox"), ignore=being_compiled)
        shutil.copy(find_spec("pyseccomp").origin, copy)
        for package in ("graph_service", "perception"):
            Path(copy, package).mkdir(exist_ok=True)
            for name in ("__init__.py", "errors.py"):
                shutil.copy(ROOT / package / name, Path(copy, package))

        def start(python, *arguments):
            user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            variables = {"PATH": "/usr/bin:/bin", "A_SECRET": os.environ.get("A_SECRET", "")}
            return subprocess.run([python, "-c", *arguments], cwd=copy, env=variables, capture_output=True, **user)

        for python in (sys.executable, "/usr/bin/python3"):
            with suppress(OSError):
                if start(python, "import graph_service.sandbox.running").returncode == 0:
                    yield lambda *arguments, python=python: start(python, *arguments)
                    return
        pytest.skip("there is no Python that an ordinary user may run")


@pytest.fixture
def place():
    """Holds `given/input.txt`, `secret.txt`, and `work`, the writable folder."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        (folder / "given").mkdir()
        (folder / "given" / "input.txt").write_text("input")
        (folder / "secret.txt").write_text("hush")
        yield folder


@pytest.fixture(params=["this user", "nobody"])
def python(request, isolation, place):
    """Runs code in the sandbox. Its user owns all of `place`, so only the sandbox stands in the way."""
    driver = request.getfixturevalue("as_nobody") if request.param == "nobody" else None

    def run_code(code, **limits):
        code, limits = code.replace("PLACE", str(place)), Limits(**limits)
        if driver is None:
            command, inputs = [sys.executable, "-c", code], {"given": place / "given"}
            return run(command, folder=place / "work", inputs=inputs, limits=limits, isolation=isolation)
        for path in (place, *place.rglob("*")):
            os.lchown(path, NOBODY, NOBODY)
        done = driver(DRIVER, json.dumps([code, str(place), asdict(limits), isolation]))
        assert done.returncode == 0, done.stderr.decode()
        return Outcome(**json.loads(done.stdout))

    return run_code
