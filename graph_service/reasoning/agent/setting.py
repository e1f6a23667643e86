"""What a run was given. It is stored as the run's first step, and a notebook starts from it."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from graph_service.errors import as_bad_input
from graph_service.language.answer import Context, Step
from graph_service.reasoning.agent.doubts import Grounds
from graph_service.reasoning.agent.footage import Footage
from graph_service.reasoning.agent.toolbox import Toolbox
from graph_service.reasoning.agent.vision_tools import VisionTools
from graph_service.reasoning.agent.world_tools import WorldTools
from graph_service.scene.perceiving import knowledge_of, model_faults
from graph_service.scene.scene import Scene
from graph_service.scene.vocabulary import vocabulary_with
from graph_service.settings import Settings

PURPOSE = "start the agent"


class Attached(BaseModel):
    name: str
    sha256: str


class Setting(BaseModel):
    question: str
    context: Context
    world: str
    as_of: datetime | None
    vocabulary: str
    documents: dict[str, str]
    files: list[Attached]


class Workbench:
    """The tools of one run, and what its kernel is told."""

    def __init__(
        self,
        setting: Setting,
        files: Sequence[Path],
        scene: Callable[[], Scene],
        settings: Settings,
        record: Callable[[Step], object],
    ) -> None:
        files = [path.absolute() for path in files]
        with as_bad_input(), model_faults():
            footage = Footage(files, setting.context.timezone)
        self.grounds = grounds = Grounds()
        vision = VisionTools(footage, settings, knowledge_of(vocabulary_with(setting.vocabulary)), grounds)
        self.toolbox = Toolbox(vision, lambda: WorldTools(scene(), setting.context, grounds), grounds, record, files)
        self.metadata: Mapping[str, Any] = {
            "question": setting.question,
            **asdict(setting.context),
            "now": setting.as_of and setting.as_of.isoformat(),
            "documents": setting.documents,
            "images": footage.described(),
        }


def attached(files: Sequence[Path]) -> list[Attached]:
    """Remote callers can read a run, so it holds no path: only enough to tell depth/7.png from rgb/7.png."""
    paths = list(dict.fromkeys(path.absolute() for path in files))
    parts = 2 if len({path.parent for path in paths}) > 1 else 1
    return [Attached(name="/".join(path.parts[1:][-parts:]), sha256=digest(path)) for path in paths]


def digest(path: Path) -> str:
    """Empty for a file that is not there."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
