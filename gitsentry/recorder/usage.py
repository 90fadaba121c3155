"""Reading a provider's usage report, as JSON or as its SDK's objects."""

from typing import Any

from gitsentry.recorder.model import Usage


def field(value: Any, *path: str) -> Any:
    """A nested key or attribute; None if any step is missing."""
    for name in path:
        if value is None:
            return None
        if isinstance(value, dict):
            value = value.get(name)
        elif hasattr(type(value), "__pydantic_fields__"):  # slow to say that it lacks a field
            value = value.__dict__.get(name, (value.__pydantic_extra__ or {}).get(name))
        else:
            value = getattr(value, name, None)
    return value


def text_field(value: Any, *path: str) -> str:
    found = field(value, *path)
    return found if isinstance(found, str) else ""


def read_usage(report: Any) -> Usage:
    """Anthropic counts cached tokens beside the input; OpenAI and LangChain, within it."""

    def count(*path: str) -> int:
        found = field(report, *path)
        return int(found) if isinstance(found, int | float) and 0 < found < 1e15 else 0

    sent = count("input_tokens") or count("prompt_tokens")
    received = count("output_tokens") or count("completion_tokens")
    for details, reads, writes in (
        ("prompt_tokens_details", "cached_tokens", "cache_write_tokens"),
        ("input_tokens_details", "cached_tokens", "cache_write_tokens"),
        ("input_token_details", "cache_read", "cache_creation"),
    ):
        read, written = count(details, reads), count(details, writes)
        if read or written:
            return Usage(max(0, sent - read - written), received, read, written)
    return Usage(
        sent,
        received,
        count("cache_read_input_tokens"),
        count("cache_creation_input_tokens"),
        count("cache_creation", "ephemeral_1h_input_tokens"),
        count("server_tool_use", "web_search_requests"),
        text_field(report, "speed"),
    )
