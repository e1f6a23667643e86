"""The files of one home, and its record of the server's last launch."""

import json
from pathlib import Path
from typing import NamedTuple

LOOPBACK = "127.0.0.1"
USERNAME = "neo4j"


class Ports(NamedTuple):
    bolt: int
    http: int


class Launch(NamedTuple):
    """Written before Neo4j starts. `pid` is added once it answers, and may be stale ever after."""

    ports: Ports
    fingerprint: str
    pid: int | None = None


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.password_file = folder / "password"
        self.halted_mark = folder / "halted"
        self.overrides = folder / "neo4j.conf"
        self.lock_file = folder / "server.lock"
        self.launch_file = folder / "server.json"
        self.neo4j = folder / "neo4j"
        self.configuration = self.neo4j / "conf" / "neo4j.conf"
        self.plugin = self.neo4j / "plugins" / "groundgraph.jar"
        self.log = self.neo4j / "logs" / "console.log"

    def create(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.chmod(0o700)
        for file in (self.configuration, self.plugin, self.log):
            file.parent.mkdir(parents=True, exist_ok=True)

    def last_launch(self) -> Launch | None:
        try:
            record = json.loads(self.launch_file.read_bytes())
            return Launch(Ports(int(record["bolt"]), int(record["http"])), record["fingerprint"], record["pid"])
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def record(self, launch: Launch) -> None:
        fields = {"pid": launch.pid, "fingerprint": launch.fingerprint, **launch.ports._asdict()}
        write_privately(self.launch_file, json.dumps(fields))


def write_privately(file: Path, text: str) -> None:
    """Readers see the old text or the new, never a part, and only the owner can read either."""
    draft = file.with_name(f"{file.name}.partial")
    draft.touch(mode=0o600)
    draft.write_text(text, encoding="utf-8")
    draft.replace(file)
