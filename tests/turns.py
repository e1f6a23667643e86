"""The workers of one run share one Neo4j. A test marked `alone` waits until the others are between tests."""

from contextlib import ExitStack, contextmanager

from filelock import FileLock


@contextmanager
def turn(folder, worker, workers, *, alone):
    """Each worker holds its own lock while it runs a test. The gate keeps it from taking that back at once."""
    with ExitStack() as held:
        with FileLock(folder / "gate.lock"):
            for number in range(workers) if alone else [worker]:
                held.enter_context(FileLock(folder / f"{number}.lock"))
        yield
