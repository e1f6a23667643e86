"""Chat and email: events as one short plain message."""

import re
from collections import Counter
from dataclasses import dataclass, field

from graph_service.alerts.logs import Event
from graph_service.errors import BadInput, Unavailable

_LISTED = 10
_LONGEST_LINE = 300
# Each service has its own markup and no escape suits them all, so the marks become their full-width twins.
_MARKUP = re.compile(r"[@<>&*~`\[\]|\\#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
_TO_FULL_WIDTH = 0xFEE0


@dataclass
class Digest:
    """Any number of events, in bounded memory."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    listed: list[Event] = field(default_factory=list)

    def add(self, event: Event) -> None:
        self.counts[event.kind, str(event.detail.get("rule") or "")] += 1
        # The newest are kept: they say how things stand.
        self.listed = [*self.listed[1 - _LISTED :], event]

    def title(self, world: str) -> str:
        total = self.counts.total()
        return as_plain_text(f"{world}: {_heading(*next(iter(self.counts))) if total == 1 else f'{total:,} events'}")

    def body(self) -> str:
        lines = [f"{event.time:%Y-%m-%d %H:%M:%S} UTC: {event.summary}" for event in self.listed]
        if (total := self.counts.total()) > 1:
            tally = [f"{count:,} x {_heading(*what)}" for what, count in self.counts.most_common()]
            lines = [*tally, "", *([f"The last {_LISTED} of {total:,}:"] if total > _LISTED else []), *lines]
        return "\n".join(map(as_plain_text, lines))


class Messenger:
    def __init__(self, url: str, cool_down_s: float) -> None:
        from apprise import Apprise, AppriseAsset

        self.cool_down_s = cool_down_s
        asset = AppriseAsset(app_id="Groundgraph", app_desc="Groundgraph", async_mode=False, http_redirects=False)
        self._service = Apprise(asset=asset)
        if not self._service.add(url) or len(self._service) != 1:
            raise BadInput("`notify` must be one Apprise address, such as slack://... or mailtos://...")

    def send(self, world: str, digest: Digest) -> None:
        from apprise import NotifyFormat, NotifyType

        if not self._service.notify(
            digest.body(), digest.title(world), notify_type=NotifyType.WARNING, body_format=NotifyFormat.TEXT
        ):
            raise Unavailable("The service did not take the message.")


def as_plain_text(text: str) -> str:
    """One line that mentions nobody and holds no markup."""
    line = "".join(each if each.isprintable() else " " for each in text[:_LONGEST_LINE])
    return _MARKUP.sub(lambda mark: chr(ord(mark[0]) + _TO_FULL_WIDTH), line) + "..." * (len(text) > _LONGEST_LINE)


def _heading(kind: str, rule: str) -> str:
    return kind.replace(".", " ") + (f", {rule}" if rule else "")
