"""The index of skills, rules and subagents: a cache that follows their files."""

import json
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from math import inf
from typing import Any, NamedTuple
from zlib import crc32

import apsw

from gitsentry.base.errors import SentryError
from gitsentry.base.state import file_name
from gitsentry.base.words import terms
from gitsentry.brain.cache import Cache
from gitsentry.detect.settings import RULES
from gitsentry.project import Project
from gitsentry.routing.folders import Folder, Guide, host_folders, read_guides, walk
from gitsentry.routing.label import tokens_in
from gitsentry.routing.packages import Package, folder_of, installed

_SCHEMA = """
CREATE TABLE files (path BLOB PRIMARY KEY, stamp TEXT, problem TEXT);
CREATE TABLE guides (n INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB, guide TEXT, scoped INTEGER);
CREATE INDEX by_path ON guides (path);
CREATE INDEX with_globs ON guides (n) WHERE scoped;
CREATE TABLE sizes (n INTEGER PRIMARY KEY, tokens INTEGER);
CREATE TABLE postings (term TEXT, n INTEGER, share REAL, PRIMARY KEY (term, n)) WITHOUT ROWID;
CREATE INDEX by_guide ON postings (n);
CREATE TABLE meta (name TEXT PRIMARY KEY, value);
"""
_USUAL_TERMS = 25


class Size(NamedTuple):
    guides: int
    tokens: int  # what listing them all would cost


class Listing(NamedTuple):
    packages: list[Package]
    guides: list[Guide]  # of a rule file, the first rule
    problems: list[str]


class Library:
    def __init__(self, project: Project) -> None:
        worktree = "" if project.is_global else project.repo.worktree
        self.path = os.path.join(project.home, "routing", file_name(worktree or "main-worktree"))
        self._cache = Cache(f"{self.path}.db", 2, _SCHEMA)
        self._folders = [*host_folders(project), *map(folder_of, installed(project))]
        self._project = project
        self._rules = crc32(ascii(project.settings.get(RULES)).encode())

    @property
    def absent(self) -> bool:
        return not any(os.path.isdir(folder.path) for folder in self._folders)

    def is_current(self) -> bool:
        """One look-up for each known file and folder; a package never changes."""
        known = self._rows(
            "SELECT value FROM meta WHERE name IN ('stamp', 'watched') ORDER BY name"
        )
        return bool(known) and known[0][0] == self._stamp(known[1][0].split(b"\0"))

    def refresh(self, seconds: float = inf) -> bool:
        """Read what changed. Returns False if the time ran out first."""
        return self.is_current() or self._cache.use(lambda db: self._update(db, seconds))

    def size(self) -> Size:
        return Size(*self._rows("SELECT count(*), coalesce(sum(tokens), 0) FROM sizes")[0])

    def version(self) -> list[int]:
        """Changes whenever a guide comes or goes."""
        identity = self._rows("SELECT value FROM meta WHERE name = 'identity'")
        return [*(row[0] for row in identity), *self._rows("SELECT count(*), max(n) FROM sizes")[0]]

    def guides(self, numbers: Iterable[int] | None = None) -> dict[int, Guide]:
        if numbers is None:
            return _guides(self._rows("SELECT n, guide FROM guides"))
        query = "SELECT n, guide FROM guides WHERE n IN (SELECT value FROM json_each(?))"
        return _guides(self._rows(query, json.dumps(list(numbers))))

    def scoped(self) -> list[Guide]:
        """Rules that name the paths they are for."""
        return list(_guides(self._rows("SELECT n, guide FROM guides WHERE scoped")).values())

    def postings(self, term: str) -> list[tuple[int, float]]:
        """The guides that hold a term, each with its BM25 weight before rarity: about 1."""
        return self._rows("SELECT n, share FROM postings WHERE term = ?", term)

    def problems(self) -> list[str]:
        rows = self._rows("SELECT problem FROM files WHERE problem IS NOT NULL")
        return [json.loads(problem) for (problem,) in rows]

    def _rows(self, query: str, *values: object) -> list[Any]:
        bound: Sequence[Any] = values
        return self._cache.use(lambda db: list(db.execute(query, bound)))

    def _stamp(self, paths: Sequence[bytes], stamp: Callable[[bytes], str] | None = None) -> int:
        stamps = map(stamp or self._file_stamp, paths)
        return crc32(json.dumps([self._folders, *stamps]).encode())

    def _file_stamp(self, path: bytes) -> str:
        """Through links, which skills often are. New rules for secrets redact each file anew."""
        try:
            info = os.stat(path)
        except OSError:
            return ""
        return f"{info.st_size} {info.st_mtime_ns} {info.st_ctime_ns} {self._rules}"

    def _update(self, db: apsw.Connection, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        found: dict[bytes, tuple[Folder, str]] = {}
        stamps, watched = dict[bytes, str](), list[bytes]()
        for folder in self._folders:
            for path, holds in walk(folder):
                raw = os.fsencode(path)
                stamps[raw] = self._file_stamp(raw)
                watched += [raw] if folder.holds else []
                if holds:
                    found.setdefault(raw, (folder, holds))
        with db:
            known = dict(db.execute("SELECT path, stamp FROM files"))
            db.execute("DELETE FROM meta WHERE name IN ('stamp', 'watched')")
            db.execute("INSERT OR IGNORE INTO meta VALUES ('identity', random())")
            for raw, stamp in known.items():
                if raw not in found or stamp != stamps[raw]:
                    db.execute(_REMOVE, {"path": raw})
            for raw, (folder, holds) in found.items():
                if known.get(raw) != stamps[raw]:
                    if time.monotonic() > deadline:
                        return False
                    _add(self._project, db, folder, raw, holds, stamps[raw])
            marks = {
                "stamp": self._stamp(watched, stamps.__getitem__),
                "watched": b"\0".join(watched),
            }
            db.executemany("INSERT INTO meta VALUES (?, ?)", marks.items())
        return True


def listing(project: Project) -> Listing:
    library = Library(project)
    library.refresh()
    firsts = {guide.path: guide for guide in reversed(library.guides().values())}
    guides = sorted(firsts.values(), key=lambda guide: (guide.source, guide.type, guide.name))
    return Listing(installed(project), guides, library.problems())


_REMOVE = """
DELETE FROM postings WHERE n IN (SELECT n FROM guides WHERE path = :path);
DELETE FROM sizes WHERE n IN (SELECT n FROM guides WHERE path = :path);
DELETE FROM guides WHERE path = :path;
DELETE FROM files WHERE path = :path;
"""


def _add(
    project: Project, db: apsw.Connection, folder: Folder, path: bytes, holds: str, stamp: str
) -> None:
    try:
        guides, problem = read_guides(folder, os.fsdecode(path), holds, project.redact), None
    except SentryError as error:
        guides, problem = [], json.dumps(str(error))
    db.execute("INSERT INTO files VALUES (?, ?, ?)", (path, stamp, problem))
    for guide in guides:
        row = (path, json.dumps(guide), bool(guide.globs))
        db.execute("INSERT INTO guides VALUES (NULL, ?, ?, ?)", row)
        number, counts = db.last_insert_rowid(), Counter(terms(guide.searchable))
        length = 0.6 + 0.6 * counts.total() / _USUAL_TERMS
        shares = [(term, number, 2.2 * n / (n + length)) for term, n in counts.items()]
        db.executemany("INSERT INTO postings VALUES (?, ?, ?)", shares)
        db.execute("INSERT INTO sizes VALUES (?, ?)", (number, tokens_in(guide.searchable)))


def _guides(rows: Iterable[tuple[int, str]]) -> dict[int, Guide]:
    return {number: Guide(*json.loads(guide)) for number, guide in rows}
