"""Joins a file of `mle/scripts` and the parts that it uses into one script that stands alone."""

import ast
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

SCRIPTS = Path(__file__).with_name("scripts")
_OURS = "mle.scripts."


@dataclass(frozen=True)
class _Block:
    node: ast.stmt
    text: str

    @property
    def defines(self) -> set[str]:
        if isinstance(self.node, ast.FunctionDef | ast.ClassDef):
            return {self.node.name}
        targets = self.node.targets if isinstance(self.node, ast.Assign) else []
        return {name for target in targets for name in _names(target)}


@cache
def assemble(name: str) -> str:
    """Its own settings come first, then the parts in the order that they need each other, then its own code."""
    modules: dict[str, list[_Block]] = {}
    _read(name, modules)
    docstring, *own = modules.pop(name)
    parts = [block for blocks in modules.values() for block in blocks[1:]]
    imports = [block.node for block in parts + own if isinstance(block.node, ast.Import | ast.ImportFrom)]
    own = [block for block in own if block.node not in imports]
    used: list[_Block] = []
    needed = {name for block in own for name in _names(block.node)}
    while more := [block for block in parts if block.defines & needed and block not in used]:
        used += more
        needed.update(*(_names(block.node) for block in more))
    settings = [b for b in own if isinstance(b.node, ast.Assign) and not _names(b.node.value)]
    script = f"{docstring.text}\n\n{_import_lines(imports, needed)}\n"
    previous: ast.stmt | None = None
    for block in [*settings, *(b for b in parts if b in used), *(b for b in own if b not in settings)]:
        together = isinstance(previous, ast.Assign) and isinstance(block.node, ast.Assign)
        script += ("" if together else "\n\n") + block.text + "\n"
        previous = block.node
    return script


def is_built_in(script: str) -> bool:
    """By a setting of the contract, which each of them holds."""
    return "ROW_SHARE" in script


def with_settings(script: str, settings: Mapping[str, object]) -> str:
    for name, value in settings.items():
        line = f"{name} = {json.dumps(value) if isinstance(value, str) else repr(value)}"
        script = re.sub(rf"(?m)^{name} = .*$", line.replace("\\", r"\\"), script, count=1)
    return script


def _read(name: str, modules: dict[str, list[_Block]]) -> None:
    source = (SCRIPTS / f"{name.replace('.', '/')}.py").read_text(encoding="utf-8")
    lines, blocks, start = source.splitlines(), [], 0
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(_OURS):
            if (part := (node.module or "").removeprefix(_OURS)) not in modules:
                _read(part, modules)
        else:
            # From the end of the one before, so that a comment above it comes too.
            blocks.append(_Block(node, "\n".join(lines[start : node.end_lineno]).strip("\n")))
        start = node.end_lineno or start
    modules[name] = blocks


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _import_lines(imports: list[ast.Import | ast.ImportFrom], needed: set[str]) -> str:
    whole: set[str] = set()
    by_module: dict[str, set[str]] = {}
    for node in imports:
        for alias in node.names:
            if (alias.asname or alias.name) not in needed:
                continue
            if isinstance(node, ast.Import):
                whole.add(f"import {ast.unparse(alias)}")
            else:
                by_module.setdefault(node.module or "", set()).add(ast.unparse(alias))
    lines = [f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(by_module.items())]
    return "\n".join(sorted(whole) + lines)
