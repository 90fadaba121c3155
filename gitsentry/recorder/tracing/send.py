"""Sending the spans of hooked sessions. A hook only records; this runs after it."""

import json
import time
from functools import partial
from hashlib import sha256
from typing import Any

from gitsentry.base import clock, disk
from gitsentry.base.errors import SentryError
from gitsentry.project import Project
from gitsentry.recorder import store
from gitsentry.recorder.maintenance import QUIET, catch_up
from gitsentry.recorder.model import Call, Summary, Turn, summarise
from gitsentry.recorder.tape import Tape, edit
from gitsentry.recorder.tracing import otlp  # first: it names the extra if that is missing
from gitsentry.recorder.tracing.attributes import of_call, of_session, of_turn

# isort: split
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExportResult
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator

from gitsentry.recorder.tracing.spans import extract, past

BATCH = 256
HORIZON = 7 * 86400


class _SessionIds(RandomIdGenerator):
    """The session's span is sent last, by another process, so its ids are derived."""

    def __init__(self, session: str) -> None:
        digest = sha256(session.encode()).digest()
        self.trace_id, self.session_id = int.from_bytes(digest[:16]), int.from_bytes(digest[16:24])
        self.for_session = False

    def generate_trace_id(self) -> int:
        return self.trace_id

    def generate_span_id(self) -> int:
        return self.session_id if self.for_session else super().generate_span_id()


def send_traces(project: Project, endpoint: str) -> int:
    """Send what the last week's sessions have not yet sent. Returns how many spans went."""
    exporter, sent = otlp.exporter(endpoint), 0
    query = "SELECT state FROM sessions WHERE last >= ? AND state ->> 'host' != 'python'"
    with disk.locked(project.path("traces.lock")):
        catch_up(project)
        for (stored,) in store.rows(project, query, (clock.iso(time.time() - HORIZON),)):
            state = json.loads(stored)
            marks = state.get("traced", {})
            while spans := _unsent(project, summarise(state), state.get("traceparent", ""), marks):
                if exporter.export(spans) != SpanExportResult.SUCCESS:
                    raise SentryError("the collector did not take the spans", "They are kept.")
                edit(project, state["id"], partial(_note_sent, dict(marks)))
                sent += len(spans)
    return sent


def _note_sent(marks: dict[str, int], tape: Tape) -> None:
    tape.state["traced"] = marks


def _unsent(project: Project, session: Summary, traceparent: str, marks: dict[str, int]) -> Any:
    """The next batch. `marks` is moved past it."""
    ids, made = _SessionIds(session.id), InMemorySpanExporter()
    provider = TracerProvider(resource=otlp.resource(), id_generator=ids, shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(made))
    tracer, outside = provider.get_tracer("gitsentry"), extract(traceparent)
    above = trace.get_current_span(outside).get_span_context()
    flags = above.trace_flags if above.is_valid else trace.TraceFlags(trace.TraceFlags.SAMPLED)
    own = trace.SpanContext(above.trace_id or ids.trace_id, ids.session_id, False, flags)
    inside = trace.set_span_in_context(trace.NonRecordingSpan(own))
    for table in ("turns", "calls"):
        query = f"SELECT n, facts FROM {table} WHERE session = ? AND n > ? ORDER BY n LIMIT ?"
        for n, facts in store.rows(project, query, (session.id, marks.get(table, 0), BATCH)):
            marks[table] = n
            if table == "turns":
                turn = store.unpack(Turn, facts, None)
                described = of_turn(session.id, turn)
                past(tracer, inside, described, turn.time, turn.latency_ms, trace.SpanKind.CLIENT)
            else:
                call = store.unpack(Call, facts, None)
                past(tracer, inside, of_call(session.id, call), call.time, call.duration_ms)
    ended = clock.epoch(session.last_activity)
    if (session.ended or ended < time.time() - QUIET) and not marks.get("session"):
        marks["session"], ids.for_session = 1, True
        lasted = (ended - clock.epoch(session.started)) * 1000
        past(tracer, outside, of_session(session), session.last_activity, lasted)
    return made.get_finished_spans()
