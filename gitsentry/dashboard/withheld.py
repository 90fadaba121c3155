"""What an export must not hold: forgotten text, and the names and content of ignored files."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from gitsentry.git.repo import ignored_by
from gitsentry.memory.facts import brains
from gitsentry.memory.links import links
from gitsentry.project import Project
from gitsentry.savepoints import points, trees
from gitsentry.savepoints.coverage import covers

LEFT_OUT = "(left out of the export)"
_QUOTED = 60  # characters from its start by which a shortened quotation is known
_DISTINCT = 8  # a shorter text is found inside others by chance
_WORD = re.compile(r"[\w.@+~/-]+")
# The page's own vocabulary, which a file may happen to be named after.
_FIXED = frozenset(("id", "kind", "status", "standing", "cause", "against", "action", "worktree"))
_PATH_LISTS = frozenset(("files", "paths", "changes", "skipped", "included", "file_states"))


class Withheld:
    """Text that names such a file goes whole, since a command may spell out its content too."""

    def __init__(self, project: Project) -> None:
        self._repo = None if project.is_global else project.repo
        self._root = f"{self._repo.root}/" if self._repo else ""
        self._forgotten = {_squeezed(text)[:_QUOTED] for text in _forgotten(project)}
        self._quotable = [start for start in self._forgotten if len(start) >= _DISTINCT]
        self._ignored, self._names = _ignored(project)
        self._odd = [name for name in (*self._ignored, *self._names) if not _WORD.fullmatch(name)]
        self._seen: dict[str, str] = {}

    def add_paths(self, paths: Iterable[str]) -> None:
        """A call may have read an ignored file that no save point has seen."""
        inside = [p for p in set(paths) if p and not p.startswith(("/", "../")) and ":" not in p]
        self._ignored |= ignored_by(self._repo, inside) if self._repo else set()

    def is_ignored(self, path: str) -> bool:
        return covers(self._ignored, path)

    def without(self, value: Any, key: str = "") -> Any:
        """The same JSON, without what is withheld."""
        if isinstance(value, dict):
            return {name: self.without(item, name) for name, item in value.items()}
        if isinstance(value, list):
            kept = (v for v in value if key not in _PATH_LISTS or not self._is_ignored_entry(v))
            return [self.without(item, key) for item in kept]
        if not isinstance(value, str) or key in _FIXED:
            return value
        if value not in self._seen:
            self._seen[value] = LEFT_OUT if self._tells(value) else value
        return self._seen[value]

    def _is_ignored_entry(self, entry: Any) -> bool:
        paths = (entry.get("path"), entry.get("was")) if isinstance(entry, dict) else (entry,)
        return any(isinstance(path, str) and path and self.is_ignored(path) for path in paths)

    def _tells(self, text: str) -> bool:
        squeezed = _squeezed(text) if self._forgotten else ""
        return (
            squeezed in self._forgotten
            or any(start in squeezed for start in self._quotable)
            or any(name in text for name in self._odd)
            or any(map(self._is_named, _WORD.findall(text.replace(self._root, ""))))
        )

    def _is_named(self, word: str) -> bool:
        """A folder's name alone, such as `build`, is an ordinary word."""
        word = word.rstrip(".").removeprefix("./")
        named = word in self._ignored or word.rpartition("/")[2] in self._names
        return named or ("/" in word and self.is_ignored(word))


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _forgotten(project: Project) -> Iterator[str]:
    """Without those that upkeep hid as copies of a record that is still there."""
    for brain in brains(project):
        hidden = brain.catalog.get_many(links(brain).targets("retracts"))
        for kind in {record.kind for record in hidden.values() if record.text}:
            kept = {r.text for r in brain.catalog.find(kinds=[kind]) if r.id not in hidden}
            yield from {r.text for r in hidden.values() if r.kind == kind} - kept


def _ignored(project: Project) -> tuple[set[str], set[str]]:
    """The paths that any save point found ignored, and the file names that only they have.

    A bare name from deep inside, such as `data`, is left as the ordinary word that it also is.
    """
    if project.is_global:
        return set(), set()
    known = points.list_points(project, everywhere=True) if project.store.exists else []
    paths = {path for point in known for path in point.included}
    for details in points.all_details(project, known) if known else ():
        paths.update(details.get("ignored", ()))
    files = {path for path in paths if not path.endswith("/")}
    files.update(trees.entries(project.store.git, known[0].tree) if known else ())
    names: dict[bool, set[str]] = {True: set(), False: set()}
    for path in files:
        names[covers(paths, path)].add(path.rpartition("/")[2])
    return paths, {name for name in names[True] - names[False] if "." in name or " " in name}
