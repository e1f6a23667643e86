"""The command that shows stored answers."""

from typing import TYPE_CHECKING

import click

from graph_service.cli import output
from graph_service.cli.options import on_world

if TYPE_CHECKING:
    from graph_service.reasoning.journal import StoredAnswer
    from graph_service.world import World


@click.command()
@click.argument("id", required=False)
@click.option("--entity", help="Only answers that used this entity.")
@click.option("--limit", type=click.IntRange(0), default=20, show_default=True, help="The most to list.")
@on_world
def answers(world: "World", id: str | None, entity: str | None, limit: int, as_json: bool) -> None:
    """List the newest answers, or show how one was reached."""
    if id is not None:
        stored = world.answer(id)
        return output.print_json(stored) if as_json else _print_steps(stored)
    found = world.answers(entity=entity, limit=limit)
    if as_json:
        return output.print_json(found)
    rows = (
        (
            each.id,
            each.asked.replace(microsecond=0),
            each.question[:60],
            each.answer.text[:60],
            each.answer.confidence,
            each.answer.tier,
            each.answer.tokens,
        )
        for each in found
    )
    headers = ("id", "asked", "question", "answer", "confidence", "tier", "tokens")
    return output.print_table(headers, rows, if_empty="Nothing has been asked.")


def _print_steps(stored: "StoredAnswer") -> None:
    answer = stored.answer
    output.say(stored.question)
    for number, step in enumerate(stored.steps, 1):
        spent = f", {output.spending(step.tokens, step.cost_usd)}, {step.seconds:.1f} s" * bool(step.tokens)
        output.say(f"{number}. {step.purpose} ({step.model or step.tier}{spent})")
        for mark, text in ((">", step.input), ("<", step.output), ("!", step.error or "")):
            for line in text.splitlines():
                output.say(f"   {mark} {line}")
    for line in filter(None, (answer.evidence.plan and f"Plan: {answer.evidence.plan}", answer.text)):
        output.say(line)
    output.say(f"Confidence {answer.confidence:.2f}, {answer.tier}, {output.spending(answer.tokens, answer.cost_usd)}")
