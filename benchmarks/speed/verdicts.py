"""Checking that two sides agree, and the lines that set a figure beside its goal."""

from collections.abc import Mapping
from typing import Any

from benchmarks.harness import show

_SAME_M = 1e-6


def insist_equal(what: str, ours: Mapping[Any, Any], theirs: Mapping[Any, Any]) -> None:
    """Ends the run unless both hold the same. With nothing on either side, nothing was shown to be equal."""
    differing = [
        key for key in {**ours, **theirs} if key not in ours or key not in theirs or not _same(ours[key], theirs[key])
    ]
    if differing:
        examples = (f"{key}: {ours.get(key, 'missing')} and {theirs.get(key, 'missing')}" for key in differing[:5])
        raise SystemExit(f"{len(differing):,} {what} differ. Ours and the peer's: {'; '.join(examples)}.")
    if not ours:
        raise SystemExit(f"There are no {what} to compare. Use a larger input.")
    show(f"The same {what} on both sides", f"{len(ours):,}")


def _same(ours: Any, theirs: Any) -> bool:
    return abs(ours - theirs) <= _SAME_M if isinstance(ours, float) and isinstance(theirs, float) else ours == theirs


def beside(what: str, our_ms: float, peer: str, their_ms: float, *, goal: float | None = None) -> None:
    """`goal` is how many times as fast as the peer ours is to be."""
    ratio = their_ms / our_ms
    figures = f"{duration(our_ms)}; {peer} {duration(their_ms)}; {ratio:.2f} times as fast"
    show(what, figures if goal is None else f"{figures}; {verdict(f'{goal:g} times', ratio >= goal)}")


def within(what: str, our_ms: float, *, goal_ms: float) -> None:
    show(what, f"{duration(our_ms)}; {verdict(duration(goal_ms), our_ms <= goal_ms)}")


def verdict(goal: str, is_met: bool) -> str:
    return f"goal {goal}: {'met' if is_met else 'MISSED'}"


def duration(ms: float) -> str:
    return f"{ms:.3g} ms" if ms < 999.5 else f"{ms / 1000:,.2f} s"
