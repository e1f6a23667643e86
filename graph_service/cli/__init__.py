"""The `groundgraph` command. Exit 0 is success, 1 is violations found, 2 is bad input, 3 is any other failure."""

import gc
import os
import sys
import traceback
from typing import NoReturn

import click

from graph_service import __version__
from graph_service.cli import (
    alerts,
    answers,
    asking,
    backup,
    competitions,
    correcting,
    evaluating,
    history,
    loading,
    notebook,
    pages,
    perceiving,
    reports,
    safety,
    server,
    space,
    viewing,
)
from graph_service.cli.output import printable
from graph_service.errors import BadInput, GroundgraphError

BAD_INPUT, FAILURE = 2, 3


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(__version__, prog_name="groundgraph")
def groundgraph() -> None:
    """A lasting, metric model of a real place, with answers by computation."""


for module in (
    alerts,
    answers,
    asking,
    backup,
    competitions,
    correcting,
    evaluating,
    history,
    loading,
    notebook,
    pages,
    perceiving,
    reports,
    safety,
    server,
    space,
    viewing,
):
    for command in module.COMMANDS:
        groundgraph.add_command(command)


def main() -> NoReturn:
    # Loading and importing make millions of objects and next to no cycles, so collecting often is wasted time.
    gc.set_threshold(100_000)
    # Left to itself, click exits with 1 on some failures, which here means that `check` found violations.
    try:
        with groundgraph.make_context("groundgraph", sys.argv[1:]) as context:
            groundgraph.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        sys.exit(done.exit_code)
    except click.ClickException as error:
        error.show()
        sys.exit(BAD_INPUT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(FAILURE)
    except (click.Abort, KeyboardInterrupt):
        _fail("Interrupted.", FAILURE)
    except (GroundgraphError, OSError) as error:
        _fail(str(error), BAD_INPUT if isinstance(error, BadInput) else FAILURE)
    except UnicodeEncodeError as error:
        _fail(f"An argument is not valid text, or the terminal cannot show the result: {error}", BAD_INPUT)
    except Exception:
        traceback.print_exc()
        sys.exit(FAILURE)
    sys.exit(0)


def _fail(message: str, code: int) -> NoReturn:
    click.echo("\n".join(map(printable, message.splitlines())), err=True)
    sys.exit(code)
