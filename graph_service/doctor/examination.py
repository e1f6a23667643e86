"""Every check, in order."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from graph_service.database.embedded.home import Home
from graph_service.doctor import jobs, machine, models, stores
from graph_service.doctor.finding import Finding
from graph_service.settings import Settings
from graph_service.telemetry import redaction


def examine(settings: Settings, *, call_models: bool = False) -> Iterator[Finding]:
    """The findings hold no secrets, so they can be pasted into a bug report."""
    checks: dict[str, Callable[[Settings], Iterable[Finding]]] = {
        "disk": machine.disk,
        "java": machine.java_and_maven,
        "server": lambda settings: stores.neo4j_server(settings, call_models=call_models),
        "job store": jobs.jobs,
        "sandbox": machine.sandbox,
        "lightgbm": machine.lightgbm,
        "chromium": machine.chromium,
        "vision": models.vision,
        "models": lambda settings: models.language_models(settings, call=call_models),
    }
    redaction.hide_those_in_the_environment()
    redaction.hide_that_in(Home(settings.home).password_file)
    for name, check in checks.items():
        for finding in _guarded(name, check, settings):
            yield replace(finding, detail=redaction.redacted(finding.detail))


def _guarded(name: str, check: Callable[[Settings], Iterable[Finding]], settings: Settings) -> Iterator[Finding]:
    try:
        yield from check(settings)
    except Exception as error:  # on a broken machine anything may fail, and the other checks are still wanted
        remedy = "Mend that, or install Groundgraph again in a new virtualenv."
        yield Finding(name, "broken", f"It could not be checked. {type(error).__name__}: {error}", remedy)
