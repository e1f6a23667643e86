"""Progress of long work, on standard error."""

import sys
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm


def announce(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def progress_bar(description: str, *, total: int | None = None, unit: str = "rows") -> "tqdm[NoReturn]":
    """A bar that shows only once the work has lasted a second, and seldom when it goes to a log."""
    from tqdm import tqdm

    on_terminal = sys.stderr.isatty()
    return tqdm(
        desc=description, total=total, unit=f" {unit}", delay=1, mininterval=0.2 if on_terminal else 5, leave=False
    )
