"""The report as CSV: a row for each incident, and one for each time that was not monitored."""

from io import StringIO

from graph_service.reports.figures import Report
from graph_service.scene.clock import US_PER_S
from graph_service.spreadsheet import write_csv

_COLUMNS = (
    "kind", "period", "start", "end", "seconds", "hour", "rule", "version", "number", "entities", "vehicles", "zones",
    "worst", "x", "y", "explanation", "acknowledged", "note",
)  # fmt: skip


def as_table(report: Report) -> str:
    rows: list[dict[str, object]] = [{"kind": "caveat", "explanation": caveat} for caveat in report.caveats]
    for name, period in (("this", report.period), ("before", report.before)):
        for incident in period.incidents:
            start, end = incident.start, incident.end
            rows.append(
                {
                    "kind": "incident",
                    "period": name,
                    "start": report.local(start).isoformat(),
                    "end": end and report.local(end).isoformat(),
                    "seconds": end and (end - start).total_seconds(),
                    "hour": report.local(start).hour,
                    "entities": "; ".join(incident.entities),
                    "vehicles": "; ".join(report.vehicles_in(incident)),
                    "zones": "; ".join(incident.zones),
                    "acknowledged": incident.acknowledged and report.local(incident.acknowledged).isoformat(),
                }
                | {key: getattr(incident, key) for key in ("rule", "version", "number", "worst", "explanation", "note")}
                | dict(zip("xy", incident.position, strict=False))
            )
        for start_us, end_us in period.unmonitored():
            times = {"start": report.local(start_us).isoformat(), "end": report.local(end_us).isoformat()}
            rows.append({"kind": "not monitored", "period": name, **times, "seconds": (end_us - start_us) / US_PER_S})
    text = StringIO()
    write_csv(text, _COLUMNS, ([row.get(column) for column in _COLUMNS] for row in rows))
    return text.getvalue()
