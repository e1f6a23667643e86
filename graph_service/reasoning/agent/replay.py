"""What an exported notebook runs on: the same kernel, sandbox and tools as the agent had."""

import json
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from graph_service.database.connection import Database
from graph_service.errors import BadInput
from graph_service.reasoning.agent import prompts
from graph_service.reasoning.agent.kernel import Kernel
from graph_service.reasoning.agent.setting import Setting, Workbench, digest
from graph_service.reasoning.agent.toolbox import call_text
from graph_service.scene.clock import to_us
from graph_service.scene.scene import Scene
from graph_service.settings import Settings

MAGIC = "sandboxed"


class Replay:
    def __init__(self, setting: Mapping[str, Any], files: Sequence[str], readings: Mapping[str, str]) -> None:
        self._setting, self._readings = Setting.model_validate(setting), readings
        self._settings = Settings.from_environment()
        self._database: Database | None = None
        self._links = tempfile.TemporaryDirectory()
        named = self._under_their_names(files)
        self._bench = Workbench(self._setting, named, self._scene, self._settings, lambda step: None)
        self._kernel = Kernel(self._serve, self._bench.metadata)

    def register(self) -> Self:
        from IPython import get_ipython

        get_ipython().register_magic_function(self.run_cell, "cell", MAGIC)
        return self

    def close(self) -> None:
        self._kernel.close()
        if self._database:
            self._database.close()
            self._database = None

    def _under_their_names(self, files: Sequence[str]) -> list[Path]:
        """An image finds its depth and its pose by name, and a copy may have been given another."""
        links = []
        for number, (file, original) in enumerate(zip(files, self._setting.files, strict=True)):
            if digest(Path(file)) != original.sha256:
                raise BadInput(f"{file} is not the {original.name} that was measured. Put its path in FILES.")
            link = Path(self._links.name, str(number), original.name)
            link.parent.mkdir(parents=True)
            link.symlink_to(Path(file).absolute())
            links.append(link)
        return links

    def _scene(self) -> Scene:
        as_of = self._setting.as_of
        self._database = self._database or Database(self._settings)
        return Scene(self._database, self._setting.world, to_us(as_of) if as_of else None)

    def _serve(self, name: str, arguments: list[Any], keywords: dict[str, Any]) -> object:
        if (reading := self._readings.get(call_text(name, arguments, keywords))) is not None:
            return json.loads(reading)
        return self._bench.toolbox(name, arguments, keywords)

    def run_cell(self, _: str, code: str) -> None:
        """A cell's error is printed and not raised, since the run went on after it."""
        from IPython.display import display

        result = self._kernel.run(code)
        if feedback := prompts.feedback(result):
            print(feedback)
        display(*result.images)
        if result.error:
            print(result.error, file=sys.stderr)
        if returned := result.returned:
            print(f"Returned: {returned.value!r} {returned.unit or returned.reason or ''}".rstrip())
