"""Writes the pages in this folder from the product's own declarations. `make docs` runs it."""

import inspect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from pathlib import Path

import click
import yaml

from graph_service import Settings
from graph_service.cli import groundgraph
from graph_service.database import library
from graph_service.safety import terms
from graph_service.safety.clauses import Selector
from graph_service.safety.conditions import Conditions
from graph_service.safety.rules import pack_names, read_pack

FOLDER = Path(__file__).parent
SHARED_OPTIONS = ("--world", "--json", "--at", "--timezone")


def pages() -> dict[Path, str]:
    note = "<!-- Written by `make docs`. Change the source, not this page. -->"
    return {
        FOLDER / f"{page.__name__}.md": "\n\n".join([note, *page()]) + "\n"
        for page in (commands, procedures, rules, settings)
    }


def commands() -> Iterator[str]:
    yield "# Reference: commands"
    yield "[Commands](../commands.md) sorts them by purpose, and has the exit codes. Many take these options:"
    shared = [row for row in _options(groundgraph.commands["count"]) if row[0].split()[0] in SHARED_OPTIONS]
    yield _table(("option", "meaning"), ((f"`{usage}`", meaning) for usage, meaning in shared))
    for name, command in _leaves(groundgraph):
        options = _options(command)
        arguments = command.collect_usage_pieces(click.Context(command))[1:]
        usage = ["groundgraph", name, *arguments, *(f"[{row[0]}]" for row in shared if row in options)]
        yield f"## {name}"
        yield f"```text\n{' '.join(usage)}\n```"
        yield inspect.cleandoc(command.help or "").replace("\b\n", "")
        if own := [(f"`{row[0]}`", row[1]) for row in options if row not in shared]:
            yield _table(("option", "meaning"), own)


def procedures() -> Iterator[str]:
    yield "# Reference: procedures"
    yield (
        "Each is a file in `cypher/procedures/`. Groundgraph sends its text, so only `CALL` needs the\n"
        "[procedures jar](../server.md#your-own-server). A parameter shown with `= null` is optional.\n"
        "`at` is a datetime, Unix seconds, or ISO 8601 text with an offset. A `label` is in the singular, and\n"
        "includes its [synonyms and children](../labels.md)."
    )
    for procedure in library.procedures().values():
        parameters, columns = (
            ", ".join(f"{field.name}{' = null' * field.optional} :: {field.type}" for field in declared)
            for declared in (procedure.parameters, procedure.columns)
        )
        yield f"## ground.{procedure.name}"
        yield f"```text\nground.{procedure.name}({parameters})\nYIELD {columns}\n```"
        yield procedure.description


def rules() -> Iterator[str]:
    described = yaml.safe_load((FOLDER / "conditions.yaml").read_text(encoding="utf-8"))
    parsed = Conditions(Selector("anything", None), terms.Names((), {}))._readers
    if unmatched := {*described["conditions"], *described["selectors"]} ^ {*parsed, *terms._SELECTOR_KEYS}:
        raise ValueError(f"docs/reference/conditions.yaml and the rule parser differ on {sorted(unmatched)}.")
    yield "# Reference: rules"
    yield "[Rules](../rules.md) explains a rule's parts and its three outcomes."
    yield "## Selectors"
    yield "`every`, and whatever names the other party, is a label, a list of labels, or a mapping with these keys."
    yield _table(("key", "selects"), ((f"`{key}`", meaning) for key, meaning in described["selectors"].items()))
    yield "## Conditions"
    yield "They go under `must` or `unless`, and each also takes an `unless` of its own."
    for kind, (_, required, optional) in parsed.items():
        condition = described["conditions"][kind]
        details = {"Needs": _names(required), "Takes": _names(optional), "`measured` is": condition.get("measured")}
        yield f"### {kind}"
        yield f"```yaml\nmust: {condition['example']}\n```"
        yield condition["holds"]
        if stated := [f"{what} {detail}." for what, detail in details.items() if detail]:
            yield " ".join(stated)
    for pack in pack_names():
        yield f"## Pack {pack}"
        rows = (
            (rule["name"], *(_flow(rule.get(key)) for key in ("every", "must", "unless")), _source(rule))
            for rule in read_pack(pack)
        )
        yield _table(("rule", "every", "must", "unless", "source"), rows)


def settings() -> Iterator[str]:
    yield "# Reference: settings"
    yield "Each is an environment variable, and a field of `Settings` in Python. An empty variable counts as unset."
    rows = (
        (
            f"`{each.metadata['variable']}`",
            f"`{each.name}`",
            each.metadata["meaning"],
            each.metadata["unset"] or ("" if each.default in (None, ()) else f"`{each.default}`"),
        )
        for each in fields(Settings)
    )
    yield _table(("variable", "field", "meaning", "default"), rows)
    yield "Libraries read their own: see [MQTT](../sources.md#mqtt) and [models](../models.md)."


def _leaves(group: click.Group, prefix: str = "") -> Iterator[tuple[str, click.Command]]:
    for name, command in sorted(group.commands.items()):
        if isinstance(command, click.Group):
            yield from _leaves(command, f"{prefix}{name} ")
        elif not command.hidden:
            yield prefix + name, command


def _options(command: click.Command) -> list[tuple[str, str]]:
    options = (each for each in command.params if isinstance(each, click.Option))
    return [record for each in options if (record := each.get_help_record(click.Context(command)))]


def _source(rule: dict) -> str:
    return rule.get("citation", "Site policy") + " (figure unverified)" * (rule.get("figure") == "unverified")


def _flow(value: object) -> str:
    text = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=1000).strip()[1:-1]
    return "" if value is None else f"`{text}`"


def _names(keys: Iterable[str]) -> str:
    return ", ".join(f"`{key}`" for key in keys)


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (" | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) for row in (headers, *rows))
    head, *body = (f"| {line} |" for line in lines)
    return "\n".join([head, "|---" * len(headers) + "|", *body])


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
