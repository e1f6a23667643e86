"""`groundgraph jobs` and `groundgraph worker`."""

import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graph_service.cli import asking, competitions, loading, output, perceiving
from graph_service.cli.options import import_the_driver, json_option
from graph_service.errors import BadInput, GroundgraphError
from graph_service.job_store.job import KINDS, STATES, Job
from graph_service.settings import Settings

if TYPE_CHECKING:
    from graph_service.jobs.client import Jobs

_out_option = click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="A folder for the files that the job made."
)


@click.command()
@click.option("--only", "kinds", multiple=True, type=click.Choice(KINDS), help="Take only this kind. Repeatable.")
@click.option("--until-input-ends", is_flag=True, hidden=True)
@click.option("--attempt", type=click.Path(path_type=Path), hidden=True)
def worker(kinds: tuple[str, ...], until_input_ends: bool, attempt: Path | None) -> None:
    """Run jobs until stopped. Those that are running then go back to the queue."""
    if attempt:
        from graph_service.jobs.inside import run_attempt

        return run_attempt(attempt, lambda: import_the_driver(writes=True))
    from graph_service.jobs.worker import Worker

    stop = threading.Event()

    def await_end_of_input() -> None:
        open(sys.stdin.fileno(), "rb", closefd=False).read()  # noqa: SIM115
        stop.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    if until_input_ends:
        threading.Thread(target=await_end_of_input, daemon=True).start()
    own = Worker(Settings.from_environment(), kinds or KINDS)
    return own.run(stop, lambda: output.say(f"Worker {own.id} takes jobs from {own.store.connection.name}."))


@click.group()
def jobs() -> None:
    """Run long work in the background, so that it outlasts a restart."""


@jobs.group()
def submit() -> None:
    """Queue a job, with copies of its files. The options are those of the command of the same name."""


def _like(command: click.Command, name: str, *, without: set[str]) -> Callable[[Callable[..., Job]], click.Command]:
    def add(queue: Callable[..., Job]) -> click.Command:
        @submit.command(name, help=queue.__doc__, params=[each for each in command.params if each.name not in without])
        @click.option("--wait", is_flag=True, help="Show its progress, and then its result.")
        @click.option("--retries", type=int, default=6, show_default=True, help="After a failure that may pass.")
        def run(wait: bool, as_json: bool, **options: Any) -> None:
            job = queue(**options)
            if wait:
                output.note(f"Job {job.id}")
                _follow(job.id, None, as_json)
            else:
                _note_if_no_worker(job)
                output.report(job, job.id, as_json)

        return run

    return add


@_like(loading.load, "load", without={"dry_run"})
def _load(files: tuple[Path, ...], region: tuple[float, ...] | None, **options: Any) -> Job:
    """Load observation tables, or other tools' files."""
    coverage = {"region": {"x": region[::2], "y": region[1::2]}} if region else None
    return _jobs().load(*files, coverage=coverage, **options)


@_like(perceiving.perceive, "perceive", without={"preview", "text"})
def _perceive(inputs: tuple[str, ...], labels: tuple[str, ...], **options: Any) -> Job:
    """Find things in images or video."""
    wanted = [word.strip() for each in labels for word in each.split(",") if word.strip()]
    return _jobs().perceive(*inputs, labels=wanted, **options)


@_like(asking.ask, "ask", without={"batch"})
def _ask(question: str | None, **stated: Any) -> Job:
    """Answer a question, perhaps with the code agent."""
    if question is None:
        raise click.UsageError("Give a QUESTION.")
    budget, speaker = asking.budget_of(stated), asking.speaker_of(stated.pop("gaze"), stated.pop("speaker"))
    return _jobs().ask(question, budget=budget, speaker=speaker, **stated)


@_like(competitions.run, "mle", without={"out"})
def _mle(source: Path, **options: Any) -> Job:
    """Make a submission for a competition. `jobs show --out` fetches it."""
    return _jobs().compete(source, **options)


@jobs.command("list")
@click.option("--world", help="Only the jobs of this world.")
@click.option("--state", "states", multiple=True, type=click.Choice(STATES), help="Repeatable.")
@click.option("--limit", type=int, default=50, show_default=True)
@json_option
def list_jobs(as_json: bool, **chosen: Any) -> None:
    """List jobs, newest first."""
    found = _jobs().newest(**chosen)
    if as_json:
        output.print_json(found)
        return
    rows = (
        (
            each.id,
            each.kind,
            each.world,
            each.state,
            each.submitted.replace(microsecond=0),
            each.title[:40],
            _news(each),
        )
        for each in found
    )
    output.print_table(("id", "kind", "world", "state", "submitted", "what", "news"), rows, if_empty="No jobs.")


@jobs.command()
@click.argument("id")
@_out_option
@json_option
def show(id: str, out: Path | None, as_json: bool) -> None:
    """Show a job, with its result or why it failed."""
    _show(_jobs().get(id), out, as_json)


@jobs.command()
@click.argument("id")
@_out_option
@json_option
def watch(id: str, out: Path | None, as_json: bool) -> None:
    """Show a job's progress until it ends, and exit as the work itself would have. Ctrl-C leaves it running."""
    _follow(id, out, as_json)


@jobs.command()
@click.argument("id")
@json_option
def cancel(id: str, as_json: bool) -> None:
    """Stop a job. What it has already written stays."""
    job = _jobs().cancel(id)
    output.report(job, f"Job {id} {'is' if job.state == 'cancelled' else 'has already'} {job.state}.", as_json)


def _jobs() -> "Jobs":
    import_the_driver(writes=True)
    from graph_service.jobs.client import Jobs

    return Jobs()


def _follow(id: str, out: Path | None, as_json: bool) -> None:
    _note_if_no_worker(_jobs().get(id))
    for line in _jobs().watch(id):
        output.note(line)
    job = _jobs().get(id)
    _show(job, out, as_json)
    if job.state in ("failed", "cancelled"):
        raise (BadInput if job.is_bad_input else GroundgraphError)(f"Job {id} {job.state}. {job.reason or ''}".strip())


def _note_if_no_worker(job: Job) -> None:
    if job.state == "queued" and not _jobs().has_worker_for(job.kind):
        output.note("No worker is running yet. `groundgraph worker` is one, and `groundgraph serve` has one.")


def _show(job: Job, out: Path | None, as_json: bool) -> None:
    for path in _jobs().save_files(job.id, out) if out else ():
        output.note(f"Wrote {path}.")
    if as_json:
        output.print_json(job)
        return
    names = ("id", "kind", "world", "title", "state", "attempts", "progress", "reason", "files")
    result = job.result or {}
    if job.kind == "ask" and "text" in result:
        result = {"answer": result["text"], "confidence": result["confidence"], "tier": result["tier"]}
    for name, value in [*((name, getattr(job, name)) for name in names), *result.items()]:
        if value not in (None, []):
            output.say(f"{name:<18}{value if isinstance(value, str) else output.as_json(value).decode()}")


def _news(job: Job) -> str:
    return ((job.progress if job.state == "running" else job.reason) or "")[:60]
