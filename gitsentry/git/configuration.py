"""All of a repository's git configuration, read once for as long as its files stay the same."""

import os
import time
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.git.process import Git, nul_split

Entry = tuple[str, str, str]  # scope, key and value

_SETTLED_NS = 20 * 10**6  # a file that changed this recently could change again unseen
_SETTLED_COARSELY_NS = 2 * 10**9  # the same where file times are whole seconds
_MOST_KEPT = 32
_OF_ONE_COMMIT = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_EDITOR", "GIT_PREFIX", "GIT_REFLOG_")


class _Reading(NamedTuple):
    entries: list[Entry]
    stamps: dict[str, list[int]]


_readings: dict[object, _Reading] = {}


def git_variables() -> tuple[tuple[str, str], ...]:
    """The part of the environment that can change where git looks and what it finds."""
    names = (n for n in os.environ if n.startswith("GIT_") and not n.startswith(_OF_ONE_COMMIT))
    every = ("HOME", "XDG_CONFIG_HOME", "PATH", *sorted(names))
    return tuple((name, os.environ.get(name, "")) for name in every)


def entries(git: Git, git_dir: str, common_dir: str) -> list[Entry]:
    """Weakest first. No value means true."""
    key = git_dir, git_variables()
    known = _readings.get(key)
    if known and all(_stamp(path) == was for path, was in known.stamps.items()):
        return known.entries
    began = time.time_ns()
    fields = nul_split(git.run("config", "-z", "--list", "--show-scope", "--show-origin"))
    found, files = [], _usual_files(git_dir, common_dir)
    for scope, origin, entry in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        name, has_value, value = entry.partition("\n")
        found.append((scope, name, value if has_value else "true"))
        file = os.path.join(git.cwd or "", origin.removeprefix("file:"))
        if origin.startswith("file:"):
            files.add(file)
        if name.startswith(("include.", "includeif.")):  # that file may not exist yet
            files.add(os.path.join(os.path.dirname(file), os.path.expanduser(value)))
        if name.startswith("includeif.onbranch:"):
            files.update(os.path.join(git_dir, n) for n in ("HEAD", "reftable/tables.list"))
    stamps = {path: _stamp(path) for path in files}
    if len(_readings) >= _MOST_KEPT:
        _readings.clear()
    if all(_settled(stamp[3], began) for stamp in stamps.values() if stamp):
        _readings[key] = _Reading(found, stamps)
    return found


def _usual_files(git_dir: str, common_dir: str) -> set[str]:
    user = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return {
        os.environ.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig"),
        os.path.join(user, "git", "config"),
        os.path.join(common_dir, "config"),
        os.path.join(git_dir, "config.worktree"),
    } - {os.devnull}


def _stamp(path: str) -> list[int]:
    """Of the file itself: a dotfile is often a link."""
    try:
        info = os.stat(path)
    except OSError:
        return []
    return disk.stamp_of(info)


def _settled(changed: int, now: int) -> bool:
    return now - changed > (_SETTLED_NS if changed % 10**9 else _SETTLED_COARSELY_NS)
