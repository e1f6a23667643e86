import json
import re
import subprocess
import sys
import time
from itertools import takewhile
from pathlib import Path

import httpx
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    links = {
        (page, (page.parent / target).resolve())
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    }
    assert [(page.name, target) for page, target in links if not target.exists()] == []
    assert set(PAGES[1:]) <= {target for page, target in links if page == PAGES[0]}


def test_the_demo_answers_shows_a_violation_and_serves_a_shift_at_work(world, environment, groundgraph, settings):
    options = ["--world", world.name, "--serve", "--no-open", "--port", "0"]
    command = [sys.executable, ROOT / "examples" / "demo.py", *options]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, encoding="utf-8") as demo:
        try:
            shown = "".join(takewhile(lambda line: not line.startswith("Viewer"), demo.stdout))
            url = re.search(r"GraphiQL +(\S+)", shown)[1]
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
