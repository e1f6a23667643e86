import re
import runpy
from dataclasses import fields
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules

import click

from graph_service import Competitions, Settings, World, cli
from graph_service.api.schema import schema
from graph_service.database import library
from tests.docs.manual import PAGES, README, ROOT, examples, require_of_each, tokens_of

COMMANDS_PAGE = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")


def test_the_reference_is_up_to_date():
    pages = runpy.run_path(str(ROOT / "docs" / "reference" / "generate.py"))["pages"]()
    stale = [path.name for path, text in pages.items() if path.read_text(encoding="utf-8") != text]
    assert not stale, f"{stale} in docs/reference/ no longer match the code. Run `make docs`."


def test_every_command_can_be_run_and_has_its_place_in_the_manual():
    modules = (import_module(f"{cli.__name__}.{each.name}") for each in iter_modules(cli.__path__))
    defined = {each for module in modules for each in vars(module).values() if isinstance(each, click.Command)}
    nested = {each for group in defined if isinstance(group, click.Group) for each in group.commands.values()}
    unreachable = sorted(each.name for each in defined - nested - {*cli.groundgraph.commands.values()})
    assert not unreachable, "Name these in COMMANDS_BY_MODULE."
    unlisted = [name for name in cli.groundgraph.commands if not re.search(f"`{name}[` ]", COMMANDS_PAGE)]
    assert not unlisted, "Add these to the table in docs/commands.md."


def test_the_table_of_names_gives_real_ones():
    rows = re.findall(r"(?m)^\| `.*", COMMANDS_PAGE.partition("## One name in every door")[2])
    doors = (
        {*dir(World), *dir(Competitions)},
        set(re.findall(r"(?m)^  (\w+)[(:]", schema.as_str())),
        {f"ground.{name}" for name in library.procedures()},
    )
    assert rows
    for row in rows:
        _, command, *cells, _ = row.split("|")
        assert command.strip(" `").split()[0] in cli.groundgraph.commands
        for cell, known in zip(cells, doors, strict=True):
            assert set(re.findall("`(.*?)`", cell)) <= known


def test_every_setting_procedure_and_make_target_that_a_page_names_exists():
    known = {
        *(each.metadata["variable"] for each in fields(Settings)),
        *(f"ground.{name}" for name in library.procedures()),
        *(f"make {target}" for target in re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"))),
    }
    name = r"\bGROUNDGRAPH_(?!TEST_|BENCHMARK_)\w*[A-Z]\b|\bground\.\w+|(?<=`)make [a-z][\w-]*"
    named = {(page.name, each) for page in PAGES for each in re.findall(name, page.read_text(encoding="utf-8"))}
    assert sorted((page, each) for page, each in named if each not in known) == []


def test_every_file_module_and_method_that_a_sentence_names_exists():
    def check(example):
        if path := re.fullmatch(r"(graph_service|perception|mle|cypher|schema|examples|tests)/[\w./-]*", example.text):
            assert (ROOT / path[0]).exists(), f"there is no {path[0]}"
        for module in re.findall(r"python -m (benchmarks[\w.]*)", example.text):
            assert find_spec(module), f"there is no {module}"
        for method in re.findall(r"^(?:World(?:\(.*?\))?\.|world\.(?=\w+\())(\w+)", example.text):
            assert hasattr(World, method), f"World has no {method}"

    require_of_each(examples("inline"), check)


def test_every_link_leads_to_a_file_and_heading_and_the_readme_lists_every_page():
    links = {
        (page, (page.parent / (file or page.name)).resolve(), heading)
        for page in PAGES
        for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    }
    broken = [
        f"{page.name} -> {target.name}#{heading}"
        for page, target, heading in links
        if not target.exists() or (heading and heading not in anchors_of(target))
    ]
    assert broken == []
    assert set(PAGES) - {target for page, target, _ in links if page == README} == {README}


def anchors_of(page):
    tokens = tokens_of(page)
    titles = (tokens[place + 1].content for place, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
