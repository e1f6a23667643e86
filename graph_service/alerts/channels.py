"""The channels file: who is told of what. Messages never repeat an address, which may hold a token."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graph_service.alerts.logs import Event
from graph_service.alerts.messages import Messenger
from graph_service.alerts.webhooks import Webhook
from graph_service.errors import BadInput, NotFound, as_bad_input
from graph_service.reasoning.watch.events import KINDS as MODEL_KINDS
from graph_service.safety.events import KINDS
from graph_service.scene.world_record import check_name
from graph_service.telemetry import redaction
from perception.quantities import parse_duration
from perception.yaml_file import read_yaml

_SHARED_KEYS = ("name", "world", "models", "events")
_KEYS = {"webhook": (*_SHARED_KEYS, "webhook", "secret"), "notify": (*_SHARED_KEYS, "notify", "cool_down")}
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_USUAL_COOL_DOWN = "1 min"


@dataclass(frozen=True)
class Channel:
    name: str
    world: str | None
    """None where it tells of models."""
    kinds: frozenset[str]
    sender: Webhook | Messenger

    def wants(self, event: Event) -> bool:
        return event.kind in self.kinds


def read_channels(path: Path, default_world: str) -> list[Channel]:
    with as_bad_input():
        entries = read_yaml(path)
    if not isinstance(entries, list) or not entries:
        raise BadInput(f"{path}: must be a list of channels, each with a `name` and a `webhook` or `notify`.")
    channels: dict[tuple[str | None, str], Channel] = {}
    for number, entry in enumerate(entries, 1):
        try:
            with as_bad_input():
                channel = _channel(entry, default_world)
            if channels.setdefault((channel.world, channel.name), channel) is not channel:
                raise BadInput(f'The name "{channel.name}" is taken. Give each channel its own.')
        except BadInput as error:
            raise BadInput(f"{path}, channel {number}: {error}") from None
    return list(channels.values())


def _channel(entry: object, default_world: str) -> Channel:
    if not isinstance(entry, Mapping) or ("webhook" in entry) == ("notify" in entry):
        raise BadInput("Give it either `webhook` or `notify`.")
    known = _KEYS["webhook" if "webhook" in entry else "notify"]
    for key in entry:
        if key not in known:
            raise NotFound.among("key", str(key), known)
    world = _world(entry, default_world)
    possible = MODEL_KINDS if world is None else KINDS
    kinds = entry.get("events", list(possible))
    if not isinstance(kinds, list) or not kinds:
        raise BadInput(f"`events` must be a list of some of {', '.join(possible)}.")
    for kind in kinds:
        if kind not in possible:
            raise NotFound.among("event", str(kind), possible)
    return Channel(_text(entry, "name"), world, frozenset(kinds), _sender(entry))


def _world(entry: Mapping[str, Any], default: str) -> str | None:
    if "models" in entry:
        if entry["models"] is not True or "world" in entry:
            raise BadInput("A channel has either a `world` or `models: true`. Use two channels to hear of both.")
        return None
    world = _text(entry, "world", default)
    check_name(world)
    return world


def _sender(entry: Mapping[str, Any]) -> Webhook | Messenger:
    if "notify" in entry:
        cool_down_s = parse_duration(str(entry.get("cool_down", _USUAL_COOL_DOWN)))
        return Messenger(_with_variables(_text(entry, "notify")), cool_down_s)
    if not _VARIABLE.fullmatch(str(entry.get("secret"))):
        raise BadInput("`secret` must name an environment variable, as in ${WEBHOOK_SECRET}.")
    return Webhook(_with_variables(_text(entry, "webhook")), _with_variables(entry["secret"]))


def _text(entry: Mapping[str, Any], key: str, default: str | None = None) -> str:
    value = entry.get(key, default)
    if not isinstance(value, str) or not value.strip():
        raise BadInput(f"`{key}` must be text.")
    return value


def _with_variables(text: str) -> str:
    def value(variable: re.Match[str]) -> str:
        if not os.environ.get(variable[1]):
            raise BadInput(f"The environment variable {variable[1]} is not set.")
        redaction.hide(os.environ[variable[1]])
        return os.environ[variable[1]]

    whole = _VARIABLE.sub(value, text)
    redaction.hide(whole)  # a chat's address is its password
    return whole
