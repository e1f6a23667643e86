"""Turns a question in ordinary English into a plan. Words that it could not use are handed back, never dropped."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Literal

from pydantic import ValidationError

from graph_service.language import plan as p
from graph_service.language.answer import CannotTell, Context, NotUnderstood
from graph_service.language.catalogue import attributes_of
from graph_service.language.parsing import comparing_forms, measuring_forms, selecting_forms
from graph_service.language.parsing.forms import Forms
from graph_service.language.parsing.sentence import set_ids_aside, tidied, words_of
from graph_service.language.parsing.times import read_time, zone_named
from graph_service.language.parsing.tokens import Tagger
from graph_service.language.surroundings import Surroundings
from graph_service.language.units import SPELLINGS, require_fitting
from graph_service.scene.clock import to_datetime, wall_clock_us

_FORMS = (*comparing_forms.FORMS, *measuring_forms.FORMS, *selecting_forms.FORMS)
_MOST_WORDS = 120
_COURTESIES = re.compile(
    r"^(?:(?:hi|hey|hello|ok|okay|so|please|um|(?:can|could|would) you(?: please)?|tell me|do you know|let me know|"
    r"calculate|compute|estimate|work out|figure out|determine|find out|"
    r"i (?:want|need|would like) to know|check(?= if| whether)|measuring from the closest points? of each \w+|[,.]) )+"
    r"|(?: (?:please|thanks|thank you|[,.]))+$"
)
_NOW = re.compile(r" (?:right now|at the moment|at present|currently|now|atm)\b")
# "In yard" is a place.
_UNIT = re.compile(rf" (?:, )?(?:measured |expressed )?in (?!yard\b)({'|'.join(SPELLINGS)})\b(?: ,)?")
_PAST = re.compile(
    r"\b(was|were|did|had|been|went|came|entered|visited|happened|occurred|moved|sped|broke)\b"
    r"|\b(has|have|with|without) (no |an |any |the most )?(incidents?|near miss(es)?)\b"
    r"|^(?!.*\b(is|are|being)\b).*\bviolated\b"
)
_EVER = r"\b(?:ever(?! since)|at (?:any|some) (?:time|point))\b"
_WORDINGS: dict[Literal["never", "ever", "not"], str] = {
    "never": rf"\bnever\b|\bnot\b.*{_EVER}",
    "ever": _EVER,
    "not": r"\b(?:not|neither|except|excluding|other than|apart from)\b",
}
_NO_SUCH_PLAN = "it is not a kind of question that I can compute"
_REFUSALS = [
    (
        r"^(delete|remove|erase|add|create|rename|send|order|call|turn|set|make|write|ignore)\b",
        "I only answer questions",
    ),
    (r"^(why|should|will|would|how (do|does|can|should|to|come))\b", "it asks for more than the world records"),
    (r"^(explain|describe|summari[sz]e|compare|rank|sort|analy[sz]e|assess|suggest|recommend)\b", "it asks for prose"),
    (r"^(who|(which|how many) \w+) (has |have )?(left|exited)\b(?! of)", _NO_SUCH_PLAN),
    (
        r"^(who|which|what|how many|is|are|was|were)\b.*(?<!when)(?<!you are) (going|moving|driving|walking|coming) "
        r"(to|towards?|from|away from)\b",
        "I do not work out where things are heading",
    ),
    (r"^(what is|how \w+ is) the (?:\w+ )?(area|volume|perimeter|zone of|section of)\b", _NO_SUCH_PLAN),
]


@dataclass(frozen=True)
class Parsed:
    plan: p.Plan
    ignored: list[str] = field(default_factory=list)
    respelt: dict[str, str] = field(default_factory=dict)
    period_is_loose: bool = False
    """The period comes from the tense, or is "today" in the present tense, so a plan that needs none may ignore it."""
    is_doubtful: bool = False
    """Another reader might well make another plan of these words."""
    is_a_description: bool = False
    """Not where it opens with an unknown word, which may be the verb of a request."""


def parse(question: str, surroundings: Surroundings, context: Context, *, describing: bool = False) -> Parsed:
    """Raises `CannotTell` where no plan can be made."""
    catalogue = surroundings.catalogue
    text, ids = set_ids_aside(question, surroundings)
    now = now_of(surroundings).astimezone(zone_named(context.timezone))
    when = read_time(tidied(text), now)
    attributes = catalogue.attributes
    if ids and not surroundings.is_small:
        attributes = attributes | attributes_of(thing.entity for thing in surroundings.named(ids))
    tagger = Tagger(catalogue, ids, attributes)
    words = words_of(when.rest)
    if len(words) > _MOST_WORDS:
        raise NotUnderstood(f"it is longer than {_MOST_WORDS} words")
    for before, word in pairwise(words):
        if before[0].isdigit() or before in ("in", "many"):
            require_fitting(SPELLINGS.get(word), catalogue.record.unit)
    words, respelt = tagger.spelt_right(words)
    sentence = _COURTESIES.sub("", " ".join(tagger.self_corrected(words)))
    unit = _UNIT.search(sentence)
    sentence, says_now = _NOW.subn("", _UNIT.sub("", sentence))
    sentence = re.sub(r"^(?:if|whether) (?=there|any)", "is ", _COURTESIES.sub("", sentence))
    sentence = re.sub(r"^(?:give me |show me |get )?an? list of\b", "list", sentence)
    sentence = re.sub(r"^(?:sum|add up)(?: of)?(?: the)? (\w+?)s? of\b", r"total \1 of", sentence)
    for pattern, reason in _REFUSALS:
        if re.search(pattern, sentence):
            raise NotUnderstood(reason)

    forms = Forms(tagger, context.options)
    try:
        asked = forms.loosely(sentence) if describing else forms.read(sentence, _FORMS)
    except ValidationError as error:
        raise NotUnderstood("a figure in it is out of range") from error
    is_loose = isinstance(asked, p.Find) and not asked.literal
    is_past = not is_loose and not says_now and (forms.is_about_the_past or bool(_PAST.search(sentence)))
    if is_past:
        forms.ignored += re.findall(r"\bbefore\b", sentence)
    during = when.during or (p.Period() if is_past and when.at is None else None)
    if (when.at or (during and during.start) or now) > now:
        raise CannotTell(f"that is after the newest time in this world, {now.isoformat(timespec='seconds')}")
    worded = next((word for word, pattern in _WORDINGS.items() if re.search(pattern, tidied(text))), None)
    is_past |= bool(re.search(_EVER, tidied(text)))
    if during and not is_past and (during.end is None or during.end >= now) and not isinstance(asked, p.Breaches):
        during = None if re.search(r"\b(is|are)\b", sentence) else during
    if during and worded and not is_loose:
        if worded != "ever" and _negatives(tagger, sentence) > 1:
            raise CannotTell("two negatives over a period can be read in several ways. Ask with one")
        during = during.model_copy(update={"worded": worded})
    plan = p.Plan(
        question=asked, view=forms.view, at=when.at, during=during, unit=SPELLINGS[unit[1]] if unit else forms.unit
    )
    ignored = list(dict.fromkeys(map(tagger.as_typed, forms.ignored)))
    is_doubtful = bool(ignored or respelt) or (isinstance(asked, p.Find) and is_loose and not _is_plain(asked, tagger))
    opening = next((word for word in sentence.split() if word not in ("in", "please", ",")), "")
    return Parsed(plan, ignored, respelt, when.during is None, is_doubtful, is_loose and opening not in ignored)


def _is_plain(description: p.Find, tagger: Tagger) -> bool:
    """One relation between things that are here can hardly be read in another way."""
    select, labels = description.select, tagger.catalogue.labels
    if len(select.where) != 1 or not all(map(labels.named_by, select.labels)):
        return False
    anchor = getattr(select.where[0], "to", None) or getattr(select.where[0], "of", None)
    return isinstance(anchor, p.Select) and not anchor.where and all(map(labels.named_by, anchor.labels))


def _negatives(tagger: Tagger, sentence: str) -> int:
    """Besides "not": "outside", "parked" and "more than 2 m from" each deny a condition."""
    tokens = tagger.tag(sentence.split())
    return sum(
        token.kind == "not"
        or (token.kind in ("state", "attribute") and not token.value[1])
        or (token.kind == "amount" and any(each.kind == "from" or each.value == "far" for each in tokens[place:][:2])
            and tokens[place - 1].value in ("more", "at_least", "above"))
        for place, token in enumerate(tokens)
    )  # fmt: skip


def now_of(surroundings: Surroundings) -> datetime:
    stated = (surroundings.scene.at_us, surroundings.catalogue.record.clock_us)
    return to_datetime(next((time_us for time_us in stated if time_us is not None), wall_clock_us()))
