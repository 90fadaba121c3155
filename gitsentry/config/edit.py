"""Listing, checking and writing settings."""

import json
import os
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any, Literal

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.config import general
from gitsentry.config.setting import Setting
from gitsentry.config.settings import POLICY_FILE, POLICY_LIMIT, Settings, canonical, parse_policy
from gitsentry.features import modules_named
from gitsentry.git.process import Git
from gitsentry.project import Project

Scope = Literal["local", "global", "shared"]


def all_settings() -> dict[str, Setting[object]]:
    modules = (general, *modules_named("settings"))
    found = (v for module in modules for v in vars(module).values() if isinstance(v, Setting))
    return {setting.key: setting for setting in sorted(found, key=lambda s: ("." in s.key, s.key))}


def setting_named(key: str) -> Setting[object]:
    known = all_settings()
    for setting in known.values():
        if canonical(setting.key) == canonical(key).removeprefix("sentry."):
            return setting
    guess = "".join(f"Did you mean {name}? " for name in get_close_matches(key, known, 1))
    raise SentryError(f"there is no setting {key}", f"{guess}`git sentry config` lists them.")


def set_value(
    project: Project, setting: Setting[object], value: object, scope: Scope = "local"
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
        _write_policy(project, setting.key, _as_toml(value, parsed))
    else:
        git = Git() if scope == "global" else project.repo
        name = "sentry." + setting.key.replace("_", "-")
        if value is None:
            git.run("config", f"--{scope}", "--unset-all", name, ok=(0, 5))
        else:
            text = value if isinstance(value, str) else json.dumps(value)
            git.run("config", f"--{scope}", "--replace-all", "--", name, text)
    project.settings.reload()


def problems(project: Project) -> Iterator[str]:
    """Values that cannot be used, and keys that would be ignored."""
    settings = Settings(None if project.is_global else project.repo, lenient=True)
    known = {canonical(key): setting for key, setting in all_settings().items()}
    for setting in known.values():
        settings.get(setting)
    yield from settings.problems
    for key in _keys(settings.policy, known):
        if canonical(key) not in known:
            guess = "".join(
                f" (did you mean {k}?)" for k in get_close_matches(key, all_settings(), 1)
            )
            yield f"{POLICY_FILE} has an unknown key, {key}{guess}"
        elif not known[canonical(key)].shared:
            yield f"{key} in {POLICY_FILE} is ignored; set it with `git sentry config`"


def _keys(table: dict[str, Any], known: Mapping[str, object], above: str = "") -> Iterator[str]:
    for name, value in table.items():
        if isinstance(value, dict) and canonical(above + name) not in known:
            yield from _keys(value, known, f"{above}{name}.")
        else:
            yield above + name


def _as_toml(value: object, parsed: object) -> object:
    """The typed value, unless the setting has units or a shape of its own."""
    if not isinstance(value, str):
        return value
    if isinstance(parsed, tuple) and all(isinstance(item, str) for item in parsed):
        return list(parsed)
    plain = isinstance(parsed, bool) or value.strip().replace(".", "", 1).isdigit()
    return parsed if plain and isinstance(parsed, int | float) else value


def _write_policy(project: Project, key: str, value: object) -> None:
    import tomlkit

    path = os.path.join(project.repo.root, POLICY_FILE)
    text = disk.read_text(path, POLICY_LIMIT) if os.path.exists(path) else ""
    parse_policy(text)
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
