"""Sending spans to a collector with the OpenTelemetry SDK."""

from functools import cache
from urllib.parse import urlsplit

from gitsentry.base.errors import SentryError

try:
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
except ImportError:
    raise SentryError(
        "sending traces needs the OpenTelemetry SDK", "Install gitsentry with its `otel` extra."
    ) from None


def exporter(endpoint: str) -> OTLPSpanExporter:
    parts = urlsplit(endpoint)
    path = parts.path.rstrip("/")
    path += "" if path.endswith("/traces") else "/v1/traces"
    return OTLPSpanExporter(parts._replace(path=path).geturl())


def resource() -> Resource:
    return Resource.create({"service.name": "gitsentry"}).merge(OTELResourceDetector().detect())


@cache
def shared_provider(endpoint: str) -> TracerProvider:
    """It sends in the background, and once more when the program exits."""
    provider = TracerProvider(resource=resource())
    provider.add_span_processor(BatchSpanProcessor(exporter(endpoint)))
    return provider
