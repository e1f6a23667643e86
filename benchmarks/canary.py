"""How soon the canary's test catches a worse model, and how often an equal one. Simulated: no model is called.

python -m benchmarks.canary
"""

from collections import Counter
from random import Random
from statistics import median
from typing import NamedTuple

from graph_service.reasoning.watch.canaries import USUAL_SHARE
from graph_service.reasoning.watch.sequential import why_worse


class Skill(NamedTuple):
    """The shares of questions on which a model fails outright, and gives a valid but wrong plan."""

    fails: float
    wrong: float

    def read(self, chance: Random) -> str | None:
        """There are only two wrong answers, so mistakes often agree."""
        drawn = chance.random()
        return None if drawn < self.fails else chance.choice("ab") if drawn < self.fails + self.wrong else "right"


USUAL = Skill(0.05, 0.05)


def caught_after(
    chance: Random, canary: Skill, questions: int, *, own: Skill = USUAL, has_referee: bool = True
) -> int | None:
    tally: Counter[str] = Counter()
    for number in range(1, questions + 1):
        if chance.random() < USUAL_SHARE:
            result = _result(own.read(chance), canary.read(chance), own.read(chance) if has_referee else None)
            tally[result] += 1
            counts = {name: tally[name] for name in ("wins", "losses", "unsettled")}
            if result in ("losses", "unsettled") and why_worse(compared=tally.total(), **counts):
                return number
    return None


def _result(own: str | None, canary: str | None, referee: str | None) -> str:
    if own == canary:
        return "ties"
    if own is None or canary is None:
        return "losses" if canary is None else "wins"
    return "losses" if referee == own else "wins" if referee == canary else "unsettled"


def main(runs: int = 2000) -> None:
    for name, canary, has_referee in (
        ("equal", USUAL, True),
        ("equal, one tier", USUAL, False),
        ("always fails", Skill(1, 0), True),
        ("fails 50%", Skill(0.5, 0.05), True),
        ("fails 30%", Skill(0.3, 0.05), True),
        ("fails 15%", Skill(0.15, 0.05), True),
        ("wrong 50%", Skill(0.05, 0.5), True),
        ("wrong 30%", Skill(0.05, 0.3), True),
        ("wrong 50%, one tier", Skill(0.05, 0.5), False),
    ):
        chance = Random(name)
        caught = [each for _ in range(runs) if (each := caught_after(chance, canary, 2000, has_referee=has_referee))]
        soon = sum(each <= 200 for each in caught)
        print(f"{name:22}{soon / runs:8.1%} by 200{len(caught) / runs:8.1%} by 2,000, median {median(caught or [0]):g}")


if __name__ == "__main__":
    main()
