"""Which table is which, told by their names."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from mle.task.files import Files
from mle.task.tables import words

LABEL_WORDS = {"label", "labels", "target", "targets", "y", "answers", "solution", "solutions", "truth", "outcomes"}
_ANSWER_WORDS = {"answers", "solution", "solutions"}
_TRAIN_WORDS = {"train", "training"}
_TEST_WORDS = {"test", "testing"}
_FILLER = {"data", "set", "features", "x", "values", "metadata", "scored", "df"}


@dataclass(frozen=True)
class Roles:
    """Names of tables, the likeliest first."""

    samples: list[str]
    trains: list[str]
    labels: list[str]
    tests: list[str]
    others: list[str]

    @classmethod
    def of(cls, files: Files) -> "Roles":
        roles = cls([], [], [], [], [])
        for name in sorted(files.tables, key=_plainness):
            own = set(words(PurePosixPath(name).stem))
            side = side_of(name)
            if any("submi" in word for word in own) or own == {"sample"}:
                roles.samples.append(name)
            elif holds_answers(name):
                roles.others.append(name)
            elif own & LABEL_WORDS or "groundtruth" in name.lower():
                roles.labels.append(name)
            else:
                {"train": roles.trains, "test": roles.tests, None: roles.others}[side].append(name)
        roles.samples.sort(key=lambda name: "sample" not in name.lower())
        return roles


def holds_answers(name: str) -> bool:
    """Whether a table's name says that it has the labels of test."""
    own, side = set(words(PurePosixPath(name).stem)), side_of(name)
    return bool(own & LABEL_WORDS) if side == "test" else side is None and bool(own & _ANSWER_WORDS)


def side_of(name: str) -> str | None:
    """Whether a path speaks of train or of test; the part nearest the file decides."""
    for part in reversed(name.split("/")):
        said = {word.removesuffix("set").removesuffix("data") for word in words(part)}
        if bool(said & _TRAIN_WORDS) != bool(said & _TEST_WORDS):
            return "train" if said & _TRAIN_WORDS else "test"
    return None


def subject_of(name: str) -> tuple[str, ...]:
    """What is left of a name without the words for its role: `train_identity.csv` is about identity."""
    role_words = _TRAIN_WORDS | _TEST_WORDS | LABEL_WORDS | _FILLER
    return tuple(word for word in words(PurePosixPath(name).stem) if word not in role_words)


def _plainness(name: str) -> tuple[int, int, bool, str]:
    return len(subject_of(name)), name.count("/"), not name.lower().endswith(".csv"), name
