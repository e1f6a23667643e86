"""Turns outcomes into debounced incidents, the same way live and replayed. Pure."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple

from graph_service.scene.clock import DAWN_US, FOREVER_US

# Late data can be spliced in among an episode's samples. Past this many, the older ones are merged into one,
# and late data that falls among those replays the episode from its start.
_MOST_SAMPLES = 160
_KEPT_SAMPLES = 120


class Key(NamedTuple):
    rule: str
    version: int
    pair: tuple[str, ...]
    gap_us: int
    after_us: int


class Sample(NamedTuple):
    """One violating observation; or, between still things, a violation that stands until it is cleared."""

    from_us: int
    until_us: int
    """The last time at which it was seen to hold."""
    cleared_us: int
    """The first time at which it did not. For a single observation, that observation's own time."""
    worst_us: int
    badness: float
    measured: float | None
    explanation: str
    position: list[float]
    entities: list[str]
    merged: bool = False
    follows_us: int | None = None
    """When its parties were sighted before, where they can be held for longer than the rule's gap."""
    hold_us: int = 0

    @property
    def stands(self) -> bool:
        return self.cleared_us > self.from_us and not self.merged


@dataclass(frozen=True)
class Episode:
    """Violations with no more than the rule's gap, or no other sighting of their parties, between them."""

    key: Key
    samples: list[Sample]

    @property
    def start_us(self) -> int:
        return self.samples[0].from_us

    @property
    def last(self) -> Sample:
        return self.samples[-1]

    @property
    def worst(self) -> Sample:
        return max(self.samples, key=lambda sample: sample.badness)

    def is_incident(self, latest_us: int) -> bool:
        return min(self.last.until_us, latest_us) - self.start_us >= self.key.after_us

    def is_open(self, clock_us: int | None) -> bool:
        if self.last.until_us == FOREVER_US:
            return True
        # A layout that clears it holds from its loading, which the world's clock may never reach.
        return clock_us is not None and self.last.cleared_us <= clock_us < self._closes_us

    def due_us(self, latest_us: int, clock_us: int | None) -> int | None:
        """When the passing of time alone will change it."""
        if self.last.until_us == FOREVER_US:
            return None if self.is_incident(latest_us) else self.start_us + self.key.after_us
        return self._closes_us if self.is_open(clock_us) else None

    @property
    def matters_until_us(self) -> int:
        """Data from a later time than this cannot change it."""
        return min(FOREVER_US, max(self.last.until_us + max(self.key.gap_us, self.last.hold_us), self.last.cleared_us))

    @property
    def _closes_us(self) -> int:
        return self.last.until_us + max(self.key.gap_us, 1)


class Signals:
    """Follows the violations through one period, time by time, starting from those that stood at its start."""

    def __init__(self, earlier: Iterable[Episode], from_us: int, time_before: Callable[[], int]) -> None:
        self.from_us = from_us
        self._time_before = time_before
        self._previous_us: int | None = None
        self._ended: defaultdict[Key, list[Sample]] = defaultdict(list)
        self._standing = {
            episode.key: sample._replace(until_us=FOREVER_US, cleared_us=FOREVER_US)
            for episode in earlier
            for sample in episode.samples
            if sample.stands and sample.from_us < from_us <= sample.cleared_us
        }

    def copy(self) -> "Signals":
        twin = copy(self)
        twin._ended = defaultdict(list, {key: list(samples) for key, samples in self._ended.items()})
        twin._standing = dict(self._standing)
        return twin

    def step(self, time_us: int, findings: Iterable[Mapping[str, Any]], was_checked: Callable[[Key], bool]) -> None:
        """`findings` are the violations among what was checked at that time."""
        unconfirmed = {key for key in self._standing if was_checked(key)}
        for finding in findings:
            key = key_of(finding)
            if time_us < (finding["since_us"] or DAWN_US):
                continue
            entities = [each for each in (finding["subject"], finding["other"]) if each is not None]
            found = (
                finding["badness"] or 0.0,
                finding["measured"],
                finding["explanation"],
                finding["position"],
                entities,
            )
            if finding["moving"]:
                # What is only held since an earlier sighting has not been observed again.
                if finding["fresh"]:
                    self._clear(key, time_us)
                    sighting = Sample(time_us, time_us, time_us, time_us, *found)
                    self._add(key, sighting._replace(follows_us=finding["follows_us"], hold_us=finding["hold_us"]))
                continue
            unconfirmed.discard(key)
            if key not in self._standing or self._standing[key][4:9] != found:
                self._clear(key, time_us)
                self._standing[key] = Sample(time_us, FOREVER_US, FOREVER_US, time_us, *found)
        for key in unconfirmed:
            self._clear(key, time_us)
        self._previous_us = time_us

    def spliced(self, earlier: Iterable[Episode], until_us: int) -> dict[Key, list[Episode]]:
        """The episodes, once this period up to `until_us` has replaced the same period of the earlier ones."""
        samples: defaultdict[Key, list[Sample]] = defaultdict(list)
        standing = dict(self._standing)
        for episode in earlier:
            kept = samples[episode.key]
            for old in episode.samples:
                if old.cleared_us < self.from_us or old.from_us > until_us:
                    kept.append(old)
                elif until_us < old.cleared_us and episode.key in standing:
                    kept.append(
                        standing.pop(episode.key)._replace(
                            until_us=max(old.until_us, self._last_us()), cleared_us=old.cleared_us
                        )
                    )
                elif until_us < old.cleared_us:
                    kept.append(old._replace(from_us=until_us + 1, until_us=max(old.until_us, until_us + 1)))
        for key, sample in standing.items():
            ended = sample._replace(until_us=max(self._last_us(), sample.from_us), cleared_us=until_us + 1)
            samples[key].append(sample if until_us == FOREVER_US else ended)
        for key, ended_samples in self._ended.items():
            samples[key] += ended_samples
        return {key: debounce(key, each) for key, each in samples.items()}

    def _last_us(self) -> int:
        if self._previous_us is None:
            self._previous_us = self._time_before()
        return self._previous_us

    def _clear(self, key: Key, time_us: int) -> None:
        if sample := self._standing.pop(key, None):
            self._add(key, sample._replace(until_us=max(self._last_us(), sample.from_us), cleared_us=time_us))

    def _add(self, key: Key, sample: Sample) -> None:
        samples = self._ended[key]
        samples.append(sample)
        if len(samples) % (10 * _MOST_SAMPLES) == 0:
            self._ended[key] = [each for episode in debounce(key, samples) for each in episode.samples]


def key_of(finding: Mapping[str, Any]) -> Key:
    return Key(finding["rule"], finding["version"], tuple(finding["pair"]), finding["gap_us"], finding["after_us"])


def debounce(key: Key, samples: Iterable[Sample]) -> list[Episode]:
    runs: list[list[Sample]] = []
    for sample in sorted(samples, key=lambda each: each[:3]):
        last = runs[-1][-1] if runs else None
        if last and (
            sample.from_us <= max(last.until_us + key.gap_us, last.cleared_us) or sample.follows_us == last.until_us
        ):
            runs[-1].append(sample)
        else:
            runs.append([sample])
    return [Episode(key, _compacted(run)) for run in runs]


def widened(episodes: Iterable[Episode], from_us: int, until_us: int) -> tuple[int, int]:
    """A period that cuts no merged sample, since what is inside one can no longer be told apart."""
    for episode in episodes:
        for sample in episode.samples:
            if sample.merged and sample.from_us <= until_us and from_us <= sample.cleared_us:
                from_us, until_us = min(from_us, sample.from_us), max(until_us, sample.cleared_us)
    return from_us, until_us


def _compacted(samples: list[Sample]) -> list[Sample]:
    if len(samples) <= _MOST_SAMPLES:
        return samples
    old, recent = samples[:-_KEPT_SAMPLES], samples[-_KEPT_SAMPLES:]
    worst = max(old, key=lambda sample: sample.badness)
    return [
        worst._replace(
            from_us=old[0].from_us,
            follows_us=old[0].follows_us,
            until_us=old[-1].until_us,
            cleared_us=old[-1].cleared_us,
            merged=True,
        ),
        *recent,
    ]
