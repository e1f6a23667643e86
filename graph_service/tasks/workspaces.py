"""The folder in which a run works. It outlasts an interruption, so that the same command resumes."""

import hashlib
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from graph_service.errors import BadInput, Cancelled, Unavailable

_KEPT_FOR_S = 14 * 86_400


class Workspace:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.data, self.work = folder / "data", folder / "work"

    def run_id(self, inputs: str) -> str:
        """That of the interrupted run, if it had the same inputs."""
        marker, digest = self._folder / "run", hashlib.sha256(inputs.encode()).hexdigest()
        had, _, id = marker.read_text(encoding="utf-8").partition(" ") if marker.exists() else ("", "", "")
        if had != digest or not id:
            shutil.rmtree(self.work, ignore_errors=True)
            marker.write_text(f"{digest} {(id := uuid4().hex[:12])}", encoding="utf-8")
        return id


@contextmanager
def workspace(home: Path, command: str | None) -> Iterator[Workspace]:
    """`command` is what must be the same for a run to resume; with None, it cannot."""
    runs = home / "runs"
    runs.mkdir(mode=0o700, parents=True, exist_ok=True)
    _remove_abandoned(runs)
    folder = runs / hashlib.sha256(ascii(command or uuid4().hex).encode()).hexdigest()[:16]
    folder.mkdir(exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise BadInput(
            "The same run is already going on. Wait for it to end, stop it, or give another --out."
        ) from None
    with lock:
        place, may_resume = Workspace(folder), False
        folder.touch()
        shutil.rmtree(place.data, ignore_errors=True)
        try:
            yield place
        except (Cancelled, Unavailable, KeyboardInterrupt, SystemExit):
            may_resume = command is not None
            raise
        finally:
            shutil.rmtree(place.data if may_resume else folder, ignore_errors=True)


def _remove_abandoned(runs: Path) -> None:
    for folder in runs.iterdir():
        with suppress(Timeout, OSError):
            if folder.stat().st_mtime < time.time() - _KEPT_FOR_S:
                with FileLock(folder / "lock").acquire(blocking=False):
                    shutil.rmtree(folder)
