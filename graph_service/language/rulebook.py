"""Which of a world's rules the words of a question are about."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from graph_service.language.answer import CannotTell
from graph_service.language.labels import Labels
from graph_service.safety.rules import Rule
from graph_service.safety.terms import key_of
from graph_service.scene.vocabulary import term_of

if TYPE_CHECKING:
    from graph_service.language.parsing.tokens import Token

ANYTHING = "anything"


@dataclass(frozen=True)
class RuleOutline:
    name: str
    subjects: frozenset[str]
    kept_from: frozenset[str]
    """The labels that its subjects must keep a distance from."""
    kept_clear_of: frozenset[str]
    attributes: frozenset[str]
    zones: frozenset[str]
    limits_speed: bool
    since: datetime | None

    @classmethod
    def of(cls, rule: Rule) -> "RuleOutline":
        stated = _keyed(rule.definition)
        tests = list(_tests(stated["must"]))
        zones = (test[key] for test in tests for key in ("in", "stay_inside", "stay_outside") if key in test)
        return cls(
            rule.name,
            _terms(stated["every"]),
            frozenset(term for test in tests if "keep" in test for term in _terms(test["from"])),
            frozenset(term for test in tests if "keep_clear" in test for term in _terms(test.get("of", ANYTHING))),
            frozenset(str(name).lower() for test in tests for name in test.get("have", ())),
            frozenset(map(str, zones)),
            any("speed_under" in test for test in tests),
            rule.since,
        )

    def covers(self, label: str, labels: Labels) -> bool:
        """Whether a thing with that label can be a party to a violation."""
        parties = self.subjects | self.kept_from | self.kept_clear_of
        return ANYTHING in parties or labels.is_a(label, *parties)

    def keeps_apart(self, one: str, other: str, labels: Labels) -> bool:
        def is_among(label: str, terms: frozenset[str]) -> bool:
            return ANYTHING in terms or labels.is_a(label, *terms)

        others = self.kept_from | self.kept_clear_of
        return any(is_among(a, self.subjects) and is_among(b, others) for a, b in ((one, other), (other, one)))


def rules_about(
    said: Sequence["Token"], other: "Token | None", rules: Sequence[RuleOutline], labels: Labels
) -> tuple[str, ...]:
    """Empty where the words say no more than "a rule"."""
    narrowing = [
        token
        for token in said
        if token.kind in ("rule", "attribute", "label", "zone", "breach") and token.value != "any"
    ]
    fitting = [rule for rule in rules if all(_is_about(rule, token, labels) for token in narrowing)]
    if other and other.kind == "label" and narrowing:
        fitting = [rule for rule in fitting if _is_about(rule, other, labels)]
    if not fitting:
        raise CannotTell("no rule of this world is about that" if rules else "this world has no rules")
    return tuple(rule.name for rule in fitting) if narrowing else ()


def _is_about(rule: RuleOutline, token: "Token", labels: Labels) -> bool:
    match token.kind, token.value:
        case "rule", name:
            return bool(rule.name == name)
        case "attribute", (name, _):
            return name in rule.attributes
        case "label", word:
            kinds = [word, *labels.meant_by(word)]
            return any(rule.covers(kind, labels) for kind in kinds) or term_of(word) in term_of(rule.name)
        case "zone", zone:
            return any(term_of(zone) == term_of(each) for each in rule.zones)
        case "breach", "speed":
            return rule.limits_speed
        case "breach", "near miss":
            return any(map(labels.moves, rule.subjects)) and any(map(labels.moves, rule.kept_from))
    return bool(rule.kept_from)


def _keyed(stated: Mapping[Any, Any]) -> dict[str, Any]:
    return {key_of(key): value for key, value in stated.items()}


def _tests(stated: Any) -> Iterator[dict[str, Any]]:
    for each in stated if isinstance(stated, list) else [stated]:
        test = _keyed(each)
        yield test
        for key in test.keys() & {"any_of", "all_of"}:
            yield from _tests(test[key])


def _terms(selector: object) -> frozenset[str]:
    named = _keyed(selector).get("label", ANYTHING) if isinstance(selector, Mapping) else selector
    return frozenset(term_of(str(label)) for label in (named if isinstance(named, list) else [named]))
