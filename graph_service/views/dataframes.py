"""What `World`'s methods return, as pandas DataFrames. An empty one still has its columns."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, get_args, get_type_hints

import pandas as pd

from graph_service.errors import NotFound
from graph_service.safety.check import Check, Finding
from graph_service.safety.crossings import Crossing
from graph_service.safety.incidents import Incident
from graph_service.safety.visits import Visit
from graph_service.scene.actions import Action
from graph_service.scene.entity import Entity
from graph_service.scene.history import Waypoint
from graph_service.scene.scene import Neighbour
from graph_service.scene.sessions import Session

_RECORDS: dict[str, type] = {
    "near": Neighbour,
    "nearest": Neighbour,
    "incidents": Incident,
    "sessions": Session,
    "visits": Visit,
    "crossings": Crossing,
    "actions": Action,
}
METHODS = ("entities", "check", "trajectory", *_RECORDS)

_OF_A_BOX = ("id", "label", "x", "y", "z", "length", "width", "height")


def dataframe_of(world: object, method: str, *arguments: Any, **options: Any) -> pd.DataFrame:
    if method not in METHODS:
        raise NotFound.among("table", method, METHODS)
    result = getattr(world, method)(*arguments, **options)
    if method == "entities":
        return _entities(result)
    if method == "check":
        return _findings(result)
    if method == "trajectory":
        frame = _records(Waypoint, result.waypoints)
        frame.attrs["truncated"] = result.truncated
        return frame
    return _records(_RECORDS[method], result)


def _entities(entities: Iterable[Entity]) -> pd.DataFrame:
    frame = pd.DataFrame([entity.as_row() for entity in entities])
    if "time" in frame:
        frame["time"] = pd.to_datetime(frame["time"], utc=True, format="ISO8601")
    return frame.reindex(columns=list(dict.fromkeys([*_OF_A_BOX, *frame])))


def _findings(check: Check) -> pd.DataFrame:
    frame = _records(Finding, [*check.violations, *check.unknown])
    frame.insert(1, "outcome", ["violated"] * len(check.violations) + ["unknown"] * len(check.unknown))
    return frame


def _records(record: type, records: Iterable[object]) -> pd.DataFrame:
    listed, columns = list(records), dict[str, Any]()
    for name, hint in get_type_hints(record).items():
        values, types = [getattr(each, name) for each in listed], (hint, *get_args(hint))
        if name == "position":
            columns |= {axis: pd.Series([at[i] for at in values], dtype=float) for i, axis in enumerate("xyz")}
        elif datetime in types:
            columns[name] = pd.Series(values, dtype="datetime64[us, UTC]")
        else:
            columns[name] = pd.Series(values, dtype=float if float in types else None)
    return pd.DataFrame(columns)
