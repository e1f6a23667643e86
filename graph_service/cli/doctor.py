"""The command that says what is missing."""

import click

from graph_service.cli import output
from graph_service.cli.options import json_option
from graph_service.errors import Unavailable
from graph_service.settings import Settings


@click.command()
@click.option("--call-models", is_flag=True, help="Also send each model a greeting, which spends a few tokens.")
@json_option
def doctor(call_models: bool, as_json: bool) -> None:
    """Say what is missing, and how to mend it. It starts, downloads and changes nothing."""
    from graph_service.doctor.examination import examine

    findings = []
    for finding in examine(Settings.from_environment(), call_models=call_models):
        findings.append(finding)
        if not as_json:
            output.say(f"{finding.status:<8} {finding.name:<15} {finding.detail}")
            if finding.remedy:
                output.say(f"{'':<25}{finding.remedy}")
    broken = [finding.name for finding in findings if finding.status == "broken"]
    if as_json:
        output.print_json({"ok": not broken, "checks": findings})
    if broken:
        raise Unavailable(f"To be mended: {', '.join(broken)}.")
