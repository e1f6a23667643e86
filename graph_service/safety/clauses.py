"""The parts that a rule is compiled into: selectors, and tests in an all-of of any-ofs."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from graph_service.errors import BadInput

MAX_CLAUSES = 64

_EXCUSES = ("linked", "barrier")
_OF_PLACE_OR_SPEED = ("speed", "inside", "outside", "height", "headroom", "walk", "width")
_QUANTIFIED = ("within", "count", "below")


@dataclass(frozen=True)
class Test:
    """`properties` are stored as they are; `cypher/fragments/evaluate.cypher` reads them."""

    kind: str
    properties: dict[str, Any] = field(default_factory=dict)
    others: "Selector | None" = None
    negated: bool = False
    selects: bool = False
    """It says whom the rule is about, so it can excuse a subject but is never what was broken."""

    @property
    def pairwise(self) -> bool:
        return self.kind in ("keep", "clear")

    @property
    def depends_on_layout(self) -> bool:
        """A change to a still thing that is neither party can change its result."""
        return self.kind in (*_QUANTIFIED, "walk", "width") or "barrier_height" in self.properties

    @property
    def needs(self) -> set[str]:
        """The optional fragments of the evaluation that it uses. There are few sets, as Neo4j must plan each."""
        stated = {key for key, value in self.properties.items() if value is not None and value is not False}
        if self.kind == "count" or stated & {"on_floor_plan", "side", "in_sight", "barrier_height"}:
            return {"places_or_speeds", "shapes"}
        own = {"places_or_speeds"} if self.kind in _OF_PLACE_OR_SPEED or "seconds" in stated else set()
        return own.union(*(condition.needs for condition in (self.others.conditions if self.others else ())))

    def as_exemption(self) -> "Test":
        return replace(self, negated=not self.negated, selects=True)

    def stored(self) -> dict[str, Any]:
        named = self.others.stored() if self.others else {}
        return self.properties | named | {"kind": self.kind, "negated": self.negated, "pairwise": self.pairwise}


@dataclass(frozen=True)
class Selector:
    words: str
    terms: tuple[str, ...] | None
    """None for anything."""
    except_terms: tuple[str, ...] = ()
    conditions: tuple[Test, ...] = ()

    def stored(self) -> dict[str, Any]:
        return {"terms": self.terms, "except_terms": self.except_terms}


Clauses = list[list[Test]]
"""All of the clauses must hold, and a clause holds if any of its tests does."""


def any_of(alternatives: list[Clauses]) -> Clauses:
    clauses: Clauses = [[]]
    for alternative in alternatives:
        if len(clauses) * len(alternative) > MAX_CLAUSES:
            raise BadInput(f"it comes to more than {MAX_CLAUSES} cases. Split it into several rules.")
        clauses = [own + other for own, other in product(clauses, alternative)]
    return clauses


def finished(clauses: Clauses) -> Clauses:
    """Each clause with the test that it reports first, and its excuses for a pair folded into that test."""
    if any(test.kind in _EXCUSES for tests in clauses for test in tests) and not any(
        test.pairwise for tests in clauses for test in tests
    ):
        raise BadInput("linked_by and barrier_between excuse a pair, so they go with `keep` or `keep_clear`.")
    return [_finished(tests) for tests in clauses]


def _finished(tests: list[Test]) -> list[Test]:
    own = sorted(
        (test for test in tests if not test.pairwise and test.kind not in _EXCUSES), key=lambda test: test.selects
    )
    paired = [test for test in tests if test.pairwise]
    if not paired:
        if not own or own[0].selects:
            raise BadInput("linked_by and barrier_between cannot be required by themselves. Put them under `unless`.")
        return own
    lead = min(paired, key=lambda test: test.properties["limit"])
    if any(_apart_from_limit(test) != _apart_from_limit(lead) for test in paired):
        # Taken pair by pair, "far from forklifts or far from trucks" could never be broken, since nothing is both.
        raise BadInput("alternatives are judged for each pair, so they must be about the same other thing. Use all_of.")
    barriers = [test.properties for test in tests if test.kind == "barrier"]
    if len(barriers) > 1:
        raise BadInput("only one barrier_between can excuse a pair. List several labels in it instead.")
    links = [test.properties["key"] for test in tests if test.kind == "linked"]
    return [replace(lead, properties=lead.properties | {"linked_by": links} | (barriers[0] if barriers else {})), *own]


def _apart_from_limit(test: Test) -> tuple[object, ...]:
    shape = (test.properties.get(key) for key in ("on_floor_plan", "seconds", "side", "width", "height"))
    return (test.kind, test.others, *shape)
