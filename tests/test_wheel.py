import json
import re
import subprocess
import sys
import time
import zipfile
from itertools import takewhile
from pathlib import Path

import httpx
import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel, unpacked as pip would. Its dependencies are those of this virtualenv."""
    folder = tmp_path_factory.mktemp("wheel")
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site-packages")
    return folder / "site-packages"


def files_in(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in found if not any(part.startswith((".", "__pycache__")) for part in path.parts)}


def test_the_wheel_holds_every_file_of_the_source(installed):
    for package in ("graph_service", "mle", "perception"):
        assert files_in(ROOT / package) - files_in(installed / package) == set()
    for data in ("cypher", "schema"):
        assert files_in(ROOT / data) == files_in(installed / "graph_service" / data) != set()


def test_its_demo_answers_shows_a_violation_and_serves_a_shift_at_work(
    installed, tmp_path, world, environment, groundgraph, settings
):
    options = ["--world", world.name, "--serve", "--no-open", "--port", "0"]
    command = [sys.executable, "-m", "graph_service", "demo", *options]
    variables = environment | {"PYTHONPATH": str(installed)}
    with subprocess.Popen(command, env=variables, cwd=tmp_path, stdout=subprocess.PIPE, encoding="utf-8") as demo:
        try:
            shown = "".join(takewhile(lambda line: not line.startswith("Viewer"), demo.stdout))
            url = re.search(r"GraphiQL +(\S+)", shown)[1]
            assert httpx.get(url.removesuffix("graphql"), timeout=120, trust_env=False).status_code == 200
            query = f'{{ world(name: "{world.name}-live") {{ count(label: "forklift") incidents {{ rule }} }} }}'
            for _ in range(600):
                live = httpx.post(url, json={"query": query}, timeout=120, trust_env=False).json()["data"]["world"]
                if live["count"] == 2 and {"rule": "hard-hats"} in live["incidents"]:
                    break
                time.sleep(0.2)
            else:
                pytest.fail(f"Nobody came to work: {live}")
        finally:
            demo.terminate()
    pallets = sum(",pallet," in line for line in (ROOT / "examples/warehouse/layout.csv").read_text().splitlines())
    assert re.search(rf"How many pallets are there\?\n.*\b{pallets}\b", shown)
    assert "violated  exit-clear" in shown
    assert settings.neo4j_uri or json.loads(groundgraph("status", "--json").stdout)["browser"] in shown
