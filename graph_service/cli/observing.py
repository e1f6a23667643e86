"""A command that ends is one trace. One that keeps running has a log, metrics, and a trace for each piece of work."""

import os

import click

from graph_service.telemetry import metrics, span, tracing

LONG_RUNNING = ("serve", "mcp", "worker", "watch", "stream")


def observe(context: click.Context) -> None:
    command = context.invoked_subcommand
    if command not in LONG_RUNNING:
        # Whoever runs the demo in a terminal leaves it serving, and each request is then a trace.
        if command != "demo":
            context.with_resource(span(f"groundgraph {command}", parent=os.environ.get("TRACEPARENT")))
        return
    from graph_service.database.embedded.home import Home
    from graph_service.settings import Settings
    from graph_service.telemetry import logs

    settings = Settings.from_environment()
    logs.start(settings, Home(settings.home).password_file)
    tracing.is_on()  # sets it up now, for the libraries that make spans of their own
    if settings.metrics_port and command != "serve":
        metrics.serve(settings.metrics_port)
        del os.environ["GROUNDGRAPH_METRICS_PORT"]  # or the processes that it starts would want the port too
