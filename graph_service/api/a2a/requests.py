"""Reads a task from a message: its words, its files and its options."""

import mimetypes
from dataclasses import dataclass, field
from typing import Any

import orjson
from a2a.types import Message, Part
from google.protobuf.json_format import MessageToDict
from pydantic import BaseModel, Field, ValidationError

from graph_service.errors import BadInput
from graph_service.language.answer import Speaker


class Options(BaseModel):
    """From metadata, where other keys may be meant for others, or from a data part that has no other keys."""

    question: str | None = None
    world: str | None = None
    at: str | float | None = None
    timezone: str | None = None
    options: list[str] = []
    speaker: Speaker | None = None
    asker: str | None = None
    output_format: str | None = None
    clarify: bool = True
    minutes: float = Field(default=10, gt=0, le=240)
    metric: str | None = None
    targets: list[str] = []


@dataclass
class Request:
    text: str
    files: list[tuple[str, bytes]] = field(repr=False)
    options: Options
    replies: list[str] = field(default_factory=list)


def read_request(message: Message, metadata: dict[str, Any]) -> Request:
    stated, texts, files = metadata | MessageToDict(message.metadata), [], []
    for part in message.parts:
        if part.HasField("url"):
            raise BadInput("A file must be sent as bytes. This agent fetches no URL and reads no path.")
        if part.HasField("raw"):
            files.append((_name(part), part.raw))
        elif not part.HasField("data"):
            texts.append(part.text)
        elif isinstance(data := MessageToDict(part.data), dict) and set(data) <= set(Options.model_fields):
            stated |= data
        else:
            files.append(("data.json", orjson.dumps(_with_integers(data))))
    try:
        options = Options.model_validate(stated)
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(f"The option {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from error
    return Request("\n".join(filter(None, [*texts, options.question])), files, options)


def drop_bytes(message: Message) -> None:
    """A task's history is copied at each update and sent back, so it names a file and does not hold it."""
    for part in message.parts:
        if part.HasField("raw"):
            part.text = f"[{_name(part)}, {len(part.raw):,} bytes]"
            part.ClearField("media_type")


def _name(part: Part) -> str:
    """With a suffix, which is what says a file's type from here on."""
    name, media_type = part.filename or "file", part.media_type.partition(";")[0].strip()
    suffix = ".tar.gz" if media_type.endswith("gzip") else mimetypes.guess_extension(media_type) or ""
    return name if "." in name else name + suffix


def _with_integers(value: Any) -> Any:
    """Protobuf holds every number as a float, which would turn the id 7 into "7.0"."""
    if isinstance(value, dict):
        return {key: _with_integers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_integers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value
