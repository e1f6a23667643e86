"""Every Prometheus metric. They count nothing until `start`, so a short command pays nothing for them."""

import threading
from typing import Any

from graph_service.errors import Unavailable

MOST_SERIES = 500
"""Of one metric. Labels come from short fixed lists; should one not, further values are counted as "other"."""

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 300)
_DECLARED: list["_Metric"] = []
_LOCK = threading.Lock()


class _Metric:
    def __init__(self, name: str, description: str, *labels: str) -> None:
        self.name, self.description, self.labels = f"groundgraph_{name}", description, labels
        self.family: Any = None
        self._series: dict[tuple[str, ...], Any] = {}
        _DECLARED.append(self)

    def _of(self, values: tuple[str, ...]) -> Any:
        if values not in self._series:
            if len(self._series) >= MOST_SERIES:
                values = ("other",) * len(values)
            self._series[values] = self.family.labels(*values) if values else self.family
        return self._series[values]


class Counter(_Metric):
    def add(self, amount: float, *label_values: str) -> None:
        if self.family is not None:
            self._of(label_values).inc(amount)


class Durations(_Metric):
    def observe(self, seconds: float, *label_values: str) -> None:
        if self.family is not None:
            self._of(label_values).observe(seconds)


class Gauge(_Metric):
    def set(self, value: float, *label_values: str) -> None:
        if self.family is not None:
            self._of(label_values).set(value)


REQUESTS = Counter("requests_total", "HTTP requests and WebSocket connections.", "route", "method", "status")
REQUEST_SECONDS = Durations("request_seconds", "Time to the end of an HTTP response.", "route")
OPERATIONS = Counter("graphql_operations_total", "GraphQL queries and mutations.", "outcome")
QUERY_SECONDS = Durations("query_seconds", "Time of a Cypher query, by its file in cypher/.", "query")
QUERY_FAILURES = Counter("query_failures_total", "Cypher queries that failed, even if a retry then worked.", "query")
FRAMES = Counter("frames_total", "Live frames that were committed.")
OBSERVATIONS = Counter("observations_total", "Rows of live frames and of loads.", "input")
INCIDENTS = Counter("incidents_total", "Incidents that live frames opened.")
ANSWERS = Counter("answers_total", "Answers to questions.", "tier")
MODEL_CALLS = Counter("model_calls_total", "Calls to language models.", "tier", "model", "outcome")
MODEL_SECONDS = Durations("model_call_seconds", "Time of a call to a language model.", "tier", "model")
MODEL_TOKENS = Counter("model_tokens_total", "Tokens, as the provider counts them.", "tier", "model", "direction")
MODEL_COST = Counter("model_cost_usd_total", "Dollars, for models with a known price.", "tier", "model")
MODEL_SAMPLES = Counter("model_samples_total", "Times that a model was watched for something.", "model", "measure")
MODEL_FAULTS = Counter("model_faults_total", "Of those, the times that it happened.", "model", "measure")
MODEL_DEVIATION = Counter("model_deviation_total", "Sum of the deviations, in metres or pixels.", "model", "measure")
CANARY_RESULTS = Counter("canary_results_total", "Questions that a canary read.", "tier", "model", "result")

JOBS = Gauge("jobs", "Jobs in the job store, which every process of one service shares.", "kind", "state")
WORKERS = Gauge("workers", "Workers that are alive.")


def start() -> None:
    import prometheus_client

    with _LOCK:
        prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]
        for metric in _DECLARED:
            declared = metric.name, metric.description, metric.labels
            if metric.family is None and isinstance(metric, Counter):
                metric.family = prometheus_client.Counter(*declared)
            elif metric.family is None and isinstance(metric, Gauge):
                metric.family = prometheus_client.Gauge(*declared)
            elif metric.family is None:
                metric.family = prometheus_client.Histogram(*declared, buckets=_SECONDS)


def is_started() -> bool:
    return REQUESTS.family is not None


def serve(port: int) -> None:
    """For a command that has no web service. Only on loopback, since it asks for no token."""
    import prometheus_client

    start()
    try:
        prometheus_client.start_http_server(port, "127.0.0.1")
    except OSError as error:
        raise Unavailable(
            f"Cannot serve metrics on port {port} ({error.strerror}). Set another GROUNDGRAPH_METRICS_PORT."
        ) from error


def counted() -> list[tuple[str, list[str], float]]:
    """The counters so far, for a process that will end before anyone could scrape it. Durations are left out."""
    return [
        (metric.name, [sample.labels[label] for label in metric.labels], sample.value)
        for metric in _DECLARED
        if isinstance(metric, Counter) and metric.family is not None
        for family in metric.family.collect()
        for sample in family.samples
        if sample.value
    ]


def add_counted(counts: list[tuple[str, list[str], float]]) -> None:
    counters = {metric.name: metric for metric in _DECLARED if isinstance(metric, Counter)}
    for name, label_values, amount in counts:
        counters[name].add(amount, *label_values)


def exposition() -> bytes:
    """In Prometheus's text format, with the process's own memory, processor time and open files."""
    import prometheus_client

    return prometheus_client.generate_latest()
