"""Lines of numbers and JSON documents, with their faults as messages."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from perception.errors import UnreadableInput
from perception.text_file import open_text
from perception.wording import quoted

T = TypeVar("T")


def lines_of(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each line that is not blank: its number, and its words between spaces or commas."""
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if words := line.replace(",", " ").split():
                yield number, words


def numbers_of(words: Sequence[str], place: str) -> list[float]:
    numbers = []
    for word in words:
        try:
            numbers.append(float(word))
        except ValueError:
            numbers.append(math.nan)
        if not math.isfinite(numbers[-1]):
            raise UnreadableInput(f"{place}: {quoted(word)} is not a finite number. Correct it, or remove the line.")
    return numbers


def whole(number: float, what: str, place: str, least: int = 0) -> int:
    if not number.is_integer() or not least <= number < 2**64:
        raise UnreadableInput(
            f"{place}: its {what} is {number:g}. It must be a whole number, {least} or more, that fits 64 bits."
        )
    return int(number)


def shaped(shape: type[T], value: object, origin: object, kind: str) -> T:
    """`value` as `shape`, or a message with the path to its first fault."""
    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"]).lstrip(".")
        fault = "is missing" if first["type"] == "missing" else f"is {quoted(first['input'])} ({first['msg']})"
        raise UnreadableInput(
            f"{origin}: {where or 'its content'} {fault}. Correct it; or, if this is not {kind}, name its --format."
        ) from None
