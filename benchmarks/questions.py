"""Accuracy, calibration and latency of computed answers, with no model.

python -m benchmarks.questions [warehouse] [rooms] [clevr]
"""

import json
import math
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import SHARED_DATA, own_database, show
from graph_service import Database, World
from graph_service.language.answer import Speaker
from graph_service.language.evaluation import Graded, grade, report

WAREHOUSE = Path(__file__).parents[1] / "examples" / "warehouse"
CLEVR_WORDS = {"left": "to the left of", "right": "to the right of", "front": "in front of", "behind": "behind"}


def load_warehouse(world: World) -> World:
    world.load(WAREHOUSE / "layout.csv", WAREHOUSE / "tracks.csv")
    world.add_zones(WAREHOUSE / "zones.yaml")
    world.add_rules(WAREHOUSE / "rules.yaml")
    return world


def lines_of(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def graded(database: Database, path: Path) -> list[Graded]:
    return grade(
        lines_of(path),
        lambda line: World(line["world"], database).ask(line["question"], options=line.get("options") or ()),
    )


def print_report(name: str, answers: list[Graded]) -> None:
    result = report(answers)
    confident = result.confident
    show(f"{name}: accuracy on {len(answers):,}", f"{result.overall.accuracy:.1%}")
    for kind in result.by_kind if len(result.by_kind) > 1 else ():
        show(f"  {kind.name} ({kind.questions:,})", f"{kind.accuracy:.1%}")
    for band in result.by_confidence:
        show(f"  confidence {band.name} ({band.questions:,})", f"{band.accuracy:.1%} right")
    show("  confidence above 0.8", f"{confident.accuracy:.1%} right, covering {confident.questions / len(answers):.1%}")
    show("  p50 and p99", f"{result.p50_ms:.1f} and {result.p99_ms:.1f} ms")


def warehouse(database: Database) -> None:
    load_warehouse(World("warehouse", database))
    for path in sorted(WAREHOUSE.glob("*.jsonl")):
        print_report(f"Warehouse, {path.name}", graded(database, path))


def rooms(database: Database) -> None:
    World(database=database).load(SHARED_DATA / "rooms/scannet_val.csv", SHARED_DATA / "rooms/vsi.csv")
    templated = graded(database, SHARED_DATA / "questions/sr3d_val.jsonl")
    print_report("Sr3D val", templated)
    rest = report([each for each in templated if each.line["kind"] not in ("closest", "farthest")]).overall
    show(f"  without closest and farthest ({rest.questions:,})", f"{rest.accuracy:.1%}")
    print_report("Nr3D val", graded(database, SHARED_DATA / "questions/nr3d_val.jsonl"))
    print_report("VSI", graded(database, SHARED_DATA / "questions/vsi.jsonl"))


def clevr_agreements(database: Database, scenes: list[dict[str, Any]], prefix: str) -> Iterator[bool]:
    """For each relation and each ordered pair that is further apart that way than CLEVR's margin."""
    rows = [
        {"world": f"{prefix}-{number}", "id": f"o{place}", "label": each["shape"]}
        | dict(zip("xyz", each["3d_coords"], strict=True))
        for number, scene in enumerate(scenes)
        for place, each in enumerate(scene["objects"])
    ]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "scenes.json").write_text(json.dumps(rows), encoding="utf-8")
        World(database=database).load(path)
    for number, scene in enumerate(scenes):
        world, (east, north, _) = World(f"{prefix}-{number}", database), scene["directions"]["behind"]
        camera = Speaker(-10 * east, -10 * north, math.degrees(math.atan2(north, east)))
        for relation, words in CLEVR_WORDS.items():
            listed = scene["relationships"][relation]
            for anchor, others in enumerate(listed):
                found = world.ask(f"What is {words} o{anchor}?", speaker=camera).answer
                opposite = [other for other, theirs in enumerate(listed) if anchor in theirs]
                for other in (*others, *opposite):
                    yield isinstance(found, list) and (f"o{other}" in found) == (other in others)


def clevr(database: Database) -> None:
    scenes = json.loads((SHARED_DATA / "rooms/clevr_val_500.json").read_text(encoding="utf-8"))["scenes"]
    agreements = list(clevr_agreements(database, scenes, "clevr"))
    show(f"CLEVR: agreement on {len(agreements):,} pairs", f"{sum(agreements) / len(agreements):.3%}")


if __name__ == "__main__":
    parts = {"warehouse": warehouse, "rooms": rooms, "clevr": clevr}
    with own_database() as opened:
        for part in sys.argv[1:] or parts:
            parts[part](opened)
