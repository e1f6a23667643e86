"""Opening a user's file, with its faults as messages."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from perception.errors import UnreadableInput


def unopenable(path: Path, error: OSError) -> UnreadableInput:
    return UnreadableInput(f"{path}: cannot be read ({error.strerror or error}). Check the path and its permissions.")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """The file as UTF-8, with its line ends as they are."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield file
    except OSError as error:
        raise unopenable(path, error) from None
    except UnicodeDecodeError as error:
        raise UnreadableInput(
            f"{path}: is not UTF-8 text (byte 0x{error.object[error.start]:02x}). "
            'Save it as UTF-8; in Excel, choose "CSV UTF-8".'
        ) from None
