"""Settings, read from the environment. docs/commands.md describes each."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Settings:
    home: Path
    cache: Path
    neo4j_uri: str | None = None
    neo4j_username: str = "neo4j"
    neo4j_password: str | None = field(default=None, repr=False)
    neo4j_database: str = "neo4j"
    fast_model: str | None = None
    standard_model: str | None = None
    strong_model: str | None = None
    chromium: str | None = None
    detector: str = "auto"
    depth_model: str | None = None

    @classmethod
    def from_environment(cls) -> "Settings":
        return cls(
            home=_folder(_setting("GROUNDGRAPH_HOME") or platformdirs.user_data_dir("groundgraph", appauthor=False)),
            cache=_folder(_setting("GROUNDGRAPH_CACHE") or platformdirs.user_cache_dir("groundgraph", appauthor=False)),
            neo4j_uri=_setting("NEO4J_URI"),
            neo4j_username=_setting("NEO4J_USERNAME") or "neo4j",
            neo4j_password=_setting("NEO4J_PASSWORD"),
            neo4j_database=_setting("NEO4J_DATABASE") or "neo4j",
            fast_model=_setting("GROUNDGRAPH_MODEL_FAST"),
            standard_model=_setting("GROUNDGRAPH_MODEL_STANDARD"),
            strong_model=_setting("GROUNDGRAPH_MODEL_STRONG"),
            chromium=_setting("GROUNDGRAPH_CHROMIUM"),
            detector=_setting("GROUNDGRAPH_DETECTOR") or "auto",
            depth_model=_setting("GROUNDGRAPH_DEPTH_MODEL"),
        )


def _setting(name: str) -> str | None:
    return os.environ.get(name) or None


def _folder(path: str) -> Path:
    return Path(path).expanduser().resolve()
