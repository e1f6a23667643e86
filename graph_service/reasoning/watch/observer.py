"""Takes down what the models of one question or job did."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from graph_service.database.connection import Database, Transaction
from graph_service.errors import Unavailable
from graph_service.reasoning.watch import canaries, figures
from graph_service.reasoning.watch.measures import Measure, Sample, is_a_deviation
from graph_service.telemetry import metrics

_LARGEST = 1e12
"""A model may state any number, and one that is not finite would spoil the stored total for good."""


class Observer:
    def __init__(self, database: Database | None) -> None:
        """With no database, nothing is kept."""
        self._database = database
        self._samples: list[Sample] = []
        self._results: list[tuple[canaries.Canary, canaries.Result]] = []
        self._holds = 0

    def note(self, model: str, measure: Measure, value: float) -> None:
        self._samples.append(Sample(model, measure, float(value) if value <= _LARGEST else _LARGEST))
        self._write()

    def score(self, canary: canaries.Canary, result: canaries.Result) -> None:
        self._results.append((canary, result))
        self._write()

    @contextmanager
    def together(self) -> Iterator[None]:
        """All that is noted meanwhile is written at the end, in one transaction."""
        self._holds += 1
        try:
            yield
        finally:
            self._holds -= 1
            self._write()

    def _write(self) -> None:
        if self._holds or not (self._samples or self._results):
            return
        samples, results, self._samples, self._results = self._samples, self._results, [], []
        if self._database is None:
            return

        def change(transaction: Transaction) -> None:
            transaction.run("models/lock")
            figures.add_samples(transaction, samples)
            for canary, result in results:
                canaries.score(transaction, canary.number, result)

        for model, measure, value in samples:
            metrics.MODEL_SAMPLES.add(1, model, measure)
            (metrics.MODEL_DEVIATION if is_a_deviation(measure) else metrics.MODEL_FAULTS).add(value, model, measure)
        for canary, result in results:
            metrics.CANARY_RESULTS.add(1, canary.tier, canary.model, result)
        try:
            self._database.write(change)
        except Unavailable as error:
            # An answer that was paid for is worth more than its statistics.
            logging.getLogger(__name__).warning("%d figures on models were not stored. %s", len(samples), error)
