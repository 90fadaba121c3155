"""Writing a setting to git config or to the policy file."""

import json
import os
from collections.abc import Mapping
from typing import Any, Literal

from gitsentry.base import disk
from gitsentry.base.errors import NotARepository, SentryError
from gitsentry.config.setting import Setting
from gitsentry.config.settings import POLICY_FILE, POLICY_LIMIT, Settings, canonical, parse_toml
from gitsentry.git.process import Git
from gitsentry.git.repo import Repo

Scope = Literal["local", "global", "shared"]


def set_value(
    settings: Settings, setting: Setting[object], value: object, scope: Scope = "local"
) -> None:
    """Check and store a value; None removes it."""
    try:
        parsed = None if value is None else setting.parse(value)
    except ValueError as error:
        raise SentryError(f"{setting.key} must be {error}") from None
    if scope == "shared":
        if not setting.shared and value is not None:
            raise SentryError(
                f"{setting.key} cannot be shared: a cloned repository must not choose it",
                "Set it without --shared.",
            )
        _write_policy(_repo(settings), setting.key, _as_toml(value, parsed))
    else:
        git = Git() if scope == "global" else _repo(settings)
        name = "sentry." + setting.key.replace("_", "-")
        if value is None:
            git.run("config", f"--{scope}", "--unset-all", name, ok=(0, 5))
        else:
            text = value if isinstance(value, str) else json.dumps(value)
            git.run("config", f"--{scope}", "--replace-all", "--", name, text)
    settings.reload()


def _repo(settings: Settings) -> Repo:
    if settings.repo is None:
        raise NotARepository("this needs a git repository", "Run it inside one.")
    return settings.repo


def _as_toml(value: object, parsed: object) -> object:
    """The typed value, unless the setting has units or a shape of its own."""
    if not isinstance(value, str):
        return value
    if isinstance(parsed, tuple) and all(isinstance(item, str) for item in parsed):
        return list(parsed)
    plain = isinstance(parsed, bool) or value.strip().replace(".", "", 1).isdigit()
    return parsed if plain and isinstance(parsed, int | float) else value


def _write_policy(repo: Repo, key: str, value: object) -> None:
    import tomlkit

    path = os.path.join(repo.root, POLICY_FILE)
    text = disk.read_text(path, POLICY_LIMIT) if os.path.exists(path) else ""
    parse_toml(text)
    document = tomlkit.parse(text)
    table: Any = document
    *sections, last = key.split(".")
    for section in sections:
        if value is None and _spelled(table, section) not in table:
            return
        table.setdefault(_spelled(table, section), {})
        if not isinstance(table := table[_spelled(table, section)], dict):
            raise SentryError(f"{section} in {POLICY_FILE} must be a table", "Correct it.")
    if value is None:
        table.pop(_spelled(table, last), None)
    else:
        table[_spelled(table, last)] = value
    ending = "\r\n" if b"\r\n" in disk.read_bytes(path) else "\n"
    disk.write_atomic(path, tomlkit.dumps(document).replace("\n", ending).encode(), mode=0o666)


def _spelled(table: Mapping[str, object], name: str) -> str:
    return next((key for key in table if canonical(key) == canonical(name)), name)
