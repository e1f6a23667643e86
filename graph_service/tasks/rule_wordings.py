"""The usual wordings of a safety rule. A wording must fit the whole sentence, so that no exception is ever dropped."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from graph_service.language.parsing.sentence import tidied
from graph_service.language.units import SPELLINGS, UNITS
from graph_service.safety.terms import Names
from graph_service.scene.vocabulary import term_of

Stated = dict[str, Any]
Words = Mapping[str, str]

_MOVING, _CLEAR_HEIGHT = "0.3 m/s", "2 m"
_ASSUMED = {
    "faster_than": f"Moving is taken to mean faster than {_MOVING}.",
    "keep_clear": f"The sentence gives no height, and {_CLEAR_HEIGHT} is assumed.",
}
_LENGTH_WORDS = "|".join(word for word, unit in SPELLINGS.items() if UNITS[unit].dimension == "length")
_AMOUNT = rf"\d+(?:\.\d+)?[ -]?(?:{_LENGTH_WORDS}|in)"
_PARTS = {
    "LENGTH": rf"(?P<length>{_AMOUNT}(?: {_AMOUNT})?)",
    "SPEED": r"(?P<speed>\d+(?:\.\d+)? ?(?:kph|kmh|mph|mps))",
    "WHO": r"(?P<who>.+?)",
    "OTHER": r"(?P<other>.+?)",
    "ZONE": r"(?P<zone>.+?)",
    "GEAR": r"(?P<gear>.+?)",
    "WHERE": r"(?: (?:while |when )?(?:in|inside|on|at|within) (?P<where>.+))?",
    "LEAST": r"(?:(?:an? (?:minimum |safe |safety )?(?:distance|clearance|gap|separation) of )?"
    r"(?:at least |a minimum of |no less than |not less than |more than )?)",
    "MOST": r"(?:no more than|not more than|at most|no further than|no farther than|a maximum of)",
    "BE": r"(?:be(?: kept| stored| placed| parked| located| left| positioned| stacked| piled)?|stay|remain|stand)",
    "MOVE": r"(?:be driven|drive|travel|go|move)",
    "MUST": r"(?:must|shall|should|has to|have to|needs? to|(?:is|are) (?:required )?to)",
    "BARRED": r"(?:(?:must|shall|should|may|can) (?:not|never)|(?:is|are) (?:not allowed|not permitted|forbidden) to)",
}
_GEAR = {
    "hard_hat": r"hard[ -]?hats?|(?:safety )?helmets?",
    "vest": r"(?:(?:high[ -]visibility|hi[ -]?vi[sz]|safety|reflective) )?vests?",
    "gloves": r"(?:protective |safety )?gloves",
    "safety_glasses": r"safety glasses|(?:safety )?goggles|eye protection",
    "safety_shoes": r"(?:safety|steel[ -]toed?) (?:shoes|boots|footwear)",
    "hearing_protection": r"(?:hearing|ear) protection",
    "mask": r"(?:face )?masks?",
}
_IN_OTHER_WORDS = {
    **dict.fromkeys(("everyone", "everybody", "anyone", "anybody", "personnel", "you"), "person"),
    **dict.fromkeys(("object", "item", "thing", "everything"), "anything"),
}
_DETERMINER = re.compile(r"^(?:all(?: the)?|every|each|any|an?|the nearest|the) ")
_EMPTY_WORDS = re.compile(rf",? ?\b(?:at all times|always|at any time|please)\b,?| \({_AMOUNT}\)|[.;!]$")
_LIST = re.compile(r",? (?:and|or) |, ")


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(re.sub("|".join(_PARTS), lambda part: _PARTS[part[0]], text))


# Each turns a sentence into "WHO must PREDICATE" or "WHO mustn't PREDICATE".
_REPHRASINGS = [
    (_pattern(pattern), plain)
    for pattern, plain in (
        (r"(?:MOST|only) (?P<n>\d+|one) WHO (?:may be|can be|(?:is|are) (?:allowed|permitted)) (?:in|inside) ZONE"
         r"(?: at a time| at once| at the same time)?", "{who} must number at most {n} in {zone}"),
        (r"the (?:distance|gap|clearance) between WHO and OTHER MUST be LEASTLENGTH",
         "{who} must keep {length} from {other}"),
        (r"the (?:distance|gap|clearance) between WHO and OTHER BARRED be less than LENGTH",
         "{who} must keep {length} from {other}"),
        (r"the minimum (?:distance|gap|clearance) between WHO and OTHER (?:is|MUST be) LENGTH",
         "{who} must keep {length} from {other}"),
        (r"(?:keep|maintain|leave) LEASTLENGTH(?: of (?:clearance|space))? between WHO and OTHER",
         "{who} must keep {length} from {other}"),
        (r"(?:keep|maintain|leave) LEASTLENGTH (?:clear|of (?:clearance|clear space)) in front of WHO",
         "{who} must have {length} of clearance in front"),
        (r"WHO and OTHER MUST BE LEASTLENGTH apart", "{who} must keep {length} from {other}"),
        (r"WHO speeds? BARRED exceed SPEED(?P<rest> .+|)", "{who} mustn't exceed {speed}{rest}"),
        (r"the speed limit for WHO is SPEED(?P<rest> .+|)", "{who} mustn't exceed {speed}{rest}"),
        (r"GEAR (?:MUST be worn|(?:is|are) (?:required|mandatory)) (?:by|for) WHO", "{who} must wear {gear}"),
        (r"GEAR (?:MUST be worn|(?:is|are) (?:required|mandatory))(?P<rest> .+|)", "person must wear {gear}{rest}"),
        (r"WHO (?:is|are) (?:not allowed|not permitted|forbidden|prohibited) (?P<rest>(?:in|inside|within) .+)",
         "{who} mustn't be {rest}"),
        (r"(?:no|not(?= any)) WHO(?: (?:is |are )?(?:allowed|permitted))? (?P<rest>(?:in|inside|within) .+)",
         "{who} mustn't be {rest}"),
        (r"(?:no WHO|not (?P<any>anyone|anything)) (?:may|can|MUST) (?P<rest>.+)", "{who}{any} mustn't {rest}"),
        (r"WHO BARRED:? (?P<rest>.+)", "{who} mustn't {rest}"),
        (r"WHO MUST:? (?P<rest>.+)", "{who} must {rest}"),
        (r"(?:do not|never) (?:store|place|park|leave|stack|put) WHO (?P<rest>(?:within|closer|higher|in) .+)",
         "{who} mustn't be {rest}"),
        (r"(?:do not|never) (?P<rest>(?:stand|come|walk|go|enter) .+)", "person mustn't {rest}"),
        (r"(?P<rest>(?:wear|stay|stand|keep) .+)", "person must {rest}"),
        (r"(?:keep|store) WHO (?P<rest>(?:at least|within|out of|\d).*)", "{who} must be {rest}"),
    )
]  # fmt: skip


class Wordings:
    def __init__(self, names: Names) -> None:
        self._names = names
        readers: list[tuple[str, Callable[[Words], Stated | None]]] = [
            (r"must (?:BE|keep|maintain) LEASTLENGTH (?:(?:away |of clearance )?from|clear of) OTHER", self._keep),
            (r"mustn't (?:BE|come|go|walk|get|work|park) (?:within|closer than|less than) LENGTH (?:of|to|from) OTHER",
             self._keep),
            (r"must BE (?:within|MOST) LENGTH(?P<walk> walking distance| walk| on foot)? (?:of|from) OTHER",
             self._near),
            (r"mustn't BE (?:more|further|farther) than LENGTH(?P<walk> on foot)? (?:away )?from OTHER", self._near),
            (r"must have (?=an? )OTHER within LENGTH(?P<walk> walking distance| on foot)?", self._near),
            (r"must wear GEARWHERE", self._wear),
            (r"must (?:BE|keep) (?:out of|outside(?: of)?) ZONE", lambda w: {"stay_outside": self._zone(w["zone"])}),
            (r"mustn't (?:enter|go into|BE (?:in|inside)) ZONE", lambda w: {"stay_outside": self._zone(w["zone"])}),
            (r"must BE (?:in|inside|within) (?!\d)ZONE", lambda w: {"stay_inside": self._zone(w["zone"])}),
            (r"mustn't leave ZONE", lambda w: {"stay_inside": self._zone(w["zone"])}),
            (r"must (?:MOVE|stay|keep) (?:under|below|(?:no faster|slower) than|at MOST) SPEEDWHERE", _speed),
            (r"mustn't (?:exceed(?: a speed of)?|MOVE (?:faster than|above|over)) SPEEDWHERE", _speed),
            (r"must BE (?:(?:no (?:higher|taller)|lower) than LENGTH)WHERE", _height),
            (r"must BE (?:MOST|under) LENGTH (?:high|tall|in height)WHERE", _height),
            (r"mustn't BE (?:higher|taller) than LENGTHWHERE", _height),
            (r"mustn't (?:exceed|BE more than) LENGTH (?:high|tall|in height)WHERE", _height),
            (r"must BE LEASTLENGTH below OTHER",
             lambda w: {"keep_below": self._selector(w["other"]), "margin": _length(w)}),
            (r"must have LEASTLENGTH (?:of )?(?:clearance|clear space|free space|clear) in front(?: of (?:it|them))?",
             _clear),
            (r"must BE (?:clear|unobstructed) (?:for|to a depth of) LEASTLENGTH(?: in front)?", _clear),
            (r"must number at most (?P<n>\d+|one) in ZONE",
             lambda w: {"at_most": int(w["n"].replace("one", "1")), "in": self._zone(w["zone"])}),
        ]  # fmt: skip
        self._readers = [(_pattern(f"WHO {pattern}"), read) for pattern, read in readers]

    def readings(self, sentence: str) -> Iterator[Stated]:
        """Each as `every` and `must`. The rule parser refuses those that took other words for a label or a zone."""
        text = " ".join(_EMPTY_WORDS.sub(" ", tidied(sentence)).split())
        scoped = re.fullmatch(r"(?:in|inside|on|at) (?P<where>[^,:]+)[,:] (?P<rest>.+)", text)
        for rephrasing, plain in _REPHRASINGS:
            if said := rephrasing.fullmatch(scoped["rest"] if scoped else text):
                yield from self._read(plain.format(**said.groupdict("")), scoped["where"] if scoped else "")

    def _read(self, plain: str, scope: str) -> Iterator[Stated]:
        for pattern, read in self._readers:
            words = found.groupdict("") if (found := pattern.fullmatch(plain)) else None
            if words is None or (must := read(words)) is None:
                continue
            who = words["who"]
            # "An extinguisher must be within 20 m of every bench" is a rule about benches.
            if "be_within" in must and re.match(r"(?:every|each|all|any) ", words["other"]) and re.match("an? ", who):
                who, must["of"] = words["other"], self._selector(who)
            elif "be_within" in must and re.match(r"(?:every|each|all) |.+ and ", words["other"]):
                continue
            rule = {"every": self._selector(" in ".join(filter(None, (who, scope, words.get("where"))))), "must": must}
            assumed = " ".join(note for key, note in _ASSUMED.items() if key in str(rule))
            yield rule | ({"figure": assumed} if assumed else {})

    def _keep(self, words: Words) -> Stated:
        return {"keep": _length(words), "from": self._selector(words["other"])}

    def _near(self, words: Words) -> Stated:
        way = {"by": "walking"} if words["walk"] else {}
        return {"be_within": _length(words), "of": self._selector(words["other"]), **way}

    def _wear(self, words: Words) -> Stated | None:
        items = [_DETERMINER.sub("", item) for item in re.split(r",? and |, ", words["gear"])]
        worn = [next((name for name, said in _GEAR.items() if re.fullmatch(said, item)), None) for item in items]
        return None if None in worn else {"have": dict.fromkeys(worn, True)}

    def _selector(self, phrase: str) -> object:
        things, *zone = re.split(r" (?:working |driving )?(?:in|inside|on) ", phrase, maxsplit=1)
        things = _DETERMINER.sub("", things)
        items = [term_of(_DETERMINER.sub("", item)) for item in _LIST.split(things)]
        # In "moving forklifts and robots", it cannot be told whether the robots must be moving too.
        moving = len(items) == 1 and items[0].startswith("moving ")
        labels = [_IN_OTHER_WORDS.get(item, item.removeprefix("moving ") if moving else item) for item in items]
        label = labels[0] if len(labels) == 1 else labels
        limits = ({"in": self._zone(zone[0])} if zone else {}) | ({"faster_than": _MOVING} if moving else {})
        return {"label": label, **limits} if limits else label

    def _zone(self, phrase: str) -> str:
        plain = _DETERMINER.sub("", phrase)
        spellings = (phrase, plain, term_of(plain), re.sub(r" (?:area|zone)s?$", "", plain))
        return next((each for each in spellings if each in self._names.zones), plain)


def _length(words: Words) -> str:
    amounts = re.findall(r"([\d.]+)[ -]?([a-z]+)", words["length"])
    return " ".join(f"{number} {SPELLINGS.get(unit, unit)}" for number, unit in amounts)


def _speed(words: Words) -> Stated:
    return {"speed_under": f"{words['speed'][:-3].strip()} {SPELLINGS[words['speed'][-3:]]}"}


def _height(words: Words) -> Stated:
    return {"height_under": _length(words)}


def _clear(words: Words) -> Stated:
    return {"keep_clear": "in front", "depth": _length(words), "height": _CLEAR_HEIGHT}
