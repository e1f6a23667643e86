"""Settings, each declared once: `make docs` writes docs/reference/settings.md from them."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import platformdirs

from graph_service.errors import BadInput


def _setting(
    variable: str,
    meaning: str,
    default: object = None,
    *,
    unset: str | None = None,
    parse: Callable[[str], object] = str,
    secret: bool = False,
) -> Any:
    """`unset` says what happens without it, where the default's value does not. `parse` may raise ValueError."""
    described = {"variable": variable, "meaning": meaning, "unset": unset, "parse": parse}
    if callable(default):
        return field(default_factory=default, metadata=described)
    return field(default=default, repr=not secret, metadata=described)


def _folder(path: str) -> Path:
    return Path(path).expanduser().resolve()


def _one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"it must be one of {', '.join(choices)}.")
        return text.lower()

    return parse


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 65536):
        raise ValueError("it must be a port, 1 to 65535.")
    return int(text)


def _above(least: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        if not least < float(text) < 1e6:
            raise ValueError(f"it must be a number above {least}, and under a million.")
        return float(text)

    return parse


@dataclass(frozen=True)
class Settings:
    home: Path = _setting(
        "GROUNDGRAPH_HOME",
        "The embedded database. Two homes run side by side",
        lambda: _folder(platformdirs.user_data_dir("groundgraph", appauthor=False)),
        unset="Your user's data folder",
        parse=_folder,
    )
    cache: Path = _setting(
        "GROUNDGRAPH_CACHE",
        "Downloads, shared between homes",
        lambda: _folder(platformdirs.user_cache_dir("groundgraph", appauthor=False)),
        unset="Your user's cache folder",
        parse=_folder,
    )

    neo4j_uri: str | None = _setting(
        "NEO4J_URI", "A server of your own: Neo4j 5.26 or later, with no plugin needed", unset="The embedded server"
    )
    neo4j_username: str = _setting("NEO4J_USERNAME", "The user on that server", "neo4j")
    neo4j_password: str | None = _setting("NEO4J_PASSWORD", "That user's password", secret=True)
    neo4j_database: str = _setting("NEO4J_DATABASE", "The database on that server", "neo4j")

    jobs_url: str | None = _setting(
        "GROUNDGRAPH_JOBS_URL",
        "The job store, as `postgresql://user:password@host/database` or `sqlite:///FILE`",
        unset="SQLite, in the home folder",
        secret=True,
    )
    jobs_kept_days: float = _setting(
        "GROUNDGRAPH_JOBS_KEPT_DAYS", "How long a job and its results are kept after it ends", 7.0, parse=_above(0)
    )
    worker_timeout_s: float = _setting(
        "GROUNDGRAPH_WORKER_TIMEOUT_SECONDS",
        "How long a worker may be silent before its jobs go to another",
        20.0,
        parse=_above(1),
    )

    fast_model: str | None = _setting(
        "GROUNDGRAPH_MODEL_FAST", "The litellm name of the model that is asked first", unset="Not asked"
    )
    standard_model: str | None = _setting("GROUNDGRAPH_MODEL_STANDARD", "The one that is asked next", unset="Not asked")
    strong_model: str | None = _setting("GROUNDGRAPH_MODEL_STRONG", "The one that is asked last", unset="Not asked")

    log_level: str = _setting(
        "GROUNDGRAPH_LOG_LEVEL",
        "Of long-running commands: `debug` (each request too), `info`, `warning` or `error`",
        "info",
        parse=_one_of("debug", "info", "warning", "error"),
    )
    log_format: str | None = _setting(
        "GROUNDGRAPH_LOG_FORMAT",
        "Of the same: `json` or `text`",
        unset="Text in a terminal, and JSON elsewhere",
        parse=_one_of("json", "text"),
    )
    metrics_port: int | None = _setting(
        "GROUNDGRAPH_METRICS_PORT",
        "Where `worker`, `stream`, `watch` and `mcp` serve their metrics, on loopback",
        unset="They serve none",
        parse=_port,
    )

    chromium: str | None = _setting(
        "GROUNDGRAPH_CHROMIUM", "The browser that opens web pages", unset="Chromium, Chrome or Edge on `PATH`"
    )
    detector: str = _setting(
        "GROUNDGRAPH_DETECTOR", "For images: `auto`, `detr`, `florence-2`, or a model's name or folder", "auto"
    )
    depth_model: str | None = _setting(
        "GROUNDGRAPH_DEPTH_MODEL",
        "For images with no measured depth: `indoor`, `outdoor`, or a metric model's name or folder",
    )

    @classmethod
    def from_environment(cls) -> "Settings":
        """An empty variable counts as unset."""
        values = {}
        for setting in fields(cls):
            variable = setting.metadata["variable"]
            if text := os.environ.get(variable):
                try:
                    values[setting.name] = setting.metadata["parse"](text)
                except ValueError as error:
                    raise BadInput(f"{variable} cannot be read: {error}") from error
        return cls(**values)
