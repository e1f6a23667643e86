"""Matches a question to its shape: a pattern over tidied words. The first that fits makes the plan."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from graph_service.language import plan as p
from graph_service.language.answer import NotUnderstood
from graph_service.language.parsing.descriptions import Description, describe
from graph_service.language.parsing.tokens import Tagger

Found = re.Match[str]
Reader = Callable[["Forms", Found], p.Question | None]

IS = "(?:is|are|was|were)"
ASKS = r"(?:is|are|was|were|does|do|did|has|have|had|can|any)"
_DIMENSIONS = {"tall": "height", "high": "height", "long": "length", "wide": "width", "fast": "speed",
               "heavy": "weight", "deep": "depth", "thick": "depth", "colour": "color", "big": "dimensions",
               "large": "dimensions", "size": "dimensions"}  # fmt: skip
_MEASURABLE = ("height", "length", "width", "depth", "speed", "color", "dimensions", "elevation", "longest", "label")
_SETTING = re.compile(
    r"((?:if |when |imagine )?(?:i am |you are |i )?(?:standing|stand|facing|face|looking|from)\b[^,.]*?)"
    rf" (?:, (?={IS} (?:the|there|any|§)|which |what |how |where |who )|(?=what |how |where {IS} |who ))(.*)"
)


@dataclass(frozen=True)
class Form:
    patterns: list[re.Pattern[str]]
    read: Reader
    """Gives None where the words fit a pattern but mean something else."""


def form(*patterns: str) -> Callable[[Reader], Form]:
    return lambda reader: Form(list(map(re.compile, patterns)), reader)


class Forms:
    def __init__(self, tagger: Tagger, options: Sequence[str]) -> None:
        self.tagger, self.options = tagger, options
        self.ignored: list[str] = []
        self.view: p.View | None = None
        self.unit: p.Unit | None = None
        self.is_about_the_past = False

    def read(self, sentence: str, shapes: Sequence[Form]) -> p.Question:
        if (setting := _SETTING.fullmatch(sentence)) and self._is_a_view(setting[1]):
            sentence = setting[2]
        for shape in shapes:
            for pattern in shape.patterns:
                if (found := pattern.fullmatch(sentence)) and (question := shape.read(self, found)):
                    return question
        return self._description(sentence)

    def loosely(self, sentence: str) -> p.Question:
        if self.tagger.catalogue.is_a_page:  # loose fits are weighed for rooms
            return p.Find(select=self.select(sentence))
        return p.Find(select=self.described(sentence, literal=False).select, literal=False)

    def described(self, text: str, *, literal: bool = True) -> Description:
        description = describe(text.split(), self.tagger, literal=literal)
        self.ignored += description.ignored
        self.view = self.view or description.view
        return description

    def select(self, text: str) -> p.Select:
        return self.described(text).select

    def quantity(self, words: str) -> str | None:
        word = _DIMENSIONS.get(words, words)
        return self.tagger.attribute_named(word) or (word if word in _MEASURABLE else None)

    def zone(self, text: str) -> str | None:
        tokens = [token for token in self.tagger.tag(text.split()) if token.kind not in ("the", "filler")]
        return tokens[0].value if [token.kind for token in tokens] == ["zone"] else None

    def _is_a_view(self, text: str) -> bool:
        tokens = self.tagger.tag(text.split())
        nouns = sum(token.kind in ("label", "id") for token in tokens)
        if nouns > sum(token.kind in ("facing", "standing", "from", "relation") for token in tokens):
            return False
        return self.described(f"{text} , anything").view is not None

    def _description(self, sentence: str) -> p.Question:
        if re.match(
            r"(how|what|when|who|whose|which)\b(?! (you|facing|looking|standing|viewing|enter\w*|walk\w*|in|one|at))",
            sentence,
        ):
            raise NotUnderstood("it is not a kind of question that I can compute")
        description = self.described(sentence, literal=False)
        is_exact = any(isinstance(each, p.Within | p.Has | p.InZone | p.Breaks) for each in description.select.where)
        if (is_exact and not description.ignored) or self.tagger.catalogue.is_a_page:
            select = self.select(sentence)
            return p.Gather(op="list", select=select) if description.phrase.is_plural else p.Find(select=select)
        return p.Find(select=description.select, literal=False)


def several(select: p.Select) -> p.Select:
    return select.model_copy(update={"one": False})


def as_presence(text: str) -> str:
    """To enter a zone, over a period, is to have been in it; to take a hat off is to be without it."""
    text = re.sub(r"\b(?:(?:go|goes|gone|went|come|came|drive|drove|walk|walked|pass|passed) (?:into|in|through|to)|"
                  r"enter(?:ed)?|visit(?:ed)?)\b", "was in", text)  # fmt: skip
    text = re.sub(r"\b(?:take|took|taken) off\b", "was without", text)
    return re.sub(r"\bspeed$", "speeding", text)
