"""Runs a script, heals it where it fails, and tells the recorder each step."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from mle import prompts
from mle.assembly import is_built_in
from mle.clock import Clock
from mle.events import (
    AttemptFailed,
    AttemptStarted,
    ModelCalled,
    Origin,
    Patched,
    PatchWorked,
    Progress,
    Purpose,
    Recorder,
    Scored,
)
from mle.failures import Failure
from mle.healing import Patch, patches_for
from mle.healing.diffs import diff_of
from mle.portfolio import STOPGAP
from mle.protocols import Models, Sandbox
from mle.runner import Predictions, Program, Runner
from mle.scoring import Score, score
from mle.study import Study
from mle.whole_files import written_whole


@dataclass(frozen=True)
class Attempt:
    strategy: str
    program: Program
    origin: Origin
    parent: "Attempt | None" = None
    patch: Patch | None = None
    fixes: Failure | None = None

    def changed(self, patch: Patch, fixes: Failure | None = None) -> "Attempt":
        program = replace(self.program, script=patch.script)
        return Attempt(self.strategy, program, "repair" if fixes else "refinement", self, patch, fixes)


@dataclass(frozen=True)
class Success:
    id: str
    attempt: Attempt
    predictions: Predictions
    score: Score
    seconds: float


@dataclass
class Workshop:
    run_id: str
    study: Study
    work: Path
    clock: Clock
    sandbox: Sandbox
    recorder: Recorder
    models: Models
    libraries: Mapping[str, str]
    successes: list[Success] = field(default_factory=list)
    failures: list[tuple[str, Failure]] = field(default_factory=list)
    tried: set[str] = field(default_factory=set)
    best_score: float | None = None

    def __post_init__(self) -> None:
        self.runner = Runner(self.study, self.sandbox, self.clock, self.work, self.say)

    @property
    def has_a_fair_result(self) -> bool:
        return any(each.attempt.strategy != STOPGAP for each in self.successes)

    def say(self, message: str) -> None:
        clock, best = self.clock, self.best_score
        self.recorder.record(
            Progress(message=message, seconds=clock.spent, seconds_allowed=clock.allowed, best_score=best)
        )

    def id_of(self, attempt: Attempt) -> str:
        return f"{self.run_id}-{attempt.program.sha256[:10]}"

    def has_time_for(self, program: Program, seconds: float) -> bool:
        return self.runner.has_outcome(program) or seconds > max(0.8 * self.runner.quickest, 0.5)

    def work_on(self, attempt: Attempt, share: float, *, heal: bool = True) -> Success | None:
        """It and each repair may take `share` of the time then left."""
        pending: Attempt | None = attempt
        for repairs in range(self.study.options.repairs if heal else 0, -1, -1):
            seconds = share * self.clock.left
            if not pending or pending.program.sha256 in self.tried or not self.has_time_for(pending.program, seconds):
                break
            outcome = self._run(pending, seconds)
            if isinstance(outcome, Success):
                return outcome
            # A cut-down built-in script is worth its time only while there is nothing else.
            too_slow = outcome.kind == "timeout" and not outcome.was_foreseen
            if not repairs or (too_slow and self.has_a_fair_result and is_built_in(attempt.program.script)):
                break
            pending = self._repaired(pending, outcome)
        return None

    def ask(self, purpose: Purpose, prompt: str, about: Attempt | None) -> str | None:
        """Replies are kept by what was asked about, so a resumed run does not pay for them again."""
        strong = self.models.strong if purpose == "refine" or not self.models.standard else None
        if (model := strong or self.models.standard) is None:
            return None
        subject = f"{self.study.fingerprint} {purpose} {about and about.program.sha256} {len(self.tried)}"
        key = hashlib.sha256(subject.encode()).hexdigest()[:10]
        kept = self.work / "replies" / f"{key}.json"
        if kept.exists():
            return str(json.loads(kept.read_text(encoding="utf-8")))
        if self.clock.left <= self.runner.quickest:
            return None
        self.say(f"asking a model to {purpose} a script")
        system, began = prompts.system_prompt(self.study, self.libraries), self.clock.spent
        messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
        try:
            reply = self.clock.within(self.clock.left / 2, lambda: model(messages))
        except TimeoutError:
            reply = None
        self.recorder.record(
            ModelCalled(
                call=f"{self.run_id}-call-{key}",
                attempt=self.id_of(about) if about else None,
                purpose=purpose,
                tier="strong" if strong else "standard",
                prompt=f"{system}\n\n{prompt}",
                reply=reply,
                seconds=self.clock.spent - began,
            )
        )
        if reply:
            kept.parent.mkdir(exist_ok=True)
            with written_whole(kept) as path:
                path.write_text(json.dumps(reply), encoding="utf-8")
        return reply

    def _run(self, attempt: Attempt, seconds: float) -> Success | Failure:
        name, record, began = self.id_of(attempt), self.recorder.record, self.clock.spent
        self._announce(attempt)
        timing = self._file_of(attempt, "seconds")
        resumed = self.runner.has_outcome(attempt.program) and timing.exists()
        outcome: Success | Failure
        try:
            predictions = self.runner.run(attempt.program, seconds, attempt.strategy)
            if not np.isfinite((scored := score(self.study, predictions.held)).value):
                raise Failure("not numbers", f"Its predictions have no {self.study.metric.name}.")
            outcome = Success(name, attempt, predictions, scored, 0.0)
        except Failure as failure:
            outcome = failure
        took = float(timing.read_text()) if resumed else self.clock.spent - began
        with written_whole(timing) as path:
            path.write_text(str(took))
        if attempt.fixes and (isinstance(outcome, Success) or _got_further(attempt.fixes, outcome)):
            record(PatchWorked(attempt=name, signature=attempt.fixes.signature))
        if isinstance(outcome, Failure):
            kind, message, output = outcome.args
            record(
                AttemptFailed(
                    attempt=name, kind=kind, signature=outcome.signature, message=message, output=output, seconds=took
                )
            )
            self.failures.append((attempt.strategy, outcome))
            self.say(f"{attempt.strategy} failed: {message}")
            return outcome
        value, error, by_fold = outcome.score.value, outcome.score.standard_error, outcome.score.by_fold
        record(Scored(attempt=name, score=value, standard_error=error, fold_scores=by_fold, seconds=took))
        self.successes.append(replace(outcome, seconds=took))
        if self.best_score is None or self.study.metric.is_better(value, self.best_score):
            self.best_score = value
        self.say(f"{attempt.strategy}: {self.study.metric.name} {value:.5f} in {took:.0f} s")
        return self.successes[-1]

    def _file_of(self, attempt: Attempt, ending: str) -> Path:
        return self.work / "scripts" / f"{attempt.strategy}-{attempt.program.sha256[:10]}.{ending}"

    def _announce(self, attempt: Attempt) -> None:
        name, program, parent, patch = self.id_of(attempt), attempt.program, attempt.parent, attempt.patch
        self.tried.add(program.sha256)
        (self.work / "scripts").mkdir(exist_ok=True)
        self._file_of(attempt, "py").write_text(program.script, "utf-8")
        self.recorder.record(
            AttemptStarted(
                attempt=name,
                parent=self.id_of(parent) if parent else None,
                strategy=attempt.strategy,
                origin=attempt.origin,
                script=program.script,
                script_sha256=program.sha256,
            )
        )
        if parent and patch:
            self.recorder.record(
                Patched(
                    attempt=name,
                    parent=self.id_of(parent),
                    diff=diff_of(parent.program.script, program.script),
                    by=patch.by,
                    summary=patch.summary,
                    signature=attempt.fixes.signature if attempt.fixes else None,
                )
            )

    def _repaired(self, attempt: Attempt, failure: Failure) -> Attempt | None:
        # A patch that did not get past its error is taken back, unless it was a cut that must go deeper.
        if attempt.parent and attempt.fixes and not failure.needs_a_cut and not _got_further(attempt.fixes, failure):
            failure = attempt.fixes
            attempt = attempt.parent
        script, remembered = attempt.program.script, self.recorder.patches_that_fixed(failure.signature)
        for patch in patches_for(script, failure, self.study, remembered):
            if (repaired := attempt.changed(patch, failure)).program.sha256 not in self.tried:
                return repaired
        reply = self.ask("repair", prompts.to_repair(script, failure), attempt)
        if reply and (patched := prompts.script_in(reply, script)):
            return attempt.changed(Patch(patched, "model", prompts.summary_in(reply)), failure)
        return None


def _got_further(before: Failure, after: Failure) -> bool:
    """A patch that breaks the syntax has hidden the error, not fixed it."""
    return after.signature != before.signature and after.kind != "syntax"
