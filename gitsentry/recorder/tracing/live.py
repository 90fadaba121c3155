"""A program's trace. Without a tracer provider it does nothing, and OpenTelemetry is not loaded."""

import os
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from gitsentry.recorder.model import Call, Summary, Turn


class Trace:
    def __init__(self, traceparent: str = "") -> None:
        self.traceparent = traceparent

    def start_turn(self, turn: Turn) -> Any:
        return None

    def current(self, span: Any) -> AbstractContextManager[object]:
        return nullcontext()

    def headers(self, span: Any) -> dict[str, str]:
        return {}

    def end_turn(self, span: Any, turn: Turn, error: BaseException | None) -> None:
        pass

    def add_call(self, call: Call) -> None:
        pass

    def close(self, summary: Summary) -> None:
        pass


def open_trace(provider: Any, summary: Summary, traceparent: str) -> Trace:
    """With no `provider`, the program's global one is used, if it has set one."""
    if provider is None and (api := sys.modules.get("opentelemetry.trace")):
        chosen = api.get_tracer_provider()
        provider = None if isinstance(chosen, api.ProxyTracerProvider) else chosen
    if provider is None:
        return Trace(traceparent or os.environ.get("TRACEPARENT", ""))
    from gitsentry.recorder.tracing.spans import Spans

    return Spans(provider.get_tracer("gitsentry"), summary, traceparent)
