"""The brain, for Python programs."""

import os
from collections.abc import Iterator
from typing import Any, Self

from gitsentry.brain.record import Record
from gitsentry.memory import exchange
from gitsentry.memory.index.refresh import local_index
from gitsentry.memory.index.reindex import Indexed
from gitsentry.memory.recall import Hit, Results
from gitsentry.memory.remember import Path
from gitsentry.ops.checkpoint import save
from gitsentry.ops.past_sessions import ImportedSessions, import_sessions
from gitsentry.ops.records import remember
from gitsentry.ops.search import reindex, search
from gitsentry.project import Project
from gitsentry.savepoints.checkpoint import Saved


class Brain:
    """One repository's memory. It sees what other processes write, and threads may share it."""

    def __init__(self, project: Project) -> None:
        self.project = project

    @classmethod
    def open(cls, path: Path = ".") -> Self:
        """The brain of the repository that holds `path`."""
        return cls(Project.open(os.fspath(path)))

    @classmethod
    def user_wide(cls) -> Self:
        return cls(Project.user_wide())

    def remember(self, text: str, **fields: Any) -> Record:
        """Store a record. `fields` are those of `gitsentry.ops.records.remember`."""
        return remember(self.project, text, **fields)

    def recall(self, query: str, limit: int = 10, **filters: Any) -> list[Hit]:
        """The best records, best first. `filters` are those of `gitsentry.ops.search.search`."""
        return self.search(query, limit, **filters).hits

    def search(self, query: str, limit: int = 10, *, kind: str = "", **filters: Any) -> Results:
        """`recall`, with notes on anything that made the search less than complete."""
        defaults: dict[str, Any] = {"download": True, "kinds": kind}
        return search(self.project, query, limit=limit, **defaults | filters)

    def get(self, id: str) -> Record:
        """The record with this id, or the only one whose id starts so."""
        return self.project.catalog.resolve(id)

    def import_file(self, path: Path, *, format: str = "") -> exchange.Imported:
        return exchange.import_file(self.project, os.fspath(path), format=format)

    def import_git_log(
        self, revisions: str = "HEAD", limit: int | None = None
    ) -> exchange.Imported:
        return exchange.import_git_log(self.project, revisions, limit=limit)

    def import_sessions(self) -> ImportedSessions:
        return import_sessions(self.project)

    def export(self) -> Iterator[dict[str, Any]]:
        """Every record, oldest first, as `git sentry export` writes it."""
        return exchange.export_records(self.project)

    def checkpoint(self, message: str = "") -> Saved:
        """Take a save point of the working tree."""
        return save(Project.covering(self.project.repo.root), message)

    def reindex(self) -> Indexed:
        return reindex(self.project)

    def close(self) -> None:
        """Release open files. The next call opens them again."""
        for audit in (False, True):
            local_index(self.project, audit).close()
        self.project.catalog.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
