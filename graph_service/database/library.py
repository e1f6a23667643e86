"""Reads `cypher/`: joins fragments into queries, and parses the procedures' headers.

A line `// include NAME` stands for `fragments/NAME.cypher`. When a query is asked for a past time,
`fragments/NAME.past.cypher` takes that fragment's place, where there is one.
With `// include NAME if NEED`, a caller may say that it has no such need. `fragments/NAME.unneeded.cypher`, or else
`null`, then takes the fragment's place, since planning takes time that grows faster than a query's length.
A name from `constants.toml` stands for its value.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, LiteralString

from graph_service.resources import CYPHER

WHY_EMPTY = "reads/why_empty"
"""Run when a procedure gives no rows, with its arguments as the map `$arguments`. A row's `problem` is an error."""

_INCLUDE = re.compile(r"^[ \t]*// include (\w+)(?: if (\w+))?$", re.MULTILINE)
_STRING_COMMENT_OR_NAME = re.compile(r"""'[^'\n]*'|"[^"\n]*"|//.*|\b[A-Z][A-Z_]*\b""")
_SIGNATURE = re.compile(r"ground\.(\w+)\((.*)\) :: \((.*)\)")


@dataclass(frozen=True)
class Field:
    """A parameter or a column. `type` is Cypher's name for it; an optional parameter defaults to null."""

    name: str
    type: str
    optional: bool = False


@dataclass(frozen=True)
class Procedure:
    name: str
    parameters: tuple[Field, ...]
    columns: tuple[Field, ...]
    description: str

    @property
    def query_name(self) -> str:
        return f"procedures/{self.name}"


@cache
def constants() -> dict[str, Any]:
    return tomllib.loads((CYPHER / "constants.toml").read_text(encoding="utf-8"))


@cache
def query_text(name: str, *, past: bool = False, needs: frozenset[str] | None = None) -> LiteralString:
    """The query in `cypher/NAME.cypher`, whole and on one line, since it crosses the wire with every call."""
    return _on_one_line(_with_fragments(CYPHER / f"{name}.cypher", past, needs))


@cache
def text_for_one_row(name: str, *, past: bool) -> LiteralString:
    """A procedure's text, giving all its rows in one list, since each row costs the driver more than finding it did."""
    path = CYPHER / f"{name}.cypher"
    body, _, returned = _with_fragments(path, past, None).rpartition("\nRETURN ")
    columns = ", ".join(column.name for column in procedures()[path.stem].columns)
    return _on_one_line(f"{body}\nWITH {returned}\nRETURN collect([{columns}])")


@cache
def procedures() -> dict[str, Procedure]:
    return {path.stem: _parse_header(path) for path in sorted((CYPHER / "procedures").glob("*.cypher"))}


def graph_names() -> dict[str, list[str]]:
    """The labels, relationship types and property keys that the queries may mention, with a few strays."""
    text = " ".join(
        _STRING_COMMENT_OR_NAME.sub(_code_only, path.read_text(encoding="utf-8")) for path in CYPHER.rglob("*.cypher")
    )
    patterns = {
        "labels": r"\w*:([A-Z][a-z]\w*)",
        "types": r"(?<=[:|])([A-Z][A-Z_]+)\b",
        "keys": r"\.([a-z]\w*)\b(?![.(])|[{,] ?([a-z]\w*):",
    }
    return {
        kind: sorted({match[match.lastindex or 0] for match in re.finditer(pattern, text)})
        for kind, pattern in patterns.items()
    }


def _on_one_line(source: str) -> LiteralString:
    return "CYPHER 5 " + " ".join(_STRING_COMMENT_OR_NAME.sub(_expanded, source).split())


def _code_only(token: re.Match[str]) -> str:
    return token[0] if token[0][0].isupper() else ""


def _with_fragments(path: Path, past: bool, needs: frozenset[str] | None) -> str:
    def fragment(include: re.Match[str]) -> str:
        if include[2] and needs is not None and include[2] not in needs:
            stand_in = CYPHER / "fragments" / f"{include[1]}.unneeded.cypher"
            return stand_in.read_text(encoding="utf-8") if stand_in.exists() else "null"
        for_past = CYPHER / "fragments" / f"{include[1]}.past.cypher"
        chosen = for_past if past and for_past.exists() else for_past.with_name(f"{include[1]}.cypher")
        return _with_fragments(chosen, past, needs)

    return _INCLUDE.sub(fragment, path.read_text(encoding="utf-8"))


def _expanded(token: re.Match[str]) -> str:
    return "" if token[0].startswith("//") else str(constants().get(token[0], token[0]))


def _parse_header(path: Path) -> Procedure:
    header = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.startswith("// ") or _INCLUDE.match(line):
            break
        header.append(line.removeprefix("// "))
    signature = _SIGNATURE.fullmatch(header[0])
    if signature is None or signature[1] != path.stem:
        raise ValueError(f"{path.name} must begin with `// ground.{path.stem}(PARAMETERS) :: (COLUMNS)`")
    return Procedure(path.stem, _parse_fields(signature[2]), _parse_fields(signature[3]), " ".join(header[1:]))


def _parse_fields(text: str) -> tuple[Field, ...]:
    declared = (part.split(" :: ") for part in text.split(", "))
    return tuple(Field(name.removesuffix(" = null"), type_, name.endswith(" = null")) for name, type_ in declared)
