"""Which built-in scripts suit a task, the most promising first, and the moves that may improve each."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from mle.assembly import assemble, with_settings
from mle.study import Study

Settings = Mapping[str, object]
STOPGAP = "table_glance"
PATCH_SIDE = 14  # pixels across one token of the vision transformer
_CELLS_A_CORE_SECOND = 100_000
_TOKENS_A_CORE_SECOND = 1300  # on a slower machine, healing shrinks the images


@dataclass(frozen=True)
class Strategy:
    name: str
    moves: tuple[Settings, ...] = ()
    settings: Settings = field(default_factory=dict)
    pretrained: str | None = None
    gpu: bool = False
    share: float = 0.5
    """Of the time that is left, the most that it may take."""

    @property
    def script(self) -> str:
        model = {"MODEL": self.pretrained} if self.pretrained else {}
        return with_settings(assemble(self.name), {**model, **self.settings})


def strategies_for(study: Study, *, networks: bool, gpu: bool) -> list[Strategy]:
    brief = study.brief
    if study.task.problem == "text":
        return [Strategy("text_answers")] if brief["features"] else []
    images = _for_images(study, networks, gpu) if brief["image_column"] else []
    files = [Strategy("file_summaries")] if brief["file_column"] else []
    texts = _for_text(study, networks, gpu) if brief["text_columns"] else []
    tables = _for_tables(study) if set(brief["features"]) - {*brief["text_columns"], brief["id"]} else []
    if brief["series_columns"] is not None and study.task.problem == "regression":
        series = [Strategy("series_trend"), Strategy("series_boosting", ({"LEVEL_WINDOW": 1}, {"LEVEL_WINDOW": 28}))]
        return [*series, *tables[:3], *texts[:1]]
    if images or files or (texts and study.task.kind == "text"):
        media = [*images, *files, *texts]
        return [media[0], *tables[:1], *media[1:], *tables[1:2]]
    return [*tables, *texts]


def stopgap_for(study: Study) -> Strategy | None:
    """It goes first where a table is large for the time, in case nothing else finishes."""
    is_table = study.task.kind in ("tabular", "time_series") and study.brief["features"]
    return Strategy(STOPGAP) if is_table and _rows_that_fit(study, 0.2) != {"ROW_SHARE": 1.0} else None


def _for_tables(study: Study) -> list[Strategy]:
    boosting: tuple[Settings, ...] = (
        {"LEAVES": 40, "RANDOM_CUTS": True, "COLUMN_SHARE": 0.8},
        {"LEAVES": 6, "RANDOM_CUTS": False, "COLUMN_SHARE": 0.35},
        {"PAIRS": True},
        {"LEAVES": 64, "COLUMN_SHARE": 0.4},
    )
    small = len(study.task.train) <= 25_000 and len(study.brief["features"]) <= 500
    most, some = _rows_that_fit(study, 1), _rows_that_fit(study, 0.2)
    return [
        Strategy("table_boosting", boosting, most, share=0.6),
        Strategy("table_linear", ({"KNOTS": 8},), some, share=0.3),
        *([Strategy("table_kernel")] if small else []),
        Strategy("table_forest", ({"LEAF_ROWS": 1, "COLUMN_SHARE": 0.3},), some, share=0.4),
        Strategy("table_network", ({"LAYERS": (256, 128, 64), "WEIGHT_DECAY": 0.003},), some),
    ]


def _rows_that_fit(study: Study, speed: float) -> Settings:
    """On a table too large for the time, a good fit to a sample beats a few trees on all of it."""
    cells = speed * _CELLS_A_CORE_SECOND * study.cores * 60 * study.options.minutes / len(study.sittings)
    rows = max(20_000, cells / len(study.brief["features"]))
    return {"ROW_SHARE": min(1.0, max(0.001, round(rows / len(study.task.train), 3)))}


def _for_text(study: Study, networks: bool, gpu: bool) -> list[Strategy]:
    strategies = [Strategy("text_linear", ({"LONGEST_WORDS": 1, "LONGEST_CHARACTERS": 6},))]
    if gpu:
        tuning = Strategy("text_finetune", ({"RATE": 2e-5, "EPOCHS": 4},), {}, "FacebookAI/roberta-base", True, 0.7)
        strategies.append(tuning)
    letters = sum(
        study.table[name].astype(str).str.len().clip(upper=5000).sum() for name in study.brief["text_columns"]
    )
    if study.task.problem != "regression" and len(study.columns) <= 20 and letters < 15e6:
        strategies.append(Strategy("text_stack", ({"INNER_FOLDS": 8, "COMMON_WORDS": 80},), share=0.95))
    if networks:
        strategies.append(Strategy("text_embeddings", (), {}, "sentence-transformers/all-MiniLM-L6-v2", gpu, 0.8))
    return strategies


def _for_images(study: Study, networks: bool, gpu: bool) -> list[Strategy]:
    native = _usual_side(study)
    moves: tuple[Settings, ...] = ({"CELLS": 1, "WORDS": 600}, {"PATCH": 7, "CELLS": 3, "WORDS": 200})
    strategies = [Strategy("image_patches", moves, {"SIDE": int(np.clip(native, 16, 32))})]
    if not networks:
        return strategies
    side = int(np.clip(2.5 * native, 56, 224))
    if not gpu:
        tokens = _TOKENS_A_CORE_SECOND * study.cores * 0.5 * 60 * study.options.minutes / len(study.table)
        side = min(side, PATCH_SIDE * max(4, int(tokens**0.5)))
    settings, model = {"SIDE": side // PATCH_SIDE * PATCH_SIDE}, "facebook/dinov2-small"
    strategies.append(Strategy("image_embeddings", (), settings, model, gpu, 0.9))
    if gpu:
        strategies.append(Strategy("image_finetune", ({"MIRROR": True, "EPOCHS": 12},), settings, model, True, 0.7))
    if native <= 100:
        moves = ({"MIRROR": True, "EPOCHS": 24}, {"WIDTH": 32})
        small = {"SIDE": int(np.clip(native, 16, 64 if gpu else 32))}
        strategies.append(Strategy("image_network", moves, small, gpu=gpu, share=0.6))
    return strategies


def _usual_side(study: Study) -> float:
    sides = []
    for path in study.table[study.brief["image_column"]].dropna().head(25):
        with suppress(OSError, ValueError, Image.DecompressionBombError), Image.open(path) as image:
            sides.append(max(image.size))
    return float(np.median(sides or [224]))
