"""Every example is checked against the thing that would read it. test_walkthroughs.py runs some as well."""

import ast
import inspect
import json
import re

import click
import graphql
import pytest
import yaml

from graph_service import Competitions, World
from graph_service.alerts.channels import read_channels
from graph_service.api.schema import schema
from graph_service.cli import groundgraph
from graph_service.database import library
from graph_service.safety.rules import validate_rule
from graph_service.safety.terms import Names
from graph_service.safety.zone_files import parse_zones
from graph_service.scene.coverage import parse_coverage
from graph_service.scene.vocabulary import extended
from graph_service.scene.world_record import WorldRecord
from mle.audit.registry import read_registry
from perception.source import Source
from perception.vision.camera_file import parse_mounts
from tests.docs.manual import README, Example, commands_in, examples, require_of_each

GRAPHQL_SCHEMA = graphql.build_schema(schema.as_str())
OUR_PACKAGES = ("graph_service", "perception", "mle")
A_LENS = {"horizontal_fov_deg": 90, "width": 640, "height": 480}


def check_commands(example):
    for arguments in commands_in(example):
        command = groundgraph
        while isinstance(command, click.Group) and arguments and not re.fullmatch(r"-.*|[A-Z]+", arguments[0]):
            _, command, arguments = command.resolve_command(click.Context(command), arguments)
        if example.language == "inline" or isinstance(command, click.Group):
            # A sentence may name a command or an option without its values.
            known = {"--help", *(name for each in command.params for name in (*each.opts, *each.secondary_opts))}
            assert {word for word in arguments if word.startswith("--")} <= known, f"no such option in {arguments}"
            continue
        context = click.Context(command, **command.context_settings)
        values, extra, _ = command.make_parser(context).parse_args(arguments)
        assert not extra, f"{command.name} does not take {extra}"
        for parameter in command.params:
            value = values.get(parameter.name)
            assert isinstance(value, str | list | tuple) or not parameter.required, f"{parameter.name} is missing"
            if (
                isinstance(value, str)
                and not value.isupper()
                and not isinstance(parameter.type, click.Path | click.File)
            ):
                parameter.type.convert(value, parameter, context)


def check_graphql(example):
    for definition in graphql.parse(example.text).definitions:
        errors = graphql.validate(GRAPHQL_SCHEMA, graphql.DocumentNode(definitions=(definition,)))
        assert not errors, errors[0].message


def check_python(example):
    """Runs its imports, and binds each call of one of our functions or methods to the real signature."""
    tree, known = ast.parse(example.text), {"World": World}
    imports = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module.startswith(OUR_PACKAGES)]
    exec(compile(ast.Module(imports, []), str(example), "exec"), known)
    variables = {"world": World}

    def class_of(node):
        match node:
            case ast.Name(id=name):
                return variables.get(name)
            case ast.Call(func=ast.Name(id=name)) if known.get(name) in (World, Competitions):
                return known[name]
            case ast.Call(func=ast.Attribute(value=owner, attr="at")):
                return class_of(owner)

    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                variables[name] = class_of(value)
            case ast.Call(func=ast.Attribute(value=owner, attr=method)) if class_of(owner):
                bind(getattr(class_of(owner), method), [owner, *node.args], node.keywords)
            case ast.Call(func=ast.Name(id=name)) if name in known:
                bind(known[name], node.args, node.keywords)


def bind(function, arguments, keywords):
    inspect.signature(function).bind(*arguments, **{each.arg: None for each in keywords if each.arg})


@pytest.fixture
def check_yaml(tmp_path, monkeypatch):
    """Tells a document's kind by its keys. One for another program need only be YAML."""

    def check(example):
        for variable in re.findall(r"\$\{(\w+)\}", example.text):
            monkeypatch.setenv(variable, "xoxb-1234-1234-4ddbc191" if "SLACK" in variable else "A" * 32)
        labels = {*WorldRecord("any").vocabulary.terms, "button", "control"}
        names = Names(labels, {"cage": 1, "dock": 1}, "px" if " px" in example.text else "m")
        file = tmp_path / "example.yaml"
        for document in yaml.safe_load_all(example.text):
            file.write_text(yaml.safe_dump(document), encoding="utf-8")
            match document:
                case [{"every": _, "must": _}, *_]:
                    for rule in document:
                        validate_rule(rule, names)
                case {"must": _}:
                    validate_rule({"name": "example", "every": "person", **document}, names)
                case [{"polygon": _} | {"line": _}, *_]:
                    parse_zones(document, "zones")
                case [{"webhook": _} | {"notify": _}, *_]:
                    read_channels(file, "default")
                case [{"check": _}, *_]:
                    read_registry([file])
                case {"fx": _} | {"floor_points": _} | {"cameras": _}:
                    parse_mounts(document, "camera")
                case {"pose": _}:
                    parse_mounts(A_LENS | document, "camera")
                case {"frame": _} | {"columns": _} | {"coverage": _}:
                    if coverage := Source.from_mapping(document, "source").coverage:
                        parse_coverage(coverage)
                case dict() if example.page.stem == "labels":
                    extended("{}", document, "labels")

    return check


def test_every_command_parses():
    require_of_each(examples("sh", "console", "inline"), check_commands)


def test_every_graphql_operation_fits_the_schema():
    require_of_each(examples("graphql"), check_graphql)


def test_all_python_imports_and_calls_what_exists():
    require_of_each(examples("python"), check_python)


def test_all_yaml_is_accepted_by_its_parser(check_yaml):
    require_of_each(examples("yaml"), check_yaml)


def test_all_json_parses():
    require_of_each(examples("json"), lambda example: json.loads(example.text))


@pytest.mark.embedded
def test_all_cypher_can_be_planned_and_names_real_labels(database):
    names = library.graph_names()

    def check(example):
        for query in filter(str.strip, re.split(r"\n\n|;\n", example.text)):
            unknown = set(re.findall(r"[:|]([A-Z]\w+)", query)) - {*names["labels"], *names["types"]}
            assert not unknown, f"the graph has no {unknown}"
            parameters = dict.fromkeys(re.findall(r"\$(\w+)", query), "any")
            database.run_own_cypher(f"EXPLAIN {query}", parameters, may_write=True)

    require_of_each(examples("cypher"), check)


@pytest.mark.parametrize(
    ("language", "text", "fault"),
    [
        ("sh", "groundgraph neer exit-1 3", "No such command"),
        ("sh", "detector | NEO4J_URI=x groundgraph rules add [--pakc NAME]", "--pakc"),
        ("sh", "groundgraph near exit-1", "radius is missing"),
        ("console", "$ groundgraph ask Why? --tier best", "best"),
        ("inline", "groundgraph serve --alarms", "no such option"),
        ("graphql", "{ world { cont } }", "Cannot query field"),
        ("python", 'dock = World("dock")\ndock.at(0).near("p1", 3, kind="pallet")', "kind"),
        ("yaml", "- {name: a, every: person, must: {keep: 3, from: forklift}}", "unit"),
    ],
)
def test_a_wrong_example_is_reported_with_its_place(check_yaml, language, text, fault):
    check = {"graphql": check_graphql, "python": check_python, "yaml": check_yaml}.get(language, check_commands)
    with pytest.raises(AssertionError, match=f"README.md:7: .*{fault}"):
        require_of_each([Example(README, 7, language, text, "")], check)
