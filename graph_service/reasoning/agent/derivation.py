"""Follows which variables come from a measurement, to tell a computed answer from one that was typed in.

This reads the code, so it catches a model that copies or guesses a figure. It is no defence against one that cheats.
"""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal

Origin = Literal["computed", "chosen", "typed"]
"""Chosen is a constant, picked by a test on something measured."""

_SOURCES = frozenset({"tools", "world", "InputImages"})
_COMPOUND = (ast.For, ast.While, ast.If, ast.With, ast.Try, ast.Match)


class Derivation:
    def __init__(self) -> None:
        self._measured, self._chosen = set(_SOURCES), set[str]()
        self._returns: dict[int, Origin] = {}

    def is_measured(self, name: str) -> bool:
        return name in self._measured

    def follow(self, code: str, statements_done: int, *, returned_at_line: int | None) -> Origin:
        """Takes in the part of a cell that ran, and gives the origin of what it returned."""
        self._returns = {}
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            statements = ast.parse(code).body
            self._block(statements[:statements_done], is_steered=False)
            for last in statements[statements_done : statements_done + 1]:
                if returned_at_line is not None or isinstance(last, _COMPOUND):
                    self._block([last], is_steered=False)
                # Where a function of an earlier cell returned it, there is only the call to go by.
                return self._returns.get(returned_at_line or 0) or self._origin(last, is_steered=False)
        return "typed"

    def _block(self, statements: Sequence[ast.AST], *, is_steered: bool) -> None:
        for statement in statements:
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                self._definition(statement)
            elif isinstance(statement, (*_COMPOUND, ast.ExceptHandler, ast.match_case)):
                self._compound(statement, is_steered)
            else:
                self._simple(statement, is_steered)

    def _definition(self, definition: ast.FunctionDef | ast.ClassDef) -> None:
        inner = Derivation()
        inner._measured = self._measured | {each.arg for each in ast.walk(definition) if isinstance(each, ast.arg)}
        inner._block(definition.body, is_steered=False)
        self._returns |= inner._returns
        own = {each.arg for each in ast.walk(definition) if isinstance(each, ast.arg)} | set(_stored(definition))
        reads_measurements = any(name in self._measured - own for name in _loaded(definition))
        self._set(definition.name, "computed" if reads_measurements else "typed")

    def _compound(self, statement: ast.AST, is_steered: bool) -> None:
        parts = list(ast.iter_child_nodes(statement))
        heads = [part for part in parts if not isinstance(part, ast.stmt | ast.ExceptHandler | ast.match_case)]
        # Twice through a loop, since its end feeds its start.
        for _ in range(2 if isinstance(statement, ast.For | ast.While) else 1):
            is_measured = any(self._origin(head, is_steered=False) != "typed" for head in heads)
            for name in (name for head in heads for name in _stored(head)):
                self._set(name, "computed" if is_measured else "typed")
            before, changed = set(self._measured), set()
            for part in (part for part in parts if part not in heads):
                self._block([part], is_steered=is_steered or is_measured)
                changed |= self._measured
            # Either branch may have run, so a fallback such as `d = None` does not undo the other.
            self._measured |= before | changed

    def _simple(self, statement: ast.AST, is_steered: bool) -> None:
        origin = self._origin(statement, is_steered=is_steered)
        for call in (each for each in ast.walk(statement) if isinstance(each, ast.Call)):
            if isinstance(call.func, ast.Name) and call.func.id == "ReturnAnswer":
                given = call.args[:1] or [each.value for each in call.keywords if each.arg == "value"]
                of_answer = self._origin(given[0], is_steered=is_steered) if given else "typed"
                self._returns |= dict.fromkeys(range(call.lineno, (call.end_lineno or 0) + 1), of_answer)
        if origin != "typed":
            self._measured |= set(_changed_in_place(statement))
        if not isinstance(statement, ast.AugAssign):
            for name in _stored(statement):
                self._set(name, origin)

    def _origin(self, node: ast.AST, *, is_steered: bool) -> Origin:
        if isinstance(node, ast.IfExp) and all(isinstance(each, ast.Constant) for each in (node.body, node.orelse)):
            return "typed" if self._origin(node.test, is_steered=is_steered) == "typed" else "chosen"
        names = set(_loaded(node))
        return "computed" if names & self._measured else "chosen" if is_steered or names & self._chosen else "typed"

    def _set(self, name: str, origin: Origin) -> None:
        for names, meaning in ((self._measured, "computed"), (self._chosen, "chosen")):
            names.add(name) if origin == meaning else names.discard(name)


def _loaded(node: ast.AST) -> Iterator[str]:
    return (each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load))


def _stored(node: ast.AST) -> Iterator[str]:
    return (each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))


def _changed_in_place(statement: ast.AST) -> Iterator[str]:
    """As by `n += 1`, `grid[i] = d` and `gaps.append(d)`."""
    changed: list[ast.AST] = [statement.target] if isinstance(statement, ast.AugAssign) else []
    for node in ast.walk(statement):
        if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            changed.append(node)
        elif isinstance(node, ast.Attribute) and node.attr in ("append", "extend", "add", "update", "insert"):
            changed.append(node.value)
    for node in changed:
        while isinstance(node, ast.Subscript | ast.Attribute | ast.Call):
            node = node.func if isinstance(node, ast.Call) else node.value
        if isinstance(node, ast.Name) and node.id not in ("np", "numpy"):
            yield node.id
