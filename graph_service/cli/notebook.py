"""The command that exports a run of the code agent."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from graph_service.cli import output
from graph_service.cli.options import on_world
from graph_service.errors import BadInput

if TYPE_CHECKING:
    from graph_service.world import World


@click.command()
@click.argument("answer_id")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="[default: ANSWER_ID.ipynb]")
@click.option(
    "--attach",
    "files",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A file of the run, or a folder that holds some. Those in the current folder are found without it.",
)
@on_world
def notebook(world: "World", answer_id: str, out: Path | None, files: tuple[Path, ...], as_json: bool) -> None:
    """Export an answer of the code agent as a Jupyter notebook that runs."""
    text, out = world.notebook(answer_id, files), out or Path(f"{answer_id}.ipynb")
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise BadInput(f"{out} exists, and may hold your edits. Remove it, or give another --out.") from None
    if as_json:
        output.print_json({"notebook": str(out)})
    else:
        output.say(f"Wrote {out}")
