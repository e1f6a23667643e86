"""Traces, metrics and logs. Until they are switched on, their libraries are not imported. See docs/monitoring.md.

with telemetry.span("job load", {"groundgraph.job.id": job_id}, parent=stored_text): ...
stored_text = telemetry.trace_context()       # for another process
pool.submit(telemetry.carried(work))          # for another thread
metrics.FRAMES.add(len(frames))               # every metric is declared in metrics.py
"""

from graph_service.telemetry import metrics
from graph_service.telemetry.tracing import Span, carried, span, tool_span, trace_context

__all__ = ["Span", "carried", "metrics", "span", "tool_span", "trace_context"]
