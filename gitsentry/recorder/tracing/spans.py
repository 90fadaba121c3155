"""Making spans with the OpenTelemetry API."""

import os
from contextlib import AbstractContextManager
from typing import Any

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from gitsentry.base import clock
from gitsentry.recorder.model import Call, Summary, Turn
from gitsentry.recorder.tracing.attributes import Described, of_call, of_session, of_turn
from gitsentry.recorder.tracing.live import Trace

_W3C = TraceContextTextMapPropagator()


class Spans(Trace):
    """The session's parent is `traceparent`, or else the current span, or else $TRACEPARENT."""

    def __init__(self, tracer: trace.Tracer, summary: Summary, traceparent: str) -> None:
        if not traceparent and not trace.get_current_span().get_span_context().is_valid:
            traceparent = os.environ.get("TRACEPARENT", "")
        name, attributes = of_session(summary)
        self._tracer, self._session = tracer, summary.id
        self._span = tracer.start_span(name, extract(traceparent), attributes=attributes)
        self._inside = trace.set_span_in_context(self._span)
        super().__init__(self.headers(self._span).get("traceparent", ""))

    def start_turn(self, turn: Turn) -> Any:
        name, attributes = of_turn(self._session, turn)
        return self._tracer.start_span(name, self._inside, trace.SpanKind.CLIENT, attributes)

    def current(self, span: Any) -> AbstractContextManager[object]:
        # An exception's text is not redacted, so it stays out of the span.
        return trace.use_span(span, record_exception=False, set_status_on_exception=False)

    def headers(self, span: Any) -> dict[str, str]:
        carrier: dict[str, str] = {}
        _W3C.inject(carrier, trace.set_span_in_context(span))
        return carrier

    def end_turn(self, span: Any, turn: Turn, error: BaseException | None) -> None:
        end(span, of_turn(self._session, turn, type(error).__name__ if error else ""))

    def add_call(self, call: Call) -> None:
        past(self._tracer, self._inside, of_call(self._session, call), call.time, call.duration_ms)

    def close(self, summary: Summary) -> None:
        end(self._span, of_session(summary))


def extract(traceparent: str) -> Context | None:
    return _W3C.extract({"traceparent": traceparent}) if traceparent else None


def past(
    tracer: trace.Tracer,
    parent: Context | None,
    described: Described,
    ended: str,
    duration_ms: float | None,
    kind: trace.SpanKind = trace.SpanKind.INTERNAL,
) -> None:
    """A span for something that is over."""
    stop = round(clock.epoch(ended) * 1000) * 1_000_000
    start = stop - round((duration_ms or 0) * 1e6)
    end(tracer.start_span(described.name, parent, kind, start_time=start), described, stop)


def end(span: trace.Span, described: Described, time: int | None = None) -> None:
    span.set_attributes(described.attributes)
    if described.failed:
        span.set_status(trace.StatusCode.ERROR)
    span.end(time)
