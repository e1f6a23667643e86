"""Writing small files, and reading them as a load does."""

import json
from pathlib import Path

from perception.source import Source
from perception.spool import Spool
from perception.vision.sizes import usual_size


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def read(*paths, **options):
    """The observations, and the warnings."""
    with Spool("default") as spool:
        spool.add_files(list(map(Path, paths)), Source(), options, usual_size)
        spool.seal()
        rows = [seen for world in spool.worlds() for batch in spool.batches(world.name, 1000) for seen in batch]
        return rows, spool.warnings()


def centre(seen):
    return seen.x, seen.y, seen.z
