"""Gathers what has arrived into deliveries."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from perception.errors import UnreadableInput
from perception.json_file import decode_json
from perception.observation import Observation
from perception.records import records_in
from perception.rows import identities, parse_records
from perception.source import Source
from perception.streams.inbox import MAX_MESSAGE_BYTES, Arrival, Inbox

DELIVERY_ROWS = 2000
_MAX_FRAME_ROWS = 20_000
_MAX_DELIVERY_BYTES = MAX_MESSAGE_BYTES
_FRAME_WAIT_S = 0.05


@dataclass(frozen=True)
class Delivery:
    observations: list[Observation]
    """Each has a time, and no id or track_id occurs twice at one time in one world."""
    rejected: list[str]
    """A message for each line or message that could not be read."""
    acknowledge: Callable[[], None]
    """Call it once the observations are stored."""
    count: int
    """The lines or messages that it covers, rejected ones included."""


class _Message(NamedTuple):
    observations: list[Observation]
    rejection: str | None
    frame_us: int | None
    """The stated time of a message that is a single row, whose frame the next message may continue."""
    size_bytes: int
    acknowledge: Callable[[], None] | None


def deliveries(inbox: Inbox, source: Source) -> Iterator[Delivery]:
    """Until the inbox is closed and empty."""
    following: _Message | None = None
    while first := following or _take(inbox, source, math.inf):
        messages, following = _gather(first, inbox, source)
        yield Delivery(
            observations=[seen for message in messages for seen in message.observations],
            rejected=[message.rejection for message in messages if message.rejection],
            acknowledge=partial(_call_once, [message.acknowledge for message in messages if message.acknowledge]),
            count=len(messages),
        )
    if inbox.error:
        raise inbox.error


def _gather(first: _Message, inbox: Inbox, source: Source) -> tuple[list[_Message], _Message | None]:
    """One delivery's messages, and the message that opens the next if it has been taken already."""
    messages: list[_Message] = []
    named: set[tuple[object, ...]] = set()
    rows = size_bytes = 0
    frame_us = deadline = None
    message: _Message | None = first
    while message:
        keys = {key for seen in message.observations for key in identities(seen)}
        continues_frame = frame_us is not None and (message.frame_us == frame_us or not message.observations)
        is_full = rows >= _MAX_FRAME_ROWS if continues_frame else rows >= DELIVERY_ROWS or deadline is not None
        # A repeat, such as a broker's second copy, goes into the next delivery, as it would had it come later.
        if is_full or size_bytes >= _MAX_DELIVERY_BYTES or not named.isdisjoint(keys):
            break
        messages.append(message)
        named |= keys
        rows += len(message.observations) or 1
        size_bytes += message.size_bytes
        frame_us = frame_us if continues_frame else message.frame_us
        message = _take(inbox, source, 0)
        if message is None and frame_us is not None:
            deadline = deadline or time.monotonic() + _FRAME_WAIT_S
            message = _take(inbox, source, deadline - time.monotonic())
    return messages, message


def _take(inbox: Inbox, source: Source, wait_s: float) -> _Message | None:
    arrival = inbox.take(wait_s)
    if arrival is None:
        return None
    try:
        stated = _observations(arrival, source)
    except UnreadableInput as error:
        return _Message([], str(error), None, 0, arrival.acknowledge)
    stamped = [seen._replace(time_us=arrival.stamp_us) if seen.time_us is None else seen for seen in stated]
    frame_us = stated[0].time_us if len(stated) == 1 else None
    return _Message(stamped, None, frame_us, len(arrival.payload or b""), arrival.acknowledge)


def _observations(arrival: Arrival, source: Source) -> list[Observation]:
    if arrival.payload is None:
        raise UnreadableInput(f"{arrival.origin}: is over {MAX_MESSAGE_BYTES // 10**6} MB. Send fewer rows at a time.")
    try:
        text = arrival.payload.decode("utf-8-sig")
        records = records_in(decode_json(text), source) if text.strip() else []
    except UnicodeDecodeError:
        raise UnreadableInput(f"{arrival.origin}: is not UTF-8 text. Send JSON in UTF-8.") from None
    except UnreadableInput as error:
        raise UnreadableInput(f"{arrival.origin}: {error}") from None
    return parse_records(records, source, arrival.origin)


def _call_once(acknowledgements: list[Callable[[], None]]) -> None:
    for acknowledge in acknowledgements:
        acknowledge()
    # A broker reuses message numbers, so a second acknowledgement could confirm a different message.
    acknowledgements.clear()
