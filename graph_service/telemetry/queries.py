"""The span and the metrics of one Cypher query."""

from time import perf_counter

from graph_service.telemetry import metrics
from graph_service.telemetry.tracing import inner_span


class ObservedQuery:
    """For a `with` block. `name` is the query's file: neither its text nor its values are recorded."""

    __slots__ = ("_name", "_span", "_started")

    def __init__(self, name: str) -> None:
        self._name = name
        self._span = inner_span(name, {"db.system.name": "neo4j", "db.query.summary": name}, kind="client")

    def __enter__(self) -> None:
        self._span.__enter__()
        self._started = perf_counter()

    def __exit__(self, *raised: object) -> None:
        metrics.QUERY_SECONDS.observe(perf_counter() - self._started, self._name)
        if raised[0]:
            metrics.QUERY_FAILURES.add(1, self._name)
        self._span.__exit__(*raised)
