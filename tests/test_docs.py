import json
import re
import subprocess
import sys
from pathlib import Path

from graph_service.cli import groundgraph as command_group

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_command_and_setting_is_documented():
    page = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    settings = re.findall(r'_setting\("(\w+)"\)', (ROOT / "graph_service" / "settings.py").read_text(encoding="utf-8"))
    assert len(settings) > 5
    assert [name for name in (*command_group.commands, *settings) if f"`{name}`" not in page] == []


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    links = {
        (page, (page.parent / target).resolve())
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    }
    assert [(page.name, target) for page, target in links if not target.exists()] == []
    assert set(PAGES[1:]) <= {target for page, target in links if page == PAGES[0]}


def test_the_demo_answers_and_shows_a_violation(world, environment, groundgraph):
    command = [sys.executable, ROOT / "examples" / "demo.py", "--world", world.name]
    shown = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=True).stdout
    pallets = sum(",pallet," in line for line in (ROOT / "examples/warehouse/layout.csv").read_text().splitlines())
    assert re.search(rf"How many pallets are there\?\n.*\b{pallets}\b", shown)
    assert "violated  exit-clear" in shown
    assert json.loads(groundgraph("status", "--json").stdout)["browser"] in shown
