"""Attached images and video: looks for what the question names, and doubts the answer as much as the detector."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from graph_service.errors import BadInput, Unavailable
from graph_service.language.answer import Answer, CannotTell, Context, Evidence, no_answer, noted
from graph_service.language.catalogue import catalogue_of
from graph_service.language.computing import compute
from graph_service.language.parsing.lexicon import KNOWN_WORDS
from graph_service.language.parsing.mentions import mentions_in
from graph_service.language.surroundings import Surroundings
from graph_service.language.wording import some
from graph_service.reasoning.consultation import Consultation
from graph_service.safety.rules import list_rules
from graph_service.scene import worlds
from graph_service.scene.clock import US_PER_S
from graph_service.scene.perceiving import Perceived, PerceiveOptions, perceive
from graph_service.scene.scene import Scene
from graph_service.scene.vocabulary import term_of
from graph_service.tasks.attachments import Attachments
from graph_service.tasks.rule_labels import labels_in
from graph_service.tasks.scratch import Scratch
from perception.errors import UnreadableInput

# Judgements, not fitted. Each is under the 0.8 at which an answer stands.
DETECTED_CONFIDENCE = 0.75
MEASURED_CONFIDENCE = 0.6
UNSEEN_CONFIDENCE = 0.6
INCOMPLETE_CONFIDENCE = 0.4
MOST_FRAMES = 60

_MOST_SHOWN = 4
_COUNTED = re.compile(
    r"\b(?:how many|(?:is|are) there(?: an?| any)?) ([a-z]{3,20}(?: [a-z]{3,20})??)(?= (?:are|is)\b|\W*$)"
)
_WITHOUT_DISTANCES = re.compile(r"(count|list) [\w ]+( [<>=]+ \d+)?")
_OF_ONE_MOMENT = re.compile(r"(count|list) [^,<>=]+?( >=? \d+|(?P<at_most> = 0| <=? \d+))?")
_OF_THE_END = re.compile(r"\b(now|currently|still|end|last|finally|remain\w*)\b", re.I)


@dataclass(frozen=True)
class Looked:
    scene: Scene
    perceived: Perceived
    known: list[str]
    """Labels of which finding none means that none was seen: those looked for, and those in attached tables."""
    frames_us: list[int]

    def through_the_video(self, answer: Answer, question: str, context: Context) -> Answer:
        """Whoever has walked out by the last frame was still "in the video", so the fullest frame answers."""
        shape = _OF_ONE_MOMENT.fullmatch(answer.evidence.plan or "")
        if not (shape and self.frames_us and answer.tier == "computed") or _OF_THE_END.search(question):
            return answer

        def fullness(each: Answer) -> float:
            value = each.answer
            amount = len(value) if isinstance(value, list) else value if isinstance(value, int) else None
            return 0.5 if amount is None else 1 - amount if shape["at_most"] else amount

        answers = {each: compute(replace(self.scene, at_us=each), question, context) for each in self.frames_us}
        time_us = max(answers, key=lambda each: fullness(answers[each]))
        if fullness(answers[time_us]) <= fullness(answer):
            return answer
        seconds = (time_us - self.frames_us[0]) / US_PER_S
        return noted(answers[time_us], f"This is as of {seconds:.1f} s into the video, when it shows the most.")

    def qualified(self, answer: Answer) -> Answer:
        perceived, plan = self.perceived, answer.evidence.plan or ""
        how = f"{some(perceived.detectors)} looked for {some(perceived.labels, 12)}. It can miss or mistake things."
        answer = noted(answer, how, *perceived.warnings, *(each.reason for each in perceived.refused))
        if answer.answer is None or not plan:
            return replace(answer, confidence=min(answer.confidence, UNSEEN_CONFIDENCE))
        surroundings = Surroundings(self.scene, catalogue_of(self.scene))
        meaning = surroundings.catalogue.labels.vocabulary.meaning
        sought = {term for label in self.known for term in (meaning(label).kind, term_of(label))}
        # A model's plan may name what the question did not.
        if unsought := [
            each for each in mentions_in(plan, surroundings).labels if meaning(each).terms.isdisjoint(sought)
        ]:
            return no_answer(f"nothing looked for {some(unsought)}", answer.evidence)
        is_measured = not _WITHOUT_DISTANCES.fullmatch(plan)
        if is_measured and perceived.lens_was_assumed:
            reason = "a picture with no known lens gives counts, and no places or distances. Attach a camera file"
            return no_answer(reason, Evidence(plan, notes=answer.evidence.notes))
        scores = [each.confidence or 1.0 for each in self.scene.by_id(answer.evidence.entities).values()]
        limits = [MEASURED_CONFIDENCE if is_measured else DETECTED_CONFIDENCE]
        # An open detector gives no scores, and is apt to find whatever it is asked for.
        limits += [UNSEEN_CONFIDENCE] * any("florence" in name.lower() for name in perceived.detectors)
        limits += [UNSEEN_CONFIDENCE] * (answer.answer in (0, []))
        limits += [INCOMPLETE_CONFIDENCE] * bool(perceived.unplaced or perceived.refused)
        if perceived.pictures > 1:
            last = "" if self.frames_us else ", and now is the last"
            answer = noted(answer, f"The {perceived.pictures} pictures are taken as one place{last}.")
            limits.append(MEASURED_CONFIDENCE)
        return replace(answer, confidence=round(answer.confidence * min(limits) * min(scores, default=1.0), 3))


def look(
    scratch: Scratch, question: str, attached: Attachments, timezone: str | None, consultation: Consultation
) -> Looked:
    """Raises CannotTell where no detector can know a label, since it would count 0 of it."""
    scene = Scene(scratch.editor.database, scratch.name)
    surroundings = Surroundings(scene, catalogue_of(scene))
    labels = surroundings.catalogue.labels
    named = mentions_in(question, surroundings).labels
    if (counted := _COUNTED.search(question.lower())) and not named and KNOWN_WORDS.isdisjoint(counted[1].split()):
        named = [counted[1]]
    named += [label for rule in list_rules(scene) for label in labels_in(rule.definition)]
    in_tables = [each for each in named if labels.named_by(each)]
    wanted = list(dict.fromkeys(term_of(each) for each in named if each not in in_tables))
    if untaught := dict.fromkeys(each for each in wanted if each not in labels.terms):
        worlds.extend_vocabulary(scratch.editor, scratch.name, untaught, "labels")
    # "The camera" is the one that took the picture.
    options = PerceiveOptions(
        [each for each in wanted if each != "camera"], timezone=timezone, most_frames=MOST_FRAMES, assume_lens=True,
        with_cameras="camera" in wanted and "cameras" not in question.lower(),
    )  # fmt: skip
    wanted = [each for each in wanted if each != "camera" or options.with_cameras]
    frames_us: list[int] = []
    try:
        perceived = perceive(
            scratch.editor, scratch.name, [*attached.pictures, *attached.geometry], camera=attached.camera,
            options=options, stop=consultation.cancelled, on_frame=frames_us.append,
        )  # fmt: skip
    except (BadInput, Unavailable) as error:
        if unknown := re.match(r"\S+ cannot find .+? fixed labels", str(error)):
            raise CannotTell(f"the detector {unknown[0]}, and none that takes any label is at hand") from error
        raise
    if not perceived.cameras:
        raise CannotTell("the pictures are blank or too dark")
    return Looked(scene, perceived, [*wanted, *in_tables, *perceived.labels], frames_us)


def data_urls(pictures: Sequence[Path]) -> list[str]:
    """The first few still images, for a model that finds the facts wanting."""
    from perception.vision.describing import data_url
    from perception.vision.inputs import IMAGE_SUFFIXES
    from perception.vision.pictures import open_picture

    urls = []
    for path in [each for each in pictures if each.suffix.lower() in IMAGE_SUFFIXES][:_MOST_SHOWN]:
        with suppress(UnreadableInput):
            urls.append(data_url(open_picture(path).image))
    return urls
