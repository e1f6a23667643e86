"""Reading files as a load does."""

from pathlib import Path

from perception.observation import Observation
from perception.source import Source
from perception.spool import Spool


def read(path: Path, source: Source | None = None) -> list[Observation]:
    with Spool("default") as spool:
        spool.add_file(path, source or Source())
        spool.seal()
        return [seen for world in spool.worlds() for batch in spool.batches(world.name, 100) for seen in batch]


def warnings_of(path: Path, source: Source | None = None) -> list[str]:
    with Spool("default") as spool:
        spool.add_file(path, source or Source())
        spool.seal()
        return spool.warnings()


def write(name: str, text: str) -> Path:
    path = Path(name)
    path.write_bytes(text.encode())
    return path


def source(**settings: object) -> Source:
    return Source.from_mapping(settings, "source.yaml")
