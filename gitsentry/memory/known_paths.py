"""The list of paths that something is known about, so that most edits open no database."""

import json
import os
from collections.abc import Iterable
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.patterns import covers
from gitsentry.base.state import file_name
from gitsentry.memory.terms import with_folders
from gitsentry.project import Project, user_data_dir

_SIGNS = (b'"kind":"incident"', b'"kind":"violation"', b'"must_apply":true')


class Watch(NamedTuple):
    version: str
    globs: list[str]
    paths: bytes  # each between NULs

    def holds(self, path: str) -> bool:
        names = (b"\0%s\0" % _raw(name) for name in with_folders(path))
        return any(name in self.paths for name in names) or any(covers(g, path) for g in self.globs)


def read_watch(project: Project) -> Watch:
    """The stored list, made again first if the brains or the repository have moved on."""
    homes = (project.home, _user_home(project))
    version = json.dumps([*map(_brain_stamp, homes), project.repo.stamp()])
    head, _, paths = disk.read_bytes(_file(project)).partition(b"\n")
    try:
        stored, globs = json.loads(head)
        if stored == version and paths.endswith(b"\0\n"):
            return Watch(version, globs, paths)
    except (ValueError, TypeError):
        pass
    from gitsentry.memory.incidents import watched

    return _write(project, version, *watched(project))


def drop_watch(project: Project) -> None:
    folder = os.path.join(project.home, "watch")
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        disk.remove(os.path.join(folder, name))


def _write(project: Project, version: str, globs: list[str], names: Iterable[str]) -> Watch:
    paths = b"\0%s\0\n" % b"\0".join(map(_raw, names))
    project.path("watch", "")
    content = json.dumps([version, globs]).encode() + b"\n" + paths
    disk.write_atomic(_file(project), content, durable=False)
    return Watch(version, globs, paths)


def _user_home(project: Project) -> str:
    """Finding it takes platformdirs, which is slow to load, so the answer is kept."""
    asked = [os.environ.get(name) for name in ("GITSENTRY_HOME", "XDG_DATA_HOME", "HOME")]
    state = project.state("user-home")
    known = state.read()
    if known.get("asked") != asked:
        state.write(known := {"asked": asked, "home": os.path.join(user_data_dir(), "sentry")})
    return str(known["home"])


def _brain_stamp(home: str) -> list[object]:
    """Routine records reach the journal all the time; only those that matter here count."""
    journal = disk.read_bytes(os.path.join(home, "journal.jsonl"))
    return [disk.stamp(os.path.join(home, "head.json")), sum(map(journal.count, _SIGNS))]


def _file(project: Project) -> str:
    return os.path.join(project.home, "watch", file_name(project.repo.worktree or "main-worktree"))


def _raw(path: str) -> bytes:
    return path.encode("utf-8", "surrogatepass")
