"""Writes a period's report in the form that the file's name asks for."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from graph_service.errors import BadInput
from graph_service.reports.figures import gather
from graph_service.reports.page import as_page
from graph_service.reports.site_map import draw_map
from graph_service.reports.table import as_table
from graph_service.scene.scene import Scene


@dataclass(frozen=True)
class Summary:
    start: datetime
    end: datetime
    incidents: int
    incidents_before: int
    hours_not_monitored: float
    by_rule: dict[str, int]
    caveats: list[str]


def write_report(scene: Scene, path: Path, start_us: int | None, end_us: int | None, timezone: str | None) -> Summary:
    form = path.suffix.lower()
    if form not in (".html", ".csv") or not path.parent.is_dir():
        raise BadInput(f"{path}: name a .html or .csv file in a folder that exists.")
    if scene.record().unit == "px":
        raise BadInput(f'World "{scene.world}" is a web page, and this report is of a place. Use `incidents`.')
    report = gather(scene, start_us, end_us, timezone)
    period = report.period
    if form == ".csv":
        # Excel takes a file with no byte order mark for a local code page.
        path.write_text(as_table(report), encoding="utf-8-sig", newline="")
    else:
        site_map = draw_map(scene, period.incidents, period.end_us)
        path.write_text(as_page(report, site_map), encoding="utf-8")
    return Summary(
        report.local(period.start_us),
        report.local(period.end_us),
        len(period.incidents),
        len(report.before.incidents),
        period.unmonitored_hours,
        {tally.name: tally.now for tally in report.by_rule()},
        report.caveats,
    )
