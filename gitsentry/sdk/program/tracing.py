"""Opening a program's trace. OpenTelemetry is loaded only if there is a tracer provider."""

import os
import sys
from typing import Any

from gitsentry.recorder.model import Summary
from gitsentry.recorder.tracing.live import Trace


def open_trace(provider: Any, summary: Summary, traceparent: str) -> Trace:
    """With no `provider`, the program's global one is used, if it has set one."""
    if provider is None and (api := sys.modules.get("opentelemetry.trace")):
        chosen = api.get_tracer_provider()
        provider = None if isinstance(chosen, api.ProxyTracerProvider) else chosen
    if provider is None:
        return Trace(traceparent or os.environ.get("TRACEPARENT", ""))
    from gitsentry.recorder.tracing.spans import Spans

    return Spans(provider.get_tracer("gitsentry"), summary, traceparent)
