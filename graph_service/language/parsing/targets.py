"""Which phrase a description is about, and the selection that a phrase becomes."""

from collections.abc import Sequence

from pydantic import TypeAdapter

from graph_service.language import plan as p
from graph_service.language.answer import NotUnderstood
from graph_service.language.parsing.phrases import Either, Item, Pending, Phrase, kind_at
from graph_service.language.parsing.tokens import Tagger
from graph_service.scene.vocabulary import term_of

_CONDITION: TypeAdapter[p.Condition] = TypeAdapter(p.Condition)
_GOVERNING = ("relation", "facing", "standing", "with", "not", "than", "from", "link", "activity")


def select_of(phrase: Phrase, within: tuple[Phrase, ...] = ()) -> p.Select:
    heads = [each.head for each in (phrase, *phrase.alternatives)]
    if phrase.head.kind == "zone":
        return p.Select(where=(p.InZone(zone=phrase.head.value),))
    conditions = [_condition(each, (*within, phrase)) for each in (phrase.conditions if phrase not in within else ())]
    return p.Select(
        labels=tuple("person" if head.kind == "who" else head.value for head in heads if head.kind in ("label", "who")),
        ids=tuple(p.SPEAKER if head.kind == "me" else head.value for head in heads if head.kind in ("id", "me")),
        where=tuple(dict.fromkeys(conditions)),
        one=phrase.is_one and not phrase.alternatives,
    )


def _condition(stated: p.Condition | Pending | Either, within: tuple[Phrase, ...]) -> p.Condition:
    if isinstance(stated, Either):
        return p.AnyOf(of=tuple(_condition(each, within) for each in stated.of))
    if isinstance(stated, Pending):
        anchors = {role: select_of(anchor, within) for role, anchor in stated.anchors.items()}
        return _CONDITION.validate_python({"op": stated.op, **stated.fields} | anchors)
    return stated


def target_of(items: list[Item], tagger: Tagger, literal: bool) -> Phrase:
    """The phrase that the description is about: mostly the first that no preposition leads."""
    phrases = [(place, item) for place, item in enumerate(items) if isinstance(item, Phrase)]
    free = [(place, phrase) for place, phrase in phrases if not _is_led(items, place, literal)]
    if literal:
        if not free or free[0][1].head.kind in ("room", "zone"):
            raise NotUnderstood("I could not make out what it asks about")
        return free[0][1]

    def promise(place: int, phrase: Phrase) -> float:
        there = tagger.catalogue.how_many(phrase.head.value) if phrase.head.kind == "label" else 2
        before = kind_at(items, place - 2), kind_at(items, place - 1)
        is_cued = before[1] == "cue" or before == ("it", "is") or phrase.is_pointed_at
        is_scene_setting = before[1] == "is" and before[0] in (None, "stop", "and")
        is_scenery = phrase.head.kind == "label" and tagger.catalogue.labels.is_structure(phrase.head.value)
        is_first = not any(earlier < place and other.head.kind in ("label", "id") for earlier, other in free)
        merits = 2 * is_first + 2.3 * is_cued + 1.3 * min(there, 2)
        return merits - 3 * is_scenery - is_scene_setting - place / 100

    named = [(place, phrase) for place, phrase in phrases if phrase.head.kind in ("label", "id", "who")]
    if contenders := [each for each in named if each in free or _is_named_after_a_scene(items, *each)]:
        return max(contenders, key=lambda each: promise(*each))[1]
    unnamed = next((phrase for _, phrase in free if phrase.head.kind in ("one", "thing")), None)
    kinds = [phrase.head for _, phrase in sorted(named, key=lambda each: not each[1].is_plural)]
    # "Facing the sinks, the one on the left" is a sink; "the one on the table" is not a table.
    if kinds and (unnamed is None or (unnamed.head.kind == "one" and named[0][0] < items.index(unnamed))):
        head = kinds[0]._replace(text=term_of(kinds[0].text))
        if unnamed:
            unnamed.head = head
        return unnamed or Phrase(head, determiner="the")
    if unnamed is None:
        raise NotUnderstood("it names nothing that this world knows")
    return unnamed


def _is_named_after_a_scene(items: Sequence[Item], place: int, phrase: Phrase) -> bool:
    """As in "there is a lamp on this table"."""
    return phrase.is_pointed_at and kind_at(items, 0) == "is" and kind_at(items, place - 1) == "relation"


def _is_led(items: Sequence[Item], place: int, literal: bool) -> bool:
    before = kind_at(items, place - 1)
    if before == "from" and kind_at(items, place - 2) == "cue":
        return False
    if before in ("and", "of") and kind_at(items, place - 2) == "phrase":
        return _is_led(items, place - 2, literal)
    return before in _GOVERNING or (before == "of" and kind_at(items, place - 2) in ("amount", "from"))
