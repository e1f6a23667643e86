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


def figure(value: float) -> str:
    """To two places, or more where those would pass for a round limit: 2.996 is not 3.00, nor 0.248 a quarter."""
    usual = f"{value:.2f}"
    if not usual.endswith(("0", "25", "75")):
        return usual
    finer = (f"{value:.{places}f}" for places in range(3, 7))
    return next((each for each in finer if float(each) != float(usual)), usual)


def suggestion(word: object, known: Iterable[str]) -> str:
    """A sentence that offers the near matches of `word`, or else all the choices."""
    from difflib import get_close_matches

    choices = list(known)
    if near := get_close_matches(str(word)[:100].lower(), choices):
        return f"Did you mean {' or '.join(map(quoted, near))}?"
    return f"Choose from {listed(choices)}."
