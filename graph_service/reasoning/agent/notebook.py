"""A stored run as a Jupyter notebook. Its cells go to the sandbox, so opening it runs nothing that a model wrote."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from pprint import pformat
from typing import Any

import nbformat
from nbformat import v4

from graph_service.errors import BadInput
from graph_service.language.answer import Step
from graph_service.reasoning.agent.replay import MAGIC
from graph_service.reasoning.agent.setting import PURPOSE, Setting, digest
from graph_service.reasoning.journal import StoredAnswer

_HOW = f"""Run it with a Python that has Groundgraph installed. A model wrote each cell under `%%{MAGIC}`, and that line
sends it to the sandbox: keep it there. The cells measure the files again. What they read from the world is replayed
from `READINGS`; empty that to read the world itself. The outputs saved here are those of the first run."""
_KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def notebook_of(stored: StoredAnswer, files: Sequence[Path] = ()) -> str:
    """The run's files are sought in the current folder and among `files`, and are recognised by their content."""
    started = next((step for step in stored.steps if step.kind == "note" and step.purpose == PURPOSE), None)
    if started is None:
        raise BadInput(f'Answer "{stored.id}" ran no code, so it has no notebook. Ask with --agent.')
    setting = Setting.model_validate_json(started.input)
    steps = stored.steps[stored.steps.index(started) :]
    plan = next((step.output for step in steps if step.kind == "plan"), "")
    answer = stored.answer
    cells = [
        v4.new_markdown_cell(f"# Answer {stored.id}\n\n{_fenced(stored.question)}\n\n{_HOW}"),
        _opening(setting, _found(setting, files), steps),
        v4.new_markdown_cell(f"## Plan\n\n{_fenced(plan)}"),
        *(_sandboxed(step) for step in steps if step.kind == "cell"),
        v4.new_markdown_cell(
            f"## Answer, with confidence {answer.confidence:.2f}\n\n{_fenced(answer.text, *answer.evidence.notes)}"
        ),
        v4.new_code_cell("run.close()"),
    ]
    return str(nbformat.writes(v4.new_notebook(cells=cells, metadata=_KERNEL)))


def _found(setting: Setting, offered: Sequence[Path]) -> list[str]:
    names = {Path(each.name).name for each in setting.files}
    within = (path for folder in offered if folder.is_dir() for path in folder.rglob("*") if path.name in names)
    here = [*(Path(each.name) for each in setting.files), *map(Path, names)]
    at_hand = {digest(path): str(path.absolute()) for path in dict.fromkeys([*here, *within, *offered])}
    if missing := [each.name for each in setting.files if each.sha256 not in at_hand]:
        raise BadInput(f"{missing[0]}, which the run measured, is elsewhere or has changed. --attach it or its folder.")
    return [at_hand[each.sha256] for each in setting.files]


def _opening(setting: Setting, files: list[str], steps: Sequence[Step]) -> Any:
    """The one cell that runs outside the sandbox. All that it takes from the run, it takes as literals."""
    readings = {step.input: step.output for step in steps if _is_a_kept_reading(step)}
    literals = {"FILES": files, "SETTING": setting.model_dump(mode="json"), "READINGS": readings}
    lines = [f"{name} = {pformat(value, width=110, sort_dicts=False)}" for name, value in literals.items()]
    importing = "from graph_service.reasoning.agent.replay import Replay"
    return v4.new_code_cell("\n\n".join([importing, *lines, "run = Replay(SETTING, FILES, READINGS).register()"]))


def _is_a_kept_reading(step: Step) -> bool:
    try:
        json.loads(step.output)
    except ValueError:
        return False
    return step.kind == "tool" and step.purpose.startswith("world.")


def _sandboxed(step: Step) -> Any:
    printed = (("stdout", step.output), ("stderr", step.error))
    outputs = [v4.new_output("stream", name=name, text=text) for name, text in printed if text]
    return v4.new_code_cell(f"%%{MAGIC}\n{step.input}", outputs=outputs)


def _fenced(*lines: str) -> str:
    """So that it stays text, and shows no remote image."""
    text = "\n".join(lines)
    fence = "`" * (1 + max(map(len, re.findall("`+", f"{text} ``"))))
    return f"{fence}text\n{text}\n{fence}"
