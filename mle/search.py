"""What is tried, in which order, and which result stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from mle import prompts
from mle.assembly import with_settings
from mle.attempts import Attempt, Success, Workshop
from mle.ensemble import Ensemble, Method, combine
from mle.healing import Patch
from mle.portfolio import Settings, Strategy, stopgap_for, strategies_for
from mle.pretrained import can_use_networks, fetch, has_gpu
from mle.runner import Program

MOVES_IN_A_PASS = 3
SHARE_WORTH_REFINING = 0.08
SECONDS_TO_WRITE_A_CELL = 4e-6


@dataclass(frozen=True)
class Choice:
    members: Sequence[Success]
    ensemble: Ensemble


class Search:
    def __init__(self, workshop: Workshop) -> None:
        self.shop, self.study, self.clock = workshop, workshop.study, workshop.clock
        self.choice: Choice | None = None
        self.warnings: list[str] = []
        self._moves: dict[str, list[Settings]] = {}
        self._considered = 0
        cells = (len(self.study.truth) + len(self.study.task.test)) * (len(self.study.columns) + 2)
        self.clock.reserve += min(cells * SECONDS_TO_WRITE_A_CELL, self.clock.allowed / 4)

    def run(self, own_script: str | None) -> Choice | None:
        if own_script is not None:
            self.shop.work_on(Attempt("own", Program(own_script, gpu=has_gpu()), "user"), share=1.0)
        else:
            strategies = strategies_for(self.study, networks=can_use_networks(), gpu=has_gpu())
            if stopgap := stopgap_for(self.study):
                self._try(stopgap)
            for strategy in strategies[:1]:
                self._try(strategy)
            self._have_one_written()
            for strategy in strategies[1:]:
                self._try(strategy)
        self._choose()
        tried = 0
        for number in range(1, self.study.options.refinements + 1):
            if self.choice is None or self._is_perfect() or tried == len(self.shop.tried):
                break
            tried = len(self.shop.tried)
            self.shop.say(f"refining, pass {number}")
            self._have_the_best_refined()
            self._make_moves(self.choice)
            self._choose()
        return self.choice

    def _try(self, strategy: Strategy) -> None:
        self._moves[strategy.name], weights = list(strategy.moves), {}
        if self._is_perfect():
            return
        if name := strategy.pretrained:
            if not self.shop.has_time_for(Program(strategy.script), self.clock.left / 2):
                return
            self.shop.say(f"fetching {name}")
            try:
                weights[name] = self.clock.within(self.clock.left / 3, partial(fetch, name))
            except (OSError, ValueError) as error:
                why = str(error).partition("\n")[0] or "it took too long"
                self.warnings.append(f"{strategy.name} was left out, because {name} could not be fetched: {why}")
                return
        attempt = Attempt(strategy.name, Program(strategy.script, weights, strategy.gpu), "strategy")
        is_first = not self.shop.has_a_fair_result
        scored = self.shop.work_on(attempt, 0.85 if is_first else strategy.share)
        if scored and is_first and self.shop.has_a_fair_result:
            self._keep_time_for_combining(scored)

    def _have_one_written(self) -> None:
        share = 0.4 if self.shop.has_a_fair_result else 0.8
        reply = self.shop.ask("write", prompts.to_write(self._scores(), self._seconds_a_run(share)), None)
        if reply and (script := prompts.script_in(reply)):
            self.shop.work_on(Attempt("model", Program(script, gpu=has_gpu()), "model"), share)

    def _have_the_best_refined(self) -> None:
        best = self._best(self.shop.successes).attempt
        prompt = prompts.to_refine(best.program.script, self._scores(), self._seconds_a_run(0.6))
        if (reply := self.shop.ask("refine", prompt, best)) and (
            script := prompts.script_in(reply, best.program.script)
        ):
            self.shop.work_on(best.changed(Patch(script, "model", prompts.summary_in(reply))), 0.6)

    def _make_moves(self, choice: Choice) -> None:
        """Only on strategies that the ensemble leans on, or that came close to the best."""
        shares = dict.fromkeys(self._moves, 0.0)
        for member, share in zip(choice.members, choice.ensemble.shares, strict=True):
            shares[member.attempt.strategy] = shares.get(member.attempt.strategy, 0.0) + share
        worthy = sorted(
            (name for name in self._moves if shares[name] >= SHARE_WORTH_REFINING), key=lambda n: -shares[n]
        )
        made = 0
        for name in worthy * 2:
            if not self._moves[name] or made == MOVES_IN_A_PASS:
                continue
            parent = self._best([each for each in self.shop.successes if each.attempt.strategy == name])
            move = self._moves[name].pop(0)
            summary = "Set " + ", ".join(f"{setting} to {value}" for setting, value in move.items())
            attempt = parent.attempt.changed(Patch(with_settings(parent.attempt.program.script, move), "move", summary))
            if self.clock.left > 1.3 * parent.seconds or self.shop.runner.has_outcome(attempt.program):
                made += 1
                self.shop.work_on(attempt, 0.95, heal=False)

    def _choose(self) -> None:
        """What stands is replaced only by a better score."""
        members, metric = list(self.shop.successes), self.study.metric
        if len(members) == self._considered:
            return
        self._considered = len(members)
        as_it_is = self.study.task.problem == "text" or (len(members) == 1 and self.study.options.script)
        late = self.clock.left < -self.clock.reserve / 2
        methods: list[Method] = ["best"] if as_it_is or late else ["best", "blend"]
        ensembles = [combine(self.study, [member.predictions for member in members], method) for method in methods]
        ensemble = ensembles[-1]
        # Scores such as accuracy are noisy, so the blend gives way to one member only if that is better on both counts.
        if metric.is_better(ensembles[0].score, ensemble.score) and ensembles[0].loss <= ensemble.loss:
            ensemble = ensembles[0]
        standing = self.choice.ensemble if self.choice else None
        if (
            standing is None
            or metric.is_better(ensemble.score, standing.score)
            or (ensemble.score == standing.score and ensemble.loss < standing.loss)
        ):
            self.choice = Choice(members, ensemble)
        self.shop.best_score = (self.choice or Choice(members, ensemble)).ensemble.score
        self.shop.say(f"combined {len(members)}: {metric.name} {ensemble.score:.5f}")

    def _keep_time_for_combining(self, first: Success) -> None:
        """By a trial, since it depends on the metric and on how slow the machine is."""
        began = self.clock.spent
        combine(self.study, [first.predictions], "best")
        self.clock.reserve += min(20 * (self.clock.spent - began), self.clock.allowed / 5)

    def _best(self, successes: Sequence[Success]) -> Success:
        return (max if self.study.metric.higher_is_better else min)(successes, key=lambda each: each.score.value)

    def _is_perfect(self) -> bool:
        """Nothing could be shown to be better."""
        best = self.shop.best_score
        return best is not None and not self.study.metric.is_better(self._perfect_score, best)

    @cached_property
    def _perfect_score(self) -> float:
        task = self.study.task
        return self.study.metric.score(self.study.truth, task.as_predictions(task.train)[self.study.split.held])

    def _seconds_a_run(self, share: float) -> float:
        runs = len(self.study.sittings)
        return 0.7 * share * self.clock.left * min(self.study.cores, runs) / runs

    def _scores(self) -> list[str]:
        metric = self.study.metric
        lines = [
            f"{each.attempt.strategy}{f' ({each.attempt.patch.summary})' if each.attempt.patch else ''}: "
            f"{metric.name} {each.score.value:.5f} ({metric.direction})"
            for each in self.shop.successes
        ]
        return lines + [f"{strategy} failed ({failure.kind})" for strategy, failure in self.shop.failures]
