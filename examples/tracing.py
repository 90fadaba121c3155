"""Spans for a session and its child. Needs the `otel` and `openai` extras and OPENAI_API_KEY.

They go to OTEL_EXPORTER_OTLP_ENDPOINT, or else to a collector at localhost:4318.
"""

from openai import OpenAI
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from gitsentry import Guard

provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
create = OpenAI().responses.create

with Guard("writer", tracer_provider=provider).session() as session:
    draft = session.call(create, model="gpt-4o", input="Write a line about git.").output_text
    with session.child(metadata={"role": "editor"}) as editor:
        print(editor.call(create, model="gpt-4o", input=f"Shorten: {draft}").output_text)
    print(f"traceparent: {session.traceparent}")
provider.shutdown()
