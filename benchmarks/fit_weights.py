"""Fits graph_service/language/running/weights.toml on the train files. The rooms must be loaded.

python -m benchmarks.fit_weights DATA_FOLDER
"""

import json
import sys
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from graph_service import World
from graph_service.language.answer import CannotTell, Context
from graph_service.language.catalogue import catalogue_of
from graph_service.language.parsing.parser import parse
from graph_service.language.plan import Find
from graph_service.language.running import ranking
from graph_service.language.running.finding import best_fits
from graph_service.language.running.inquiry import Ambiguous, Inquiry
from graph_service.language.surroundings import Surroundings

Array = NDArray[np.float64]

FIXED = ("certain", "negation", "stated_fact")
CALIBRATION = ("confidence_bias", "confidence_odds", "confidence_unknown", "confidence_fit")
PULL = 1.5
TEMPLATED_PER_KIND = 500
TEMPLATED_WORTH = 0.3
"""Templates are many and alike, so each counts for less than a description that a person typed."""


@dataclass(frozen=True)
class Example:
    features: Array
    """A row for each candidate of the reading that holds the right one."""
    right: int
    worth: float
    signs: list[float]
    was_right: bool


def examples(path: Path, weights: Mapping[str, float], worth: float) -> Iterator[Example]:
    lines = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    if worth < 1:
        kinds = [[line for line in lines if line["kind"] == kind] for kind in sorted({line["kind"] for line in lines})]
        lines = [line for kind in kinds for line in kind[:: 1 + len(kind) // TEMPLATED_PER_KIND]]
    names = list(weights)
    for line in sorted(lines, key=lambda line: line["world"]):
        scene = World(line["world"]).scene
        surroundings = Surroundings(scene, catalogue_of(scene))
        try:
            parsed = parse(line["question"], surroundings, Context())
            if not isinstance(asked := parsed.plan.question, Find) or asked.literal:
                continue
            ranker = ranking.Ranker(Inquiry(surroundings, parsed.plan, Context()), weights)
            odds, signs = best_fits(ranker, asked.select, len(parsed.ignored))
            readings = ranker.readings(asked.select)
        except (CannotTell, Ambiguous):
            continue
        features, right = np.zeros((1, len(names))), 0
        holding = [each for each in readings if any(thing.id == line["answer"] for thing in each.things)]
        if reading := max(holding, key=lambda each: each.prior, default=None):
            features = np.zeros((len(reading.things), len(names)))
            right = [thing.id for thing in reading.things].index(line["answer"])
            for name, column in reading.columns:
                features[:, names.index(name)] += column
        was_right = next(iter(odds)).id == line["answer"]
        yield Example(features, right, worth, [1, signs.log_odds, signs.unknown, signs.fit - 1], was_right)


def fit_ranking(found: list[Example], start: Mapping[str, float]) -> dict[str, float]:
    """A conditional logit. No weight may go below 0, so that no word can come to mean its opposite."""
    rows, sizes = np.vstack([each.features for each in found]), np.array([len(each.features) for each in found])
    firsts = np.cumsum(sizes) - sizes
    right, worth = firsts + [each.right for each in found], np.array([each.worth for each in found])
    origin = np.array(list(start.values()))

    def loss(weights: Array) -> tuple[float, Array]:
        scores = rows @ weights
        shares = np.exp(scores - np.repeat(np.maximum.reduceat(scores, firsts), sizes))
        shares /= np.repeat(np.add.reduceat(shares, firsts), sizes)
        slope = rows.T @ (shares * np.repeat(worth, sizes)) - rows[right].T @ worth
        pulled = weights - origin
        return -worth @ np.log(shares[right] + 1e-300) + PULL / 2 * pulled @ pulled, slope + PULL * pulled

    bounds = [(value, value) if name in FIXED + CALIBRATION else (0, None) for name, value in start.items()]
    return dict(zip(start, minimize(loss, origin, jac=True, bounds=bounds).x, strict=True))


def fit_confidence(found: list[Example]) -> dict[str, float]:
    signs, truth = np.array([each.signs for each in found]), np.array([each.was_right for each in found])

    def loss(weights: Array) -> float:
        chances = expit(signs @ weights)
        return float(-np.log(np.where(truth, chances, 1 - chances)).sum() + weights @ weights / 2)

    bounds = [(None, None), (0, None), (None, -0.1), (0, None)]
    return dict(zip(CALIBRATION, minimize(loss, [0, 1, -0.5, 0.5], bounds=bounds).x, strict=True))


def main(data: Path) -> None:
    start = tomllib.loads(Path(__file__).with_name("starting_weights.toml").read_text(encoding="utf-8"))
    typed, templated = data / "questions/nr3d_train.jsonl", data / "questions/sr3d_train.jsonl"
    weights = fit_ranking([*examples(typed, start, 1.0), *examples(templated, start, TEMPLATED_WORTH)], start)
    found = list(examples(typed, weights, 1.0))
    weights |= fit_confidence(found)
    lines = [f"{name} = {value:.2f}\n" for name, value in weights.items()]
    Path(ranking.__file__).with_name("weights.toml").write_text(
        "# Written by benchmarks/fit_weights.py.\n" + "".join(lines), encoding="utf-8"
    )
    print(f"{sum(each.was_right for each in found)} of {len(found)} typed descriptions right, on the train file")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
