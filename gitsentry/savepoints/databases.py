"""A SQLite database is several files, and is corrupt if they come from different moments."""

from collections.abc import Callable

from gitsentry.git.process import Git
from gitsentry.savepoints import trees

JOURNALS = ("-wal", "-journal")
SHARED_MEMORY = "-shm"  # an index of the write-ahead log, which SQLite makes again
_MAGIC = b"SQLite format 3\0"


def owner(path: str) -> str:
    """The database that a journal of this name would belong to; empty for another name."""
    return path.rpartition("-")[0] if path.endswith(JOURNALS) else ""


def is_database(file: str) -> bool:
    try:
        with open(file, "rb") as opened:
            return opened.read(len(_MAGIC)) == _MAGIC
    except OSError:
        return False


def with_journals(
    changes: trees.Changes,
    differing: trees.Differences,
    git: Git,
    tree: str,
    goes_back: Callable[[str], bool],
) -> trees.Changes:
    """`changes` towards `tree`, in which a database and its journals move together or not at all.

    `differing` is all that differs between the present and `tree`. A database that `goes_back`
    may itself be unchanged, with all the news in its journal.
    """
    journals = [path for path in differing if owner(path)]
    saved = trees.entries(git, tree) if journals else {}
    found = dict(changes)
    for path in (path for path in journals if owner(path) in saved):
        database, (current, wanted) = owner(path), differing[path]
        (content,) = git.objects([saved[database].split()[1]])
        if not content.startswith(_MAGIC):
            continue
        if found.get(database) or goes_back(database) or (current and path in found):
            found |= {database: saved[database], path: wanted}
        elif database in differing:  # SQLite deleted the journal once it had taken in its content
            found.pop(path, None)
    return found
