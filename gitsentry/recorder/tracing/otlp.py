"""Sending spans to a collector with the OpenTelemetry SDK."""

import os
from functools import cache
from urllib.parse import urlsplit

from gitsentry.base.errors import SentryError

try:
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
except ImportError:
    raise SentryError(
        "sending traces needs the OpenTelemetry SDK", "Install gitsentry with its `otel` extra."
    ) from None


def exporter(endpoint: str) -> OTLPSpanExporter:
    base = endpoint.rstrip("/")
    return OTLPSpanExporter(
        base if urlsplit(base).path.endswith("/traces") else f"{base}/v1/traces"
    )


def resource() -> Resource:
    return Resource.create({"service.name": os.environ.get("OTEL_SERVICE_NAME", "gitsentry")})


@cache
def shared_provider(endpoint: str) -> TracerProvider:
    """It sends in the background, and once more when the program exits."""
    provider = TracerProvider(resource=resource())
    provider.add_span_processor(BatchSpanProcessor(exporter(endpoint)))
    return provider
