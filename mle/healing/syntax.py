"""Repairs for text that is not Python."""

import ast
import re
import warnings
from collections.abc import Iterator

from mle.healing.source import Case

_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u00a0", "''\"\" ")


def error_in(script: str) -> SyntaxError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(script)
    except SyntaxError as error:
        return error
    return None


def make_it_parse(case: Case) -> str | None:
    """Correct the syntax."""
    script = case.script
    for _ in range(20):
        if (error := error_in(script)) is None:
            return script
        further = (each for each in _guesses(script, error) if _lines_after_error(each) < _lines_after_error(script))
        if not (script := next(further, "")):
            break
    return None


def _lines_after_error(script: str) -> int:
    error = error_in(script)
    return -1 if error is None else script.count("\n") + 1 - (error.lineno or 1)


def _guesses(script: str, error: SyntaxError) -> Iterator[str]:
    if fenced := re.search(r"(?ms)^```\w*\n(.*?)^```", script):
        yield fenced[1]
    lines = script.split("\n")
    at = min(error.lineno or 1, len(lines)) - 1
    line, above = lines[at], next((line for line in reversed(lines[:at]) if line.strip()), "")

    def with_line(text: str, place: int = at) -> str:
        return "\n".join([*lines[:place], text, *lines[place + 1 :]])

    def ended(text: str, ending: str) -> str:
        code, comment = re.split(r"(?=\s+#)|$", text, maxsplit=1)
        return code.rstrip() + ending + comment

    if "invalid" in error.msg and "character" in error.msg:
        yield with_line(line.translate(_PLAIN))
    if line.lstrip().startswith(("!", "%")):  # a notebook's
        yield with_line("")
    if "Missing parentheses" in error.msg:
        yield with_line(ended(re.sub(r"\bprint\s+", "print(", line, count=1), ")"))
    if "expected ':'" in error.msg:
        yield with_line(ended(line, ":"))
    if "never closed" in error.msg or "forgot a comma" in error.msg:
        for place in range(at, min(at + 12, len(lines))):
            yield from (with_line(ended(lines[place], closing), place) for closing in ")]}")
    if "unmatched" in error.msg and error.offset:
        yield with_line(line[: error.offset - 1] + line[error.offset :])
    if isinstance(error, IndentationError):
        yield from (script.expandtabs(width) for width in (4, 8))
        indent = above[: len(above) - len(above.lstrip())] + ("    " if above.rstrip().endswith(":") else "")
        yield with_line(indent + line.lstrip())
