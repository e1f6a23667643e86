"""The shapes of questions that ask which, or yes or no. They are the more general, so they are tried last."""

import re

from graph_service.language import plan as p
from graph_service.language.answer import NotUnderstood
from graph_service.language.parsing.forms import ASKS, IS, Forms, Found, as_presence, form, several
from graph_service.language.parsing.sentence import tidied, words_of

_COMPARISONS: dict[str, p.Comparison] = {"more than": "more", "over": "more", "fewer than": "less", "less than": "less",
                "under": "less", "at least": "at_least", "at most": "at_most", "exactly": "is", "": "is"}  # fmt: skip


@form(
    rf"(?:which|what) of (?:these|the following)(?: \w+)? , (?P<among>.+) , {IS} (?P<rest>.+)",
    rf"(?:which|what|who)(?: one| \w+)? {IS} (?P<rest>[^,]+) , (?P<among>.+ or .+)",
    rf"{IS} (?P<among>\S+(?: \S+){{0,2}} or \S+(?: \S+){{0,2}}?) (?P<rest>(?:closer|nearer|farther|further|\w+er$).*)",
    rf"(?:which|what)(?: one| object| thing| of these(?: \w+)?)? {IS} (?P<rest>.+)(?P<among>)",
)
def _choice(forms: Forms, found: Found) -> p.Question | None:
    choices = [each for each in re.split(r" , or | , | or ", found["among"]) if each]
    if not choices:
        choices = [" ".join(words_of(tidied(option))) for option in forms.options]
        if not choices or any(token.kind != "label" for each in choices for token in forms.tagger.tag(each.split())):
            return None
    among = [forms.select(choice) for choice in choices]
    if any(each.where for each in among):
        raise NotUnderstood("the choices must be plain labels or ids")
    labels, ids = (label for each in among for label in each.labels), (id_ for each in among for id_ in each.ids)
    where = forms.select(f"anything {found['rest']}").where
    return p.Find(select=p.Select(labels=tuple(labels), ids=tuple(ids), where=where))


@form(r"(?:can|could) (?P<who>.+?) see (?P<what>.+)")
def _can_see(forms: Forms, found: Found) -> p.Question:
    description = forms.described(found["what"])
    seen = description.select
    sight = p.Related(relation="visible_from", to=forms.select("me" if found["who"] == "i" else found["who"]))
    return _yes_or_no(seen, (sight,), is_about_all=bool(seen.one or seen.ids) and not description.phrase.any_will_do)


@form(
    rf"(?P<what>what|(?:which|what) .+?) {IS} (?P<who>(?:the |§).*?) (?:sitting |standing |resting |stored |lying )?"
    r"(?P<relation>on top of|on|in|inside|under)",
    r"(?P<what>what|(?:which|what) .+?) (?:does|did|is|was) (?P<who>(?:the |§).*?) (?P<relation>[a-z]+)",
)
def _turned_round(forms: Forms, found: Found) -> p.Question | None:
    """As in "which rack is the pallet in?"."""
    relations: dict[str, p.Relation] = {"on": "supports", "on top of": "supports", "in": "contains",
                                        "inside": "contains", "under": "above"}  # fmt: skip
    attribute = forms.tagger.attribute_named(found["relation"])
    if found["relation"] not in relations and not attribute:
        return None
    wanted, other = forms.select(re.sub(r"^(which|what) ", "", found["what"])), forms.select(found["who"])
    condition: p.Condition = (
        p.Linked(attribute=attribute, to=other, reverse=True)
        if attribute
        else p.Related(relation=relations[found["relation"]], to=other)
    )
    return p.Find(select=wanted.model_copy(update={"where": (*wanted.where, condition)}))


@form(
    rf"(?:{IS} there|do (?:we|you) (?:have|see)|{IS} there any) "
    rf"(?:(?P<compare>{'|'.join(filter(None, _COMPARISONS))}) )?(?P<number>\d+) (?P<what>.+)"
)
def _how_many_exactly(forms: Forms, found: Found) -> p.Question:
    select, compare = several(forms.select(found["what"])), _COMPARISONS[found["compare"] or ""]
    return p.Exists(select=select, compare=compare, number=int(found["number"]))


@form(rf"(?P<verb>{ASKS}|anything|anyone|anybody)(?P<rest> .+)")
def _closed(forms: Forms, found: Found) -> p.Question:
    text = as_presence(found["verb"] * found["verb"].startswith("any") + found["rest"]).strip()
    if (empty := re.fullmatch(r"(.+) (empty|clear|occupied)", text)) and (zone := forms.zone(empty[1])):
        held = p.Select(labels=("person",) * (empty[2] == "occupied"), where=(p.InZone(zone=zone),))
        return p.Exists(select=held) if empty[2] == "occupied" else p.Exists(select=held, compare="is", number=0)
    asks_for_one = bool(re.match(r"there |(?:we|you|the \w+) (?:have|see) (?=an? |any )", text)) and (
        not text.startswith("the ") or forms.tagger.tag(text.split()[1:2])[0].kind == "room"
    )
    text = re.sub(r"^(there( been)?|(we|you|the \w+) (have|see)) ", "", text) if asks_for_one else text
    asks_for_none = bool(re.match(r"no |not any", text))
    description = forms.described(re.sub(r"^(no|not) ", "", text))
    select, phrase = description.select, description.phrase
    is_definite = (
        phrase.determiner in ("the", "all") or phrase.head.kind == "id" or phrase.head.text.startswith("every")
    )
    if asks_for_one or asks_for_none or phrase.any_will_do or not is_definite:
        return (
            p.Exists(select=several(select), compare="is", number=0)
            if asks_for_none
            else p.Exists(select=several(select))
        )
    start = 0 if phrase.head.kind == "id" else description.predicate
    if not select.where[start:]:
        if description.ignored or not re.search(r"\b(here|there|present|on site|in the \w+)$", text):
            raise NotUnderstood(_unknown_words(forms) or "I could not make out what it asks")
        return p.Exists(select=several(select))
    return p.Holds(select=select.model_copy(update={"where": select.where[:start]}), conditions=select.where[start:])


@form(
    r"(?P<ask>which|what|who|list|show|name|give)(?: (?:me|us|of))* (?P<rest>.+)",
    r"(?P<ask>find|get) (?P<rest>(?:all|every) .+)",
)
def _open(forms: Forms, found: Found) -> p.Question:
    ask, rest = found["ask"], as_presence(found["rest"])
    names_its_kind = bool(re.match(rf"{IS} the ", rest)) or not re.match(
        rf"{IS}\b|has\b|have\b|had\b|did\b|moved\b", rest
    )
    if names_its_kind and ask in ("who", "which", "what"):
        first = next(
            (token for token in forms.tagger.tag(rest.split()) if token.kind in ("label", "id", "from", "thing")), None
        )
        names_its_kind = bool(first and first.kind in ("label", "thing")) and (
            ask != "who" or rest.startswith(("is the", "are the"))
        )
    subject = "" if names_its_kind or ask not in ("who", "which", "what") else "who " if ask == "who" else "anything "
    description = forms.described(subject + re.sub(r"^changed$", "moved", rest))
    select, phrase = description.select, description.phrase
    if not select.where and ask in ("who", "which", "what") and (description.ignored or not select.labels):
        raise NotUnderstood(_unknown_words(forms) or "it is not a kind of question that I can compute")
    singles_out = any(
        (isinstance(each, p.Ranked) and each.keep == 1)
        or (isinstance(each, p.Linked | p.HandledLast) and not each.negated)
        for each in select.where
    )
    if singles_out or (phrase.is_one and not phrase.alternatives and (select.where or ask != "list")):
        return p.Find(select=select)
    return p.Gather(op="list", select=several(select))


def _yes_or_no(select: p.Select, conditions: tuple[p.Condition, ...], *, is_about_all: bool) -> p.Question:
    if is_about_all:
        return p.Holds(select=select, conditions=conditions)
    return p.Exists(select=select.model_copy(update={"where": (*select.where, *conditions)}))


def _unknown_words(forms: Forms) -> str | None:
    words = ", ".join(f'"{forms.tagger.as_typed(each)}"' for each in forms.ignored)
    return f"I do not understand {words}" if words else None


FORMS = (_choice, _can_see, _turned_round, _how_many_exactly, _closed, _open)
