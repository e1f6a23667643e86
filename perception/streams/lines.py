"""JSON Lines from a pipe."""

import os
import sys
from collections.abc import Generator
from contextlib import nullcontext
from itertools import count
from threading import Thread
from typing import IO

from perception.source import Source
from perception.streams.delivery import Delivery, deliveries
from perception.streams.inbox import MAX_MESSAGE_BYTES, Inbox

_SKIP_BYTES = 1 << 20


def json_lines(binary_stream: IO[bytes], source: Source) -> Generator[Delivery, None, None]:
    """Each line is a row, a list of rows, or a message that `source` maps. A blank line counts and holds nothing."""
    inbox = Inbox()
    Thread(target=_read, args=(binary_stream, inbox), name="json-lines", daemon=True).start()
    try:
        yield from deliveries(inbox, source)
    finally:
        inbox.close()


def _read(stream: IO[bytes], inbox: Inbox) -> None:
    try:
        # Python aborts at exit if a thread is still blocked on its own standard input, so a duplicate is read.
        is_standard_input = sys.__stdin__ is not None and stream is sys.__stdin__.buffer
        with os.fdopen(os.dup(stream.fileno()), "rb") if is_standard_input else nullcontext(stream) as lines:
            for number in count(1):
                if inbox.is_closed or (line := _next_line(lines)) == b"":
                    break
                inbox.put(f"line {number}", line)
    except Exception as error:
        inbox.close(error)
    else:
        inbox.close()


def _next_line(stream: IO[bytes]) -> bytes | None:
    """None for a line that is too long, whose rest is skipped."""
    line = stream.readline(MAX_MESSAGE_BYTES + 1)
    if len(line) <= MAX_MESSAGE_BYTES or line.endswith(b"\n"):
        return line
    while line and not line.endswith(b"\n"):
        line = stream.readline(_SKIP_BYTES)
    return None
