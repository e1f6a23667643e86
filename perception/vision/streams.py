"""Live cameras, by RTSP or HTTP. Only each one's newest frame is kept, so a slow model never falls behind."""

import math
import threading
import time
from collections.abc import Callable, Generator, Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from perception.errors import UnreadableInput
from perception.vision.pictures import Picture
from perception.vision.video import US_PER_S, picture_of

if TYPE_CHECKING:
    from av import VideoFrame

SCHEMES = ("rtsp://", "rtsps://", "http://", "https://")

_OPTIONS = {"rtsp_transport": "tcp", "protocol_whitelist": "rtsp,rtsps,rtp,tcp,tls,http,https"}
_TIMEOUT_S = 10.0
_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.25, 10.0
_POLL_S = 0.02
_CLOCK_DRIFT = 0.001
_CLOCK_JUMP_S = 10.0


def without_secrets(url: str) -> str:
    """Cameras take passwords before the host, in the path and in the query, so only the host is ever shown."""
    scheme, _, rest = url.partition("://")
    return f"{scheme}://{rest.rpartition('@')[2].partition('/')[0].partition('?')[0]}"


def newest_frames(
    urls: Sequence[str], every_s: float, stop: threading.Event, tell: Callable[[str], object]
) -> Generator[dict[int, Picture], None, None]:
    """For each camera that has a new frame, its place in `urls`. One that fails at the start is a ConnectionError."""
    done = threading.Event()
    receivers = [_Receiver(url, done, tell) for url in urls]
    for receiver in receivers:
        receiver.start()
    try:
        due = time.monotonic()
        while not stop.wait(max(_POLL_S, due - time.monotonic())):
            if failures := [each.failure for each in receivers if each.failure]:
                raise ConnectionError(failures[0])
            if taken := {place: picture for place, each in enumerate(receivers) if (picture := each.take())}:
                due = time.monotonic() + every_s
                yield taken
    finally:
        done.set()
        # Python must not shut down while a thread is inside FFmpeg.
        for receiver in receivers:
            receiver.join(2 * _TIMEOUT_S)


class _Receiver(threading.Thread):
    def __init__(self, url: str, done: threading.Event, tell: Callable[[str], object]) -> None:
        super().__init__(name=without_secrets(url), daemon=True)
        try:
            is_address = url.lower().startswith(SCHEMES) and bool(urlsplit(url).hostname)
        except ValueError:
            is_address = False
        if not is_address:
            raise UnreadableInput(f"A stream's address begins with {' or '.join(SCHEMES)}, and then names a host.")
        self.failure: str | None = None
        self._url, self._done, self._tell = url, done, tell
        self._newest: tuple[VideoFrame, int] | None = None
        self._taken_us = 0
        self._wait_s = _FIRST_WAIT_S

    def take(self) -> Picture | None:
        newest = self._newest
        if newest is None or newest[1] <= self._taken_us:
            return None
        frame, self._taken_us = newest
        return picture_of(frame, self.name, self._taken_us)

    def run(self) -> None:
        import av

        while not self._done.is_set():
            try:
                self._receive()
                cause = "it ended"
            except (av.FFmpegError, OSError, IndexError) as error:
                cause = getattr(error, "strerror", None) or "it sends no video"
            if self._newest is None:
                self.failure = f"{self.name}: cannot be received ({cause}). Check the address and the password."
                return
            if self._wait_s == _FIRST_WAIT_S and not self._done.is_set():
                self._tell(f"{self.name}: lost ({cause}). Reconnecting until it is back.")
            self._done.wait(self._wait_s)
            self._wait_s = min(2 * self._wait_s, _LONGEST_WAIT_S)

    def _receive(self) -> None:
        import av

        offset_s, last_s = math.inf, 0.0
        with av.open(self._url, options=_OPTIONS, timeout=_TIMEOUT_S) as container:
            for frame in container.decode(container.streams.video[0]):
                if self._done.is_set():
                    return
                # The camera's own clock spaces the frames, and the one that was delayed least ties it to ours.
                now_s = time.time()
                taken_s = now_s if frame.time is None else frame.time
                offset_s = min(offset_s + _CLOCK_DRIFT * (now_s - last_s), now_s - taken_s)
                offset_s = offset_s if now_s - taken_s - offset_s < _CLOCK_JUMP_S else now_s - taken_s
                last_s, self._wait_s = now_s, _FIRST_WAIT_S
                self._newest = frame, round((taken_s + offset_s) * US_PER_S)
