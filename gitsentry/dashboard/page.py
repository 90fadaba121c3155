"""What the served page and the exported one share: files, data and content policy."""

import json
from pathlib import Path

from gitsentry.base.plain import plain

STATIC = Path(__file__).with_name("static")


def asset(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def as_json(value: object) -> str:
    """JSON that a browser parses (NaN becomes null), and that cannot end a script element."""
    text = json.dumps(plain(value), separators=(",", ":"))
    if "NaN" in text or "Infinity" in text:
        text = json.dumps(json.loads(text, parse_constant=lambda _: None), separators=(",", ":"))
    return text.replace("<", "\\u003c")


def policy(own: str, *more: str) -> str:
    """`own` is where scripts and styles come from. Trusted Types forbid turning text into HTML."""
    rules = (
        "default-src 'none'",
        f"script-src {own}",
        f"style-src {own}",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",
    )
    return "; ".join((*rules, *more))
