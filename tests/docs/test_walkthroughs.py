"""Does what the pages tell a reader to do, and compares what they show."""

import json
import re
import shlex
import shutil
from contextlib import redirect_stdout
from dataclasses import replace
from io import StringIO
from itertools import pairwise
from pathlib import Path
from uuid import uuid4

import pytest
from click.testing import CliRunner
from starlette.testclient import TestClient

from benchmarks.questions import WAREHOUSE, load_warehouse
from graph_service import Settings, World
from graph_service import world as world_module
from graph_service.api.app import create_app
from graph_service.cli import groundgraph
from graph_service.language.plan import Plan
from tests.docs.manual import README, TUTORIAL, commands_in, examples, examples_of, require_of_each

SUFFIX = f"-{uuid4().hex[:6]}"
"""Given to the pages' worlds, so that two test runs can share a server."""

ENDLESS_OR_FINAL = ("serve", "stop")
READS = ("answers", "ask", "check", "count", "distance", "fact-sheet", "incidents", "near", "nearest", "resolve")
SELF_CONTAINED = {"World", "at", "check", "count", "dataframe", "load", "model_validate", "near", "observe", "print"}


@pytest.fixture(scope="module")
def warehouse(database):
    """As `make demo` leaves it."""
    return load_warehouse(World(f"warehouse{SUFFIX}", database))


@pytest.fixture(autouse=True)
def reader(database, monkeypatch, tmp_path):
    """In an empty folder, with the tests' server as their own, and no model."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Settings, "from_environment", lambda: database.settings)
    monkeypatch.setattr(world_module, "default_database", lambda: database)


@pytest.mark.embedded
def test_the_tutorial_goes_as_it_says(database):
    follow(TUTORIAL, database)


def test_the_readme_goes_as_it_says(database, warehouse, tmp_path):
    (tmp_path / "scan.csv").write_text("label,x,y\npallet,10,10\n", encoding="utf-8")
    follow(README, database)


def test_other_pages_commands_that_read_the_warehouse_run(warehouse):
    def read(example):
        for arguments in commands_in(own(example)):
            needs_more = "--agent" in arguments or any(re.fullmatch("[A-Z_]{2,}", word) for word in arguments)
            if arguments[0] in READS and warehouse.name in arguments and not needs_more:
                run_command(arguments)

    require_of_each([each for each in examples("sh") if each.page != README], read)


def test_other_pages_python_that_needs_only_the_warehouse_runs(warehouse, tmp_path):
    shutil.copytree(WAREHOUSE, tmp_path, dirs_exist_ok=True)
    runnable = [
        own(each)
        for each in examples("python")
        if each.page not in (README, TUTORIAL)
        and re.search(r"\b(World|Plan)\b", each.text)
        and set(re.findall(r"(\w+)\(", each.text)) <= SELF_CONTAINED
    ]
    assert runnable
    require_of_each(runnable, run_python)


def follow(page, database):
    steps = [own(each) for each in examples_of(page)]
    following = dict(pairwise(steps))

    def take(example):
        match example.language:
            case "csv" | "yaml":
                [name] = re.findall(r"`([\w.]+)`:$", example.introduction)
                Path(name).write_text(example.text, encoding="utf-8")
            case "console":
                for line, shown in re.findall(r"(?m)^\$ groundgraph (.*)\n((?:[^$\n].*\n)*)", example.text):
                    printed = run_command(shlex.split(line))
                    assert words_of(printed) == words_of(shown), f"`{line}` printed:\n{printed}"
            case "sh":
                for arguments in commands_in(example):
                    if arguments[0] not in ENDLESS_OR_FINAL:
                        run_command(arguments)
            case "python":
                run_python(example)
            case "graphql":
                client = TestClient(create_app(database), base_url="http://127.0.0.1")
                reply = client.post("/graphql", json={"query": example.text}).json()
                assert reply == json.loads(following[example].text), f"it gave {reply}"
            case "inline" if example.text.startswith("CALL ") and not database.settings.neo4j_uri:
                assert database.run_own_cypher(example.text, {}, may_write=False)

    require_of_each(steps, take)


def own(example):
    """All pages share the warehouse, and each has its other worlds to itself."""

    def renamed(match):
        return match[0] + SUFFIX + ("" if match[1] == "warehouse" else example.page.stem)

    return replace(example, text=re.sub(r"""(?:--world |["'])(warehouse|dock|bay)\b""", renamed, example.text))


def run_command(arguments):
    result = CliRunner().invoke(groundgraph, arguments, catch_exceptions=False)
    assert result.exit_code == 0 or (result.exit_code == 1 and arguments[0] == "check"), result.output
    return result.stdout


def run_python(example):
    """A comment after `print` is what it prints."""
    with redirect_stdout(StringIO()) as printed:
        exec(compile(example.text, str(example), "exec"), {"World": World, "Plan": Plan})
    shown = re.findall(r"(?m)^print\(.*\)  # (.*)", example.text)
    assert not shown or printed.getvalue().splitlines() == shown, f"it printed:\n{printed.getvalue()}"


def words_of(output):
    """A table's widths depend on the world's name."""
    return [line.split() for line in output.splitlines() if line.strip("- ")]
