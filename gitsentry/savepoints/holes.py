"""Which objects a save point needs and the store lacks. Importing pygit2 is slow."""

from contextlib import suppress
from typing import Literal, NamedTuple

import pygit2
from pygit2.enums import FileMode

from gitsentry.project import Project
from gitsentry.savepoints.trim import entries, open_store

_PARTS = {"commit": "its description", "details": "its permissions and staged state"}


class Hole(NamedTuple):
    oid: str
    part: Literal["commit", "details", "files"]
    path: str = ""  # a folder ends in "/", and the root is empty

    @property
    def what(self) -> str:
        return _PARTS.get(self.part) or self.path or "all its files"


class Holes:
    """Remembers what it has seen, so make a new one after the store has changed."""

    def __init__(self, project: Project) -> None:
        self._store = open_store(project)
        self._trees: dict[str, list[Hole]] = {}

    def of(self, oid: str) -> list[Hole]:
        """For the commit of a save point, or the blob of a pin."""
        if (commit := self._read(oid)) is None:
            return [Hole(oid, "commit")]
        if not isinstance(commit, pygit2.Commit):
            return []
        found = list(self._in_tree(str(commit.tree_id)))
        for parent in commit.parent_ids:
            found += [Hole(hole.oid, "details") for hole in self.of(str(parent))]
        return found

    def _in_tree(self, oid: str) -> list[Hole]:
        if oid not in self._trees:
            tree = self._read(oid)
            found = [] if isinstance(tree, pygit2.Tree) else [Hole(oid, "files")]
            for name, mode, child in entries(tree) if isinstance(tree, pygit2.Tree) else ():
                if mode == FileMode.TREE:
                    found += [h._replace(path=f"{name}/{h.path}") for h in self._in_tree(child)]
                elif not self._store.odb.exists(pygit2.Oid(hex=child)):
                    found.append(Hole(child, "files", name))
            self._trees[oid] = found
        return self._trees[oid]

    def _read(self, oid: str) -> pygit2.Object | None:
        with suppress(KeyError, ValueError, OSError, pygit2.GitError):
            return self._store[oid]
        return None
