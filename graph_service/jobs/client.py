"""`Jobs`: the Python API for durable jobs, and the one way in for the doors."""

import inspect
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from graph_service import telemetry
from graph_service.arguments import File
from graph_service.competitions import Competitions
from graph_service.database.connection import Database
from graph_service.errors import BadInput, NotFound
from graph_service.job_store import exists, open_store
from graph_service.job_store.job import ACTIVE, STATES, Job, Kind, Line, Scope, State
from graph_service.jobs.orders import new_id, packed
from graph_service.scene.world_record import check_name
from graph_service.settings import Settings
from graph_service.world import World
from mle.protocols import Options
from perception.formats.reading import FormatOptions

if TYPE_CHECKING:
    from graph_service.job_store.store import Store

RETRIES = 6
MAX_LISTED = 1000
POLL_S = 0.1

_ID = re.compile(r"[0-9a-f]{19}")
_NOT_FOR_JOBS = {
    "self", "formats", "inputs", "out", "dry_run", "preview", "stop", "cancelled", "on_step", "on_progress",
    "only_these_files", "uploaded", "run", "answer_id",
}  # fmt: skip


class Submitter(Protocol):
    """A remote caller."""

    @property
    def id(self) -> str: ...
    @property
    def worlds(self) -> tuple[str, ...] | None: ...
    def require_write(self) -> None: ...
    def require_world(self, world: str) -> None: ...
    def require_every_world(self, what: str) -> None: ...


class Jobs:
    """A job is durable once it is returned. It has copies of its files, and needs a worker, such as `serve` has.

    With a `caller`, only that one's worlds are within reach, and text is never taken for a path.
    """

    def __init__(self, settings: Settings | Database | None = None, caller: Submitter | None = None) -> None:
        self._settings = (
            settings.settings if isinstance(settings, Database) else settings or Settings.from_environment()
        )
        self._caller = caller
        self._scope = Scope(caller.id, caller.worlds) if caller and caller.worlds is not None else None

    @property
    def _store(self) -> "Store":
        return open_store(self._settings)

    def load(self, *files: File, world: str = "default", retries: int = RETRIES, **options: Any) -> Job:
        """`options` are those of `World.load`."""
        _check_names(options, World.load, *FormatOptions.__annotations__)
        return self.submit("load", world, _named(files), {"files": files, **options}, retries=retries)

    def perceive(self, *files: File, world: str = "default", retries: int = RETRIES, **options: Any) -> Job:
        """`options` are those of `World.perceive`."""
        _check_names(options, World.perceive)
        return self.submit("perceive", world, _named(files), {"files": files, **options}, retries=retries)

    def ask(self, question: str, *, world: str = "default", retries: int = RETRIES, **options: Any) -> Job:
        """`options` are those of `World.ask`, and `at`."""
        _check_names(options, World.ask, "at")
        return self.submit("ask", world, question, {"question": question, **options}, retries=retries)

    def compete(self, *files: File, retries: int = RETRIES, **options: Any) -> Job:
        """One folder or archive, or loose files. `options` are those of `Competitions.run`."""
        _check_names(options, Competitions.run, *(each.name for each in fields(Options)))
        return self.submit("compete", None, _named(files), {"files": files, **options}, retries=retries)

    def get(self, id: str) -> Job:
        job = self._store.get(id, self._scope) if _ID.fullmatch(id) and exists(self._settings) else None
        if job is None:
            raise NotFound(f'Unknown job "{id[:100]}". `groundgraph jobs list` shows those that are kept.')
        return job

    def newest(
        self, *, world: str | None = None, states: Sequence[str] = (), before: str | None = None, limit: int = 50,
        context: str | None = None, only_tasks: bool = False,
    ) -> list[Job]:  # fmt: skip
        """`before` is a job's id. `context` and `only_tasks` choose among A2A tasks."""
        for state in states:
            if state not in STATES:
                raise NotFound.among("state", state, STATES)
        if not 0 <= limit <= MAX_LISTED or not (before is None or _ID.fullmatch(before)):
            raise BadInput(f"The limit is 0 to {MAX_LISTED:,}, and `before` is a job's id.")
        if world is not None:
            check_name(world)
        if not exists(self._settings):
            return []
        return self._store.newest(
            self._scope, world=world, states=states, before=before, limit=limit, context=context, only_tasks=only_tasks
        )

    def news(self, id: str, after: int = 0) -> tuple[Job, list[Line]]:
        """The job, and its lines of progress that follow the one with that number. The newest 200 are kept."""
        return self.get(id), self._store.lines(id, after)

    def watch(self, id: str) -> Iterator[str]:
        """Its lines of progress, until it ends or asks something back."""
        after = 0
        while True:
            job, lines = self.news(id, after)
            yield from (line.text for line in lines)
            if job.state not in ACTIVE:
                return
            after = lines[-1].number if lines else after
            time.sleep(POLL_S)

    def wait(self, id: str) -> Job:
        for _ in self.watch(id):
            pass
        return self.get(id)

    def cancel(self, id: str) -> Job:
        """Returns once its processes are gone. One that has already ended stays as it is."""
        self._own(id)
        self._store.cancel(id)
        return self.get(id)

    def read_file(self, id: str, name: str) -> bytes:
        job, stored = self.get(id), self._store.stored(id)
        if name not in job.files or stored is None:
            raise NotFound.among(f"file of job {id}", name, job.files)
        return self._store.files.read(id, stored.turn, name)

    def save_files(self, id: str, folder: File) -> list[Path]:
        """Those that it made."""
        job, stored = self.get(id), self._store.stored(id)
        return self._store.files.save(id, stored.turn, Path(folder)) if job.files and stored else []

    def has_worker_for(self, kind: Kind) -> bool:
        return any(kind in kinds for kinds in self._store.living_workers().values())

    def submit(
        self, kind: Kind, world: str | None, title: str, options: Mapping[str, Any], *, retries: int = RETRIES,
        state: State = "queued", **stored: Any,
    ) -> Job:  # fmt: skip
        """For a door that keeps more with a job, or whose job begins by asking something back."""
        if not 0 <= retries <= 100:
            raise BadInput("A job may be tried again 0 to 100 times.")
        if self._caller and kind != "ask":
            self._caller.require_write()
        if self._caller and kind == "compete":
            self._caller.require_every_world("A competition")
        self._check_world(world)
        id = new_id()
        orders, files = self._orders(kind, options)
        self._store.add(
            id, files, kind=kind, world=world, title=title[:200], orders=orders, state=state, retries=retries,
            submitter=self._caller.id if self._caller else "owner", trace=telemetry.trace_context(), **stored,
        )  # fmt: skip
        return self.get(id)

    def reply(
        self, id: str, text: str, attachments: Sequence[File] = (), *, is_the_world: bool = False, **stored: Any
    ) -> Job:
        """Lets a question go on that has asked something back."""
        job, waiting = self._own(id), self._store.stored(id)
        if waiting is None or waiting.state != "waiting":
            raise BadInput(f"Job {id} is not waiting for a reply.")
        world, options = text if is_the_world else job.world, waiting.orders["options"]
        self._check_world(world)
        replies = [*options.get("replies", ()), *([] if is_the_world else [text])]
        orders, files = self._orders(job.kind, options | {"replies": replies, "attachments": attachments})
        # Apart from the earlier files, whose names they may share.
        apart = {f"{new_id()}/{name}": path for name, path in files.items()}
        orders["places"] = {"attachments": [*waiting.orders["places"].get("attachments", ()), *apart]}
        self._store.resume(waiting, apart, world=world, orders=orders, trace=telemetry.trace_context(), **stored)
        return self.get(id)

    def _orders(self, kind: Kind, options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Path]]:
        stated = {**options, "answer_id": new_id()} if kind == "ask" else options
        orders, files = packed(stated, is_remote=self._caller is not None)
        return orders | {"worlds": self._caller and self._caller.worlds}, files

    def _check_world(self, world: str | None) -> None:
        if world is not None:
            check_name(world)
            if self._caller:
                self._caller.require_world(world)

    def _own(self, id: str) -> Job:
        """A caller who only reads may change no job but their own questions."""
        job = self.get(id)
        if self._caller and (job.submitter != self._caller.id or job.kind != "ask"):
            self._caller.require_write()
        return job


def _named(files: Sequence[File]) -> str:
    if not files:
        raise BadInput("Give at least one file.")
    return ", ".join(Path(each).name for each in files[:20])


def _check_names(options: Mapping[str, Any], call: Callable[..., object], *more: str) -> None:
    """Now, and not when a worker gets to it."""
    named = inspect.signature(call).parameters.values()
    known = {*(each.name for each in named if each.kind is each.KEYWORD_ONLY), *more} - _NOT_FOR_JOBS
    for name in options:
        if name not in known:
            raise NotFound.among("option of a job", name, known)
