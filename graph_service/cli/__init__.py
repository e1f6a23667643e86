"""The `groundgraph` command. Exit 0 is success, 1 is violations found, 2 is bad input, 3 is any other failure."""

import gc
import os
import sys
import traceback
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import NoReturn

import click

from graph_service import __version__
from graph_service.cli.observing import observe
from graph_service.cli.output import printable
from graph_service.errors import BadInput, GroundgraphError

BAD_INPUT, FAILURE = 2, 3

COMMANDS_BY_MODULE = {
    "alerts": ["watch"],
    "answers": ["answers"],
    "asking": ["ask", "resolve", "fact-sheet"],
    "backup": ["backup", "restore"],
    "competitions": ["mle"],
    "correcting": ["relabel", "merge", "split", "bind-tag", "unbind-tag", "forget"],
    "demo": ["demo"],
    "doctor": ["doctor"],
    "evaluating": ["eval"],
    "history": ["sessions", "undo", "diff", "trajectory", "retain", "pick", "place", "move", "actions"],
    "jobs": ["jobs", "worker"],
    "loading": ["load", "stream", "labels"],
    "models": ["models", "canary"],
    "notebook": ["notebook"],
    "pages": ["measure", "click", "drag", "attempts"],
    "perceiving": ["perceive"],
    "reports": ["report", "visits", "crossings"],
    "safety": ["check", "rules", "zones", "incidents", "acknowledge", "stop-expecting"],
    "server": ["start", "status", "stop", "cypher", "serve", "mcp", "schema", "plugin"],
    "space": ["count", "near", "nearest", "distance", "entity", "export", "worlds", "delete"],
    "tokens": ["tokens"],
    "viewing": ["plot", "browser"],
}
_MODULE_OF = {name: module for module, names in COMMANDS_BY_MODULE.items() for name in names}


class _Commands(Mapping[str, click.Command]):
    """Imports a command's module only when it is looked up."""

    def __getitem__(self, name: str) -> click.Command:
        members = vars(import_module(f"{__name__}.{_MODULE_OF[name]}")).values()
        return next(each for each in members if isinstance(each, click.Command) and each.name == name)

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULE_OF)

    def __len__(self) -> int:
        return len(_MODULE_OF)


@click.group(commands=_Commands(), context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(__version__, prog_name="groundgraph")
@click.pass_context
def groundgraph(context: click.Context) -> None:
    """A lasting, metric model of a real place, with answers by computation."""
    observe(context)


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
        _fail(traceback.format_exc(), FAILURE)
    finally:
        gc.freeze()  # or Python would search every object for cycles on its way out
    sys.exit(0)


def _fail(message: str, code: int) -> NoReturn:
    from graph_service.telemetry import logs

    logs.fail("\n".join(map(printable, message.splitlines())))
    sys.exit(code)
