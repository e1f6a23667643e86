"""Keeps channels told. Each has a thread of its own, and a place in its log of events that is kept in the graph."""

import random
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from graph_service.alerts.channels import Channel
from graph_service.alerts.logs import Event, ModelLog, WorldLog
from graph_service.alerts.messages import Digest, Messenger
from graph_service.alerts.webhooks import Webhook
from graph_service.database.connection import Database
from graph_service.errors import GroundgraphError, NotFound
from graph_service.progress import announce
from graph_service.scene.clock import US_PER_S, wall_clock_us
from graph_service.world import World

_POLL_S = 0.25
_SILENCE_POLL_S = 1.0
_FIRST_RETRY_S = 1.0
_LONGEST_RETRY_S = 120.0
_PAGE = 500
_STOP_WAIT_S = 2.0


@contextmanager
def watching(database: Database, channels: Sequence[Channel]) -> Iterator[None]:
    """A channel that is new to a world is told of what happens from now on; one that is not resumes."""
    stop = threading.Event()
    couriers = [_Courier(database, channel, stop) for channel in channels]
    for courier in couriers:
        courier.open()
    jobs = [(f'Channel "{each.channel.name}"', each.deliver, _POLL_S) for each in couriers]
    for name in {channel.world for channel in channels if channel.world is not None}:
        jobs.append((f'Watching "{name}" for silence', World(name, database).announce_silences, _SILENCE_POLL_S))
    threads = [threading.Thread(target=_repeat, args=(*job, stop), daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(_STOP_WAIT_S)


def _repeat(what: str, work: Callable[[], None], every_s: float, stop: threading.Event) -> None:
    retry_s, pause_s = _FIRST_RETRY_S, 0.0
    while not stop.wait(pause_s):
        try:
            work()
            retry_s, pause_s = _FIRST_RETRY_S, every_s
        except Exception as error:  # a thread that died would leave its channel quiet, which reads as safe
            pause_s, retry_s = retry_s * random.uniform(0.8, 1.2), min(2 * retry_s, _LONGEST_RETRY_S)
            reason = str(error) if isinstance(error, GroundgraphError) else traceback.format_exc()
            announce(f"{what}: {reason} Trying again in {pause_s:.0f} s.")


class _Courier:
    def __init__(self, database: Database, channel: Channel, stop: threading.Event) -> None:
        self.channel, self._stop, world = channel, stop, channel.world
        self._log = ModelLog(database, channel.name) if world is None else WorldLog(database, world, channel.name)

    def open(self) -> None:
        try:
            self._log.open(self._log.last_number())
        except NotFound as error:
            announce(f'Channel "{self.channel.name}": {error} Waiting for it.')

    def deliver(self) -> None:
        for delivered, sent_us in self._log.place():
            if delivered is None:
                # The world was made while we watched, so all of its events are news.
                self._log.open(0)
            elif isinstance(self.channel.sender, Webhook):
                self._post_each(self.channel.sender, delivered)
            elif abs(wall_clock_us() - sent_us) >= self.channel.sender.cool_down_s * US_PER_S:
                self._send_together(self.channel.sender, delivered)

    def _post_each(self, webhook: Webhook, delivered: int) -> None:
        passed = delivered
        for event in self._events(delivered):
            passed = event.number
            if self.channel.wants(event):
                webhook.send(self.channel.world, event)
                self._log.advance(passed)
                delivered = passed
        if passed > delivered:
            self._log.advance(passed)

    def _send_together(self, messenger: Messenger, delivered: int) -> None:
        digest, passed = Digest(), delivered
        for event in self._events(delivered):
            passed = event.number
            if self.channel.wants(event):
                digest.add(event)
        if digest.listed:
            messenger.send(self.channel.world or "models", digest)
        if passed > delivered:
            self._log.advance(passed, wall_clock_us() if digest.listed else None)

    def _events(self, after: int) -> Iterator[Event]:
        while True:
            page = self._log.after(after, _PAGE)
            for event in page:
                if self._stop.is_set():
                    return
                yield event
            if len(page) < _PAGE:
                return
            after = page[-1].number
