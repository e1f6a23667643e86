"""The clients. They speak GraphQL, and go to the other process when one does not answer."""

import json
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, Self

import httpx

from benchmarks.soak import story
from benchmarks.soak.deployment import PATIENCE_S, Member

WRITERS, READERS = 8, 32

_OBSERVE = "mutation ($world: String!, $rows: JSON!) { observe(world: $world, rows: $rows) { observations } }"
_READ = """query ($world: String!) { world(name: $world) {
  count(label: "crate") near(id: "f", radius: 10) { entity { id } } check { violations { rule } } } }"""
_LOAD = "mutation ($world: String!, $files: [Upload!]!) { job: submitLoad(world: $world, files: $files) { id } }"
_ASK = "mutation ($world: String!, $text: String!) { job: submitQuestion(world: $world, question: $text) { id } }"
_ACTIVE = '{ jobs(states: ["queued", "running"]) { id } }'
_JOBS_AT_ONCE = 2


class Traffic:
    def __init__(self, apis: list[Member], pause_s: float) -> None:
        self._apis, self._pause_s, self._stop, self._lock = apis, pause_s, threading.Event(), threading.Lock()
        self._http = httpx.Client(timeout=PATIENCE_S, trust_env=False, limits=httpx.Limits(max_connections=None))
        self._ticks = count(1)
        self._has_given_up = False
        self.acknowledged = [0]
        self.loads: dict[str, int] = {}
        self.questions: list[str] = []
        self.questions_sent = 0
        self.tally: Counter[str] = Counter()
        self.faults: list[str] = []
        work = [partial(self._write, each) for each in range(WRITERS)]
        work += [self._submit, *(partial(self._read, each) for each in range(READERS))]
        self._threads = [threading.Thread(target=self._noting_faults, args=(each,), daemon=True) for each in work]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, raised: object, *_: object) -> None:
        self._stop.set()
        self._has_given_up = raised is not None
        deadline = time.monotonic() + PATIENCE_S * (raised is None)
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        if raised is None and any(thread.is_alive() for thread in self._threads):
            self.faults.append("A client never got its answer.")
        self._has_given_up = True

    def _write(self, writer: int) -> None:
        """A frame that is not acknowledged is sent again, as a real source would. One that is, never."""
        while not self._stop.is_set():
            tick = next(self._ticks)
            for turn in count(writer):
                if self._send("writes", turn, _OBSERVE, world=story.WORLD, rows=story.rows_of(tick)):
                    break
                if self._has_given_up:
                    return
            self.acknowledged.append(tick)

    def _read(self, reader: int) -> None:
        crates = 0
        for turn in count(reader):
            if self._stop.wait(self._pause_s):
                return
            if data := self._send("reads", turn, _READ, world=story.WORLD):
                near = sorted(each["entity"]["id"] for each in data["world"]["near"])
                if near != list(story.PEOPLE) or data["world"]["count"] < crates:
                    self.faults.append(f"After {crates} crates, a reader saw {data['world']}.")
                crates = data["world"]["count"]

    def _submit(self) -> None:
        for number in count():
            while not (active := self._send("lists", number, _ACTIVE)) or len(active["jobs"]) >= _JOBS_AT_ONCE:
                if self._stop.wait(0.2):
                    return
            if self._stop.is_set():
                return
            if number % 3 == 2:
                self.questions_sent += 1
                if data := self._send("jobs", number, _ASK, world=story.WORLD, text="How many forklifts are there?"):
                    self.questions.append(data["job"]["id"])
            else:
                file, world = (f"{number}.csv", story.table_of(number)), story.JOB_WORLDS[number % 2]
                if data := self._send("jobs", number, _LOAD, file, world=world, files=[None]):
                    self.loads[data["job"]["id"]] = number

    def _send(self, kind: str, turn: int, query: str, file: Any = None, **variables: Any) -> Any:
        """None where it was not acknowledged."""
        api = next((each for each in (self._apis[turn % 2], self._apis[1 - turn % 2]) if each.url), None)
        request, data = {"query": query, "variables": variables}, None
        form = {"operations": json.dumps(request), "map": json.dumps({"0": ["variables.files.0"]})}
        try:
            if api and (url := api.url):
                response = self._http.post(url, **({"data": form, "files": {"0": file}} if file else {"json": request}))
                data = self._data_of(response)
        except httpx.TransportError:
            pass
        with self._lock:
            self.tally[kind if data else "unanswered"] += 1
        if data:
            api.served.add(kind)
        else:
            time.sleep(0.2)
        return data

    def _data_of(self, response: httpx.Response) -> Any:
        if response.status_code in (429, 503):
            return None
        reply = response.raise_for_status().json()
        for error in reply.get("errors", ()):
            if error.get("extensions", {}).get("code") != "Unavailable":
                self.faults.append(f"An error other than Unavailable: {error}")
        return None if "errors" in reply else reply["data"]

    def _noting_faults(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception:
            self.faults.append(traceback.format_exc())
