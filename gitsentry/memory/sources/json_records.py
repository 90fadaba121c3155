"""JSON lines, read a line at a time, or one JSON document."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any, TextIO

from gitsentry.base.errors import SentryError
from gitsentry.brain.record import Record
from gitsentry.memory.sources.fields import to_record

MAX_LINE = 8 << 20  # escapes make a line longer than its record
MAX_DOCUMENT = 64 << 20
_WRAPPERS = ("events", "records", "memories")


def read_json(stream: TextIO) -> Iterator[tuple[str, Record]]:
    for place, value in _values(stream):
        try:
            yield place, to_record(value)
        except SentryError as error:
            raise SentryError(f"{place}: {error.cause}", error.remedy) from None


def _values(stream: TextIO) -> Iterator[tuple[str, Any]]:
    first = True
    for number, raw in enumerate(iter(lambda: stream.readline(MAX_LINE), ""), 1):
        if not (line := raw.lstrip("\ufeff").strip()):  # joined files have a BOM each
            continue
        if first and (line[0] == "[" or line == "{"):
            yield from _document("".join(chain("\n" * (number - 1), [raw], _rest(stream))))
            return
        if len(raw) == MAX_LINE:
            raise SentryError(f"line {number}: it is longer than the limit of 8 MB", "Split it.")
        first = False
        value = _parse(line, number - 1)
        yield from _unwrapped(value) if _items(value) else [(f"line {number}", value)]


def _rest(stream: TextIO) -> Iterator[str]:
    yield stream.read(MAX_DOCUMENT)
    if stream.read(1):
        raise SentryError("a JSON array is limited to 64 MB", "Write one record a line instead.")


def _document(text: str) -> Iterator[tuple[str, Any]]:
    value = _parse(text, 0)
    if isinstance(value, list) or _items(value):
        return _unwrapped(value)
    return iter([("line 1", value)])


def _items(value: Any) -> list[Any] | None:
    if not isinstance(value, dict) or "text" in value:
        return None
    return next((value[name] for name in _WRAPPERS if isinstance(value.get(name), list)), None)


def _unwrapped(value: Any) -> Iterator[tuple[str, Any]]:
    return ((f"record {n}", item) for n, item in enumerate(_items(value) or value, 1))


def _parse(text: str, lines_before: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line = lines_before + getattr(error, "lineno", 1)
        problem = getattr(error, "msg", "it is nested too deeply or holds an endless number")
        raise SentryError(f"line {line}: not valid JSON ({problem})", "Correct it.") from None
