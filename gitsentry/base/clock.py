"""Times as they are stored (UTC, ISO 8601, milliseconds, so they sort as text) and as shown."""

import time


def iso(seconds: float | None = None) -> str:
    whole, millis = divmod(round((time.time() if seconds is None else seconds) * 1000), 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(whole))}.{millis:03d}Z"


def epoch(stored: str) -> float:
    from datetime import datetime

    return datetime.fromisoformat(stored).timestamp()


def ago(stored: str) -> str:
    seconds = max(0.0, time.time() - epoch(stored))
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            count = int(seconds // length)
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"
