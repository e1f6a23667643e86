"""The report as one HTML page that needs no network and runs no script."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime

import jinja2

from graph_service.reports.figures import Report
from graph_service.reports.site_map import WIDTH, SiteMap
from perception.wording import figure


@dataclass
class _Hour:
    minutes: int = 0
    monitored: int = 0
    incidents: int = 0


def as_page(report: Report, site_map: SiteMap | None) -> str:
    def when(time: datetime | int, form: str = "%a %d %b %H:%M") -> str:
        return report.local(time).strftime(form)

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or "", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"when": when, "lasting": _lasting, "figure": figure}
    gaps = sorted(report.period.unmonitored(), key=lambda gap: gap[0] - gap[1])
    return templates.get_template("page.html").render(
        report=report, days=_calendar(report), gaps=gaps, map=site_map, map_width=WIDTH
    )


def _calendar(report: Report) -> dict[date, list[_Hour]]:
    """An hour that the clocks repeat holds 120 minutes, and one that they skip holds none."""
    days: defaultdict[date, list[_Hour]] = defaultdict(lambda: [_Hour() for _ in range(24)])
    for start_us, is_monitored in report.period.minutes():
        time = report.local(start_us)
        hour = days[time.date()][time.hour]
        hour.minutes += 1
        hour.monitored += is_monitored
    for time, count in Counter(report.local(each.start) for each in report.period.begun).items():
        days[time.date()][time.hour].incidents += count
    return dict(days)


def _lasting(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return " ".join(f"{amount} {unit}" for amount, unit in ((hours, "h"), (minutes, "min")) if amount)
