"""Settings that are lists of tables, such as `[[rules]]`."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from gitsentry.config.settings import canonical

MAX_TABLES = 200
Table = Mapping[str, Any]


def tables(value: object) -> tuple[Table, ...]:
    """Outside a TOML file, the list is given as JSON."""
    expected = f"a list of at most {MAX_TABLES} tables, each under a [[double-bracket]] header"
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except ValueError:
            raise ValueError(expected) from None
    if not isinstance(value, list) or len(value) > MAX_TABLES:
        raise ValueError(expected)
    if not all(isinstance(item, dict) for item in value):
        raise ValueError(expected)
    return tuple(value)


def fields(table: Table, parsers: Mapping[str, Callable[[object], Any]]) -> dict[str, Any]:
    """One table, parsed. A misspelt key is an error: it would switch a check off unseen."""
    names = {canonical(name): name for name in parsers}
    parsed = {}
    for key, value in table.items():
        if not (name := names.get(canonical(key))):
            raise ValueError(f"{key!r} is not one of {', '.join(parsers)}")
        try:
            parsed[name] = parsers[name](value)
        except ValueError as error:
            raise ValueError(f"{name} must be {error}") from None
    return parsed
