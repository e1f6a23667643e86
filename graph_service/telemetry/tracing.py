"""Spans. They hold names, counts and the kinds of errors, and nothing that a user wrote or loaded."""

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import cache
from types import ModuleType
from typing import Literal, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

Attributes = Mapping[str, str | int | float | bool | None]
"""One that is None is left out."""
Kind = Literal["internal", "server", "client", "consumer"]


class Span(AbstractContextManager["Span", None]):
    """As it is while tracing is off: it does nothing."""

    def set(self, attributes: Attributes) -> None:
        pass

    def fail(self, error_type: str) -> None:
        """For a failure that is not raised."""

    def __exit__(self, *_: object) -> None:
        pass


_UNRECORDED = Span()


def span(
    name: str, attributes: Attributes | None = None, *, kind: Kind = "internal", parent: str | None = None
) -> Span:
    """For a `with` block. `parent` is a W3C traceparent, as `trace_context` gives; a malformed one is ignored."""
    recording = _recording()
    return recording.RecordedSpan(name, attributes or {}, kind, parent) if recording else _UNRECORDED


def tool_span(tool: str, *, parent: str | None = None) -> Span:
    attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool}
    return span(f"execute_tool {tool}", attributes, parent=parent)


def inner_span(name: str, attributes: Attributes, *, kind: Kind) -> Span:
    """Recorded only within another span, so that polling in the background makes no traces."""
    recording = _recording()
    return span(name, attributes, kind=kind) if recording and recording.is_within_a_span() else _UNRECORDED


def trace_context() -> str | None:
    """The current span as a W3C traceparent. None outside a span, and while tracing is off."""
    recording = _recording()
    return recording.traceparent() if recording else None


def carried(work: Callable[P, T]) -> Callable[P, T]:
    """`work`, bound to the current span, for any number of other threads."""
    if not _recording():
        return work
    context = copy_context()
    return lambda *arguments, **options: context.copy().run(work, *arguments, **options)


def flush() -> None:
    if recording := _recording():
        recording.flush()


def is_on() -> bool:
    return _recording() is not None


def exporter_names() -> list[str]:
    """Those that the standard settings ask for. Unlike the standard, no setting at all means none."""
    if os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return []
    has_endpoint = os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    names = os.environ.get("OTEL_TRACES_EXPORTER") or ("otlp" if has_endpoint else "none")
    return [name for name in names.lower().replace(",", " ").split() if name != "none"]


@cache
def _recording() -> ModuleType | None:
    if not exporter_names():
        return None
    # Importing it sets the SDK up, and Python's import lock lets only one thread do so.
    from graph_service.telemetry import recording

    return recording
