"""The labels that a rule names, and the things for which it can only be unknown."""

from collections.abc import Iterator, Mapping

from graph_service.language.labels import Labels
from graph_service.language.wording import some

_TAKE_A_SELECTOR = ("every", "from", "of", "to", "label", "keep_below", "barrier_between")


def labels_in(stated: object, is_a_selector: bool = False) -> Iterator[str]:
    if isinstance(stated, Mapping):
        for key, value in stated.items():
            yield from labels_in(value, str(key).lower() in _TAKE_A_SELECTOR)
    elif isinstance(stated, list):
        for each in stated:
            yield from labels_in(each, is_a_selector)
    elif is_a_selector and isinstance(stated, str) and stated != "anything":
        yield stated


def blind_spots(rule: Mapping[str, object], labels: Labels) -> list[str]:
    """A rule about workers opens no incident for those whom the sensors call only "person"."""
    return [
        f'Rule {rule["name"]} is about "{word}", so for what is labelled {some(hiding)} a breach is only unknown.'
        for word in labels_in(rule)
        if (hiding := labels.may_hide(word))
    ]
