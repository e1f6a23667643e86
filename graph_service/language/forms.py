"""The shapes that questions take. Each is a pattern over tidied words, and the first that fits makes the plan."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from graph_service.language import plan as p
from graph_service.language.answer import NotUnderstood
from graph_service.language.descriptions import Description, describe
from graph_service.language.rulebook import rules_about
from graph_service.language.sentence import tidied, words_of
from graph_service.language.tokens import Tagger
from graph_service.language.units import SPELLINGS

Found = re.Match[str]
Reader = Callable[["Forms", Found], p.Question | None]

_IS = "(?:is|are|was|were)"
_WHAT_IS = rf"(?:what {_IS} |give me |show me |get |measure |find )?(?:the )?"
_ASKS = r"(?:is|are|was|were|does|do|did|has|have|had|can|any)"
_BREACH = r"\b(?:violations?|incidents?|breach(?:es)?|alerts?|infractions?|near miss(?:es)?|close calls?|problems?)\b"
_SIDES = r"(?:front|back|left|right|behind)"
_DIMENSIONS = {"tall": "height", "high": "height", "long": "length", "wide": "width", "fast": "speed",
               "heavy": "weight", "deep": "depth", "thick": "depth", "colour": "color", "big": "dimensions",
               "large": "dimensions", "size": "dimensions"}  # fmt: skip
_MEASURABLE = ("height", "length", "width", "depth", "speed", "color", "dimensions", "elevation", "longest", "label")
_COMPARISONS: dict[str, p.Comparison] = {"more than": "more", "over": "more", "fewer than": "less", "less than": "less",
                "under": "less", "at least": "at_least", "at most": "at_most", "exactly": "is", "": "is"}  # fmt: skip
_FORMS: list[tuple[re.Pattern[str], Reader]] = []


def _form(*patterns: str) -> Callable[[Reader], Reader]:
    def register(reader: Reader) -> Reader:
        _FORMS.extend((re.compile(pattern), reader) for pattern in patterns)
        return reader

    return register


class Forms:
    def __init__(self, tagger: Tagger, options: Sequence[str]) -> None:
        self.tagger, self.options = tagger, options
        self.ignored: list[str] = []
        self.view: p.View | None = None
        self.unit: p.Unit | None = None
        self.is_about_the_past = False

    def read(self, sentence: str) -> p.Question:
        setting = re.match(
            rf"((?:if |when |imagine )?(?:i am |you are |i )?(?:standing|stand|facing|face|looking|from)\b.*?)"
            rf" (?:, )?((?:{_IS} (?!the one|on |to |it )|what |which |how |where |who ).*)",
            sentence,
        )
        if (
            setting
            and not re.search(r"\b(it|one|that|this)$|, .* (is|are)$", setting[1])
            and self._is_a_view(setting[1])
        ):
            sentence = setting[2]
        for pattern, reader in _FORMS:
            if (found := pattern.fullmatch(sentence)) and (question := reader(self, found)):
                return question
        return self._description(sentence)

    def loosely(self, sentence: str) -> p.Question:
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
        if is_exact and not description.ignored:
            select = self.select(sentence)
            return p.Gather(op="list", select=select) if description.phrase.is_plural else p.Find(select=select)
        return p.Find(select=description.select, literal=False)


@_form(
    rf"{_IS} (?P<thing>.+?) (?:to|on|at) (?:my|the|your) (?P<choices>{_SIDES}(?: (?:{_SIDES}|,|or|the|my|to))*? or "
    rf"(?:(?:to|the|my) )*{_SIDES}(?: {_SIDES})?)(?: of (?P<of>[^.]+?))?(?: \. (?P<more>.*))?",
    r"(?:which (?:way|direction)|in (?:which|what) direction) is (?P<thing>.+?)"
    r"(?: from me)?(?P<choices>)(?P<of>)(?P<more>)",
)
def _direction(forms: Forms, found: Found) -> p.Question:
    choices, more = found["choices"], found["more"] or ""
    turn = re.fullmatch(r".* to my back if .* turn at least (\d+) degrees.*", more)
    if more and not turn and "quadrants" not in more:
        forms.ignored.append(more)
    if found["of"]:
        anchor = forms.select(found["of"])
        if forms.view and forms.view.facing not in (None, anchor):
            forms.ignored.append(found["of"])
        forms.view = (forms.view or p.View()).model_copy(update={"facing": anchor})
    sectors: Any = "quadrants" if re.search(r"(front|back) (left|right)", choices) else "sides_and_back"
    if sectors != "quadrants" and ("front" in choices or not choices):
        sectors = "four"
    elif not re.search("back|behind", choices):
        sectors = "sides"
    return p.Direction(
        select=forms.select(found["thing"]), sectors=sectors, back_from_deg=int(turn[1]) if turn else 135
    )


@_form(
    r"(?:how many|what|which|list(?: all)?(?: the)?) (?P<of>rules|zones|areas)"
    r"(?: (?:are|is|do|we|have|there|here|exist|defined|apply|in|place))*",
    r"what (?:is|do you see) (?:here|there|in (?:here|th(?:e|is) (?:room|warehouse|building|world|scene)))(?P<of>)",
)
def _inventory(_: Forms, found: Found) -> p.Question:
    of: Any = {"areas": "zones", "": "things"}.get(found["of"], found["of"])
    return p.Inventory(of=of, count=found[0].startswith("how many"))


@_form(rf"{_IS} (?:everything|everyone|it|we|all|things|the (?:\w+))(?: here)? (?:safe|ok|okay|alright|fine|compliant)")
def _all_is_well(forms: Forms, found: Found) -> p.Question | None:
    named = re.search(r" the (\w+)", found[0])
    zone = forms.zone(named[1]) if named else None
    if named and not zone and forms.tagger.tag([named[1]])[0].kind != "room":
        return None
    return p.Breaches(give="none", zone=zone)


@_form(
    rf"(?P<ask>(?:which|what) rules?) (?:{_IS}|did|has|have)(?: (?P<rest>.+?))??(?: being| been)? "
    r"(?:broken|violated|break|breaking|violate|violating)(?P<topic>)",
    rf"(?P<ask>how many|number of|count(?: the)?|{_IS} there|"
    rf"{_ASKS}(?: we)?(?: (?:have|had|there been))?|list|show(?: me)?|"
    rf"what|which|when {_IS} the (?:first|last|latest))(?: (?:any|an?|all|the|are|were))* "
    rf"(?P<topic>(?:(?!in |the |an? |involved |had |have |has )\S+ ){{0,3}}?{_BREACH})(?: (?P<rest>.+))?",
)
def _breaches(forms: Forms, found: Found) -> p.Question:
    ask, rest = found["ask"], f" {found['rest'] or ''} "
    topic = re.sub(r"\b(open|ongoing|active|current|safety|problems?)\b", " ", found["topic"])
    is_open = bool(re.search(r"\b(open|ongoing|active|current|going on)\b", f"{found['topic']} {rest}"))
    rest = re.sub(
        r"\b(are|is|were|was|there|have|has|had|did|do|does|we|been|happened?|occur(red)?|recorded|still|open|ongoing|"
        r"active|going on|involv\w+|with|for|by|in total|total|logged)\b",
        " ",
        rest,
    )
    said = forms.tagger.tag(topic.split())
    forms.ignored += [
        token.text for token in said if token.kind not in ("breach", "rule", "attribute", "label", "zone")
    ]
    catalogue = forms.tagger.catalogue
    rules = rules_about(said, None, catalogue.rules, catalogue.labels)
    place = re.search(r" (?:in|at|on|inside) (.+)", rest)
    zone = forms.zone(place[1]) if place else None
    rest = rest[: place.start()] if place and zone else rest
    involving = forms.select(rest) if rest.strip() and forms.tagger.tag(rest.split())[-1].kind != "room" else None
    forms.is_about_the_past = is_open or bool(re.search(r"incident|miss|call", topic)) or ask.startswith("when")
    gives = {
        "rule": "rules",
        "how many|number|count": "count",
        "first": "first",
        "when": "last",
        "^(list|show|wh)": "list",
    }
    give: Any = next((give for pattern, give in gives.items() if re.search(pattern, ask)), "any")
    return p.Breaches(give=give, rules=rules, involving=involving, zone=zone, open_only=is_open)


@_form(
    r"how (?:far|many (?P<unit>\w+)) (?:did|has|have) (?P<who>.+?) "
    r"(?:travel|travell?ed|walk|walked|drive|driven|go|gone|move|moved|cover|covered)(?P<what>)",
    rf"{_WHAT_IS}(?P<what>top|max|maximum|highest|peak|average|mean) speed (?:of|for) (?P<who>.+)(?P<unit>)",
    rf"{_WHAT_IS}(?P<who>.+?) (?P<what>top|max|maximum|peak|average|mean) speed(?P<unit>)",
    r"how (?P<what>fast) did (?P<who>.+?) (?:go|drive|move|walk)(?P<unit>)",
    rf"{_WHAT_IS}(?:total )?distance (?:travell?ed|walked|driven|covered) by (?P<who>.+)(?P<what>)(?P<unit>)",
)
def _travel(forms: Forms, found: Found) -> p.Question | None:
    if found["unit"] and found["unit"] not in SPELLINGS:
        return None
    forms.unit, forms.is_about_the_past = SPELLINGS.get(found["unit"]), True
    op: Any = {"": "travelled", "average": "mean_speed", "mean": "mean_speed"}.get(found["what"], "top_speed")
    return p.Travel(op=op, select=forms.select(found["who"]))


@_form(
    r"how (?:long|much time|many (?P<unit>seconds|minutes|hours)) (?:was|did|has|were) (?P<who>.+?)"
    r"(?: (?:spend|spent|stay|been))? (?:in|at|on|inside) (?P<zone>.+)"
)
def _dwell(forms: Forms, found: Found) -> p.Question | None:
    if not (zone := forms.zone(found["zone"])):
        return None
    forms.unit, forms.is_about_the_past = SPELLINGS.get(found["unit"]), True
    return p.Dwell(select=forms.select(found["who"]), zone=zone)


@_form(
    rf"(?:how close did|{_WHAT_IS}closest(?: that)?) (?P<a>.+?) (?:got|get|came|come|has been) to (?P<b>.+)(?P<unit>)",
    rf"how (?:far apart|far|close|many (?P<unit>\w+) apart) {_IS} (?P<a>.+?) and (?P<b>.+?)"
    r"(?: apart| from each other)?",
    rf"how (?:far|close|near|many (?P<unit>\w+))(?: away)? (?:{_IS} )?(?:it )?from (?P<a>.+?) (?:to|is) (?P<b>.+)",
    rf"how (?:far|close|near|many (?P<unit>\w+))(?: away)? {_IS} (?P<a>.+?)(?: away)? from (?P<b>.+)",
    rf"how (?:far|close|near) {_IS} (?P<a>.+) to (?P<b>.+)(?P<unit>)",
    rf"(?:{_WHAT_IS}|how much |how (?:big|wide) is the )(?:distance|gap|clearance|space|room|separation|spacing)"
    r"(?: is there| is)? (?:between|from|of) (?P<a>.+?)(?: (?:and|to|from) (?P<b>.+))?(?P<unit>)",
    rf"how far apart {_IS} (?P<a>.+)(?P<b>)(?P<unit>)",
    r"(?P<a>.+?) to (?P<b>.+?) (?:distance|gap)(?P<unit>)",
    rf"how (?:far|close)(?: away)? {_IS} (?P<a>.+?)(?: away)?(?P<b>)(?P<unit>)",
)
def _distance(forms: Forms, found: Found) -> p.Question | None:
    if found["unit"] and found["unit"] not in SPELLINGS:
        return None
    forms.unit = SPELLINGS.get(found["unit"])
    forms.is_about_the_past = bool(re.search(r" (got|came|get|come) to ", found[0]))
    a = forms.select(found["a"])
    b = forms.select(found["b"]) if found["b"] else a if re.search("between|apart", found[0]) else forms.select("me")
    return p.Distance(a=_ranked_from(a, b), b=_ranked_from(b, a))


def _ranked_from(select: p.Select, other: p.Select) -> p.Select:
    """In "how far is it from the nearest exit", nearest is to "it"."""
    where = tuple(
        each.model_copy(update={"of": other})
        if isinstance(each, p.Ranked) and each.by == "distance" and not each.of
        else each
        for each in select.where
    )
    return select.model_copy(update={"where": where})


@_form(r"(?:how many|(?:what is )?(?:the )?(?:total )?(?:number|count) of|count(?: all)?|# of|no \. of) (?P<what>.+)")
def _count(forms: Forms, found: Found) -> p.Question:
    what = re.sub(r"\b(?:do|does|did) (?:we|you|i|the \w+) (?:have|see|own)\b|\bexist\b", " ", found["what"])
    return p.Gather(op="count", select=_several(forms.select(_as_presence(what))))


@_form(r"(?:what is the )?head ?count(?P<where>(?: .+)?)", r"total (?P<where>\S+s)", r"(?P<where>\S+(?: \S+)?) count")
def _bare_count(forms: Forms, found: Found) -> p.Question:
    return p.Gather(op="count", select=_several(forms.select("people " * ("head" in found[0]) + found["where"])))


@_form(
    rf"{_WHAT_IS}(?:length of the )?(?P<what>longest) (?:dimension|side)"
    r"(?: , length , width , or height ,)? of (?P<of>.+)",
    rf"how (?P<what>tall|high|long|wide|fast|heavy|deep|thick|big|large) {_IS} (?P<of>.+?)"
    r"(?: (?:going|moving|driving))?",
    r"how much (?:does|do) (?P<of>.+) (?P<what>weigh)",
    rf"{_WHAT_IS}(?P<combine>total |combined |average |mean )?(?P<what>\w+(?: \w+)??) (?:of|for) (?P<of>.+)",
    rf"what (?P<what>\w+) {_IS} (?:on |in )?(?P<of>.+)",
    rf"{_WHAT_IS}(?P<of>§\d+) (?P<what>\w+(?: \w+)?)",
)
def _measure(forms: Forms, found: Found) -> p.Question | None:
    quantity = forms.quantity(found["what"])
    is_a_flag = quantity and all(isinstance(each, bool) for each in forms.tagger.attributes.get(quantity, [0]))
    if quantity is None or is_a_flag:
        return None
    combined = (found.groupdict().get("combine") or "").strip()
    description = forms.described(found["of"])
    if not combined and found["what"] == "weigh" and description.phrase.is_plural:
        combined = "total"
    combine: Any = {"": None, "total": "total", "combined": "total"}.get(combined, "mean")
    return p.Measure(select=description.select, quantity=quantity, combine=combine)


@_form(
    r"(?:(?:where (?:can|could|should|do) (?:i|we) )?(?:put|place)|find (?:a place|a spot|room|space) for) "
    r"(?P<thing>.+?) (?P<where>(?:on|to|at|in front|next|beside|behind|between|under|near|by|left|right) .+)",
    r"(?:(?:find |is there )?an? (?:free |empty )?(?:place|spot|space) )(?P<where>.+)(?P<thing>)",
    r"(?P<where>(?:to the (?:left|right) of|in front of|next to|behind|on top of) "
    r"(?:the \w+(?: \w+)?|§\d+))(?P<thing>)",
)
def _spot(forms: Forms, found: Found) -> p.Question:
    place, _, wanted_for = found["where"].partition(" for ")
    where, thing = forms.select(f"anything {place}").where, found["thing"] or wanted_for
    if len(where) != 1 or not isinstance(related := where[0], p.Related) or related.negated:
        raise NotUnderstood('a place is given by one relation to a thing, such as "to the left of the keyboard"')
    relation: Any = {"near": "next_to", "against": "next_to"}.get(related.relation, related.relation)
    moved = forms.select(thing) if thing and thing not in ("it", "this", "something") else None
    return p.Spot(relation=relation, anchor=related.to, second=related.second, thing=moved)


@_form(
    rf"(?:(?:what|which) (?:zone|area|aisle) {_IS}|in (?:what|which) (?:zone|area|aisle) {_IS}) (?P<what>.+?)(?: in)?",
    rf"when {_IS} (?P<what>.+?) last seen",
    r"when did (?:we|you) last see (?P<what>.+)",
    rf"where (?:{_IS}|can i find|did i (?:leave|put)) (?P<what>.+?)(?: (?:last seen|located|at|parked))?",
)
def _locate(forms: Forms, found: Found) -> p.Question:
    op: Any = "last_seen" if found[0].startswith("when") else "where" if found[0].startswith("where") else "zone_of"
    return p.Locate(op=op, select=forms.select(found["what"]))


@_form(
    rf"(?:which|what) of (?:these|the following)(?: \w+)? , (?P<among>.+) , {_IS} (?P<rest>.+)",
    rf"(?:which|what|who)(?: one| \w+)? {_IS} (?P<rest>[^,]+) , (?P<among>.+ or .+)",
    rf"{_IS} (?P<among>\S+(?: \S+){{0,2}} or \S+(?: \S+){{0,2}}?) (?P<rest>(?:closer|nearer|farther|further|\w+er$).*)",
    rf"(?:which|what)(?: one| object| thing| of these(?: \w+)?)? {_IS} (?P<rest>.+)(?P<among>)",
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


@_form(r"(?:can|could) (?P<who>.+?) see (?P<what>.+)")
def _can_see(forms: Forms, found: Found) -> p.Question:
    seen = forms.select(found["what"])
    sight = p.Related(relation="visible_from", to=forms.select("me" if found["who"] == "i" else found["who"]))
    return _yes_or_no(seen, (sight,), is_about_all=bool(seen.one or seen.ids))


@_form(
    rf"(?P<what>what|(?:which|what) .+?) {_IS} (?P<who>(?:the |§).*?) (?:sitting |standing |resting |stored |lying )?"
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


@_form(
    rf"(?:{_IS} there|do (?:we|you) (?:have|see)|{_IS} there any) "
    rf"(?:(?P<compare>{'|'.join(filter(None, _COMPARISONS))}) )?(?P<number>\d+) (?P<what>.+)"
)
def _how_many_exactly(forms: Forms, found: Found) -> p.Question:
    select, compare = _several(forms.select(found["what"])), _COMPARISONS[found["compare"] or ""]
    return p.Exists(select=select, compare=compare, number=int(found["number"]))


@_form(rf"(?P<verb>{_ASKS}|anything|anyone|anybody)(?P<rest> .+)")
def _closed(forms: Forms, found: Found) -> p.Question:
    text = _as_presence(found["verb"] * found["verb"].startswith("any") + found["rest"]).strip()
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
    if asks_for_one or asks_for_none or not is_definite:
        return (
            p.Exists(select=_several(select), compare="is", number=0)
            if asks_for_none
            else p.Exists(select=_several(select))
        )
    start = 0 if phrase.head.kind == "id" else description.predicate
    if not select.where[start:]:
        if description.ignored or not re.search(r"\b(here|there|present|on site|in the \w+)$", text):
            raise NotUnderstood(_unknown_words(forms) or "I could not make out what it asks")
        return p.Exists(select=_several(select))
    return p.Holds(select=select.model_copy(update={"where": select.where[:start]}), conditions=select.where[start:])


@_form(
    r"(?P<ask>which|what|who|list|show|name|give)(?: (?:me|us|of))* (?P<rest>.+)",
    r"(?P<ask>find|get) (?P<rest>(?:all|every) .+)",
)
def _open(forms: Forms, found: Found) -> p.Question:
    ask, rest = found["ask"], _as_presence(found["rest"])
    names_its_kind = bool(re.match(rf"{_IS} the ", rest)) or not re.match(
        rf"{_IS}\b|has\b|have\b|had\b|did\b|moved\b", rest
    )
    if names_its_kind and ask in ("who", "which", "what"):
        first = next((token for token in forms.tagger.tag(rest.split()) if token.kind in ("label", "id", "from")), None)
        names_its_kind = bool(first and first.kind == "label") and (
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
    return p.Gather(op="list", select=_several(select))


def _yes_or_no(select: p.Select, conditions: tuple[p.Condition, ...], *, is_about_all: bool) -> p.Question:
    if is_about_all:
        return p.Holds(select=select, conditions=conditions)
    return p.Exists(select=select.model_copy(update={"where": (*select.where, *conditions)}))


def _several(select: p.Select) -> p.Select:
    return select.model_copy(update={"one": False})


def _as_presence(text: str) -> str:
    """To enter a zone, over a period, is to have been in it; to take a hat off is to be without it."""
    text = re.sub(r"\b(?:(?:go|goes|gone|went|come|came|drive|drove|walk|walked|pass|passed) (?:into|in|through|to)|"
                  r"enter(?:ed)?|visit(?:ed)?)\b", "was in", text)  # fmt: skip
    text = re.sub(r"\b(?:take|took|taken) off\b", "was without", text)
    return re.sub(r"\bspeed$", "speeding", text)


def _unknown_words(forms: Forms) -> str | None:
    return f"I do not understand {', '.join(map(repr, forms.ignored))}" if forms.ignored else None
