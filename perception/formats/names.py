"""Names for labels that a file gives as numbers."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from perception.errors import UnreadableInput
from perception.formats.reading import Reading
from perception.json_file import read_json
from perception.text_file import open_text
from perception.wording import listed
from perception.yaml_file import read_yaml

_HOLDERS = ("names", "categories", "label_names")


class Names:
    """`--names`, then the file's own. A number that neither names is called "class 7", with a warning."""

    def __init__(self, reading: Reading, own: Mapping[int, str] | None = None) -> None:
        self._reading = reading
        stated = reading.options.get("names")
        self._names = dict(own or {}) | ({} if stated is None else names_in(stated))
        self._unnamed: set[int] = set()

    def __call__(self, number: int) -> str:
        if number not in self._names:
            self._unnamed.add(number)
        return self._names.get(number, f"class {number}")

    def warn_of_unnamed(self) -> None:
        if self._unnamed:
            self._reading.warn(
                f"{self._reading.path}: labels {listed(sorted(self._unnamed))} have no names, so they are called "
                f'"class {min(self._unnamed)}" and so on, and are taken to stand still. Pass --names FILE.'
            )


def names_in(stated: object) -> dict[int, str]:
    """From a list, a mapping or a file: classes.txt, a YOLO data.yaml, COCO categories, a Hydra label space."""
    origin = "--names"
    if isinstance(stated, str | PathLike):
        origin, stated = str(stated), _document(Path(stated))
    if isinstance(stated, Mapping):
        stated = next((stated[key] for key in _HOLDERS if key in stated), stated)
    pairs: list[tuple[object, object]] = []
    if isinstance(stated, Mapping):
        pairs = list(stated.items())
    elif isinstance(stated, Sequence) and not isinstance(stated, str):
        pairs = [
            (each.get("id", each.get("label")), each.get("name")) if isinstance(each, Mapping) else (index, each)
            for index, each in enumerate(stated)
        ]
    if not pairs or not all(str(key).removeprefix("-").isdecimal() and isinstance(name, str) for key, name in pairs):
        raise UnreadableInput(
            f"{origin}: expected names for label numbers. Give one name a line in a .txt file, starting with that of "
            'label 0, or YAML such as "{5: chair, 11: table}".'
        )
    return {int(str(key)): str(name).strip() for key, name in pairs if str(name).strip()}


def _document(path: Path) -> object:
    if path.suffix.lower() == ".json":
        return read_json(path)
    if path.suffix.lower() in (".yaml", ".yml"):
        return read_yaml(path)
    with open_text(path) as file:
        return file.read().splitlines()
