"""The shapes of questions that set two figures against each other, or take a share."""

import re

from graph_service.language import plan as p
from graph_service.language.answer import NotUnderstood
from graph_service.language.parsing.forms import IS, Forms, Found, form, several

_CLOSER = "closer|nearer"
_FARTHER = "farther|further"


@form(r"(?:what|which) (?P<how>percent|percentage|%|fraction|share|proportion) of (?P<what>.+)")
def _share(forms: Forms, found: Found) -> p.Question:
    verb = re.search(rf"(?<!that)(?<!which)(?<!who) (?:{IS}|ha(?:ve|s)|wear|weigh|do)\b", found["what"])
    part = several(forms.select(found["what"]))
    whole = several(forms.select(found["what"][: verb.start()])) if verb else part
    if whole == part or part.where[: len(whole.where)] != whole.where:
        raise NotUnderstood("I could not make out what it is a share of")
    is_in_hundredths = found["how"].startswith(("percent", "%"))
    return p.Combine(how="percent" if is_in_hundredths else "ratio", a=_count(part), b=_count(whole))


@form(
    rf"(?P<ask>{IS} there|do we have|how many) (?P<way>more|fewer|less) (?!than)(?P<a>.+?)"
    rf"(?: {IS} there| do we have)? than (?P<b>.+?)(?: {IS} there| do we have)?"
)
def _two_counts(forms: Forms, found: Found) -> p.Question:
    a, b = (
        several(forms.select(found["a"])),
        forms.select(re.sub("^(?=in |on |near |within )", "anything ", found["b"])),
    )
    if not (b.labels or b.ids) and a.where and b.where:
        # "More damaged pallets in the dock than in packing" says only the place again.
        restated = {_is_a_place(each) for each in b.where}
        kept = [each for each in a.where if _is_a_place(each) not in restated]
        if len(a.where) - len(kept) > len(restated):
            raise NotUnderstood("it does not say which conditions hold for both. Repeat them for each")
        b = a.model_copy(update={"where": (*kept, *b.where)})
    b = several(b)
    if _is_placed(a) != _is_placed(b):
        raise NotUnderstood("it does not say whether the place holds for both kinds. Repeat it for each")
    if found["ask"] != "how many":
        return p.Combine(how="more" if found["way"] == "more" else "less", a=_count(a), b=_count(b))
    first, second = (a, b) if found["way"] == "more" else (b, a)
    return p.Combine(how="difference", a=_count(first), b=_count(second))


@form(
    rf"{IS} (?P<a>.+?) (?P<way>{_CLOSER}|{_FARTHER})(?: away)? (?:to|from) (?P<mark>.+?) than"
    rf"(?:(?: it {IS})? (?P<link>to|from))? (?P<b>.+?)(?: {IS})?"
)
def _two_distances(forms: Forms, found: Found) -> p.Question:
    a, mark, b = (forms.select(found[part]) for part in ("a", "mark", "b"))
    if not found["link"] and _kinds(forms, b) == _kinds(forms, mark) != _kinds(forms, a):
        raise NotUnderstood('it can be read two ways. Write "than to" or "than ... is"')
    other = p.Distance(a=_single(a), b=b) if found["link"] else p.Distance(a=_single(b), b=mark)
    return p.Combine(how="less" if found["way"] in _CLOSER else "more", a=p.Distance(a=_single(a), b=mark), b=other)


@form(
    rf"{IS} (?P<who>(?:(?! or ).)+?) (?P<way>{_CLOSER}|{_FARTHER})(?: away)? (?:to|from) "
    r"(?P<a>.+?) or (?:to |from )?(?P<b>.+)"
)
def _which_is_closer(forms: Forms, found: Found) -> p.Question:
    a, b = forms.select(found["a"]), forms.select(found["b"])
    if a.where or b.where:
        raise NotUnderstood("the choices must be plain labels or ids")
    is_farther = found["way"] in _FARTHER
    # "Farther from an exit" is by the nearest exit, and a ranking would take the farthest.
    if is_farther and any(
        forms.tagger.catalogue.how_many(kind) > 1 for each in (a, b) if each.labels for kind in _kinds(forms, each)
    ):
        raise NotUnderstood("several things fit one of the choices. Say which")
    rank = p.Ranked(by="distance", most=is_farther, of=_single(forms.select(found["who"])))
    return p.Find(select=p.Select(labels=a.labels + b.labels, ids=a.ids + b.ids, where=(rank,)))


def _count(select: p.Select) -> p.Gather:
    return p.Gather(op="count", select=select)


def _is_placed(select: p.Select) -> bool:
    return any(map(_is_a_place, select.where))


def _is_a_place(condition: p.Condition) -> bool:
    return not isinstance(condition, p.Has | p.Coloured)


def _single(select: p.Select) -> p.Select:
    """The least gap from several things says nothing of "any" or "every" one of them."""
    if not (select.one or len(select.ids) == 1 or any(getattr(each, "keep", 0) == 1 for each in select.where)):
        raise NotUnderstood("I compare the distances of one thing at a time. Say which")
    return select


def _kinds(forms: Forms, select: p.Select) -> set[str]:
    catalogue = forms.tagger.catalogue
    named = {catalogue.by_id[id_].label for id_ in select.ids if id_ in catalogue.by_id}
    return named | {label for word in select.labels for label in catalogue.labels.meant_by(word)}


FORMS = (_share, _two_counts, _two_distances, _which_is_closer)
