"""A cache of what rewritten commits were matched to, since that reads two versions of a file."""

import json
import os
from collections.abc import Mapping, Sequence

import apsw

from gitsentry.brain.cache import Cache
from gitsentry.project import Project

_SCHEMA = """CREATE TABLE matches (
    path BLOB, commit_id TEXT, evidence TEXT, origins TEXT, PRIMARY KEY (path, commit_id))"""
Match = tuple[str, Mapping[int, str]]  # which claims were known, and each asked line's origin


class Matches:
    def __init__(self, project: Project) -> None:
        self._cache = Cache(os.path.join(project.home, "matches.db"), 1, _SCHEMA)

    def get(self, keys: Sequence[tuple[str, str]]) -> dict[tuple[str, str], Match]:
        """By path and commit."""
        query = "SELECT evidence, origins FROM matches WHERE path = ? AND commit_id = ?"
        asked = [(os.fsencode(path), commit) for path, commit in keys]
        rows = self._cache.use(lambda db: [db.execute(query, key).fetchone() for key in asked])
        return {k: (r[0], dict(json.loads(r[1]))) for k, r in zip(keys, rows, strict=True) if r}

    def put(self, found: Mapping[tuple[str, str], Match]) -> None:
        rows = [
            (os.fsencode(path), commit, evidence, json.dumps(list(origins.items())))
            for (path, commit), (evidence, origins) in found.items()
        ]

        def work(db: apsw.Connection) -> None:
            with db:
                db.executemany("INSERT OR REPLACE INTO matches VALUES (?, ?, ?, ?)", rows)

        if rows:
            self._cache.use(work)
