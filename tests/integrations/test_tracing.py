import openai
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from gitsentry import Guard
from gitsentry.recorder.tracing.otlp import shared_provider
from tests.session.recording import Agent, response

TRACE, CALLER = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
HEADER = f"00-{TRACE}-{CALLER}-01"


def received(providers):
    batches = [ExportTraceServiceRequest.FromString(raw) for raw in providers.traces]
    scopes = [scope for b in batches for r in b.resource_spans for scope in r.scope_spans]
    return sorted((span for scope in scopes for span in scope.spans), key=lambda span: span.name)


def attributes(span):
    return {a.key: getattr(a.value, a.value.WhichOneof("value")) for a in span.attributes}


def test_a_programs_spans_join_the_callers_trace_and_are_passed_on(providers):
    with Guard("triage", otlp_endpoint=providers.url).session(traceparent=HEADER) as session:
        session.call(openai.OpenAI().responses.create, model="gpt-4o", input="a private matter")
        with pytest.raises(KeyError), session.child() as child, child.tool("look_up"):
            raise KeyError("a private key")
    shared_provider(providers.url).force_flush()
    chat, tool, *agents = spans = received(providers)
    inner, outer = sorted(agents, key=lambda span: span.end_time_unix_nano)
    assert (chat.name, tool.name) == ("chat gpt-4o", "execute_tool look_up")
    assert {span.trace_id.hex() for span in spans} == {TRACE}
    assert outer.parent_span_id.hex() == CALLER and tool.parent_span_id == inner.span_id
    assert chat.parent_span_id == inner.parent_span_id == outer.span_id
    assert providers.requests[0]["traceparent"] == f"00-{TRACE}-{chat.span_id.hex()}-01"
    assert attributes(chat)["gen_ai.usage.input_tokens"] == 1000
    assert attributes(chat)["gen_ai.request.model"] == "gpt-4o"
    assert attributes(outer)["gen_ai.agent.name"] == "triage" and tool.status.code == 2
    assert b"private" not in b"".join(providers.traces)


@pytest.mark.parametrize("header", ["", HEADER])
def test_a_hooked_sessions_spans_are_sent_once_and_wait_for_the_collector(
    providers, repo, monkeypatch, header
):
    monkeypatch.setenv("TRACEPARENT", header)
    repo.git("config", "sentry.recorder.otlp-endpoint", providers.url)
    agent, spawned = Agent(repo), []
    monkeypatch.setattr(agent.project, "spawn", lambda *args: spawned.append(args))
    agent.write(response("m1"))
    agent.run("make", "no rule")
    agent.send("Stop")
    providers.status = 400
    repo.sentry(*spawned[0], code=2)
    assert "tracing" in agent.project.faults()
    providers.status = 200
    assert repo.json(*spawned[0]) == {"spans": 2}
    agent.send("SessionEnd")
    assert repo.json(*spawned[1]) == {"spans": 1} and not agent.project.faults()
    chat, tool, whole = received(providers)
    assert chat.parent_span_id == tool.parent_span_id == whole.span_id
    assert chat.trace_id == whole.trace_id and whole.parent_span_id.hex() == CALLER * bool(header)
    assert attributes(whole)["gen_ai.usage.output_tokens"] == 10
