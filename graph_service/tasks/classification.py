"""Tells a machine-learning competition from a question about a place. It needs no model."""

import re
from collections.abc import Sequence
from typing import Literal

Kind = Literal["spatial", "ml"]

_ARCHIVE = re.compile(r"\.(zip|7z|tar|tgz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
_SAMPLE_SUBMISSION = re.compile(r"sample[\W_]?submission", re.IGNORECASE)
# Not "train" or "model" alone: a yard has trains, and a forklift has a model.
_ML_WORDS = re.compile(
    r"\b(kaggle|mle[ -]?bench|submission\.csv|sample[ _]?submission|(machine[ -]learning|ml|data science) competition|"
    r"(train|fit) (an?|the) (\w+ )?(model|classifier|regressor))\b",
    re.IGNORECASE,
)


def classify(text: str, file_names: Sequence[str]) -> Kind:
    """The files count for more than the words: a question about a place never comes with an archive."""
    has_both_halves = {"train", "test"} <= {name.lower().partition(".")[0] for name in file_names}
    if has_both_halves or any(_ARCHIVE.search(name) or _SAMPLE_SUBMISSION.match(name) for name in file_names):
        return "ml"
    return "ml" if _ML_WORDS.search(text) else "spatial"
