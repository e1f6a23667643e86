"""Progress of long work, on standard error or in a job's record."""

import io
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm


_listener: Callable[[str], object] | None = None


def send_to(listener: Callable[[str], object]) -> None:
    """All of this process's progress, as lines."""
    global _listener
    _listener = listener


def announce(message: str) -> None:
    if _listener:
        _listener(message)
    else:
        print(message, file=sys.stderr, flush=True)


class _Lines(io.StringIO):
    def write(self, text: str) -> int:
        if line := text.strip():
            announce(line)
        return len(text)


def progress_bar(description: str, *, total: int | None = None, unit: str = "rows") -> "tqdm[NoReturn]":
    """A bar that shows only once the work has lasted a second, and seldom when it goes to a log."""
    from tqdm import tqdm

    if _listener:
        words = "{desc}: {n:,}" + (" of {total:,}" if total else "") + " {unit}"
        return tqdm(desc=description, total=total, unit=unit, delay=1, mininterval=1, bar_format=words, file=_Lines())
    on_terminal = sys.stderr.isatty()
    return tqdm(
        desc=description, total=total, unit=f" {unit}", delay=1, mininterval=0.2 if on_terminal else 5, leave=False
    )
