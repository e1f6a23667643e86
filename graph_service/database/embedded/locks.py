"""Turn-taking between commands. The system frees a lock when its holder dies, so none goes stale."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from graph_service.progress import announce


@contextmanager
def exclusively(lock_file: Path, activity: str) -> Iterator[None]:
    lock = FileLock(lock_file)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        announce(f"Waiting for another command that is {activity}...")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
