"""Neo4j's property values as JSON. Those that JSON lacks become an object whose key names their type."""

import math
from base64 import b64decode, b64encode
from datetime import timezone
from typing import Any

import orjson
import pytz
from neo4j.spatial import CartesianPoint, Point, WGS84Point
from neo4j.time import Date, DateTime, Duration, Time

_POINTS = {7203: CartesianPoint, 9157: CartesianPoint, 4326: WGS84Point, 4979: WGS84Point}


def to_json(value: object) -> bytes:
    text = orjson.dumps(value, default=_tagged)
    # A graph holds no nulls, so one here may be an infinity that orjson has dropped.
    return orjson.dumps(_with_tagged_floats(value), default=_tagged) if b"null" in text else text


def from_json(properties: dict[str, Any]) -> dict[str, Any]:
    """Raises ValueError, LookupError or TypeError for what no property can hold."""
    return {key: _value(value) for key, value in properties.items()}


def _with_tagged_floats(value: Any) -> Any:
    if type(value) is float and not math.isfinite(value):
        return {"float": str(value)}
    if type(value) is dict:
        return {key: _with_tagged_floats(each) for key, each in value.items()}
    return [_with_tagged_floats(each) for each in value] if type(value) is list else value


def _tagged(value: object) -> dict[str, Any]:
    match value:
        case Point():
            return {"point": [value.srid, *value]}
        case bytes() | bytearray():
            return {"bytes": b64encode(value).decode()}
        case DateTime():
            zone = getattr(value.tzinfo, "zone", None)
            return {"datetime": [value.iso_format()] if zone in (None, "UTC") else [value.iso_format(), zone]}
        case Date():
            return {"date": value.iso_format()}
        case Time():
            return {"time": value.iso_format()}
        case Duration():
            return {"duration": [value.months, value.days, value.seconds, value.nanoseconds]}
    raise TypeError(type(value).__name__)


def _value(stated: Any) -> Any:
    if type(stated) is dict:
        return _untagged(stated)
    if type(stated) is list and {dict, list, type(None)} & set(map(type, stated)):
        return [each if type(each) is float else _untagged(each) for each in stated]
    return stated


def _untagged(stated: object) -> Any:
    match stated:
        case {"float": str(text)}:
            return float(text)
        case {"point": [int(srid), *coordinates]} if len(coordinates) in (2, 3):
            return _POINTS[srid](coordinates)
        case {"bytes": str(text)}:
            return b64decode(text, validate=True)
        case {"datetime": [str(text), str(zone)]}:
            return DateTime.from_iso_format(text).as_timezone(pytz.timezone(zone))
        case {"datetime": [str(text)]}:
            # The driver would store its own UTC as a named zone, which Cypher holds unequal to an offset of 0.
            moment = DateTime.from_iso_format(text)
            offset = moment.utc_offset()
            return moment if offset is None else moment.replace(tzinfo=timezone(offset))
        case {"date": str(text)}:
            return Date.from_iso_format(text)
        case {"time": str(text)}:
            return Time.from_iso_format(text)
        case {"duration": [int(months), int(days), int(seconds), int(nanoseconds)]}:
            return Duration(months=months, days=days, seconds=seconds, nanoseconds=nanoseconds)
    raise ValueError("a property has a value of no known type")
