"""A world that lasts for one task."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import orjson

from graph_service.errors import BadInput, NotFound, as_bad_input
from graph_service.safety.rooms import add_rooms
from graph_service.safety.rules import add_rules, list_rules, names_in, validate_rule
from graph_service.safety.zone_files import parse_zones
from graph_service.safety.zones import add_zones, list_zones
from graph_service.scene import loading, worlds
from graph_service.scene.editor import Editor
from graph_service.scene.scene import Scene
from graph_service.scene.world_record import WorldRecord
from perception.source import Source
from perception.yaml_file import read_yaml

PREFIX = "~scratch-"

_NAME = re.compile(rf"{PREFIX}(\d{{10}})-[0-9a-f]{{32}}")
_ABANDONED_AFTER_S = 6 * 3600


@contextmanager
def scratch_world(editor: Editor, like: WorldRecord | None) -> Iterator["Scratch"]:
    """Empty but for the labels that `like` was taught."""
    _remove_abandoned(editor)
    name = f"{PREFIX}{int(time.time())}-{uuid4().hex}"
    with editor.database.lending(name):
        try:
            worlds.extend_vocabulary(editor, name, orjson.loads(like.own_vocabulary) if like else {}, "labels")
            yield Scratch(editor, name)
        finally:
            with suppress(NotFound):
                worlds.delete_world(editor, name)


class Scratch:
    def __init__(self, editor: Editor, name: str) -> None:
        self.editor, self.name = editor, name

    def load(self, tables: Sequence[Path], timezone: str | None) -> loading.Loaded:
        """Every row comes here, whatever world it names."""
        with as_bad_input():
            options = loading.LoadOptions(Source(timezone=timezone), align=False, formats={"format": "table"})
            stated = loading.load(None, self.name, tables, options, add_rooms).worlds
            if len([each for each in stated if each.name != self.name]) > 1:
                raise BadInput("The attached rows are of several worlds. Attach those of one, or load them and ask it.")
            if not stated:
                raise BadInput(f"{tables[0]}: has no rows.")
            source = Source(timezone=timezone, constants={"world": self.name})
            return loading.load(lambda: self.editor, self.name, tables, replace(options, source=source), add_rooms)

    def add_files(self, zones: Sequence[Path], rules: Sequence[Path]) -> None:
        with as_bad_input():
            for path in zones:
                add_zones(self.editor, self.name, parse_zones(read_yaml(path), str(path)))
            for path in rules:
                self.add_rules(read_yaml(path), str(path))

    def add_rules(self, stated: object, origin: str) -> None:
        add_rules(self.editor, self.name, stated, origin, since_us=None, is_pack=False)

    def borrow_zones(self, scene: Scene) -> None:
        if zones := list_zones(scene):
            add_zones(self.editor, self.name, zones)

    def borrow_rules(self, scene: Scene) -> list[str]:
        """Returns the names of those that name a label or a zone which is unknown here."""
        names, usable, unusable = names_in(self.editor.database, self.name), [], []
        for rule in list_rules(scene):
            try:
                validate_rule(rule.definition, names)
                usable.append(rule.definition)
            except BadInput:
                unusable.append(rule.name)
        if usable:
            self.add_rules(usable, scene.world)
        return unusable


def _remove_abandoned(editor: Editor) -> None:
    """Those of a process that was killed."""
    for world in worlds.list_worlds(editor.database, after=PREFIX, limit=20):
        if (made := _NAME.fullmatch(world.name)) and int(made[1]) < time.time() - _ABANDONED_AFTER_S:
            with suppress(NotFound):
                worlds.delete_world(editor, world.name)
