"""Each parser, with sound inputs to start from. Files are written to the current folder."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import yaml
from rosbags.rosbag2 import StoragePlugin

from benchmarks.fuzz import bags, samples
from benchmarks.fuzz.mutation import mutated, with_other_bytes
from benchmarks.questions import WAREHOUSE, lines_of
from graph_service import World
from graph_service.errors import BadInput
from graph_service.language.answer import CannotTell, Context, check_text
from graph_service.language.catalogue import catalogue_of
from graph_service.language.parsing.parser import parse
from graph_service.language.surroundings import Surroundings
from graph_service.language.wording import plan_text
from graph_service.safety.rules import pack_names, read_pack, validate_rule
from graph_service.safety.terms import Names
from graph_service.safety.zone_files import parse_zones
from graph_service.scene.coverage import parse_coverage
from graph_service.scene.vocabulary import extended, vocabulary_with
from mle.errors import BadTask
from mle.task.tables import read_table
from perception.errors import UnreadableInput
from perception.source import Source
from perception.spool import Spool
from perception.vision.camera_file import read_mounts
from perception.vision.sizes import usual_size
from perception.yaml_file import read_yaml

OUR_ERRORS = (BadInput, BadTask, CannotTell, UnreadableInput)


class Target(NamedTuple):
    file: str
    read: Callable[[Path], object]
    seeds: Sequence[str | bytes]

    @property
    def contents(self) -> list[bytes]:
        return [each if isinstance(each, bytes) else each.encode() for each in self.seeds]

    def takes(self, content: bytes) -> bool:
        """False where it is refused with one of our errors. Any other error is a finding, and is let out."""
        path = _written(self.file, content)
        try:
            self.read(path)
        except OUR_ERRORS as error:
            str(error).encode()
            return False
        return True

    def mutated(self, content: bytes, chance: Random) -> bytes:
        if isinstance(self.seeds[0], bytes):
            return with_other_bytes(content, self.contents, chance)
        return mutated(content, self.contents, chance, is_a_tree=self.file.endswith((".yaml", "json", ".jsonl")))


def file_targets() -> dict[str, Target]:
    for name, text in samples.COMPANIONS.items():
        _written(name, text.encode())
    in_pixels = {"camera": "fixed.yaml", "fps": 4}
    return {
        "rules": Target("rule.yaml", _rule, [*_packed_rules(), *samples.RULES]),
        "zones": Target("zones.yaml", lambda path: parse_zones(read_yaml(path), path.name), samples.ZONES),
        "labels": Target("labels.yaml", lambda path: extended("{}", read_yaml(path), path.name), samples.LABELS),
        "cameras": Target("camera.yaml", read_mounts, samples.CAMERAS),
        "sources": Target("source.yaml", _source, samples.SOURCES),
        "csv": Target("rows.csv", observations, samples.TABLES),
        "json": Target("rows.json", observations, samples.DOCUMENTS),
        "kitti": Target("label_02/0000.txt", observations, [samples.KITTI]),
        "kitti-poses": Target("poses.txt", lambda path: observations("kept/0000.txt", **_kitti(poses=path)),
                              [samples.COMPANIONS["oxts/0000.txt"]]),
        "kitti-calibration": Target("calib.txt", lambda path: observations("kept/0000.txt", **_kitti(calibration=path)),
                                    [samples.COMPANIONS["calib/0000.txt"]]),
        "nuscenes": Target("infos.json", observations, [json.dumps(samples.NUSCENES)]),
        "spark-dsg": Target("map.json", observations, [json.dumps(samples.SPARK_DSG)]),
        "clevr": Target("scenes.json", observations, [json.dumps(samples.CLEVR)]),
        "mot": Target("tracks.txt", lambda path: observations(path, format="mot", **in_pixels), samples.MOT),
        "coco": Target("coco.json", lambda path: observations(path, **in_pixels), [json.dumps(samples.COCO)]),
        "yolo": Target("dock_1.txt", lambda path: observations(path, **in_pixels), [samples.YOLO]),
        "competition-csv": Target("train.csv", read_table, samples.COMPETITION_TABLES),
        "competition-json": Target("train.json", read_table, [*samples.DOCUMENTS, json.dumps(samples.COCO)]),
    }  # fmt: skip


def bag_targets() -> dict[str, Target]:
    mcap, database = map(bags.sample, (StoragePlugin.MCAP, StoragePlugin.SQLITE3))
    metadata = Path(StoragePlugin.MCAP.name, "metadata.yaml")
    return {
        "rosbag-mcap": Target("bag.mcap", observations, [mcap]),
        "rosbag-sqlite": Target("bag.db3", observations, [database]),
        "rosbag-metadata": Target(str(metadata), observations, [metadata.read_text(encoding="utf-8")]),
    }


def question_target(warehouse: World) -> Target:
    """Only the parser: the world is read once, for its names."""
    surroundings = Surroundings(warehouse.scene, catalogue_of(warehouse.scene))

    def read(path: Path) -> str:
        check_text(question := path.read_text(encoding="utf-8", errors="replace"), "A question")
        return plan_text(parse(question, surroundings, Context()).plan)

    asked = [line["question"] for path in sorted(WAREHOUSE.glob("*.jsonl")) for line in lines_of(path)]
    return Target("question.txt", read, [*samples.QUESTIONS * 5, *asked])


def observations(path: str | Path, source: Source | None = None, **options: Any) -> str:
    """As JSON, which has no place for a figure that is not finite."""
    with Spool("default") as spool:
        spool.add_files([Path(path)], source or Source(), options, usual_size)
        spool.seal()
        rows = [row for world in spool.worlds() for batch in spool.batches(world.name, 1000) for row in batch]
        return json.dumps(rows, allow_nan=False)


def _kitti(**files: Path) -> dict[str, Any]:
    return {"poses": "oxts/0000.txt", "calibration": "calib/0000.txt"} | files


def _rule(path: Path) -> None:
    validate_rule(
        read_yaml(path), Names(set(vocabulary_with("{}").terms), {"dock": 1, "aisle": 2, "cage": 1, "exit route": 1})
    )


def _packed_rules() -> Iterator[str]:
    return (yaml.safe_dump(rule) for name in pack_names() for rule in read_pack(name))


def _source(path: Path) -> str:
    source = Source.from_file(path)
    if source.coverage is not None:
        parse_coverage(source.coverage)
    return observations("message.jsonl" if source.rows_path else "tags.csv", source)


def _written(name: str, content: bytes) -> Path:
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return path
