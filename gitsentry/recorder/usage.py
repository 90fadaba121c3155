"""Reading a provider's usage report, as JSON or as its SDK's objects."""

from functools import partial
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


def count(value: Any) -> int:
    return int(value) if isinstance(value, (int, float)) and 0 < value < 1e15 else 0


def read_usage(report: Any) -> Usage:
    """Anthropic counts cached tokens beside the input; OpenAI and LangChain, within it."""
    get = report.get if isinstance(report, dict) else partial(field, report)
    sent = count(get("input_tokens") or get("prompt_tokens"))
    received = count(get("output_tokens") or get("completion_tokens"))
    if details := get("input_token_details"):
        return _from_langchain(sent, received, details)
    if details := get("prompt_tokens_details") or get("input_tokens_details"):
        read, written = (count(field(details, n)) for n in ("cached_tokens", "cache_write_tokens"))
        if read or written:
            return Usage(max(0, sent - read - written), received, read, written)
    speed, region, steps = get("speed"), get("inference_geo"), get("iterations")
    usage = Usage(
        sent,
        received,
        count(get("cache_read_input_tokens")),
        count(get("cache_creation_input_tokens")),
        count(field(get("cache_creation"), "ephemeral_1h_input_tokens")),
        count(field(get("server_tool_use"), "web_search_requests")),
        speed if isinstance(speed, str) else "",
        region=region if isinstance(region, str) else "",
    )
    return _with_steps(usage, steps) if steps and isinstance(steps, list) else usage


def _with_steps(usage: Usage, steps: list[Any]) -> Usage:
    """The totals hold the model's own steps, but neither an advisor's nor a compaction's."""
    extras, last_sent = [], 0
    for step in steps:
        spent = read_usage(step)._replace(region=usage.region)
        if field(step, "type") in ("advisor_message", "compaction"):
            extras.append((text_field(step, "model"), spent))
        else:
            last_sent = spent.sent
    return usage._replace(extras=tuple(extras), last_sent=last_sent)


def _from_langchain(sent: int, received: int, details: Any) -> Usage:
    """It names OpenAI's counts after the service tier, and Anthropic's after their lifetime."""
    tier = next((name for name in ("flex", "priority") if field(details, name) is not None), "")
    prefix = f"{tier}_" if tier else ""
    read, written = (count(field(details, prefix + n)) for n in ("cache_read", "cache_creation"))
    short, long = (count(field(details, f"ephemeral_{n}_input_tokens")) for n in ("5m", "1h"))
    written = max(written, short + long)
    return Usage(max(0, sent - read - written), received, read, written, long, service_tier=tier)
