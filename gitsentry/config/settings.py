"""Reading settings: the environment, then `git config sentry.*`, then `.gitsentry.toml`."""

import json
import os
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

from gitsentry.base import disk
from gitsentry.base.errors import SentryError, describe
from gitsentry.base.state import State
from gitsentry.config.setting import Setting, strings
from gitsentry.git.process import Git
from gitsentry.git.repo import Repo

T = TypeVar("T")
POLICY_FILE = ".gitsentry.toml"
POLICY_LIMIT = 1 << 20


def canonical(key: str) -> str:
    """Git allows no `_` in a key, so case, `-` and `_` make no difference anywhere."""
    return key.lower().replace("-", "").replace("_", "")


def variable(key: str) -> str:
    return "GITSENTRY_" + key.upper().replace(".", "_")


def parse_toml(text: str, name: str = POLICY_FILE) -> dict[str, Any]:
    import tomllib

    try:
        plain: dict[str, Any] = json.loads(json.dumps(tomllib.loads(text), default=str))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SentryError(f"{name} is not valid TOML: {error}", "Correct it.") from None
    return plain


def look_up(policy: dict[str, Any], key: str) -> object:
    value: object = policy
    for part in canonical(key).split("."):
        if not isinstance(value, dict):
            return None
        value = next((item for name, item in value.items() if canonical(name) == part), None)
    return value


class Settings:
    """Read once, on first use.

    A bad value raises. When `lenient`, as in hooks, it is noted in `problems` instead, and the
    next source, or the last policy file that could be read, stands in.
    """

    def __init__(self, repo: Repo | None, *, lenient: bool = False) -> None:
        self.repo = repo
        self._lenient = lenient
        self._refreshed: object = None
        self._faults: dict[str, str] = {}  # by key; POLICY_FILE for the file as a whole
        self.problems: list[str] = []

    def get(self, setting: Setting[T]) -> T:
        return self.explain(setting)[0]

    def explain(self, setting: Setting[T]) -> tuple[T, str]:
        """The value in force, and where it comes from."""
        is_list = setting.parse is strings
        for origin, values in (
            ("environment", [os.environ.get(variable(setting.key)) or None]),
            ("git config", self._git_values.get(canonical(setting.key), [None])),
            (POLICY_FILE, [look_up(self.policy, setting.key) if setting.shared else None]),
        ):
            if (value := values[-1]) is not None:
                try:
                    if is_list:  # `git config --add` gives a list several values
                        value = [item for each in values for item in strings(each)]
                    return setting.parse(value), origin
                except ValueError as error:
                    self._complain(setting.key, f"{setting.key} in {origin} must be {error}")
        return setting.default, "default"

    def fault(self, setting: Setting[object]) -> str:
        """Why the value in force may not be the one that was written; empty if it is."""
        self.explain(setting)
        return self._faults.get(POLICY_FILE) or self._faults.get(setting.key, "")

    def refresh(self) -> None:
        """For a server: reload when a usual file has changed, and every few seconds anyway."""
        import time

        files = [os.path.expanduser("~/.gitconfig")]
        if repo := self.repo:
            files += [os.path.join(repo.common_dir, "config"), os.path.join(repo.root, POLICY_FILE)]
        if (now := [*map(disk.stamp, files), time.monotonic() // 10]) != self._refreshed:
            self.reload()
            self._refreshed = now

    def reload(self) -> None:
        self._faults.clear()
        for source in ("_git_values", "policy"):
            vars(self).pop(source, None)

    @property
    def git_config(self) -> dict[str, str]:
        return {key: values[-1] for key, values in self._git_values.items()}

    @cached_property
    def _git_values(self) -> dict[str, list[str]]:
        """Each key's values in the nearest scope that has it."""
        git = self.repo or Git(env={"GIT_DIR": os.devnull})
        scoped: dict[tuple[str, str], list[str]] = {}
        for scope, key, value in git.scoped_config(r"^sentry\."):
            scoped.setdefault((scope, canonical(key.removeprefix("sentry."))), []).append(value)
        return {key: values for (_, key), values in scoped.items()}

    @cached_property
    def policy(self) -> dict[str, Any]:
        """The shared file. Its parsed form is kept, since loading tomllib would slow each hook."""
        path = os.path.join(self.repo.root, POLICY_FILE) if self.repo else ""
        if not self.repo or not os.path.lexists(path):
            return {}
        home = os.path.join(self.repo.common_dir, "sentry")
        cache = State(os.path.join(home, "state", f"policy-{self.repo.worktree}.json"))
        known = cache.read()
        try:
            if not os.path.isfile(path):
                raise SentryError(f"{POLICY_FILE} is not a file, or is a link that leads nowhere")
            text = disk.read_text(path, POLICY_LIMIT)
            if known.get("text") != text:
                known = {"text": text, "policy": parse_toml(text)}
                if os.path.isdir(home):
                    with suppress(OSError):  # a full disk does not make the policy unreadable
                        cache.write(known)
        except (SentryError, OSError) as error:
            self._complain(POLICY_FILE, describe(error))
        return dict(known.get("policy", {}))

    def _complain(self, key: str, problem: str) -> None:
        if not self._lenient:
            raise SentryError(problem)
        self._faults[key] = problem
        if problem not in self.problems:
            self.problems.append(problem)
