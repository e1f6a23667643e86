"""The command that scores answers against a file of expected ones, or a generated suite."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graph_service.cli import output
from graph_service.cli.asking import ask_line, lines_of, parsed_line
from graph_service.cli.options import FILE, on_world, the_models
from graph_service.errors import BadInput
from graph_service.progress import progress_bar

if TYPE_CHECKING:
    from graph_service.language.evaluation import Graded
    from graph_service.world import World


@click.command("eval")
@click.argument("file", type=FILE, required=False)
@click.option("--seed", type=int, help="Of the generated suite.  [default: 0]")
@click.option("--questions", type=int, help="How many of each category to generate.  [default: 10]")
@click.option("--model", help="A litellm name. It answers the generated suite alone.")
@click.option(
    "--tier", type=click.Choice(["computed", "fast", "standard", "strong", "agent"]), help="It answers alone."
)
@click.option("--mistakes", is_flag=True, help="Also list the questions that it got wrong.")
@click.option("--compare", is_flag=True, help="Set each tier alone beside the router. Every model gets every question.")
@on_world
def evaluate(
    world: "World", file: Path | None, seed: int | None, questions: int | None, model: str | None, tier: str | None,
    mistakes: bool, compare: bool, as_json: bool,
) -> None:  # fmt: skip
    """Score the answers to JSON Lines of world, question, answer, kind and scorer, or to a generated suite."""
    if file and (seed, questions, model) != (None, None, None):
        raise BadInput("--seed, --questions and --model are for the generated suite. Leave them out, or FILE.")
    if compare and (tier or model):
        raise BadInput("--compare asks every tier. Leave out --tier and --model.")
    if file:
        graded = partial(_of_lines, world, _read(file))
    else:
        graded = partial(_of_the_suite, seed or 0, 10 if questions is None else questions, model)
    if compare:
        tiers = ("computed", *(each.tier for each in the_models().tiers()), None)
        _print_comparison({each or "router": graded(each) for each in tiers}, as_json)
    else:
        _print_report(graded(tier), mistakes, as_json)


def _of_lines(world: "World", lines: list[dict[str, Any]], tier: str | None) -> "list[Graded]":
    from graph_service.language.evaluation import grade

    def advancing(line: Any) -> Any:
        progress.update()
        return line

    with progress_bar(tier or "Asking", total=len(lines), unit="questions") as progress:
        return grade(map(advancing, lines), partial(ask_line, world, tier=tier, store=False))


def _of_the_suite(seed: int, questions: int, model: str | None, tier: str | None) -> "list[Graded]":
    from graph_service.tasks.suite.generating import CATEGORIES

    with progress_bar(tier or "Asking", total=max(questions, 0) * len(CATEGORIES), unit="questions") as progress:
        return the_models().evaluate(seed, questions=questions, model=model, tier=tier, on_answer=progress.update)


def _read(file: Path) -> list[dict[str, Any]]:
    from graph_service.language.scorers import scorer_of

    lines = []
    try:
        with file.open("rb") as stream:
            for number, text in enumerate(lines_of(stream), 1):
                if text.strip():
                    lines.append(parsed_line(text, f"{file}, line {number}"))
                    try:
                        scorer_of(lines[-1])
                    except BadInput as error:
                        raise BadInput(f"{file}, line {number}: {error}") from error
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}.") from error
    if not lines:
        raise BadInput(f"{file} has no questions.")
    return lines


def _print_comparison(by_tier: "dict[str, list[Graded]]", as_json: bool) -> None:
    from graph_service.language.evaluation import report

    reports = {tier: report(graded) for tier, graded in by_tier.items()}
    if as_json:
        return output.print_json(reports)
    rows = (
        (
            tier,
            each.overall.accuracy,
            each.confidently_wrong,
            each.unanswered,
            output.spending(each.tokens, each.cost_usd),
            each.p50_ms,
        )
        for tier, each in reports.items()
    )
    headers = ("tier", "accuracy", "confidently wrong", "unanswered", "cost", "p50 ms")
    return output.print_table(headers, rows, if_empty="")


def _print_report(graded: "list[Graded]", mistakes: bool, as_json: bool) -> None:
    from graph_service.language import evaluation
    from graph_service.language.scorers import scorer_of

    report = evaluation.report(graded)
    wrong = [
        (each.line["question"], scorer_of(each.line)[1], each.answer.text, each.answer.confidence)
        for each in graded
        if mistakes and each.score < 1
    ]
    if as_json:
        output.print_json(asdict(report) | ({"mistakes": wrong} if mistakes else {}))
        return
    for title, tallies in (
        ("kind", [*report.by_kind, report.overall]),
        ("confidence", [*report.by_confidence, report.confident]),
        ("tier", report.by_tier),
    ):
        rows = (asdict(tally).values() for tally in tallies)
        output.print_table((title, "questions", "accuracy", "mean confidence"), map(list, rows), if_empty="")
        click.echo()
    output.say(
        f"{report.unanswered:,} unanswered; {report.confidently_wrong:,} confidently wrong; "
        f"p50 {report.p50_ms:.1f} ms, p99 {report.p99_ms:.1f} ms; {output.spending(report.tokens, report.cost_usd)}"
    )
    if wrong:
        output.print_table(("question", "expected", "given", "confidence"), wrong, if_empty="")
