"""Making text fit to keep: redacted, then cut to size."""

from collections.abc import Mapping
from typing import Any

from gitsentry.base.scrub import Redact

# A secret that is cut in two is not recognised, so this much beyond each cut is scanned too.
_MARGIN = 8192
_MAX_DEPTH = 20


def keep(text: str, limit: int, redact: Redact) -> str:
    """The start and the end of `text`."""
    if not text or not limit:
        return ""
    half = (limit + 1) // 2
    if len(text) <= limit + 2 * _MARGIN:
        head = tail = redact(text)
        if len(head) <= limit:
            return head
    else:
        head = redact(text[: half + _MARGIN])[: -_MARGIN // 2]
        tail = keep_end(text, half, redact)
    return f"{head[:half]}\n[… cut from {len(text):,} characters …]\n{tail[-half:]}"


def keep_end(text: str, limit: int, redact: Redact) -> str:
    if not text or not limit:
        return ""
    if len(text) <= limit + _MARGIN:
        return redact(text)[-limit:]
    return redact(text[-limit - _MARGIN :])[_MARGIN // 2 :][-limit:]


def flatten(value: Any, depth: int = _MAX_DEPTH) -> str:
    """A tool's input or output as text. Strings are not escaped, which would hide secrets."""
    if value is None or isinstance(value, str):
        return value or ""
    if not depth:
        return "…"
    if isinstance(value, Mapping):
        if isinstance(value.get("stdout"), str):
            return "\n".join(str(value[part]) for part in ("stdout", "stderr") if value.get(part))
        if value.get("type") == "text" and isinstance(value.get("text"), str):
            return str(value["text"])
        if value.get("type") in ("image", "document"):
            return f"[{value['type']}]"
        return "\n".join(f"{name}: {flatten(item, depth - 1)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return "\n".join(flatten(item, depth - 1) for item in value)
    return str(value)
