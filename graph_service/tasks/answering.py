"""Answers a question that comes with files, or with a format for its answer."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from graph_service.errors import BadInput
from graph_service.language.answer import (
    CONFIDENT,
    MAX_QUESTION_CHARACTERS,
    Answer,
    CannotTell,
    Context,
    Evidence,
    Step,
    Tier,
    no_answer,
    noted,
)
from graph_service.language.wording import some
from graph_service.reasoning import journal, router
from graph_service.reasoning.consultation import Consultation
from graph_service.scene.editor import Editor
from graph_service.scene.scene import Scene
from graph_service.scene.world_record import read_world
from graph_service.tasks.attachments import Attachments, sort_attachments
from graph_service.tasks.brief import WANTS_RULES, read_brief, without_mentions
from graph_service.tasks.formats import in_format
from graph_service.tasks.proposals import Proposals, propose_rules
from graph_service.tasks.scratch import Scratch, scratch_world

DOCUMENT_UNREAD_CONFIDENCE = 0.7
RULES_MISSING_CONFIDENCE = 0.5

_ASKS_WHICH_RULES = re.compile(r"\b(what|which)( \w+)? rules (does|do|are)\b(?!.*\b(broke|break|violat))", re.I)
_ABOUT_RULES = re.compile(
    r"violat|\brules?\b|complian|comply|breach|incident|safe|too close|speeding|miss(es)?\b", re.I
)


def answer_task(
    editor: Editor,
    scene: Scene,
    text: object,
    paths: Sequence[Path],
    output_format: str | None,
    context: Context,
    consultation: Consultation,
    *,
    only: Tier | None,
    store: bool,
) -> Answer:
    brief = read_brief(text, output_format)
    if not brief.question or any("\ud800" <= each <= "\udfff" for each in f"{text}{output_format}"):
        raise BadInput("A task needs a question, in valid Unicode text.")
    if lacking := brief.lacking([path.name for path in paths]):
        raise BadInput(f"The task lists {some(lacking)}, and no such file is attached. Attach each input.")
    if only == "computed":
        consultation.models = {}
    with TemporaryDirectory(prefix="groundgraph-") as folder:
        written_out = [Path(folder, "Input Data.txt")] * bool(brief.data())
        for path in written_out:
            path.write_text(brief.data(), encoding="utf-8")
        attached = sort_attachments([*paths, *written_out])
        task = _Task(editor, scene, brief.question, attached, context, consultation, only)
        if WANTS_RULES.match(brief.question) or (attached.documents and _ASKS_WHICH_RULES.search(brief.question)):
            answer = task.proposed_rules(as_json="json" in (brief.output_format or "").lower())
        else:
            answer = task.answer([path.name for path in paths])
            answer = (
                in_format(answer, brief.question, brief.output_format, consultation) if brief.output_format else answer
            )
    answer = replace(answer, tokens=consultation.tokens, cost_usd=consultation.cost_usd)
    if not store or read_world(scene.queries, scene.world) is None:
        return answer
    if not attached.show_a_place:
        return journal.store(editor.database, scene, brief.question, answer, consultation)
    # The things and plans of a scratch world are not this world's, even where their names are the same.
    consultation.plans = None, None
    unlinked = replace(answer, evidence=replace(answer.evidence, entities=[]))
    return replace(answer, id=journal.store(editor.database, scene, brief.question, unlinked, consultation).id)


@dataclass(frozen=True)
class _Task:
    editor: Editor
    scene: Scene
    question: str
    attached: Attachments
    context: Context
    consultation: Consultation
    only: Tier | None

    def answer(self, names: Sequence[str]) -> Answer:
        attached, world = self.attached, read_world(self.scene.queries, self.scene.world)
        if attached.show_a_place:
            with scratch_world(self.editor, world) as scratch:
                return self._of_what_is_attached(scratch, names, borrows=world is not None)
        if world is None and attached.documents:
            with scratch_world(self.editor, None) as scratch:
                return self._of_documents_alone(scratch)
        answer = self._routed(self.scene, self.question)
        if attached.documents and _tells_of_rules(answer):
            stated = self._proposals(self.scene.world, attached.documents)
            if stated.rules or stated.unturned:
                return no_answer(
                    f"the rules in {some(list(attached.documents))} are not rules of this world. Propose them, and add "
                    "those that are right; or attach the observations too"
                )
        return self._doubted_if_unread(answer)

    def proposed_rules(self, *, as_json: bool) -> Answer:
        request = WANTS_RULES.match(self.question)
        documents = self.attached.documents or {"the task": self.question[request.end() if request else 0 :]}
        proposals = self._proposals(self.scene.world, documents)
        notes = ["These are proposals. Nothing was added to any world.", *_unturned(proposals)]
        if not proposals.rules:
            return no_answer("no sentence could be turned into a rule", Evidence(notes=notes[1:]))
        text = json.dumps([each.rule for each in proposals.rules], ensure_ascii=False) if as_json else proposals.yaml
        steps = [step.tier for step in self.consultation.steps if step.kind == "model"]
        return Answer(text, _confidence_in(proposals), text, Evidence(notes=notes), tier=(steps or ["computed"])[-1])

    def _of_what_is_attached(self, scratch: Scratch, names: Sequence[str], *, borrows: bool) -> Answer:
        attached, scene = self.attached, replace(self.scene, world=scratch.name)
        question = without_mentions(self.question, [name for name in names if name not in attached.documents])
        notes = [f'This tells of the attachments alone, and not of world "{self.scene.world}".'] * borrows
        if attached.tables:
            loaded = scratch.load(attached.tables, self.context.timezone)
            self._record("load the attached tables", f"{loaded.observations:,} observations")
            notes += loaded.warnings
        if borrows and attached.tables and not attached.zones:
            scratch.borrow_zones(self.scene)
        scratch.add_files(attached.zones, attached.rules)
        rule_notes, rule_confidence, stated_rules = self._add_rules(scratch, borrows=borrows and bool(attached.tables))
        answer = self._of_pictures(scratch, scene, question) if attached.pictures else self._routed(scene, question)
        answer = noted(answer, *notes)
        if _tells_of_rules(answer) or (answer.answer is None and rule_notes):
            answer = _at_most(noted(answer, *rule_notes), rule_confidence)
        if not (stated_rules and _tells_of_rules(answer)):
            answer = self._doubted_if_unread(answer)
        return answer

    def _of_pictures(self, scratch: Scratch, scene: Scene, question: str) -> Answer:
        from graph_service.tasks.pictures import data_urls, look

        # Only the agent pairs loose poses and intrinsics with their images.
        is_loose = self.attached.geometry and not self.attached.camera and self.consultation.models
        if self.only == "agent" or (self.only is None and is_loose):
            return replace(self, only="agent")._routed(scene, question)
        self._record("look at the attached pictures", "")
        try:
            looked = look(scratch, question, self.attached, self.context.timezone, self.consultation)
        except CannotTell as why:
            return no_answer(str(why))
        self._record("place what was seen", f"{looked.perceived.entities:,} things")
        images = data_urls(self.attached.pictures) if self.consultation.models else []
        answer = self._routed(scene, question, images)
        if answer.tier == "agent" and not looked.perceived.lens_was_assumed:
            return answer
        return looked.qualified(looked.through_the_video(answer, question, self.context))

    def _add_rules(self, scratch: Scratch, *, borrows: bool) -> tuple[list[str], float, bool]:
        """Notes on the rules, the most confidence that they allow, and whether they came from the documents."""
        documents = self.attached.documents
        if documents and _ABOUT_RULES.search(self.question):
            proposals = self._proposals(scratch.name, documents)
            if proposals.rules:
                scratch.add_rules([each.rule for each in proposals.rules], some(list(documents)))
            if proposals.rules or proposals.unturned:
                read = [f'Rule {each.rule["name"]} was read from "{each.sentence}"' for each in proposals.rules]
                return [*read, *_unturned(proposals)], _confidence_in(proposals), True
        if self.attached.rules or not borrows:
            return [], 1.0, False
        if unusable := scratch.borrow_rules(self.scene):
            return (
                [f"Not checked, as what they name is unknown here: {some(unusable)}."],
                RULES_MISSING_CONFIDENCE,
                False,
            )
        return [f'The rules and zones are those of world "{self.scene.world}".'], 1.0, False

    def _of_documents_alone(self, scratch: Scratch) -> Answer:
        """The parser is left out, since whatever it counted in an empty world would be 0."""
        names = some(list(self.attached.documents))
        what = f'there is no world "{self.scene.world}", and no columns label, x and y in {names}'
        tier = self.consultation.nearest_tier("standard") if self.only in (None, "agent") else self.only
        if tier in (None, "computed"):
            return no_answer(f"{what}. Reading it as a document needs a model")
        answer = replace(self, only=tier)._routed(Scene(self.scene.queries, scratch.name), self.question)
        return no_answer(f"{what}, so there is nothing to compute on") if answer.evidence.plan else answer

    def _routed(self, scene: Scene, question: str, images: Sequence[str] = ()) -> Answer:
        self.consultation.raise_if_cancelled()
        documents, is_long = dict(self.attached.documents), len(question) > MAX_QUESTION_CHARACTERS
        documents |= {"the question, in full": question} if is_long else {}
        asked = question[:MAX_QUESTION_CHARACTERS]
        answer = router.ask(
            scene,
            asked,
            self.context,
            self.consultation,
            documents,
            images,
            only=self.only,
            files=self.attached.of_cameras,
        )
        if is_long and answer.tier == "computed":
            return no_answer(f"a question of over {MAX_QUESTION_CHARACTERS:,} characters needs a model's reading")
        return answer

    def _doubted_if_unread(self, answer: Answer) -> Answer:
        if not self.attached.documents or answer.tier != "computed":
            return answer
        why = "" if self.consultation.models else " Reading a document needs a model."
        note = f"Nothing in {some(list(self.attached.documents))} was used.{why}"
        return _at_most(noted(answer, note), DOCUMENT_UNREAD_CONFIDENCE)

    def _proposals(self, world: str, documents: Mapping[str, str]) -> Proposals:
        proposals = propose_rules(Scene(self.scene.queries, world), documents, self.consultation)
        self._record("read rules", proposals.yaml)
        return proposals

    def _record(self, purpose: str, output: str) -> None:
        self.consultation.record(Step("tool", purpose, output=output))


def _tells_of_rules(answer: Answer) -> bool:
    return bool(re.search(r"breaches of|breaking |incidents|the rules$", answer.evidence.plan or ""))


def _unturned(proposals: Proposals) -> list[str]:
    return [f'This did not become a rule: "{each.sentence}" {each.reason}' for each in proposals.unturned]


def _confidence_in(proposals: Proposals) -> float:
    """Nobody has yet checked a proposal against its sentence."""
    return RULES_MISSING_CONFIDENCE if proposals.unturned else CONFIDENT


def _at_most(answer: Answer, confidence: float) -> Answer:
    return replace(answer, confidence=min(answer.confidence, confidence))
