"""Which stored labels a selection's words are taken to name, and the doubts that this leaves."""

from graph_service.language import plan as p
from graph_service.language.answer import CannotTell, NotUnderstood
from graph_service.language.labels import Match
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.thing import Thing
from graph_service.language.wording import some
from graph_service.scene.vocabulary import term_of


def stored_labels(inquiry: Inquiry, select: p.Select) -> list[str] | None:
    if not select.labels:
        return [] if select.ids else None
    labels, found, sought = inquiry.labels, [], inquiry.surroundings.catalogue.record.sought_terms
    for word in select.labels:
        named, matches = labels.named_by(word), labels.matches(word)
        others = [label for label in matches if label not in named]
        endings = [label for label in others if matches[label] == Match.ENDING]
        if inquiry.unit == "px" and not matches and not labels.is_a(word, "element"):
            raise NotUnderstood(f'"{word}" is no kind of element, and a page\'s world does not say what a page shows')
        is_unsought = bool(sought) and term_of(word) not in sought
        if plain := labels.may_hide(word):
            named = _despite_plain_labels(inquiry, word, named, plain)
        elif not named and others and (endings or select.one or term_of(word) not in labels.terms):
            named = labels.meant_by(word)
            inquiry.note(f'"{word}" is taken to mean {some(named)}.', 0.9 if endings else 0.6)
        elif not named and term_of(word) not in labels.terms:
            raise NotUnderstood(f'nothing here is called "{word}"')
        elif not named and is_unsought:
            raise CannotTell(f'nothing is recorded as "{word}", and no camera has looked for one')
        elif is_unsought and all(matches[label] == Match.NARROWER for label in named):
            inquiry.note(f'No camera has looked for every kind of "{word}". This is of {some(named)}.', 0.7)
        elif (endings and not select.one) or (others and not named):
            inquiry.note(f'"{word}" is not taken to include {some(endings or others)}.', 0.7)
        # On a page, a plain "text" or "field" is known to be none of the narrower kinds.
        if inquiry.unit == "m" and (unsure := [label for label in labels.may_hide_still(word) if label not in named]):
            inquiry.note(f'"{word}" is not taken to include {some(unsure)}.', 0.7)
        found += named
    return list(dict.fromkeys(found))


def _despite_plain_labels(inquiry: Inquiry, word: str, named: list[str], plain: list[str]) -> list[str]:
    # "Worker" is also an everyday word for anyone on a site, as "visitor" and "woman" are not.
    if inquiry.labels.vocabulary.meaning(word).kind == "worker":
        inquiry.note(f'"{word}" is taken to include {some(plain)}, whose role is not recorded.', 0.7)
        return named + plain
    if not named:
        raise CannotTell(f'the label {some(plain)} does not say whether "{word}" fits')
    inquiry.note(f'"{word}" is not taken to include {some(plain)}.', 0.7)
    return named


def is_a_known_kind(inquiry: Inquiry, select: p.Select) -> bool:
    return all(term_of(word) in inquiry.labels.terms for word in select.labels)


def aptness(inquiry: Inquiry, select: p.Select, thing: Thing) -> float:
    """Where a world has one "chair" and some "office chair"s, "the chair" is most likely the first."""
    match = max((inquiry.labels.matches(word).get(thing.label, Match.LOOSE) for word in select.labels), default=0)
    return 1.0 if match == Match.EXACT or inquiry.labels.moves(thing.label) else 0.3
