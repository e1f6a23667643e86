"""Prints results: tables for people, and one JSON value for programs."""

import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import click
import orjson


def as_json(value: object) -> bytes:
    return orjson.dumps(value, default=_plain)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(as_json(value) + b"\n")
    sys.stdout.buffer.flush()


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, if_empty: str) -> None:
    from tabulate import tabulate

    cells = [[_cell(value) for value in row] for row in rows]
    click.echo(tabulate(cells, list(map(printable, headers)), disable_numparse=True) if cells else if_empty)


def say(message: str) -> None:
    click.echo(printable(message))


def note(message: str) -> None:
    click.echo(printable(message), err=True)


def report(result: object, message: str, as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        say(message)


def printable(text: str) -> str:
    """A label must not be able to move the cursor or colour the terminal."""
    return text if text.isprintable() else "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def spending(tokens: int, cost_usd: float | None) -> str:
    return counted(tokens, "token") + (f", ${cost_usd:.4f}" if cost_usd else "")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    if isinstance(value, dict):
        return printable(as_json(value).decode())
    return "" if value is None else printable(str(value))


def _plain(value: Any) -> object:
    if hasattr(value, "_asdict"):
        return value._asdict()
    return list(value) if isinstance(value, tuple) else str(value)
