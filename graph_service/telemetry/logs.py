"""The log of a long-running command: all that it and its libraries say, on standard error, without secrets."""

import io
import json
import logging
import sys
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TextIO

from graph_service.settings import Settings
from graph_service.telemetry import redaction
from graph_service.telemetry.redaction import redacted
from graph_service.telemetry.tracing import trace_context

_OURS = logging.getLogger("graph_service")
_PRINTED = logging.getLogger("stderr")


def start(settings: Settings, password_file: Path) -> None:
    """A record's `extra={"fields": {...}}` become fields of its line."""
    redaction.hide_those_in_the_environment()
    as_json = settings.log_format == "json" or (settings.log_format is None and not sys.stderr.isatty())
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Lines(as_json, password_file))
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    # Below a warning, libraries log whole queries, prompts and addresses.
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
    _OURS.setLevel(level)
    _PRINTED.setLevel(logging.INFO)  # at any level, since it may be a failure
    logging.captureWarnings(True)
    threading.excepthook = _thread_died
    sys.stderr = _Printed(sys.stderr)


def fail(message: str) -> None:
    """A command's last words: an error in its log if it keeps one, and otherwise plain text."""
    if isinstance(sys.stderr, _Printed):
        _OURS.error(message)
    else:
        print(redaction.without_logins(message), file=sys.stderr)


class _Lines(logging.Formatter):
    def __init__(self, as_json: bool, password_file: Path) -> None:
        super().__init__()
        self._as_json, self._password_file = as_json, password_file

    def format(self, record: logging.LogRecord) -> str:
        # Each time, since the embedded server may have been given a password since the last.
        redaction.hide_that_in(self._password_file)
        try:
            message = record.getMessage()
        except (TypeError, ValueError):
            message = str(record.msg)
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": redacted(message),
        }
        if context := trace_context():
            _, line["trace_id"], line["span_id"], _ = context.split("-")
        for name, value in getattr(record, "fields", {}).items():
            line.setdefault(name, value if isinstance(value, int | float | None) else redacted(str(value)))
        if record.exc_info and record.exc_info[0]:
            line["exception"] = redacted(self.formatException(record.exc_info))
        if self._as_json:
            return json.dumps(line)
        text = "\n".join(filter(None, (line["message"], line.get("exception"))))
        return "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text)


class _Printed(io.TextIOBase):
    """Stands in for standard error, so that what is printed there is logged too."""

    encoding = "utf-8"

    def __init__(self, real: TextIO) -> None:
        self._real, self._thread = real, threading.local()

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError("It takes text.")  # which is how click tells
        if getattr(self._thread, "is_logging", False):
            return len(text)  # logging's own complaint that standard error is closed
        # Whole lines only, so that no secret is cut in two. A progress bar begins each state with a return.
        pending = getattr(self._thread, "pending", "") + text.replace("\r", "\n")
        whole, _, self._thread.pending = pending.rpartition("\n")
        if whole.strip():
            self._thread.is_logging = True
            try:
                _PRINTED.info(whole.strip("\n"))
            finally:
                self._thread.is_logging = False
        return len(text)

    def fileno(self) -> int:
        return self._real.fileno()


def _thread_died(failure: threading.ExceptHookArgs) -> None:
    if failure.exc_type is not SystemExit:
        _OURS.error("A thread failed.", exc_info=failure.exc_value)
