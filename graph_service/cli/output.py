"""Prints results: tables for people, and one JSON value for programs."""

import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any
from unicodedata import combining, east_asian_width

import click
import orjson

from perception.wording import counted


def as_json(value: object) -> bytes:
    return orjson.dumps(value, default=_plain)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(as_json(value) + b"\n")
    sys.stdout.buffer.flush()


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, if_empty: str) -> None:
    # By hand, since importing tabulate takes a tenth of a command's time.
    cells = [[_cell(value).strip() for value in row] for row in rows]
    if not cells:
        click.echo(if_empty)
        return
    titles = list(map(printable, headers))
    widths = [max(_width(title) + 2, *map(_width, column)) for title, *column in zip(titles, *cells, strict=True)]
    lines = (
        "  ".join(text + " " * (width - _width(text)) for text, width in zip(row, widths, strict=True)).rstrip()
        for row in (titles, ["-" * width for width in widths], *cells)
    )
    click.echo("\n".join(lines))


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


def _width(text: str) -> int:
    """In a terminal's columns."""
    if text.isascii():
        return len(text)
    return sum(0 if combining(each) else 2 if east_asian_width(each) in "WF" else 1 for each in text)


def _plain(value: Any) -> object:
    if hasattr(value, "_asdict"):
        return value._asdict()
    return list(value) if isinstance(value, tuple) else str(value)
