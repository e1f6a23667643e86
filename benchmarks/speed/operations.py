"""The main operations, as each door spells them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from benchmarks.speed.movers import Frame
from graph_service import World

GROWTH = 10
_RULE = {"name": "tables-off-doors", "every": "table", "must": {"keep": "0.5 m", "from": "door"}}


@dataclass
class Case:
    """One of the two worlds. A query or command names its fields as `$name`."""

    world: World
    spare: World
    """Does not exist between operations."""
    folder: Path
    layout: Path
    side_m: float
    live: Iterator[Frame]
    start: str
    end: str
    box: str = "b7"
    other: str = "b70"
    question: str = "How many chairs are within 3 m of b7?"
    session: int = 0
    document: list[dict[str, Any]] = field(default_factory=list)
    """The rows, rules or zones of the next call. GraphQL has them as a variable, and a command as a file."""

    def hand_over(self, document: list[dict[str, Any]]) -> None:
        self.document = document
        (self.folder / "document.json").write_bytes(orjson.dumps(document))


def _nothing(case: Case) -> None:
    pass


@dataclass(frozen=True)
class Operation:
    work: int
    """How many times as much there is to do in the larger world."""
    python: Callable[[Case], object]
    command: str
    graphql: str | None = None
    procedure: str | None = None
    before: Callable[[Case], object] = _nothing
    after: Callable[[Case], object] = _nothing


def _read(fields: str) -> str:
    return f'{{ world(name: "$world") {{ {fields} }} }}'


def _write_document(mutation: str) -> str:
    return f"mutation ($document: JSON!) {{ {mutation} }}"


def _whole_site(case: Case) -> None:
    corners = [[0, 0], [case.side_m, 0], [case.side_m, case.side_m], [0, case.side_m]]
    case.hand_over([{"name": "site", "polygon": corners}])


def _back_up_once(case: Case) -> None:
    if not (case.folder / "backup").exists():
        case.world.backup(case.folder / "backup")


def _fill_spare(case: Case) -> None:
    case.spare.load(case.layout)
    case.session = case.spare.sessions()[0].number


def _delete_spare(case: Case) -> None:
    case.spare.delete()


OPERATIONS = {
    "near": Operation(
        1,
        lambda case: case.world.near(case.box, 1),
        "near $box 1 --world $world",
        _read('near(id: "$box", radius: 1) { distance entity { id label } }'),
        "CALL ground.near($world, $box, 1.0)",
    ),
    "nearest": Operation(
        1,
        lambda case: case.world.nearest(case.box, 5),
        "nearest $box 5 --world $world",
        _read('nearest(id: "$box", k: 5) { distance entity { id label } }'),
        "CALL ground.nearest($world, $box, 5)",
    ),
    "distance": Operation(
        1,
        lambda case: case.world.distance(case.box, case.other),
        "distance $box $other --world $world",
        _read('distance(a: "$box", b: "$other")'),
        "CALL ground.distance($world, $box, $other)",
    ),
    "count": Operation(
        GROWTH,
        lambda case: case.world.counts(),
        "count --world $world",
        _read("counts { label count }"),
        "CALL ground.count($world)",
    ),
    "check": Operation(
        GROWTH,
        lambda case: case.world.check(),
        "check --world $world",
        _read("check { violations { rule measured entities { id } } }"),
        "CALL ground.check($world)",
    ),
    "ask": Operation(
        1,
        lambda case: case.world.ask(case.question),
        "ask $question --world $world",
        _read('ask(question: "$question") { answer confidence }'),
    ),
    "fact-sheet": Operation(
        GROWTH,
        lambda case: case.world.fact_sheet(case.question),
        "fact-sheet $question --world $world",
        _read('factSheet(question: "$question")'),
    ),
    "export": Operation(
        GROWTH,
        lambda case: sum(1 for _ in case.world.export()),
        "export --world $world",
        "query ($after: String) " + _read("entities(after: $after) { rows next }"),
    ),
    "diff": Operation(
        GROWTH,
        lambda case: case.world.diff(case.start, case.end),
        "diff $start $end --world $world",
        _read('diff(start: "$start", end: "$end") { added { id } removed { id } moved { id distance } }'),
    ),
    "trajectory": Operation(
        GROWTH,
        lambda case: case.world.trajectory("p0"),
        "trajectory p0 --world $world",
        _read('trajectory(id: "p0") { distance waypoints { time position { x y } } }'),
    ),
    "incidents": Operation(
        GROWTH,
        lambda case: case.world.incidents(),
        "incidents --world $world",
        _read("incidents { rule start end entities { id } }"),
        "CALL ground.incidents($world)",
    ),
    "report": Operation(
        GROWTH,
        lambda case: case.world.report(case.folder / "report.html"),
        "report --out $folder/report.html --world $world",
    ),
    "plot": Operation(
        GROWTH, lambda case: case.world.plot(case.folder / "plan.png"), "plot --out $folder/plan.png --world $world"
    ),
    "backup": Operation(
        GROWTH, lambda case: case.world.backup(case.folder / "backup"), "backup $folder/backup --world $world"
    ),
    "restore": Operation(
        GROWTH,
        lambda case: case.spare.restore(case.folder / "backup"),
        "restore $folder/backup --world $spare",
        before=_back_up_once,
        after=_delete_spare,
    ),
    "observe": Operation(
        1,
        lambda case: case.world.observe(case.document),
        "stream --world $world",
        _write_document('observe(world: "$world", rows: $document) { observations }'),
        before=lambda case: case.hand_over(next(case.live)[1]),
    ),
    "rule": Operation(
        GROWTH,
        lambda case: case.world.add_rules(case.document),
        "rules add $folder/document.json --world $world",
        _write_document('addRules(world: "$world", rules: $document) { name }'),
        before=lambda case: case.hand_over([_RULE]),
        after=lambda case: case.world.remove_rule("tables-off-doors"),
    ),
    "zones": Operation(
        GROWTH,
        lambda case: case.world.add_zones(case.document),
        "zones add $folder/document.json --world $world",
        _write_document('addZones(world: "$world", zones: $document) { name }'),
        before=_whole_site,
        after=lambda case: case.world.remove_zone("site"),
    ),
    "load": Operation(
        GROWTH,
        lambda case: case.spare.load(case.layout),
        "load $layout --world $spare",
        'mutation ($file: Upload!) { load(world: "$spare", files: [$file]) { observations } }',
        after=_delete_spare,
    ),
    "undo": Operation(
        GROWTH,
        lambda case: case.spare.undo(case.session),
        "undo $session --world $spare",
        'mutation { undo(world: "$spare", session: $session) }',
        before=_fill_spare,
        after=_delete_spare,
    ),
    "delete": Operation(
        GROWTH,
        _delete_spare,
        "delete --yes --world $spare",
        'mutation { deleteWorld(world: "$spare") }',
        before=_fill_spare,
    ),
}
