"""The manual's pages, and the examples in them."""

import re
import shlex
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
README, TUTORIAL = ROOT / "README.md", ROOT / "docs" / "tutorial.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]

_ALIASES = {"bash": "sh", "shell": "sh", "yml": "yaml"}
_BEGINNINGS = {
    "sh": r"(?m)^(\w+=\S+ )*groundgraph ",
    "cypher": r"\A(MATCH|CALL) ",
    "graphql": r"\A(query|mutation|subscription)\b.*\{",
    "python": r"\A(from \S+ import |import \w|with \w+\(|[A-Z]\w+\.\w+\()",
    "yaml": r"\A- name: ",
}


@dataclass(frozen=True)
class Example:
    page: Path
    line: int
    language: str
    """Of the fence, or else told from how the text begins. Code in a sentence is "inline"."""
    text: str
    introduction: str
    """The paragraph before it."""

    def __str__(self):
        return f"{self.page.relative_to(ROOT)}:{self.line}"


@cache
def tokens_of(page):
    return MarkdownIt("js-default").parse(page.read_text(encoding="utf-8"))


def examples_of(page):
    paragraph = ""
    for token in tokens_of(page):
        if token.type == "inline":
            paragraph = token.content
            spans = (child.content for child in token.children if child.type == "code_inline")
            yield from (Example(page, token.map[0] + 1, "inline", span, "") for span in spans)
        elif token.type in ("fence", "code_block"):
            guesses = (name for name, beginning in _BEGINNINGS.items() if re.search(beginning, token.content))
            language = _ALIASES.get(token.info, token.info) or next(guesses, "text")
            yield Example(page, token.map[0] + 1, language, token.content, paragraph)


def examples(*languages):
    found = [each for page in PAGES for each in examples_of(page) if each.language in languages]
    assert found, f"The manual has no example in {languages}."
    return found


def commands_in(example):
    """The arguments of each `groundgraph` command, without a synopsis's brackets or the shell's own words."""
    text = example.text.replace("\\\n", " ")
    if example.language == "console":
        text = "\n".join(re.findall(r"(?m)^\$ (.*)", text))
    for line in re.findall(r"""(?:"[^"]*"|'[^']*'|#.*|[^\n])+""", text):
        if "groundgraph " in line:
            words = shlex.split(re.sub(r"\[(-[^]]*|[A-Z]+)\]", lambda m: m[1].replace("|", ""), line), comments=True)
            for _, group in groupby(words, lambda word: re.fullmatch(r"[|&;<>]+|2>.*", word) is None):
                if command := re.fullmatch(r"(?:\w+=[^\0]*\0)*groundgraph\0(.*)", "\0".join(group), re.DOTALL):
                    yield command[1].split("\0")


def require_of_each(found, check):
    """Reports every example that fails, by page and line."""
    faults = []
    for example in found:
        try:
            check(example)
        except Exception as error:
            faults.append(f"{example}: {type(error).__name__}: {error}")
    assert not faults, "Mend these examples, or fence one that is no example as `text`:\n" + "\n".join(faults)
