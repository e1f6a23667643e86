"""Splits a document into sentences, each with its page."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from graph_service.tasks.documents import PAGE_BREAK

_MARKER = re.compile(
    r"(?:[-*\u2022\u25aa\u25cf\u00b7\u2013\uf0b7]|\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-z])[.)]"
    r"|\d{1,3}(?:\.\d{1,3})+(?= [A-Z])|(?:Rule|RULE) \d+[.:]) +"
)
_UNFINISHED = re.compile(r"(?:,|\b(?:the|an?|of|from|to|in|and|or|least|than|within|must|shall|not|any|every))$")
_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.) +(?=[A-Z\"(])")
_MERE_TITLE = re.compile(r"(?:\w+ ){0,3}(?:rules|requirements|policy|instructions|following|follows)(?: apply)?:", re.I)


class Sentence(NamedTuple):
    text: str
    place: str
    """Such as "manual.pdf, page 2"."""


def sentences_of(name: str, text: str) -> Iterator[Sentence]:
    """An item of a list comes with the words that lead into the list, since they may limit it."""
    lead_in = ""
    for page, is_item, paragraph in _paragraphs(text):
        place = f"{name}, page {page}" if PAGE_BREAK in text else name
        lead_in = lead_in if is_item else ""
        for sentence in _END.split(paragraph):
            if not sentence.endswith(":"):
                yield Sentence(f"{lead_in} {sentence}".strip(), place)
            elif not _MERE_TITLE.fullmatch(sentence):
                lead_in = sentence


def _paragraphs(text: str) -> list[tuple[int, bool, str]]:
    """Lines are joined where a sentence runs on, also from one page to the next."""
    found: list[tuple[int, bool, str]] = []
    is_open = False
    for page, content in enumerate(unicodedata.normalize("NFKC", text).split(PAGE_BREAK), 1):
        for written in content.strip().splitlines():
            line = " ".join(written.lstrip("#").replace("**", "").split())
            marker, before = _MARKER.match(line), found[-1][2] if found else ""
            runs_on = _UNFINISHED.search(before) or not line[:1].isupper()
            if line and is_open and not marker and runs_on:
                found[-1] = (*found[-1][:2], f"{before} {line}")
            elif line:
                is_item = bool(marker) or (is_open and before.endswith(":"))
                found.append((page, is_item, line[marker.end() if marker else 0 :]))
            is_open = bool(line) and not line.endswith((".", "!", "?"))
    return found
