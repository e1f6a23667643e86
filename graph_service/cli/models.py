"""The commands that watch language models and run canaries."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from graph_service.cli import output
from graph_service.cli.options import json_option, the_models
from perception.wording import counted

if TYPE_CHECKING:
    from graph_service.reasoning.watch.canaries import Canary

_tier_argument = click.argument("tier", type=click.Choice(["fast", "standard", "strong"]))


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def models(context: click.Context, as_json: bool) -> None:
    """Show who serves each tier, and each model's failures and deviations."""
    if context.invoked_subcommand:
        return None
    tiers, figures = the_models().tiers(), the_models().figures()
    serving = [{"tier": each.tier, "model": each.model, "canary": each.canary and each.canary.model} for each in tiers]
    if as_json:
        return output.print_json({"tiers": serving, "figures": figures})
    output.print_table(
        ("tier", "model", "canary"), (list(each.values()) for each in serving), if_empty="No model is set."
    )
    click.echo()
    rows = (
        (
            each.model,
            each.measure,
            each.samples,
            each.mean,
            each.level,
            each.worst,
            each.limit,
            "PAST" * each.past_limit,
        )
        for each in figures
    )
    headers = ("model", "measure", "samples", "mean", "lately", "worst", "limit", "")
    return output.print_table(headers, rows, if_empty="No model has been called.")


@models.command()
@click.argument("measure")
@click.argument("value", type=float)
@json_option
def limit(measure: str, value: float, as_json: bool) -> None:
    """Set the level of MEASURE past which an alert is raised, for every model."""
    the_models().set_limit(measure, value)
    output.report(the_models().limits(), f"The limit on {measure} is {value:g}.", as_json)


@models.command()
@click.argument("model")
@json_option
def reset(model: str, as_json: bool) -> None:
    """Forget the figures of MODEL."""
    the_models().reset(model)
    output.report({"model": model}, f"The figures of {model} are forgotten.", as_json)


@models.command()
@click.option("--after", type=click.IntRange(0, 2**62), default=0, help="Only those after the one with this number.")
@json_option
def events(after: int, as_json: bool) -> None:
    """List the alerts and rollbacks, oldest first."""
    found = the_models().events(after, limit=2**62)
    if as_json:
        return output.print_json(found)
    rows = ((each.number, each.time, each.kind, each.summary) for each in found)
    return output.print_table(("number", "time", "kind", "summary"), rows, if_empty="No events.")


@click.group()
def canary() -> None:
    """Try a model on a share of a tier's questions. It is rolled back by itself if it is worse."""


@canary.command()
@_tier_argument
@click.argument("model")
@click.option("--share", type=float, default=0.5, show_default=True, help="Of the questions that reach the tier.")
@json_option
def start(tier: str, model: str, share: float, as_json: bool) -> None:
    """Make MODEL, a litellm name, the canary of TIER."""
    started = the_models().start_canary(tier, model, share)
    message = f"{model} reads {100 * share:g}% of the {tier} tier's questions, beside {started.incumbent}."
    output.report(_described(started), message, as_json)


@canary.command()
@json_option
def status(as_json: bool) -> None:
    """List the canaries, newest first, and how each has done."""
    described = [_described(each) for each in the_models().canaries()]
    if as_json:
        return output.print_json(described)
    columns = ("tier", "model", "incumbent", "state", "share", "compared", "wins", "losses", "unsettled", "reason")
    rows = ([each[column] for column in columns] for each in described)
    return output.print_table(columns, rows, if_empty="No canary has been started.")


@canary.command()
@_tier_argument
@json_option
def stop(tier: str, as_json: bool) -> None:
    """End the canary of TIER. With none running, take back its last promotion."""
    stopped = the_models().stop_canary(tier)
    output.report(
        _described(stopped), f"{stopped.model} is stopped. {stopped.incumbent} serves the {tier} tier.", as_json
    )


@canary.command()
@_tier_argument
@json_option
def promote(tier: str, as_json: bool) -> None:
    """Make the canary of TIER its model, in every process."""
    promoted = the_models().promote_canary(tier)
    message = (
        f"{promoted.model} now serves the {tier} tier. In {counted(promoted.compared, 'question')} "
        f"it did better than {promoted.incumbent} on {promoted.wins}, and worse on {promoted.losses}."
    )
    output.report(_described(promoted), message, as_json)


def _described(canary: "Canary") -> dict[str, Any]:
    return asdict(canary) | {"compared": canary.compared}
