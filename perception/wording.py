"""How messages count things, quote what the user wrote, and suggest what they meant."""

from collections.abc import Iterable

_MAX_QUOTED_CHARACTERS = 60


def quoted(value: object) -> str:
    """`value` in double quotes, short and safe to print whatever it holds."""
    try:
        text = str(value)
    except (ValueError, RecursionError):
        text = "..."
    if len(text) > _MAX_QUOTED_CHARACTERS:
        text = text[:_MAX_QUOTED_CHARACTERS] + "..."
    return '"' + "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text) + '"'


def listed(values: Iterable[object], most: int = 25) -> str:
    names = [quoted(value) for value in values]
    return ", ".join(names[:most]) + (", ..." if len(names) > most else "")


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def suggestion(word: object, known: Iterable[str]) -> str:
    """A sentence that offers the near matches of `word`, or else all the choices."""
    from difflib import get_close_matches

    choices = list(known)
    if near := get_close_matches(str(word)[:100].lower(), choices):
        return f"Did you mean {' or '.join(map(quoted, near))}?"
    return f"Choose from {listed(choices)}."
