"""Commands that take questions in English."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from typing import IO, TYPE_CHECKING, Any

import click
import orjson

from graph_service.cli import output
from graph_service.cli.options import FILE, Command, on_world_at
from graph_service.errors import BadInput
from perception.wording import counted

if TYPE_CHECKING:
    from graph_service.language.answer import Answer, Speaker
    from graph_service.reasoning.budget import Budget
    from graph_service.world import World

_LONGEST_LINE = 100_000


def _with_a_speaker(command: Command) -> Command:
    options = (
        click.option("--speaker", metavar="X,Y[,FACING_DEG]", help="Where you stand, and which way you face."),
        click.option("--gaze", type=float, metavar="DEGREES", help="Which way you look."),
        click.option("--asker", help='Who "I" is: an id, or the name in your actions.'),
        click.option("--reply", "replies", multiple=True, help="Your reply to the question that it asked back."),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("question", required=False)
@click.option("--batch", type=click.File("rb"), help="JSON Lines of world, question and options; - is standard input.")
@click.option("--option", "options", multiple=True, help="One of the choices of a multiple-choice question.")
@click.option("--attach", "attachments", multiple=True, type=FILE, help="A table, PDF, text, image, video or camera.")
@click.option("--format", "output_format", help='The form of the answer, such as "a number, in feet" or a JSON shape.')
@click.option("--tier", type=click.Choice(["computed", "fast", "standard", "strong"]), help="Have it answer alone.")
@click.option("--agent", is_flag=True, help="Have a model measure it with code, in the sandbox.")
@click.option("--budget-tokens", type=int, help="For each question.  [default: 150,000]")
@click.option("--budget-usd", type=float, help="For each question, where the models' prices are known.  [default: 1]")
@click.option("--budget-seconds", type=float, help="For each question.  [default: 300]")
@_with_a_speaker
@on_world_at
def ask(world: "World", question: str | None, batch: IO[bytes] | None, as_json: bool, **stated: Any) -> None:
    """Answer a question about a world, or say why it cannot be told."""
    if (question is None) == (batch is None):
        raise click.UsageError("Give a QUESTION, or --batch FILE.")
    how = {"tier": stated.pop("tier"), "budget": budget_of(stated)}
    how |= {name: stated.pop(name) for name in ("attachments", "output_format", "agent")}
    if batch:
        _ask_each(world, batch, how)
    elif question is not None:
        from graph_service.tasks.brief import is_a_task

        answer = world.ask(question, **how, **_context(stated))
        if not as_json and (how["output_format"] or is_a_task(question) or "\n" in answer.text):
            _print_alone(answer)
        else:
            _print_answer(answer, as_json)


@click.command()
@click.argument("description")
@_with_a_speaker
@on_world_at
def resolve(world: "World", description: str, as_json: bool, **stated: Any) -> None:
    """Rank the things that a description may mean."""
    answer = world.resolve(description, **_context(stated))
    if as_json or not answer.evidence.candidates:
        _print_answer(answer, as_json)
        return
    rows = ((each.id, each.label, each.probability, each.reasons) for each in answer.evidence.candidates)
    output.print_table(("id", "label", "probability", "reasons"), rows, if_empty="")
    _print_caveats(answer)


@click.command()
@click.argument("question", default="")
@click.option("--max-tokens", type=int, default=1000, show_default=True, help="Violations are listed even past it.")
@on_world_at
def fact_sheet(world: "World", question: str, max_tokens: int, as_json: bool) -> None:
    """Print the fact sheet that a model would get for a question."""
    sheet = world.fact_sheet(question, max_tokens=max_tokens)
    if as_json:
        output.print_json(sheet)
    else:
        click.echo(sheet.text)


def _ask_each(world: "World", batch: IO[bytes], how: Mapping[str, Any]) -> None:
    """A bad line gets a line with an `error`, so that answers stay in step with questions."""
    from graph_service.language.answer import no_answer

    faults = []
    for number, line in enumerate(lines_of(batch), 1):
        try:
            output.print_json(ask_line(world, parsed_line(line, f"line {number}"), **how))
        except BadInput as error:
            output.print_json(asdict(no_answer("that line is not a question about a world")) | {"error": str(error)})
            faults.append(number)
    if faults:
        raise BadInput(
            f'{counted(len(faults), "line")} could not be asked, from line {faults[0]}. Each has an "error".'
        )


def lines_of(stream: IO[bytes]) -> Iterator[bytes]:
    while line := stream.readline(_LONGEST_LINE):
        rest = line
        while len(rest) == _LONGEST_LINE and not rest.endswith(b"\n"):
            rest = stream.readline(_LONGEST_LINE)
        yield line.removeprefix(b"\xef\xbb\xbf")


def parsed_line(line: bytes, where: str) -> dict[str, Any]:
    try:
        stated = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise BadInput(f"{where}: expected one JSON object of under {_LONGEST_LINE:,} bytes.") from error
    if not isinstance(stated, dict) or not isinstance(stated.get("question"), str):
        raise BadInput(f'{where}: expected an object with a "question".')
    if not isinstance(stated.get("world") or "", str) or not isinstance(stated.get("options") or [], list):
        raise BadInput(f'{where}: "world" is text, and "options" is a list.')
    return stated


def ask_line(default: "World", line: Mapping[str, Any], **how: Any) -> "Answer":
    from graph_service.scene.clock import optional_datetime

    world = type(default)(line.get("world") or default.name).at(optional_datetime(default.scene.at_us))
    options = {str(option): option for option in line.get("options") or ()}
    answer = world.ask(line["question"], options=list(options), timezone=_timezone(), **how)
    if options and isinstance(answer.answer, str):
        return replace(answer, answer=options[answer.answer])
    return answer


def _timezone() -> str | None:
    timezone: str | None = click.get_current_context().params.get("timezone")
    return timezone


def budget_of(stated: dict[str, Any]) -> "Budget":
    from graph_service.reasoning.budget import Budget

    limits = {name: stated.pop(f"budget_{name}") for name in ("tokens", "usd", "seconds")}
    return Budget(**{name: limit for name, limit in limits.items() if limit is not None})


def _context(stated: dict[str, Any]) -> dict[str, Any]:
    speaker = speaker_of(stated.pop("gaze"), stated.pop("speaker"))
    return stated | {"speaker": speaker, "timezone": _timezone()}


def speaker_of(gaze_deg: float | None, pose: str | None) -> "Speaker | None":
    from graph_service.language.answer import Speaker

    if pose is None and gaze_deg is None:
        return None
    try:
        x, y, *facing = map(float, (pose or "").split(",", 2))
    except ValueError as error:
        raise BadInput("--speaker is X,Y or X,Y,FACING_DEG, such as 2.5,4,90, and --gaze needs it.") from error
    return Speaker(x, y, facing[0] if facing else None, gaze_deg=gaze_deg)


def _print_answer(answer: "Answer", as_json: bool) -> None:
    if as_json:
        output.print_json(answer)
        return
    output.say(answer.text)
    for line in answer.evidence.measurements[:10]:
        output.say(f"  {line}")
    _print_caveats(answer)


def _print_alone(answer: "Answer") -> None:
    """Standard output holds only what was asked for, so that it can be piped."""
    for line in answer.text.splitlines():
        output.say(line)
    with redirect_stdout(sys.stderr):
        _print_caveats(answer)


def _print_caveats(answer: "Answer") -> None:
    evidence = answer.evidence
    for line in [*evidence.notes, *([f"Plan: {evidence.plan}"] if evidence.plan else [])]:
        output.say(f"  {line}")
    if answer.answer is not None:
        output.say(
            f"  Confidence {answer.confidence:.2f}, {answer.tier}, {output.spending(answer.tokens, answer.cost_usd)}"
        )
    if answer.tokens and answer.id:
        output.say(f"  Its steps: groundgraph answers {answer.id}")
    if evidence.clarification:
        output.say(f"{evidence.clarification.question} (Ask again with --reply.)")
