"""The shapes of questions that ask for a figure, a place or a report."""

import re
from typing import Any

from graph_service.language import plan as p
from graph_service.language.answer import CannotTell, NotUnderstood
from graph_service.language.parsing.forms import ASKS, IS, Forms, Found, as_presence, form, several
from graph_service.language.rulebook import rules_about
from graph_service.language.units import SPELLINGS

_WHAT_IS = rf"(?:what {IS} |give me |show me |get |measure |find )?(?:the )?"
_BREACH = r"\b(?:violations?|incidents?|breach(?:es)?|alerts?|infractions?|near miss(?:es)?|close calls?|problems?)\b"
_RAISED = (
    r"\b(?:(?:off|above|from|over) (?:the )?(?:ground|floor)|(?:mounted|hung|hanging|installed|stored|placed|up)$)"
)
_SIDES = r"(?:front|back|left|right|behind)"


@form(
    rf"{IS} (?P<thing>.+?) (?:to|on|at) (?:my|the|your) (?P<choices>{_SIDES}(?: (?:{_SIDES}|,|or|the|my|to))*? or "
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


@form(
    r"(?:how many|what|which|list(?: all)?(?: the)?) (?P<of>rules|zones|areas)"
    r"(?: (?:are|is|do|we|have|there|here|exist|defined|apply|in|place))*",
    r"what (?:is|do you see) (?:here|there|in (?:here|th(?:e|is) (?:room|warehouse|building|world|scene)))(?P<of>)",
)
def _inventory(_: Forms, found: Found) -> p.Question:
    of: Any = {"areas": "zones", "": "things"}.get(found["of"], found["of"])
    return p.Inventory(of=of, count=found[0].startswith("how many"))


@form(rf"{IS} (?P<zone>.+) safe")
def _zone_is_safe(forms: Forms, found: Found) -> p.Question | None:
    return p.Breaches(give="none", zone=zone) if (zone := forms.zone(found["zone"])) else None


@form(rf"{IS} (?:everything|everyone|it|we|all|things|the (?:\w+))(?: here)? (?:safe|ok|okay|alright|fine|compliant)")
def _all_is_well(forms: Forms, found: Found) -> p.Question | None:
    named = re.search(r" the (\w+)", found[0])
    zone = forms.zone(named[1]) if named else None
    if named and not zone and forms.tagger.tag([named[1]])[0].kind != "room":
        return None
    return p.Breaches(give="none", zone=zone)


@form(
    rf"(?P<ask>(?:which|what) rules?) (?:{IS}|did|has|have)(?: (?P<rest>.+?))??(?: being| been)? "
    r"(?:broken|violated|break|breaking|violate|violating)(?P<topic>)",
    rf"(?P<ask>{IS}|has|have) (?:there )?(?:any|a) (?:safety )?rules?(?: being| been)? (?:broken|violated)"
    r"(?P<topic>)(?: (?P<rest>.+))?",
    rf"(?P<ask>how many|number of|count(?: the)?|{IS} there|"
    rf"{ASKS}(?: we)?(?: (?:have|had|there been))?|list|show(?: me)?|"
    rf"what|which|when {IS} the (?:first|last|latest))(?: (?:any|an?|all|the|are|were))* "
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
    if involving and len(involving.ids + involving.labels) > 1 and " and " in rest:
        raise NotUnderstood('it may mean both or either. Ask "was A too close to B", or about "A or B"')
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


@form(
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


@form(
    r"how (?:long|much time|many (?P<unit>seconds|minutes|hours)) (?:was|did|has|were) (?P<who>.+?)"
    r"(?: (?:spend|spent|stay|been))? (?:in|at|on|inside) (?P<zone>.+)"
)
def _dwell(forms: Forms, found: Found) -> p.Question | None:
    if not (zone := forms.zone(found["zone"])):
        return None
    forms.unit, forms.is_about_the_past = SPELLINGS.get(found["unit"]), True
    return p.Dwell(select=forms.select(found["who"]), zone=zone)


@form(
    rf"(?:how close did|{_WHAT_IS}closest(?: that)?) (?P<a>.+?) (?:got|get|came|come|has been) to (?P<b>.+)(?P<unit>)",
    rf"how (?:far apart|far|close|many (?P<unit>\w+) apart) {IS} (?P<a>.+?) and (?P<b>.+?)"
    r"(?: apart| from each other)?",
    rf"how (?:far|close|near|many (?P<unit>\w+))(?: away)? (?:{IS} )?(?:it )?from (?P<a>.+?) (?:to|is) (?P<b>.+)",
    rf"how (?:far|close|near|many (?P<unit>\w+))(?: away)? {IS} (?P<a>.+?)(?: away)? from (?P<b>.+)",
    rf"how (?:far|close|near) {IS} (?P<a>.+) to (?P<b>.+)(?P<unit>)",
    rf"(?:{_WHAT_IS}|how much |how (?:big|wide) is the )(?:distance|gap|clearance|space|room|separation|spacing)"
    r"(?: is there| is)? (?:between|from|of) (?P<a>.+?)(?: (?:and|to|from) (?P<b>.+))?(?P<unit>)",
    rf"how far apart {IS} (?P<a>.+)(?P<b>)(?P<unit>)",
    r"(?P<a>.+?) to (?P<b>.+?) (?:distance|gap)(?P<unit>)",
    rf"how (?:far|close)(?: away)? {IS} (?P<a>.+?)(?: away)?(?P<b>)(?P<unit>)",
)
def _distance(forms: Forms, found: Found) -> p.Question | None:
    if found["unit"] and found["unit"] not in SPELLINGS:
        return None
    forms.unit = SPELLINGS.get(found["unit"])
    forms.is_about_the_past = bool(re.search(r" (got|came|get|come) to ", found[0]))
    forms.ignored += re.findall(r"\b(?:each(?! other)|every)\b", f"{found['a']} {found['b']}")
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


@form(r"(?:how many|(?:what is )?(?:the )?(?:total )?(?:number|count) of|count(?: all)?|# of|no \. of) (?P<what>.+)")
def _count(forms: Forms, found: Found) -> p.Question:
    def as_a_place(having: Found) -> str:
        owner = having[1] or ""
        if forms.zone(owner):
            return f" in {owner} "
        if owner and forms.tagger.catalogue.labels.named_by(owner):
            raise NotUnderstood(f"it does not say how they stand to the {owner}. Ask what is on, in or near it")
        return " "

    what = re.sub(r"\b(?:do|does|did) (?:we|you|i|the (\w+)) (?:have|see|own)\b|\bexist\b", as_a_place, found["what"])
    return p.Gather(op="count", select=several(forms.select(as_presence(what))))


@form(
    r"(?:what is the )?head ?count(?P<where>(?: .+)?)",
    r"total (?P<where>\S+s)",
    r"(?:what is )?(?:the )?(?P<where>\S+(?: \S+)?) count",
)
def _bare_count(forms: Forms, found: Found) -> p.Question:
    is_of_heads = bool(re.search(r"\bhead ?count", found[0]))
    return p.Gather(op="count", select=several(forms.select("people " * is_of_heads + found["where"])))


@form(
    rf"{_WHAT_IS}(?:length of the )?(?P<what>longest) (?:dimension|side)"
    r"(?: , length , width , or height ,)? of (?P<of>.+)",
    rf"how (?P<what>tall|high|long|wide|fast|heavy|deep|thick|big|large) {IS} (?P<of>.+?)"
    r"(?: (?:going|moving|driving))?",
    r"how much (?:does|do) (?P<of>.+) (?P<what>weigh)",
    rf"{_WHAT_IS}(?P<combine>total |combined |average |mean )?(?P<what>\w+(?: \w+)??) (?:of|for) (?P<of>.+)",
    rf"what (?P<what>\w+) {IS} (?:on |in )?(?P<of>.+)",
    rf"{_WHAT_IS}(?P<of>§\d+) (?P<what>\w+(?: \w+)?)",
)
def _measure(forms: Forms, found: Found) -> p.Question | None:
    quantity = forms.quantity(found["what"])
    is_a_flag = quantity and all(isinstance(each, bool) for each in forms.tagger.attributes.get(quantity, [0]))
    if quantity is None or is_a_flag:
        return None
    if quantity == "height" and re.search(_RAISED, found["of"]):
        raise CannotTell('a height above the floor is not measured. "The elevation of" a thing is the z of its centre')
    combined = (found.groupdict().get("combine") or "").strip()
    description = forms.described(found["of"])
    if not combined and found["what"] == "weigh" and description.phrase.is_plural:
        combined = "total"
    combine: Any = {"": None, "total": "total", "combined": "total"}.get(combined, "mean")
    return p.Measure(
        select=description.select, quantity=quantity, combine=combine, may_mean_elevation=found["what"] == "high"
    )


@form(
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


@form(
    rf"(?:(?:what|which) (?:zone|area|aisle) {IS}|in (?:what|which) (?:zone|area|aisle) {IS}) (?P<what>.+?)(?: in)?",
    rf"when {IS} (?P<what>.+?) last seen",
    r"when did (?:we|you) last see (?P<what>.+)",
    rf"where (?:{IS}|can i find|did i (?:leave|put)) (?P<what>.+?)(?: (?:last seen|located|at|parked))?",
)
def _locate(forms: Forms, found: Found) -> p.Question:
    op: Any = "last_seen" if found[0].startswith("when") else "where" if found[0].startswith("where") else "zone_of"
    return p.Locate(op=op, select=forms.select(found["what"]))


@form(r"(?:when|what time) did (?P<who>.+?) (?P<verb>leave|exit|enter|go into|come into|arrive (?:in|at)) (?P<zone>.+)")
def _coming_or_going(forms: Forms, found: Found) -> p.Question | None:
    zone, has_left = forms.zone(found["zone"]), found["verb"] in ("leave", "exit")
    return (
        p.Dwell(select=forms.select(found["who"]), zone=zone, give="left" if has_left else "entered") if zone else None
    )


FORMS = (
    _coming_or_going,
    _direction,
    _inventory,
    _all_is_well,
    _zone_is_safe,
    _breaches,
    _travel,
    _dwell,
    _distance,
    _count,
    _bare_count,
    _measure,
    _spot,
    _locate,
)
