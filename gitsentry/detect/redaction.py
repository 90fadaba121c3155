"""Replacing secrets in text."""

from typing import Any

from gitsentry.base.scrub import scrub
from gitsentry.detect import engine
from gitsentry.detect.exact import MARK as MARK
from gitsentry.detect.exact import SHORTEST
from gitsentry.detect.source import BUILT_IN, Rules

_SHORTEST = 10
_REPEATED_LEAST, _REPEATED_MOST = 8, 50
_ROUNDS = 8


def redact(text: str, path: str = "", rules: Rules = BUILT_IN) -> str:
    """`text` with `[REDACTED:rule]` for each secret. Its lines keep their numbers.

    `path` names the file that the text is from, if any.
    """
    if len(text) < (SHORTEST if rules.known else _SHORTEST):
        return text
    original = data = text.encode("utf-8", "surrogatepass")
    # Taking one secret out can bring a name and another value together.
    for _ in range(_ROUNDS):
        before, data = data, _redact_once(data, path, rules)
        if data == before:
            break
    if data is original:
        return text
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:  # a length limit ended a value inside a character
        return data.decode(errors="replace")


def _redact_once(data: bytes, path: str, rules: Rules) -> bytes:
    hits = engine.find(data, path, rules=rules)
    if not hits:
        return data
    pieces, done = [], 0
    marks: dict[bytes, bytes] = {}
    for hit in hits:
        secret, mark = data[hit.start : hit.end], f"{MARK}{hit.rule}]".encode()
        pieces += [data[done : hit.start], mark, b"\n" * secret.count(b"\n")]
        done = hit.end
        telling = len(secret) >= _REPEATED_LEAST and not secret.isalpha() and b"\n" not in secret
        if telling and len(marks) < _REPEATED_MOST and secret not in mark:
            marks[secret] = mark
    data = b"".join((*pieces, data[done:]))
    for secret, mark in marks.items():  # the same password again, with nothing to mark it as one
        data = data.replace(secret, mark)
    return data


def redact_json(value: Any, path: str = "", rules: Rules = BUILT_IN) -> Any:
    return scrub(value, lambda text: redact(text, path, rules))
