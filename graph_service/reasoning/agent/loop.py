"""Plans, then has a model write one cell at a time and look at each result, until it returns an answer."""

import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import Image

from graph_service.errors import Unavailable
from graph_service.language.answer import Answer, Context, Step, check_text, no_answer
from graph_service.language.fact_sheet import fact_sheet
from graph_service.language.plan import Unit
from graph_service.language.units import UNITS, converted
from graph_service.reasoning.agent import prompts, verdict
from graph_service.reasoning.agent.derivation import Derivation
from graph_service.reasoning.agent.kernel import CellResult, Kernel
from graph_service.reasoning.agent.setting import PURPOSE, Setting, Workbench, attached
from graph_service.reasoning.budget import OverBudget
from graph_service.reasoning.consultation import Consultation
from graph_service.reasoning.grounding import Unusable
from graph_service.reasoning.model import Messages, ModelFailed, Reply
from graph_service.reasoning.tiers import ModelTier
from graph_service.reasoning.watch.measures import Measure
from graph_service.sandbox.running import NoSandbox
from graph_service.scene.clock import optional_datetime
from graph_service.scene.scene import Scene
from graph_service.scene.world_record import read_world
from perception.vision.describing import data_url

MOST_STEPS = 12
MOST_AT_ONCE = 4
"""In one process, so that many questions cannot each take a kernel's memory."""

_FACT_TOKENS = 600
_PLAN_TOKENS, _CELL_TOKENS = 500, 1500
_LONGEST_CELL = 20_000
_FAILURES_BEFORE_STRONG = 2
_MEASUREMENTS_KEPT = 12
_GUESSES = (verdict.NOT_MEASURED, verdict.TYPED, verdict.NO_METRES)
_turns = threading.BoundedSemaphore(MOST_AT_ONCE)


def run_agent(
    scene: Scene,
    question: str,
    context: Context,
    consultation: Consultation,
    files: Sequence[Path] = (),
    documents: Mapping[str, str] | None = None,
) -> Answer:
    """`files` are images, depth images, poses, intrinsics, videos or camera files. A bad one is BadInput."""
    check_text(question, "A question")
    record = read_world(scene.queries, scene.world) if files else scene.record()
    setting = Setting(
        question=question,
        context=context,
        world=scene.world,
        as_of=optional_datetime(scene.at_us or (record.clock_us if record else None)),
        vocabulary=record.own_vocabulary if record else "{}",
        documents=dict(documents or {}),
        files=attached(files),
    )
    try:
        if not consultation.models:
            raise Unavailable("the code agent needs a model. Set GROUNDGRAPH_MODEL_STANDARD")
        with consultation.observer.together():
            answer = _Run(scene, setting, files, consultation, has_world=bool(record and record.entity_count)).answer()
    except NoSandbox as missing:
        answer = no_answer(f"no code can be run here. {str(missing).rstrip('.')}")
    except Unavailable as failure:
        answer = no_answer(str(failure).rstrip("."))
    evidence = replace(answer.evidence, as_of=setting.as_of)
    return replace(answer, evidence=evidence, tier="agent", tokens=consultation.tokens, cost_usd=consultation.cost_usd)


class _Run:
    def __init__(
        self, scene: Scene, setting: Setting, files: Sequence[Path], consultation: Consultation, *, has_world: bool
    ) -> None:
        self._scene, self._setting, self._consultation, self._has_world = scene, setting, consultation, has_world
        self._bench = Workbench(setting, files, lambda: scene, consultation.settings, consultation.record)
        self._derivation = Derivation()
        self._messages: list[dict[str, Any]] = []
        self._images: list[Image.Image] = []
        self._measurements: list[str] = []
        self._guess: Answer | None = None
        """An answer that was sent back once for want of a measurement."""
        self._guesser = ""
        self._failures_in_a_row = 0
        self._sees_images = True

    def answer(self) -> Answer:
        # Started first, so that no tokens are spent where no code can run.
        with self._a_turn(), Kernel(self._bench.toolbox, self._bench.metadata) as kernel:
            kernel.start()
            self._consultation.record(Step("note", PURPOSE, self._setting.model_dump_json(), tier="agent"))
            plan = None
            try:
                plan = self._plan()
                steps = (self._step(kernel, left) for left in reversed(range(MOST_STEPS)))
                answer = next(filter(None, steps), None) or self._guess
                answer = answer or no_answer(f"the agent had no answer after {MOST_STEPS} steps")
            except (ModelFailed, OverBudget) as failure:
                answer = self._guess or no_answer(f"the agent had to stop: {str(failure).rstrip('.')}")
        measurements = self._measurements[-_MEASUREMENTS_KEPT:]
        return replace(answer, evidence=replace(answer.evidence, plan=plan, measurements=measurements))

    @contextmanager
    def _a_turn(self) -> Iterator[None]:
        while not _turns.acquire(timeout=0.1):
            self._check()
        try:
            yield
        finally:
            _turns.release()

    def _plan(self) -> str:
        facts = fact_sheet(self._scene, self._setting.question, _FACT_TOKENS).text if self._has_world else None
        task, has = prompts.task(self._bench.metadata, facts), bool(self._bench.metadata["images"])
        planner, writer = (
            prompts.system(is_planner=each, has_images=has, has_world=self._has_world) for each in (True, False)
        )
        opening = [{"role": "system", "content": planner}, {"role": "user", "content": task}]
        plan = self._ask("strong", opening, "plan the measurement", _PLAN_TOKENS).text.strip()
        self._consultation.record(Step("plan", "plan the measurement", output=plan, tier="agent"))
        advice = f"{task}\n\nA plan, which you may depart from: {json.dumps(plan, ensure_ascii=False)}"
        self._messages = [{"role": "system", "content": writer}, {"role": "user", "content": advice}]
        return " ".join(plan.split())

    def _step(self, kernel: Kernel, steps_left: int) -> Answer | None:
        reply = self._next_reply()
        self._messages.append({"role": "assistant", "content": reply.text or "(nothing)"})
        code = prompts.code_in(reply.text)
        if code is None or len(code) > _LONGEST_CELL:
            fault = "That was too long. Write a shorter cell." if code or reply.cut_short else "That holds no cell."
            self._tell(CellResult(error=f"{fault} Reply with one ```python block."), steps_left)
            self._note("failed_plans", True)
            return None
        result = kernel.run(code, check=self._check)
        guess = self._guess
        answer = self._judge(code, result)
        self._note("failed_plans", bool(result.error) and self._guess is guess)
        step = Step("cell", "run a cell", code, prompts.feedback(result), "agent", seconds=result.seconds)
        self._consultation.record(replace(step, error=result.error))
        self._tell(result, steps_left)
        return answer

    def _judge(self, code: str, result: CellResult) -> Answer | None:
        """An objection to what the cell returned becomes its error."""
        if result.lost_variables:
            self._derivation = Derivation()
            return None
        returned, setting = result.returned, self._setting
        origin = self._derivation.follow(
            code, result.statements_done, returned_at_line=returned.line if returned else None
        )
        self._measurements += [
            each for each in result.variables if " = " in each and self._derivation.is_measured(each.partition(":")[0])
        ]
        if returned is None:
            return None
        try:
            answer = verdict.answer_of(
                returned, origin, self._bench.grounds, self._scene, setting.question, setting.context
            )
        except Unusable as fault:
            result.error = f"That answer cannot be used. {fault}"
            return None
        faults = [note for note in answer.evidence.notes if note in _GUESSES]
        self._note("unmeasured", bool(faults))
        if self._guess is None and faults:
            self._guesser = self._consultation.last_model
            self._guess, result.error = answer, f"{faults[0]} Measure it, and return the variable that holds it."
            return None
        if self._guess and not faults:
            self._note_deviation(self._guess, answer)
        return answer

    def _note(self, measure: Measure, value: float) -> None:
        self._consultation.observer.note(self._consultation.last_model, measure, value)

    def _note_deviation(self, guess: Answer, measured: Answer) -> None:
        units: dict[Unit, Measure] = {"m": "deviation_m", "px": "deviation_px"}
        for unit, measure in units.items():
            stated, actual = _length_in(guess, unit), _length_in(measured, unit)
            if stated is not None and actual is not None:
                self._consultation.observer.note(self._guesser, measure, abs(stated - actual))

    def _tell(self, result: CellResult, steps_left: int) -> None:
        self._failures_in_a_row = self._failures_in_a_row + 1 if result.error else 0
        self._images = result.images
        parts = [prompts.feedback(result), result.error and f"Error:\n{result.error}"]
        ending = "This is the last step: call ReturnAnswer." if steps_left == 1 else f"{steps_left} steps are left."
        text = "\n".join(filter(None, parts)) or "The cell ran, and printed nothing."
        self._messages.append({"role": "user", "content": f"{text}\n{ending}"})

    def _next_reply(self) -> Reply:
        """Images are sent once, with the feedback of the cell that showed them."""
        tier: ModelTier = "strong" if self._failures_in_a_row >= _FAILURES_BEFORE_STRONG else "standard"
        *earlier, last = self._messages
        if self._images and self._sees_images:
            pictures = [{"type": "image_url", "image_url": {"url": data_url(image)}} for image in self._images]
            illustrated = {"role": "user", "content": [{"type": "text", "text": last["content"]}, *pictures]}
            try:
                return self._ask(tier, [*earlier, illustrated], "write a cell", _CELL_TOKENS)
            except ModelFailed as failure:
                if failure.may_pass:
                    raise
                self._sees_images = False
        if self._images:
            last["content"] += "\nImages cannot be sent to you. Work from the numbers."
        return self._ask(tier, self._messages, "write a cell", _CELL_TOKENS)

    def _ask(self, wanted: ModelTier, messages: Messages, purpose: str, max_tokens: int) -> Reply:
        tier = self._consultation.nearest_tier(wanted) or wanted
        return self._consultation.complete(tier, messages, purpose, max_tokens=max_tokens)

    def _check(self) -> None:
        self._consultation.raise_if_cancelled()
        if self._consultation.seconds_left <= 0:
            raise OverBudget(f"the budget of {self._consultation.budget.seconds:g} s was used up")


def _length_in(answer: Answer, unit: Unit) -> float | None:
    own = next((name for name in UNITS if name == answer.unit), None)
    return converted(answer.answer, own, unit) if own and isinstance(answer.answer, int | float) else None
