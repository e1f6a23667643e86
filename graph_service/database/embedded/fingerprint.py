"""Tells whether a running server was launched with today's procedures and settings."""

import hashlib
from functools import cache
from pathlib import Path

from graph_service.database.embedded.home import Home
from graph_service.resources import CYPHER

_HERE = Path(__file__).parent


def fingerprint(home: Home) -> str:
    overrides = home.overrides.read_bytes() if home.overrides.exists() else b""
    return hashlib.sha256(_release_digest() + overrides).hexdigest()


@cache
def _release_digest() -> bytes:
    # Contents, not paths or dates, so that two installs of one release agree.
    files = [
        *sorted((CYPHER / "procedures").glob("*.cypher")),
        *sorted((CYPHER / "fragments").glob("*.cypher")),
        *sorted((CYPHER / "browser").iterdir()),
        CYPHER / "reads" / "why_empty.cypher",
        CYPHER / "constants.toml",
        _HERE.parent / "library.py",
        *(_HERE / name for name in ("wrappers.py", "Queries.java", "guide.py", "Guide.java", "neo4j.conf", "pom.xml")),
    ]
    return hashlib.sha256(b"\0".join(file.name.encode() + b"\0" + file.read_bytes() for file in files)).digest()
