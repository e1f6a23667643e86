"""A task as it is worded: a plain question, or one under `# Question`, `# Input Data` and `# Output Format`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from graph_service.errors import BadInput

MAX_BRIEF_CHARACTERS = 20_000
WANTS_RULES = re.compile(
    r"(?:please )?(?:propose|extract|derive|draft|write|turn|convert)\b(?![^:\n]*\b(?:broke|violat|breach|report))"
    r"[^:\n]{0,80}\brules?\b[^:\n]{0,80}(?:[:\n]|$)",
    re.IGNORECASE,
)

_HEADING = re.compile(r"^ ?#{1,3} ?(question|input data|output format)\b[ \t]*:?", re.IGNORECASE | re.MULTILINE)
_FILE_NAME = re.compile(r"([^\s/\\,]+\.[A-Za-z][A-Za-z0-9]{1,6})(?=[\s,]|$)")
_KINDS = r"(?:image|picture|photo|photograph|video|clip|footage|table|file|scan|data|spreadsheet|csv|attachment)s?"
_FURNITURE_TOO = ("table", "tables", "picture", "pictures", "photo", "photos")


@dataclass(frozen=True)
class Brief:
    question: str
    inputs: str = ""
    """What stands under `# Input Data`. A name there refers to an attachment, and is never opened."""
    output_format: str | None = None

    def lacking(self, attached: Sequence[str]) -> list[str]:
        """The files that it lists and that did not come with it."""
        have = [_letters(name) for name in attached]
        listed = [] if self.data() else _FILE_NAME.findall(self.inputs)
        return [name for name in listed if not any(each.endswith(_letters(name)) for each in have)]

    def data(self) -> str:
        """The input, where it is written out and not a list of files."""
        lines = [line.strip() for line in self.inputs.splitlines() if line.strip()]
        is_a_list = all(_FILE_NAME.search(line) or line.lower().rstrip(".") in ("none", "n/a") for line in lines)
        return "" if is_a_list else self.inputs


def is_a_task(question: object) -> bool:
    """Whether its words alone make it more than a question."""
    return isinstance(question, str) and bool(_HEADING.search(question) or WANTS_RULES.match(question))


def read_brief(text: object, output_format: str | None = None) -> Brief:
    """A format that is given apart wins over one in the text."""
    if not isinstance(text, str) or len(text) + len(output_format or "") > MAX_BRIEF_CHARACTERS:
        raise BadInput(f"A task is text of at most {MAX_BRIEF_CHARACTERS:,} characters. Attach the rest as a file.")
    before, *parts = _HEADING.split(text)
    sections = {"question": before, "input data": "", "output format": ""}
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        sections[heading.lower()] += f"\n{body}"
    question, inputs, stated_format = (body.strip() for body in sections.values())
    return Brief(question, inputs, (output_format or "").strip() or stated_format or None)


def without_mentions(question: str, names: Sequence[str]) -> str:
    """ "In this image" says where to look, and is no condition on the things."""
    named = "".join(f"|[\"'`]?{re.escape(name)}[\"'`]?" for name in names)
    mention = re.compile(
        r"(?:\b(?:can be seen|can you see|do you see|visible|shown|seen|listed) )?\b(?:in|from|according to|based on) "
        rf"(?:(?P<which>this|these|the (?:attached|provided|given|uploaded)|the) (?P<kind>{_KINDS})\b(?! [\w-]*\d)"
        rf"(?: (?:{named[1:] or '$^'}))?{named}),?",
        re.IGNORECASE,
    )

    def removed(found: re.Match[str]) -> str:
        is_a_thing = (found["which"] or "").lower() == "the" and found["kind"].lower() in _FURNITURE_TOO[:2]
        is_measured_from = found[0].lower().startswith("from") and (found["kind"] or "").lower() in _FURNITURE_TOO
        return found[0] if is_a_thing or is_measured_from else ""

    whole = " ".join(question.split())
    if (plain := " ".join(mention.sub(removed, whole).split())) == whole:
        return question
    return re.sub(r"\b(are|is)(?: there)? ?\?$", r"\1 there?", re.sub(r" (?=[?.]$)", "", plain)) or question


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
