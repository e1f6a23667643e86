"""A web page's world: each measurement is a complete look, in CSS pixels, and each click or drag an action."""

import base64
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Literal

import orjson

from graph_service.database.connection import Queries, Transaction, raise_if_misnamed
from graph_service.resources import SCHEMA
from graph_service.scene import live, sessions
from graph_service.scene.clock import to_datetime, to_us
from graph_service.scene.coverage import Everything
from graph_service.scene.editor import Editor
from graph_service.scene.vocabulary import extended
from graph_service.scene.world_record import WorldRecord, read_world
from perception.pages.elements import Point, Rectangle, Snapshot
from perception.source import Source
from perception.yaml_file import read_yaml


@dataclass(frozen=True)
class Measured:
    observations: int
    entities: int
    url: str
    viewport: Rectangle
    warnings: list[str]
    unit: str = "px"


@dataclass(frozen=True)
class Attempt:
    """One try at a click or a drag. Positions are the element's centre, in CSS pixels from the page's top left."""

    kind: Literal["click", "drag"]
    element: str
    expected: Point
    actual: Point | None
    """None where the element was gone."""
    deviation_px: float | None
    hit: bool
    pressed: bool
    """False where the mouse button was never pressed, because it would have pressed something else."""
    detail: str
    reasoned_by: Literal["computed", "model"]
    time: datetime
    screenshot: bytes = field(repr=False)
    """JPEG, of the viewport afterwards."""


def refuse_a_place(queries: Queries, name: str) -> None:
    if world := read_world(queries, name):
        world.require_unit("px")


def write_snapshot(editor: Editor, name: str, snapshot: Snapshot, run: str) -> Measured:
    def become_a_page(transaction: Transaction, world: WorldRecord) -> None:
        world.require_unit("px")
        if world.unit != "px":
            own = orjson.loads(world.own_vocabulary)
            world.unit, world.own_vocabulary = "px", extended("{}", _vocabulary() | own, "a page's labels")
            world.publish_vocabulary(transaction)

    editor.change(name, become_a_page, create=True)
    feed = live.Feed("observe", snapshot.url, Source(), Everything(), run, unit="px")
    written = live.observe(editor, name, snapshot.observations(), feed)
    return Measured(written.observations, written.entities, snapshot.url, snapshot.viewport, snapshot.warnings)


def record_attempt(editor: Editor, name: str, attempt: Attempt, label: str) -> None:
    def change(transaction: Transaction, world: WorldRecord) -> None:
        session = sessions.continue_or_begin(transaction, world, "action", "actions", None, None)
        stored = {
            **{key: getattr(attempt, key) for key in ("deviation_px", "hit", "pressed", "detail", "reasoned_by")},
            "kind": attempt.kind if attempt.hit else f"missed {attempt.kind}",
            "entity": attempt.element,
            "label": label,
            "expected": list(attempt.expected),
            "actual": attempt.actual and list(attempt.actual),
            "screenshot": base64.b64encode(attempt.screenshot).decode(),
            "time_us": to_us(attempt.time),
            "along": [],
            "number": world.next_serial(),
        }
        transaction.run("writes/action", world=world.name, session=session, action=stored)

    editor.change(name, change)


def list_attempts(queries: Queries, world: str, limit: int) -> list[Attempt]:
    """Newest first."""
    raise_if_misnamed(queries, world=world)
    return [
        Attempt(
            each["kind"].removeprefix("missed "), each["entity"], tuple(each["expected"]),
            each.get("actual") and tuple(each["actual"]), each.get("deviation_px"), each["hit"], each["pressed"],
            each["detail"], each["reasoned_by"], to_datetime(each["time_us"]), base64.b64decode(each["screenshot"]),
        )
        for [each] in queries.run("reads/attempts", world=world, limit=limit)
    ]  # fmt: skip


@cache
def _vocabulary() -> dict[str, object]:
    return dict(read_yaml(SCHEMA / "page_vocabulary.yaml"))
