import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


@dataclass
class Received:
    name: str
    trace: str
    id: str
    parent: str
    attributes: dict


class Collector(ThreadingHTTPServer):
    """An OTLP/HTTP receiver."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.bodies, self.spans = [], []
        self.variables = {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{self.server_port}"}
        self.variables |= {"NO_PROXY": "127.0.0.1", "OTEL_EXPORTER_OTLP_TIMEOUT": "120"}

    def paths(self, trace):
        """Each span of the trace as its names from the top down, beginning with the id of the caller's span."""
        spans = {span.id: span for span in self.spans if span.trace == trace}

        def path(id):
            return (*path(spans[id].parent), spans[id].name) if id in spans else (id,)

        return {path(id): span.attributes for id, span in spans.items()}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.bodies.append(body)
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
            for span in (span for scope in resource.scope_spans for span in scope.spans):
                values = {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes}
                ids = span.trace_id.hex(), span.span_id.hex(), span.parent_span_id.hex()
                self.server.spans.append(Received(span.name, *ids, values))
        self.send_response(200 if self.path == "/v1/traces" else 404)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
