"""Spans that OpenTelemetry records and exports. Imported only where the OTEL_* settings ask for that."""

import logging
import os
import sys
from collections.abc import Iterator

from opentelemetry import context, trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, ConsoleSpanExporter, SpanExporter
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from graph_service import __version__
from graph_service.telemetry.tracing import Attributes, Kind, Span, exporter_names

_W3C = TraceContextTextMapPropagator()


class RecordedSpan(Span):
    def __init__(self, name: str, attributes: Attributes, kind: Kind, parent: str | None) -> None:
        remote = _W3C.extract({"traceparent": parent}, context.get_current()) if parent else None
        self._span = _TRACER.start_span(name, remote, trace.SpanKind[kind.upper()], _stated(attributes))

    def set(self, attributes: Attributes) -> None:
        self._span.set_attributes(_stated(attributes))

    def fail(self, error_type: str) -> None:
        self._span.set_attribute("error.type", error_type)
        self._span.set_status(trace.StatusCode.ERROR)

    def __enter__(self) -> Span:
        self._token = context.attach(trace.set_span_in_context(self._span))
        return self

    def __exit__(self, *raised: object) -> None:
        # Only the kind: a message may repeat a query's values, a prompt or a key. click exits by raising.
        if isinstance(raised[1], Exception) and not hasattr(raised[1], "exit_code"):
            self.fail(type(raised[1]).__name__)
        context.detach(self._token)
        self._span.end()


def is_within_a_span() -> bool:
    return trace.get_current_span().is_recording()


def flush() -> None:
    if isinstance(provider := trace.get_tracer_provider(), TracerProvider):
        provider.force_flush()


def traceparent() -> str | None:
    carrier: dict[str, str] = {}
    _W3C.inject(carrier)
    return carrier.get("traceparent")


def _stated(attributes: Attributes) -> dict[str, str | int | float | bool]:
    return {key: value for key, value in attributes.items() if value is not None}


def _exporters() -> Iterator[SpanExporter]:
    for name in exporter_names():
        if name == "otlp":
            from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

            if "grpc" in (os.environ.get(f"OTEL_EXPORTER_OTLP_{each}PROTOCOL") for each in ("", "TRACES_")):
                logging.getLogger(__name__).warning("Traces go as http/protobuf, not grpc. Name port 4318 or its like.")
            yield OTLPSpanExporter()
        elif name == "console":
            yield ConsoleSpanExporter(out=sys.stderr, formatter=lambda span: span.to_json(indent=None) + "\n")
        else:
            logging.getLogger(__name__).warning('OTEL_TRACES_EXPORTER may be otlp, console or none, not "%s".', name)


def _provider() -> trace.TracerProvider:
    """An application that imports Groundgraph may have set up its own."""
    if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")  # dozens of spans about its own queues
        resource = Resource.create({"service.version": __version__})
        if str(resource.attributes["service.name"]).startswith("unknown_service"):
            resource = resource.merge(Resource({"service.name": "groundgraph"}))
        provider = TracerProvider(resource=resource)
        for exporter in _exporters():
            provider.add_span_processor(BatchSpanProcessor(exporter))
        trace.set_tracer_provider(provider)
    return trace.get_tracer_provider()


_TRACER = _provider().get_tracer("groundgraph", __version__)
