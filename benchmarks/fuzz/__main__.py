"""python -m benchmarks.fuzz [--seconds N] [--out FOLDER] [TARGET...]

atheris keeps the inputs that reach new code. Each finding's shortest input goes in the folder, and the exit is 1.
"""

import argparse
import multiprocessing
import os
import signal
import sys
import tempfile
import time
import traceback
import warnings
from contextlib import chdir
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

import atheris

from benchmarks.fuzz.mutation import LONGEST_BYTES

if TYPE_CHECKING:
    from benchmarks.fuzz.targets import Target

_OURS = ["graph_service", "mle", "perception"]

SLOW_S = 2.0
"""Of CPU, with the code instrumented. A usual input takes about a millisecond."""


class TooSlow(BaseException):
    """Not an Exception, so that no parser can catch it."""


def interrupt(*_: object) -> None:
    raise TooSlow


def fuzz(name: str, target: "Target", seconds: float, out: Path) -> None:
    """In a process of its own, since libFuzzer never returns."""
    corpus, findings, outcomes = Path(tempfile.mkdtemp(dir=".")), {}, []
    for number, seed in enumerate(target.contents):
        target.takes(seed)  # so that no import is counted as slowness
        (corpus / str(number)).write_bytes(seed)
    end = time.process_time() + seconds

    def attempt(content: bytes) -> None:
        signal.setitimer(signal.ITIMER_PROF, SLOW_S)
        try:
            outcomes.append(target.takes(content))
        except (Exception, TooSlow) as error:
            signal.setitimer(signal.ITIMER_PROF, 0)
            outcomes.append(False)
            frames = traceback.extract_tb(error.__traceback__)
            ours = [each for each in frames if each.filename.startswith(str(Path(__file__).parents[2]))][-1]
            key = f"{name}-{type(error).__name__}-{Path(ours.filename).stem}-{ours.lineno}"
            if len(content) < findings.get(key, (sys.maxsize,))[0]:
                findings[key] = len(content), ascii(str(error))[:100]
                (out / key).write_bytes(content)
        signal.setitimer(signal.ITIMER_PROF, 0)
        if time.process_time() > end:
            print(f"{name}: {len(outcomes):,} inputs, {sum(outcomes):,} taken, {len(findings)} findings", flush=True)
            for key, (_, message) in findings.items():
                print(f"  {key}: {message}", flush=True)
            os._exit(bool(findings))

    longest = max(LONGEST_BYTES, *map(len, target.contents))
    signal.signal(signal.SIGPROF, interrupt)
    warnings.simplefilter("error", RuntimeWarning)  # numpy's, of an overflow or a NaN
    atheris.Setup(
        [name, str(corpus), f"-max_len={longest}", "-len_control=0", "-verbosity=0", "-mutate_depth=2"],
        attempt,
        custom_mutator=lambda content, most, seed: target.mutated(content, Random(seed))[:most],
    )
    atheris.Fuzz()


def main() -> int:
    arguments = argparse.ArgumentParser(usage=__doc__)
    arguments.add_argument("names", nargs="*", metavar="TARGET")
    arguments.add_argument("--seconds", type=float, default=60, help="of CPU, for each target")
    arguments.add_argument("--out", type=Path, default=Path("findings"))
    stated = arguments.parse_args()
    (out := stated.out.absolute()).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), atheris.instrument_imports(include=_OURS):
        # Only what is imported from here on is instrumented.
        from benchmarks.fuzz.targets import bag_targets, file_targets, question_target
        from benchmarks.harness import own_database
        from benchmarks.questions import load_warehouse
        from graph_service import World

        targets = file_targets() | bag_targets()
        names = stated.names or [*targets, "questions"]
        if unknown := set(names) - {*targets, "questions"}:
            arguments.error(f"{min(unknown)} is none of: questions, {', '.join(targets)}")
        if "questions" in names:
            with own_database() as database:
                targets["questions"] = question_target(load_warehouse(World("warehouse", database)))
        has_findings = False
        for name in names:
            run = multiprocessing.get_context("fork").Process(
                target=fuzz, args=(name, targets[name], stated.seconds, out)
            )
            run.start()
            run.join()
            has_findings |= run.exitcode != 0
    return int(has_findings)


if __name__ == "__main__":
    sys.exit(main())
