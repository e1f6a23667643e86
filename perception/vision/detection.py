"""Finding things in images: DETR for its fixed labels, and Florence-2 for any others."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from perception.errors import UnreadableInput
from perception.vision import models
from perception.vision.lifting import PixelBox
from perception.wording import listed, quoted

if TYPE_CHECKING:
    from PIL.Image import Image

DETR = "facebook/detr-resnet-50"
FLORENCE = "florence-community/Florence-2-base"
NAMED_DETECTORS = {"auto": DETR, "detr": DETR, "florence-2": FLORENCE}
LEAST_SCORE = 0.85
MAX_LABELS = 40

# COCO numbered these and never labelled any. A model trained on it lists them, and would count 0 of each.
_NEVER_TAUGHT = {
    12: "street sign", 26: "hat", 29: "shoe", 30: "eye glasses", 45: "plate", 66: "mirror", 68: "window", 69: "desk",
    71: "door", 83: "blender",
}  # fmt: skip
_CONFUSED = ({"car", "van", "truck", "bus"}, {"chair", "couch", "sofa", "bench"})
_SAME_THING = 0.7
_WHOLE_IMAGE = 0.95

Selects = Callable[[str, str], bool]
"""Whether asking for the first label means the second too, as "vehicle" means "car"."""


class Detection(NamedTuple):
    label: str
    box: PixelBox
    score: float | None
    """Florence-2 gives none."""


def same_word(wanted: str, label: str) -> bool:
    return wanted.strip().lower() in (label, f"{label}s", f"{label}es")


class Search:
    """What to look for, and with which model. "auto" is DETR, with Florence-2 for the labels that DETR lacks."""

    def __init__(self, detector: str = "auto", selects: Selects = same_word, least_score: float = LEAST_SCORE) -> None:
        name = NAMED_DETECTORS.get(detector.lower(), detector)
        is_open = name == FLORENCE or models.configuration(name).model_type == "florence2"
        self._fixed_model = None if is_open else name
        self._open_model = name if is_open else FLORENCE if detector.lower() == "auto" else None
        self._selects, self._least_score = selects, least_score
        self._known = [] if is_open else fixed_labels(name)
        self._fixed = list(self._known)
        self._open: list[str] = []

    @property
    def labels(self) -> list[str]:
        """Those of which finding none means that none was seen."""
        return [*self._fixed, *self._open]

    @property
    def model_names(self) -> list[str]:
        used = ((self._fixed_model, self._fixed), (self._open_model, self._open or not self._fixed_model))
        return [name for name, is_used in used if name and is_used]

    def finds_every(self, kind: str) -> bool:
        """Looking for cars alone is not looking for vehicles, nor is looking for stop signs looking for signs."""
        meant = {each for each in self._known if self._selects(kind, each)}
        is_asked = any(self._selects(kind, each) and self._selects(each, kind) for each in self._open)
        return is_asked or (bool(meant) and meant <= {*self._fixed})

    def require(self, labels: Sequence[str]) -> None:
        """Narrows the search to these, if there are any."""
        if len(labels) > MAX_LABELS or not all(0 < len(each.strip()) <= 60 and _is_plain(each) for each in labels):
            raise UnreadableInput(f"Give at most {MAX_LABELS} labels, each a few plain words such as hard hat.")
        self._fixed = [] if labels else self._fixed
        self.add(labels)

    def add(self, labels: Sequence[str]) -> None:
        unknown = []
        for label in labels:
            meant = [each for each in self._known if self._selects(label, each)]
            self._fixed = list(dict.fromkeys([*self._fixed, *meant]))
            unknown += [] if meant else [label.strip().lower()]
        if not unknown:
            return
        cannot = f"{quoted(self._fixed_model)} cannot find {listed(unknown)}: it knows {len(self._known)} fixed labels."
        if self._open_model is None:
            raise UnreadableInput(f"{cannot} Use the detector florence-2, which takes any label.")
        try:
            self._florence()
        except models.ModelUnavailable as error:
            self._open_model = None if self._fixed_model else self._open_model
            raise models.ModelUnavailable(f"{cannot} {error}" if self._fixed_model else str(error)) from error
        self._open = list(dict.fromkeys([*self._open, *unknown]))[:MAX_LABELS]

    def run(self, images: Sequence["Image"]) -> list[list[Detection]]:
        found: list[list[Detection]] = [[] for _ in images]
        # The open labels come first, so that a forklift is not also the truck that DETR takes it for.
        if self._open or self._fixed_model is None:
            asked: Sequence[str | None] = self._open
            for label in asked or [None]:
                for row, more in zip(found, _ask_florence(self._florence(), images, label), strict=True):
                    row += more
        if self._fixed_model and self._fixed:
            for row, more in zip(found, _ask_fixed(self._fixed_model, images, self._least_score), strict=True):
                row += more
        wanted = set(self.labels)
        return [[each for each in without_repeats(row) if each.label in wanted or not wanted] for row in found]

    def _florence(self) -> models.Loaded:
        try:
            return models.load(self._open_model or FLORENCE, "Florence2ForConditionalGeneration")
        except models.ModelUnavailable as error:
            raise models.ModelUnavailable(
                f"{error}\nGive a folder that holds Florence-2 as the detector. Or use the detector detr (--detector, "
                "GROUNDGRAPH_DETECTOR), and ask only for everyday things such as person, car and chair."
            ) from error


def fixed_labels(name: str = DETR) -> list[str]:
    named = models.configuration(name).id2label.items()
    return [label.lower() for number, label in sorted(named) if label not in ("N/A", _NEVER_TAUGHT.get(number))]


def may_be_confused(label: str, other: str) -> bool:
    return label == other or any({label, other} <= group for group in _CONFUSED)


def overlap(a: PixelBox, b: PixelBox) -> float:
    """The intersection over the union."""
    shared = max(0.0, min(a[2], b[2]) - max(a[0], b[0])) * max(0.0, min(a[3], b[3]) - max(a[1], b[1]))
    return shared / (area(a) + area(b) - shared) if shared else 0.0


def area(box: PixelBox) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def without_repeats(detections: Sequence[Detection]) -> list[Detection]:
    """Of boxes round one thing, the first stands. A person may share a box with anything, as a rider does."""
    kept: list[Detection] = []
    for each in detections:
        rivals = (
            other
            for other in kept
            if may_be_confused(each.label, other.label)
            or (other.score is None and each.score is not None and each.label != "person")
        )
        if all(overlap(each.box, other.box) < _SAME_THING for other in rivals):
            kept.append(each)
    return kept


def _ask_fixed(name: str, images: Sequence["Image"], least_score: float) -> Iterator[list[Detection]]:
    loaded = models.load(name, "AutoModelForObjectDetection", "AutoImageProcessor")
    for batch in _batches(images, loaded.batch_size):
        outputs = loaded.run(loaded.processor(images=batch, return_tensors="pt"))
        sizes = [image.size[::-1] for image in batch]
        results = loaded.processor.post_process_object_detection(outputs, threshold=least_score, target_sizes=sizes)
        for image, result in zip(batch, results, strict=True):
            rows = zip(*(result[key].tolist() for key in ("scores", "labels", "boxes")), strict=True)
            found = [
                Detection(loaded.model.config.id2label[number].lower(), _clipped(box, image), round(score, 4))
                for score, number, box in sorted(rows, reverse=True)
            ]
            yield [each for each in found if area(each.box) > 0]


def _ask_florence(loaded: models.Loaded, images: Sequence["Image"], label: str | None) -> Iterator[list[Detection]]:
    task = "<OD>" if label is None else "<OPEN_VOCABULARY_DETECTION>"
    for batch in _batches(images, loaded.batch_size):
        inputs = loaded.processor(text=[task + (label or "")] * len(batch), images=batch, return_tensors="pt")
        most = min(1024, loaded.model.config.text_config.max_position_embeddings - 1)
        tokens = loaded.model.generate(**inputs.to(loaded.model.device), max_new_tokens=most, num_beams=3)
        for image, text in zip(batch, loaded.processor.batch_decode(tokens, skip_special_tokens=False), strict=True):
            yield florence_detections(loaded, text, image, label)


def florence_detections(loaded: models.Loaded, text: str, image: "Image", label: str | None) -> list[Detection]:
    task = "<OD>" if label is None else "<OPEN_VOCABULARY_DETECTION>"
    parsed = loaded.processor.post_process_generation(text, task=task, image_size=image.size)[task]
    boxes = parsed["bboxes"] + [
        (min(outline[::2]), min(outline[1::2]), max(outline[::2]), max(outline[1::2]))
        for outlines in parsed.get("polygons", ())
        if len(outline := [value for part in outlines for value in part]) >= 4
    ]
    names = parsed["labels"] if label is None else [label] * len(boxes)
    found = [
        Detection(name.strip().lower()[:60], _clipped(box, image), None) for name, box in zip(names, boxes, strict=True)
    ]
    # Asked for what is not there, it often answers with the whole image.
    return [each for each in found if each.label and 0 < area(each.box) < _WHOLE_IMAGE * image.width * image.height]


def _batches(images: Sequence["Image"], most: int) -> Iterator[list["Image"]]:
    """Each of one size, since padding would make an image's result depend on its neighbours."""
    for _, group in groupby(images, lambda image: image.size):
        alike = list(group)
        yield from (alike[start : start + most] for start in range(0, len(alike), most))


def _clipped(box: Sequence[float], image: "Image") -> PixelBox:
    left, top, right, bottom = (
        min(max(float(value), 0), limit) for value, limit in zip(box, image.size * 2, strict=True)
    )
    return left, top, max(left, right), max(top, bottom)


def _is_plain(label: str) -> bool:
    return all(letter.isalnum() or letter in " -_'" for letter in label)
