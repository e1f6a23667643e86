"""Small edits to a script that leave the rest of its text as it was."""

import ast
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any, TypeVar

from mle.failures import Failure
from mle.study import Study

N = TypeVar("N", bound=ast.AST)


@dataclass(frozen=True)
class Case:
    script: str
    failure: Failure
    study: Study

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.script)

    def nodes(self, kind: type[N]) -> list[N]:
        return [node for node in ast.walk(self.tree) if isinstance(node, kind)]

    def calls(self, *names: str) -> list[ast.Call]:
        return [call for call in self.nodes(ast.Call) if called(call) in names]

    def said(self, pattern: str) -> str:
        """The pattern's first group in the error's message, or nothing."""
        found = re.search(pattern, self.failure.message)
        return found[1] if found else ""

    def failed_at(self, node: Any) -> bool:
        return bool(node.lineno <= (self.failure.line or 0) <= node.end_lineno)

    def text(self, node: ast.AST) -> str:
        return ast.get_source_segment(self.script, node) or ""

    def with_argument(self, call: ast.Call, argument: str) -> str:
        return f"{self.text(call.func)}({', '.join([*map(self.text, [*call.args, *call.keywords]), argument])})"

    def replaced(self, edits: Iterable[tuple[Any, str]]) -> str:
        """Of two nodes that overlap, only the later is replaced."""
        source = self.script.encode()  # columns count bytes
        starts = [0, *(line.end() for line in re.finditer(b"\n", source))]
        spans = [
            (starts[node.lineno - 1] + node.col_offset, starts[node.end_lineno - 1] + node.end_col_offset, text)
            for node, text in edits
        ]
        limit = len(source)
        for start, end, text in sorted(spans, reverse=True):
            if end <= limit:
                source, limit = source[:start] + text.encode() + source[end:], start
        return source.decode()


Rule = Callable[[Case], str | None]


def called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def after_imports(script: str, addition: str) -> str:
    end = 0
    for place, node in enumerate(ast.parse(script).body):
        is_docstring = place == 0 and isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not (is_docstring or isinstance(node, ast.Import | ast.ImportFrom)):
            break
        end = node.end_lineno or end
    lines = script.split("\n")
    return "\n".join([*lines[:end], addition, *lines[end:]])


def nearest(name: str, known: Iterable[str], cutoff: float = 0.75) -> str | None:
    by_lower_case = {each.lower(): each for each in known}
    matches = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None
