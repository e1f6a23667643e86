"""Frames of a video file, each with the time at which it was taken."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from perception.errors import UnreadableInput
from perception.times import parse_time
from perception.vision.pictures import MAX_PIXELS, Picture, refuse_size

if TYPE_CHECKING:
    from av import VideoFrame
    from av.container import InputContainer

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts", ".mpg", ".mpeg", ".flv", ".wmv", ".ogv", ".3gp"}
)
US_PER_S = 1_000_000

# FFmpeg goes by content, and would follow a playlist that is named .mp4 to other files and hosts.
_ONLY_RECORDINGS = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg", "protocol_whitelist": "none"}
_CLOCK_WAS_SET_US = 946_771_200 * US_PER_S
"""A recorder with no clock writes 1904, 1970 or the first day of 2000."""


class Recording(NamedTuple):
    path: Path
    start_us: int
    seconds: float
    is_dated: bool
    """False where the start is worked out from when the file was last written."""


def probe(path: Path) -> Recording:
    with _opened(path) as container:
        seconds = (container.duration or 0) / US_PER_S
        with suppress(UnreadableInput):
            stated = {key.lower(): value for key, value in container.metadata.items()}.get("creation_time", "")
            if (start_us := parse_time(stated, "UTC")) > _CLOCK_WAS_SET_US:
                return Recording(path, start_us, seconds, True)
        return Recording(path, path.stat().st_mtime_ns // 1000 - round(seconds * US_PER_S), seconds, False)


def frames(recording: Recording, every_s: float) -> Iterator[Picture]:
    """The first frame of each step of the clock, so that cameras which began apart are sampled together."""
    first_s, last_step = None, None
    with _opened(recording.path) as container:
        for frame in container.decode(video=0):
            if frame.time is None:
                continue
            first_s = frame.time if first_s is None else first_s
            time_us = recording.start_us + round((frame.time - first_s) * US_PER_S)
            if last_step is None or step_of(time_us, every_s) > last_step:
                last_step = step_of(time_us, every_s)
                yield picture_of(frame, f"{recording.path} at {frame.time - first_s:.2f} s", time_us)
    if first_s is None:
        raise UnreadableInput(f"{recording.path}: has no frame with a time. Convert it to MP4.")


def step_of(time_us: int, every_s: float) -> int:
    return time_us // max(1, round(every_s * US_PER_S))


def picture_of(frame: "VideoFrame", name: str, time_us: int) -> Picture:
    """Turned upright, as a phone's video asks."""
    from PIL import Image

    refuse_size(frame.width, frame.height, name)
    image = Image.fromarray(frame.to_ndarray(format="rgb24"))
    return Picture(name, image.rotate(frame.rotation, expand=True) if frame.rotation else image, time_us)


@contextmanager
def _opened(path: Path) -> Iterator["InputContainer"]:
    import av

    options = _ONLY_RECORDINGS | {"max_pixels": str(MAX_PIXELS)}
    try:
        with path.open("rb") as file, av.open(file, "r", options=options) as container:
            if not container.streams.video:
                raise UnreadableInput(f"{path}: holds no video. Check the file.")
            yield container
    except (av.FFmpegError, OSError) as error:
        raise UnreadableInput(f"{path}: cannot be read as video ({error.strerror}). Check the file.") from None
