"""What one transaction changed in a world, for whatever watches it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from graph_service.scene.clock import DAWN_US, FOREVER_US

MOST_LISTED = 2000
"""A change to more entities than this counts as a change to all of them."""


@dataclass
class Changes:
    from_us: int = FOREVER_US
    until_us: int = DAWN_US
    """With `from_us`, the part of history that now reads differently. Empty while `from_us` is the later."""
    rebuilt: set[str] = field(default_factory=set)
    """Entities whose states were rewritten, or which were deleted."""
    moments: defaultdict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The times at which still things were sighted, each with those whose state began then."""
    deleted: bool = False
    everything_since_us: int | None = None
    """The meaning of things changed, or history was taken away: from then on, nothing is known to be as it was."""
    new_labels: bool = False
    routes_measured: bool = False
    forgotten: str | None = None
    is_live: bool = False
    """It is happening now, so it is worth announcing."""
    more_to_come: bool = False
    """It is one of many transactions of a load or an undo, which will catch up at its end."""
    incidents_opened: list[Any] = field(default_factory=list)
    """The watcher's reply."""

    @property
    def touches_history(self) -> bool:
        return self.from_us <= self.until_us

    @property
    def layout_from_us(self) -> int | None:
        """The earliest time at which a still thing's state began."""
        return min((time_us for time_us, ids in self.moments.items() if ids), default=None)

    def touch(self, from_us: int, until_us: int = FOREVER_US) -> None:
        self.from_us, self.until_us = min(self.from_us, from_us), max(self.until_us, until_us)
