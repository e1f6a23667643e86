"""Joins our neo4j.conf, the machine's memory and the user's overrides into one server's settings."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from graph_service.database.embedded.guide import browser_settings
from graph_service.database.embedded.home import LOOPBACK, Home, Ports
from graph_service.errors import Unavailable

_DEFAULTS = Path(__file__).with_name("neo4j.conf")
_JAVA_OPTION = "server.jvm.additional"
_HEAP_OPTIONS = {"server.memory.heap.initial_size": "-Xms", "server.memory.heap.max_size": "-Xmx"}


@dataclass(frozen=True)
class Configuration:
    values: dict[str, str]
    java_options: list[str]

    @classmethod
    def of(cls, home: Home) -> "Configuration":
        entries = [*memory_sizes(_machine_memory_mb()).items(), *_entries(_DEFAULTS), *_overrides(home)]
        values = {key: value for key, value in entries if key != _JAVA_OPTION}
        # Neo4j's start script would turn these settings into options, but we start Java ourselves.
        heap = [option + values[key] for key, option in _HEAP_OPTIONS.items() if key in values]
        return cls(values, heap + [value for key, value in entries if key == _JAVA_OPTION])

    def text(self, ports: Ports) -> str:
        addresses = {
            f"server.{connector}.{role}_address": f"{LOOPBACK}:{port}"
            for connector, port in ports._asdict().items()
            for role in ("listen", "advertised")
        }
        values = browser_settings(f"http://{LOOPBACK}:{ports.http}") | self.values | addresses
        lines = (f"{key}={value}\n" for key, value in values.items())
        return "# Rewritten at every start. Put changes in ../../neo4j.conf.\n" + "".join(lines)


def memory_sizes(machine_mb: int) -> dict[str, str]:
    """Ceilings, not reservations: a small world touches little of either. 4 GB caches a million boxes."""
    return {
        "server.memory.heap.max_size": f"{min(max(machine_mb // 4, 512), 2048)}m",
        "server.memory.pagecache.size": f"{min(max(machine_mb // 4, 128), 4096)}m",
    }


def _machine_memory_mb() -> int:
    memory = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # not in a container, or in one with no limit
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    return memory // 2**20


def _overrides(home: Home) -> list[tuple[str, str]]:
    entries = _entries(home.overrides) if home.overrides.exists() else []
    for key, _ in entries:
        if key.endswith(("listen_address", "advertised_address")):
            raise Unavailable(
                f"{home.overrides} sets {key}, but the embedded server chooses its own ports on loopback. "
                "Remove that line. To serve other machines, run your own Neo4j and set NEO4J_URI."
            )
    return entries


def _entries(file: Path) -> list[tuple[str, str]]:
    entries = []
    for number, line in enumerate(file.read_text(encoding="utf-8-sig", errors="replace").splitlines(), start=1):
        key, equals, value = (part.strip() for part in line.partition("="))
        if key.startswith("#") or not line.strip():
            continue
        if not (key and equals):
            raise Unavailable(f"{file}, line {number}: write a setting as NAME=VALUE, or begin the line with #.")
        entries.append((key, value))
    return entries
