"""Settings of secret blocking."""

import json
import re

from gitsentry.config.setting import Setting, boolean, strings


def _rules(value: object) -> tuple[tuple[str, str], ...]:
    expected = 'a list of tables such as {id = "acme-key", pattern = "acme_[a-z0-9]{32}"}'
    try:
        tables = json.loads(value) if isinstance(value, str) else value
        if not isinstance(tables, list):
            raise ValueError(expected)
        rules = tuple((table["id"], table["pattern"]) for table in tables)
    except (KeyError, TypeError, json.JSONDecodeError):
        raise ValueError(expected) from None
    for id, pattern in rules:
        from gitsentry.detect.custom import compiled

        if not (
            isinstance(id, str) and isinstance(pattern, str) and re.fullmatch(r"[\w.-]{1,64}", id)
        ):
            raise ValueError(expected)
        compiled(pattern)
    return rules


IGNORE: Setting[tuple[str, ...]] = Setting(
    "secrets.ignore",
    strings,
    (),
    "Paths, written as in .gitignore, whose secrets block nothing. Each use is audited.",
)
RULES: Setting[tuple[tuple[str, str], ...]] = Setting(
    "secrets.rules",
    _rules,
    (),
    "Your own credential formats, each a table with an `id` and an RE2 `pattern`.",
)
REDACT_OUTPUT = Setting(
    "secrets.redact_output",
    boolean,
    True,
    "Replace secrets in tool output before the model sees them.",
    shared=False,
)
