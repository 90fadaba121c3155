"""Files that nearly always change together. For hooks: it only reads, and loads no numpy."""

import os
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from gitsentry.code.log import read_commits, recent
from gitsentry.code.skipping import skipped_by_path
from gitsentry.code.store import store_at
from gitsentry.git.process import nul_split
from gitsentry.project import Project

LEAST_COMMITS = 5
LEAST_SHARE = 0.8
_NEWEST = 20  # commits of each file
_MAX_CHANGED = 30
_COMMITS = 1000
_NOT_INDEXED = 100  # commits that are read from git


class Partner(NamedTuple):
    path: str
    of: str
    together: int
    commits: int  # the newest of `of`


def left_behind(project: Project, changed: Collection[str]) -> list[Partner]:
    """The existing files that nearly always change with one of `changed`, but are not in it."""
    if not 0 < len(changed) <= _MAX_CHANGED:
        return []
    history = _changes(project)
    found: dict[str, Partner] = {}
    for path in sorted(changed):
        commits = [paths for paths in history if path in paths][:_NEWEST]
        for other, together in Counter(other for paths in commits for other in paths).items():
            if together >= max(LEAST_COMMITS, LEAST_SHARE * len(commits)):
                found.setdefault(other, Partner(other, path, together, len(commits)))
    return [
        partner
        for other, partner in sorted(found.items(), key=lambda item: -item[1].together)
        if other not in changed
        and skipped_by_path(other) != "vendored"
        and os.path.lexists(os.path.join(project.repo.root, other))
    ]


def _changes(project: Project) -> list[list[str]]:
    """The files of each recent commit, newest first."""
    repo, store = project.repo, store_at(project.home)
    ids = recent(repo, repo.resolve("HEAD"), _COMMITS)
    rows = store.rows("commits", "paths", ids) if store.exists else {}
    paths = {id: nul_split(packed) for id, packed in rows.values()}
    unread = [id for id in ids if id not in rows][:_NOT_INDEXED]
    paths |= {commit.id: commit.paths for commit in read_commits(repo, unread)}
    return [paths[id] for id in ids if id in paths]
