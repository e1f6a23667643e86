"""`groundgraph mle`: machine-learning competitions."""

import hashlib
import signal
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graph_service.cli import output
from graph_service.cli.options import FILE, Command, json_option
from perception.wording import counted

if TYPE_CHECKING:
    from graph_service.competitions import Competitions
    from graph_service.provenance.records import Attempt, Run
    from mle.protocols import Result

_SOURCE = click.Path(path_type=Path)
_out_option = click.option("--out", type=FILE, default="submission.csv", show_default=True, help="The submission.")


def _reading_options(command: Command) -> Command:
    for option in (
        json_option,
        click.option("--known-leaks", type=FILE, multiple=True, help="A registry of known leaks to add. Repeatable."),
        click.option("--target", "targets", multiple=True, help="The column to predict, if unclear. Repeatable."),
        click.option(
            "--metric", help="Such as auc, log_loss or rmsle. By default, the one that the description states."
        ),
        click.argument("source", metavar="DIR", type=_SOURCE),
    ):
        command = option(command)
    return command


@click.group()
def mle() -> None:
    """Turn a Kaggle or MLE-bench folder into a submission, and keep how it was made."""


@mle.command()
@_reading_options
def audit(source: Path, as_json: bool, **options: Any) -> None:
    """Check DIR, a folder or an archive, for leaks. It needs no database."""
    found = _competitions().audit(source, on_progress=output.note, **options)
    if as_json:
        output.print_json(found)
        return
    task = found.task
    sizes = f"{task['train_rows']:,} training and {task['test_rows']:,} test rows"
    output.say(f"{task['name']}: {task['kind']}, {task['problem']} on {', '.join(task['targets'][:6])}; {sizes}.")
    output.say(
        f"Metric: {task['metric']}, from {task['metric_source']}"
        if task["metric"]
        else task["metric_source"].capitalize()
    )
    for note in task["notes"]:
        output.say(note)
    for finding in found.findings:
        output.say(f"{'LEAK   ' if finding['is_leak'] else 'no leak'}  {finding['kind']}: {finding['detail']}")
    output.say(counted(sum(finding["is_leak"] for finding in found.findings), "leak") + " found.")


@mle.command()
@_reading_options
@_out_option
@click.option("--minutes", type=float, default=10, show_default=True, help="A hard ceiling on the whole run.")
@click.option("--script", type=FILE, help="Your own script, in place of the built-in ones.")
@click.option("--exploit-leaks", is_flag=True, help="Use the leaks that the audit finds. This is recorded.")
@click.option("--folds", type=int, default=5, show_default=True, help="For cross-validation.")
@click.option("--refinements", type=int, default=2, show_default=True, help="Passes that try to improve the best.")
@click.option("--repairs", type=int, default=3, show_default=True, help="The most patches for one script.")
@click.option("--seed", type=int, default=0, show_default=True, help="For everything that is random.")
@click.option("--cores", type=int, help="Folds run side by side on this many. By default, all.")
def run(source: Path, out: Path, as_json: bool, **options: Any) -> None:
    """Make a submission for DIR, a folder or an archive. The same command resumes an interrupted run."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _report(_competitions().run(source, out, on_progress=output.note, **options), as_json)


@mle.command()
@click.argument("name", metavar="RUN")
@click.option("--out", type=FILE, default="reproduced.csv", show_default=True, help="The submission.")
@click.option("--data", "source", type=_SOURCE, help="Where the data is now, if it has moved.")
@click.option("--minutes", type=float, default=60, show_default=True, help="A hard ceiling on the whole run.")
@json_option
def reproduce(name: str, out: Path, as_json: bool, **options: Any) -> None:
    """Run the stored scripts of RUN again, and say whether the submission comes out the same."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    original = _competitions().find(_named(name))
    result = _competitions().reproduce(original.id, out, on_progress=output.note, **options)
    identical = original.submission is not None and result.sha256 == original.submission.sha256
    _report(result, as_json, reproduces=original.id, identical=identical, original_score=original.validation_score)
    if not as_json:
        output.say("It is the original, byte for byte." if identical else f"The original scored {_score(original)}.")


@mle.command()
@click.option("--competition", help="Only the runs of this one.")
@click.option("--leaky", is_flag=True, help="The runs that used data with a leak, with the leak.")
@click.option("--limit", type=click.IntRange(0, 2**31), default=50, show_default=True, help="The most to list.")
@json_option
def runs(competition: str | None, leaky: bool, limit: int, as_json: bool) -> None:
    """List runs, newest first."""
    found: list[Any]
    rows: list[list[object]]
    if leaky:
        found = [each for each in _competitions().leaky_runs() if competition in (None, each.competition)][:limit]
        headers = ["run", "competition", "leak", "rows", "it was"]
        rows = [
            [e.run, e.competition, e.kind, e.rows, "exploited" if e.exploited else "known" if e.known else "not known"]
            for e in found
        ]
    else:
        found = _competitions().runs(competition, limit=limit)
        headers = ["run", "competition", "started", "status", "metric", "score"]
        rows = [[e.id, e.competition, e.started.replace(microsecond=0), e.status, e.metric, _score(e)] for e in found]
    if as_json:
        output.print_json(found)
    else:
        output.print_table(headers, rows, if_empty="No runs.")


@mle.command()
@click.argument("name", metavar="RUN")
@click.option("--script", "number", type=int, metavar="N", help="Print the script of attempt N.")
@click.option("--prov", is_flag=True, help="Print W3C PROV-JSON.")
@json_option
def show(name: str, number: int | None, prov: bool, as_json: bool) -> None:
    """Show how a submission was made. RUN is an id, or the submission's file or SHA-256."""
    competitions = _competitions()
    found = competitions.find(_named(name))
    attempts = competitions.attempts(found.id)
    if prov:
        output.print_json(competitions.prov_json(found.id))
    elif number is not None:
        if not 1 <= number <= len(attempts):
            raise click.BadParameter(f"this run has {counted(len(attempts), 'attempt')}.", param_hint="--script")
        click.echo(attempts[number - 1].script, nl=False)
    elif as_json:
        output.print_json(asdict(found) | {"attempts": attempts, "model_calls": competitions.model_calls(found.id)})
    else:
        _print_run(found, attempts)


@mle.command()
@click.argument("error")
@json_option
def fixes(error: str, as_json: bool) -> None:
    """Show the patches that fixed ERROR before. Give its message, or part of it."""
    found = _competitions().fixes(error)
    if as_json:
        output.print_json(found)
        return
    for fix in found:
        for line in (f"{fix.summary} (worked {fix.worked} of {fix.tried} times)", *fix.diff.splitlines(), ""):
            output.say(line)
    if not found:
        output.say("No patch has fixed that error.")


@mle.command()
@click.argument("name", metavar="RUN")
@click.confirmation_option(prompt="Delete this run's record?")
@json_option
def delete(name: str, as_json: bool) -> None:
    """Delete the record of RUN, with its scripts and prompts. Its submission's file stays."""
    deleted = _competitions().delete(name).id
    output.report({"run": deleted}, f"Deleted run {deleted}.", as_json)


def _competitions() -> "Competitions":
    from graph_service.competitions import Competitions

    return Competitions()


def _named(name: str) -> str:
    return hashlib.sha256(Path(name).read_bytes()).hexdigest() if Path(name).is_file() else name


def _score(run: "Run") -> str:
    return "" if run.validation_score is None else f"{run.validation_score:.5g}"


def _report(result: "Result", as_json: bool, **more: object) -> None:
    for warning in result.warnings:
        output.note(warning)
    score = f"{result.metric} {result.validation_score:.5g} (standard error {result.standard_error:.2g})"
    message = f"Wrote {result.submission}: {score} on {result.split}. See `groundgraph mle show {result.run}`."
    output.report(asdict(result) | more, message, as_json)


def _print_run(run: "Run", attempts: "list[Attempt]") -> None:
    direction = "higher" if run.higher_is_better else "lower"
    output.say(f"Run {run.id} of {run.competition}: {run.status}, started {run.started:%Y-%m-%d %H:%M:%S %Z}.")
    output.say(f"{run.kind}, {run.problem}; {run.metric}, {direction} is better; {run.split}.")
    for line in filter(None, (run.reproduces and f"It reproduces {run.reproduces}.", run.progress, run.reason)):
        output.say(line)
    click.echo()
    output.print_table(["data", "SHA-256"], [(each.name, each.sha256) for each in run.datasets], if_empty="")
    click.echo()
    for finding in run.findings:
        output.say(f"{'LEAK   ' if finding.is_leak else 'no leak'}  {finding.detail}")
    numbers = {attempt.id: attempt.number for attempt in attempts}
    rows = [
        (
            each.number, numbers.get(each.parent or ""), each.strategy, each.patch and each.patch.summary,
            each.seconds and f"{each.seconds:.1f}", each.weight or None,
            each.error.message[:60] if each.error else "cut short" if each.score is None else f"{each.score:.5g}",
        )
        for each in attempts
    ]  # fmt: skip
    click.echo("\n" * bool(run.findings), nl=False)
    output.print_table(
        ["#", "from", "strategy", "patch", "seconds", "weight", run.metric], rows, if_empty="No attempts."
    )
    click.echo()
    if made := run.submission:
        output.say(f"{made.path} is {made.method}: {run.metric} {made.score:.5g} ± {made.standard_error:.2g}.")
        output.say(f"SHA-256 {made.sha256}")
    for line in (*run.warnings, ", ".join(f"{each.name} {each.version}" for each in run.libraries)):
        output.say(line)
