"""Adds, lists and removes rules. A changed rule is a new version, and is run over the stored history."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

import orjson

from graph_service.database.connection import Queries, Transaction
from graph_service.errors import BadInput, NotFound, as_bad_input
from graph_service.resources import SCHEMA
from graph_service.safety import terms
from graph_service.safety.clauses import Clauses, Selector, any_of, finished
from graph_service.safety.conditions import Conditions
from graph_service.safety.terms import Names, UnknownZone, keys_of, within
from graph_service.safety.zones import zone_names
from graph_service.scene.clock import DAWN_US, US_PER_S, optional_datetime
from graph_service.scene.editor import Editor
from graph_service.scene.scene import Scene
from graph_service.scene.world_record import WorldRecord, read_world
from perception.yaml_file import read_yaml

MAX_RULES = 500

_PACKS = SCHEMA / "rules"
_DEFAULT_GAP = "1 s"
_READING_ORDER = ("name", "every", "must", "unless", "...", "from", "of", "in", "by", "incident", "citation", "note")


@dataclass(frozen=True)
class Rule:
    name: str
    version: int
    in_force: bool
    definition: dict[str, Any]
    since: datetime | None
    """From when its incidents are kept. None for all of history."""
    incidents: int

    @property
    def text(self) -> str:
        """The definition as YAML, in the order in which people write it."""
        import yaml

        ordered = _in_reading_order(self.definition)
        return yaml.safe_dump(ordered, sort_keys=False, default_flow_style=None, allow_unicode=True, width=60)


@dataclass(frozen=True)
class Added:
    rules: list[Rule]
    """Each rule that was given, as it now stands."""
    changed: list[str]
    skipped: dict[str, str]
    """A pack's rules that name zones which this world does not have, each with the reason."""


@dataclass(frozen=True)
class _Compiled:
    name: str
    definition: str
    subject: Selector
    clauses: Clauses
    after_s: float
    gap_s: float


def pack_names() -> list[str]:
    return sorted(path.stem for path in _PACKS.glob("*.yaml"))


def read_pack(name: str) -> object:
    if name not in pack_names():
        raise NotFound.among("rule pack", name, pack_names())
    return read_yaml(_PACKS / f"{name}.yaml")


def add_rules(editor: Editor, name: str, stated: object, origin: str, *, since_us: int | None, is_pack: bool) -> Added:
    """All of them or none."""

    def change(transaction: Transaction, world: WorldRecord) -> tuple[list[str], list[str], dict[str, str]]:
        skipped: dict[str, str] = {}
        compiled = list(_compiled(stated, origin, _names(transaction, world), skipped if is_pack else None))
        stored = {row["name"]: row for row in transaction.run("reads/rules", world=world.name)}
        if len({rule.name for rule in compiled} | {key for key, row in stored.items() if row["in_force"]}) > MAX_RULES:
            raise BadInput(f"A world has at most {MAX_RULES} rules.")
        changed = []
        for rule in compiled:
            earlier = stored.get(rule.name)
            if not (
                earlier
                and earlier["in_force"]
                and (earlier["definition"], earlier["since_us"]) == (rule.definition, since_us)
            ):
                _retire(transaction, world, rule.name)
                _store(transaction, world, rule, earlier["version"] + 1 if earlier else 1, since_us)
                changed.append(rule.name)
        if changed and since_us is not None:
            transaction.run("writes/moments", world=world.name, moments=[[since_us, None]], most=0)
        if changed:
            world.rules_serial = world.next_serial()
            world.changes.everything_since_us = DAWN_US if since_us is None else since_us
            world.changes.new_labels = True
        return [rule.name for rule in compiled], changed, skipped

    given, changed, skipped = editor.change(name, change, create=True)
    editor.catch_up(name)
    return Added([rule for rule in list_rules(Scene(editor.database, name)) if rule.name in given], changed, skipped)


def remove_rule(editor: Editor, name: str, rule: str) -> None:
    editor.change(name, partial(_remove, rule))


def list_rules(scene: Scene, *, every_version: bool = False) -> list[Rule]:
    rows = scene.queries.run("reads/rules", world=scene.world)
    if not rows:
        scene.raise_if_misnamed()
    return [
        Rule(name, version, in_force, orjson.loads(definition), optional_datetime(since_us), incidents)
        for name, version, in_force, definition, since_us, incidents in rows
        if in_force or every_version
    ]


def _in_reading_order(stated: Any) -> Any:
    if isinstance(stated, dict):
        keys = sorted(stated, key=lambda key: _READING_ORDER.index(key if key in _READING_ORDER else "..."))
        return {key: _in_reading_order(stated[key]) for key in keys}
    return list(map(_in_reading_order, stated)) if isinstance(stated, list) else stated


def names_in(queries: Queries, name: str) -> Names:
    """What a rule for that world may name, whether or not the world exists yet."""
    world = read_world(queries, name)
    return _names(queries, world) if world else Names(set(WorldRecord(name).vocabulary.terms), {})


def validate_rule(entry: object, names: Names) -> None:
    """Raises what adding it would."""
    with as_bad_input():
        _compile(entry, names)


def _remove(rule: str, transaction: Transaction, world: WorldRecord) -> None:
    in_force = [row["name"] for row in transaction.run("reads/rules", world=world.name) if row["in_force"]]
    if rule not in in_force:
        raise NotFound.among("rule", rule, in_force)
    _retire(transaction, world, rule)
    world.rules_serial = world.next_serial() if len(in_force) > 1 else None


def _retire(transaction: Transaction, world: WorldRecord, rule: str) -> None:
    transaction.run("writes/retire_rule", world=world.name, name=rule, latest_us=world.latest_us)


def _names(transaction: Queries, world: WorldRecord) -> Names:
    [row] = transaction.run("reads/label_terms", world=world.name)
    return Names({*row["terms"], *world.vocabulary.terms}, zone_names(transaction, world.name), world.unit)


def _compiled(stated: object, origin: str, names: Names, skipped: dict[str, str] | None) -> Iterator[_Compiled]:
    if isinstance(stated, dict):
        stated = stated["rules"] if list(stated) == ["rules"] else [stated]
    if not isinstance(stated, list) or not 0 < len(stated) <= MAX_RULES:
        raise BadInput(f"{origin}: expected a list of 1 to {MAX_RULES} rules, each with a name, `every` and `must`.")
    seen = set()
    for number, entry in enumerate(stated, 1):
        title = entry.get("name") if isinstance(entry, dict) and isinstance(entry.get("name"), str | int) else None
        try:
            with within(f'{origin}, rule "{title}"' if title else f"{origin}, rule {number}"):
                rule = _compile(entry, names)
                if rule.name in seen:
                    raise BadInput("two rules have this name. Rename one.")
        except UnknownZone as error:
            if skipped is None:
                raise
            skipped[str(title)] = str(error)
        else:
            seen.add(rule.name)
            yield rule


def _compile(entry: object, names: Names) -> _Compiled:
    stated = keys_of(
        entry, required=("name", "every", "must"), optional=("unless", "incident", "citation", "figure", "note")
    )
    name = str(stated["name"]).strip() if isinstance(stated["name"], str | int) else ""
    if not 0 < len(name) <= 256 or not name.isprintable():
        raise BadInput("a name is 1 to 256 printable characters.")
    with within("every"):
        subject = terms.selector(stated["every"], names)
    conditions = Conditions(subject, names)
    with within("must"):
        clauses = conditions.compile(stated["must"])
    if "unless" in stated:
        clauses = conditions.excused(clauses, stated["unless"])
    # A rule holds for whatever it is not about, and where that is unknown, so may the outcome be.
    clauses = finished(any_of([clauses, [[test.as_exemption() for test in subject.conditions]]]))
    with within("incident"):
        timing = keys_of(stated.get("incident") or {}, optional=("after", "gap"))
        after_s, gap_s = terms.seconds(timing.get("after", "0 s")), terms.seconds(timing.get("gap", _DEFAULT_GAP))
    try:
        definition = orjson.dumps(stated, option=orjson.OPT_NON_STR_KEYS | orjson.OPT_SORT_KEYS, default=str).decode()
    except TypeError as error:
        raise BadInput(f"it holds a value that cannot be stored ({error}).") from error
    return _Compiled(name, definition, subject, clauses, after_s, gap_s)


def _store(transaction: Transaction, world: WorldRecord, rule: _Compiled, version: int, since_us: int | None) -> None:
    tests = [test for clause in rule.clauses for test in clause]
    properties: dict[str, Any] = rule.subject.stored() | {
        "name": rule.name,
        "version": version,
        "definition": rule.definition,
        "after_us": round(rule.after_s * US_PER_S),
        "gap_us": round(rule.gap_s * US_PER_S),
        "since_us": since_us,
        "watches_layout": any(test.depends_on_layout for test in tests),
        "has_routes": any(test.kind in ("walk", "width") for test in tests),
    }
    clauses = [
        [
            {
                "test": {"linked_by": [], **test.stored(), "leads": place == 0, "number": world.next_serial()},
                "conditions": [condition.stored() for condition in (test.others.conditions if test.others else ())],
            }
            for place, test in enumerate(clause)
        ]
        for clause in rule.clauses
    ]
    transaction.run("writes/rule", world=world.name, rule=properties, clauses=clauses)
    world.rule_needs = sorted(set(world.rule_needs).union(*(test.needs for test in tests)))
    world.has_routes |= properties["has_routes"]
    world.routes_stale |= properties["has_routes"]
