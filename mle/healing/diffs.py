"""Patches as unified diffs."""

import difflib
import re


def diff_of(before: str, after: str) -> str:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), "a/script.py", "b/script.py", lineterm="")
    return "\n".join(lines) + "\n"


def apply_diff(script: str, diff: str) -> str | None:
    """The diff may be of another script, so each change is placed by its text. None unless each has just one place."""
    lines = script.splitlines()
    for hunk in re.split(r"(?m)^@@.*\n", diff)[1:]:
        marked = hunk.splitlines()
        for change in reversed(list(re.finditer(r"[-+]+", "".join(line[:1] or " " for line in marked)))):
            before = [line[1:] for line in marked[: change.start()] if line[:1] != "+"]
            after = [line[1:] for line in marked[change.end() :] if line[:1] != "-"]
            old, new = ([line[1:] for line in marked[slice(*change.span())] if line[0] == mark] for mark in "-+")
            if (place := _place(lines, before, old, after)) is None:
                return None
            lines[place : place + len(old)] = new
    return "\n".join(lines) + "\n"


def _place(lines: list[str], before: list[str], old: list[str], after: list[str]) -> int | None:
    for above, below in ((3, 3), (1, 1), (1, 0), (0, 1), (0, 0)):
        lead = before[max(0, len(before) - above) :]
        sought = [*lead, *old, *after[:below]]
        places = [at for at in range(len(lines)) if lines[at : at + len(sought)] == sought]
        if any(sought) and len(places) == 1:
            return places[0] + len(lead)
    return None
