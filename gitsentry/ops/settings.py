"""Every setting that there is, and what is wrong with those that a user has made."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from gitsentry.base.errors import SentryError
from gitsentry.base.plain import plain
from gitsentry.base.scrub import scrub
from gitsentry.code import settings as code
from gitsentry.config import general
from gitsentry.config.setting import Setting
from gitsentry.config.settings import POLICY_FILE, Settings, canonical
from gitsentry.continuity.context import settings as context
from gitsentry.continuity.wake import settings as wake
from gitsentry.detect import settings as detect
from gitsentry.guard import settings as guard
from gitsentry.memory import settings as memory
from gitsentry.memory.embedding import settings as embedding
from gitsentry.memory.index import settings as index
from gitsentry.memory.team import settings as team
from gitsentry.ops.update import settings as update
from gitsentry.orders import settings as orders
from gitsentry.plugins import settings as plugins
from gitsentry.project import Project, residence
from gitsentry.recorder import settings as recorder
from gitsentry.recorder.breaker import settings as breaker
from gitsentry.savepoints import settings as savepoints
from gitsentry.sync import settings as sync
from gitsentry.sync.transports.contract import without_credentials

_DECLARED_IN = (
    general,
    code,
    context,
    wake,
    detect,
    guard,
    embedding,
    index,
    memory,
    team,
    orders,
    plugins,
    breaker,
    recorder,
    residence,
    savepoints,
    sync,
    update,
)


def all_settings() -> dict[str, Setting[object]]:
    found = (v for module in _DECLARED_IN for v in vars(module).values() if isinstance(v, Setting))
    return {setting.key: setting for setting in sorted(found, key=lambda s: ("." in s.key, s.key))}


def setting_named(key: str) -> Setting[object]:
    known = all_settings()
    for setting in known.values():
        if canonical(setting.key) == canonical(key).removeprefix("sentry."):
            return setting
    guess = "".join(f"Did you mean {name}? " for name in get_close_matches(key, known, 1))
    raise SentryError(f"there is no setting {key}", f"{guess}`git sentry config` lists them.")


def explained(project: Project, setting: Setting[object]) -> dict[str, object]:
    value, source = project.settings.explain(setting)
    safe = scrub(plain(value), lambda text: project.redact(without_credentials(text)))
    return {"key": setting.key, "value": safe, "source": source, "help": setting.help}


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
