"""Messages between kernel and service: JSON, then the bytes of its arrays. Nothing in one can run when it is read."""

import json
import math
import struct
from typing import Any

import numpy as np

MAX_BYTES = 64 << 20
HEADER = struct.Struct("<II")

_ARRAY = "$array"
_TYPES = frozenset("bool uint8 uint16 uint32 uint64 int8 int16 int32 int64 float16 float32 float64".split())  # noqa: SIM905


class Garbled(ValueError):
    pass


def encode(message: dict[str, Any]) -> bytes:
    arrays = bytearray()

    def plain(value: object) -> object:
        if isinstance(value, np.ndarray) and value.dtype.name in _TYPES:
            described = {_ARRAY: [value.dtype.name, value.shape, len(arrays)]}
            arrays.extend(value.astype(value.dtype.name, copy=False).tobytes())
            return described
        if isinstance(value, np.bool_ | np.integer):
            return value.item()
        if isinstance(value, np.floating):
            return float(value)
        if isinstance(value, range | set):
            return list(value)
        raise TypeError(f"a {type(value).__name__} cannot be sent. Use numbers, text, lists, dicts and arrays")

    text = json.dumps(message, default=plain, ensure_ascii=False).encode(errors="replace")
    if len(text) + len(arrays) > MAX_BYTES:
        raise ValueError(f"over {MAX_BYTES >> 20} MB cannot be sent. Send less")
    return HEADER.pack(len(text), len(arrays)) + text + arrays


def take(received: bytearray) -> dict[str, Any] | None:
    """Removes the first message from what was received, once all of it is there."""
    if len(received) < HEADER.size:
        return None
    text_bytes, array_bytes = HEADER.unpack_from(received)
    if text_bytes + array_bytes > MAX_BYTES:
        raise Garbled("a message is too long")
    middle, end = HEADER.size + text_bytes, HEADER.size + text_bytes + array_bytes
    if len(received) < end:
        return None
    text, arrays = received[HEADER.size : middle], received[middle:end]
    del received[:end]

    def restored(value: dict[str, Any]) -> object:
        if _ARRAY not in value:
            return value
        name, shape, offset = value[_ARRAY]
        if name not in _TYPES:
            raise Garbled("an array is not of numbers")
        if not all(isinstance(each, int) and 0 <= each <= MAX_BYTES for each in (offset, *shape)) or len(shape) > 32:
            raise Garbled("an array has no such shape or place")
        size = math.prod(shape) * np.dtype(name).itemsize
        return np.frombuffer(memoryview(arrays)[offset : offset + size], name).reshape(shape)

    try:
        message = json.loads(text, object_hook=restored)
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise Garbled(str(error)) from None
    if not isinstance(message, dict):
        raise Garbled("a message is not an object")
    return message
