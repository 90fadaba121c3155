"""A SQLite database is several files, and is corrupt if they come from different moments."""

from collections.abc import Mapping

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
    differing: Mapping[str, tuple[str | None, str | None]],
    git: Git,
    tree: str,
) -> trees.Changes:
    """`changes` towards `tree`, in which a database and its journals move together or not at all.

    `differing` is all that differs between the present and `tree`.
    """
    journals = [path for path in differing if owner(path)]
    saved = trees.entries(git, tree) if journals else {}
    found = dict(changes)
    for path in (path for path in journals if owner(path) in saved):
        database, (current, wanted) = owner(path), differing[path]
        if not next(iter(list(git.objects([saved[database].split()[1]])))).startswith(_MAGIC):
            continue
        if found.get(database):
            found[path] = wanted
        elif database in differing and path in found:
            if current:
                found[database] = saved[database]
            else:  # SQLite deleted it, once the database had taken in its content
                del found[path]
    return found
