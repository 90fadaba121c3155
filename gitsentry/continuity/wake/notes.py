"""Memory and notes files that have outgrown their line budget."""

from collections.abc import Iterator, Sequence
from glob import iglob
from itertools import islice

from gitsentry.continuity.wake.settings import NOTE_LINES, NOTES
from gitsentry.orders.documents import AT_THE_ROOT, inside
from gitsentry.orders.settings import MAX_LINES
from gitsentry.project import Project

MOST_FILES = 200
_MOST_BYTES = 1 << 20


def overgrown(project: Project, elsewhere: Sequence[str] = ()) -> Iterator[tuple[str, int, int]]:
    """Name, lines and budget. `elsewhere` are absolute paths, such as the host's own memory."""
    repo, budget = project.repo, project.settings.get(NOTE_LINES)
    globs = [g for g in project.settings.get(NOTES)[:MOST_FILES] if _stays_near(g)]
    names = (name for glob in globs for name in iglob(glob, root_dir=repo.root))
    budgets = dict.fromkeys(AT_THE_ROOT, project.settings.get(MAX_LINES))
    budgets |= dict.fromkeys(sorted(islice(names, MOST_FILES)), budget)
    files = {inside(repo, name): (name, limit) for name, limit in reversed(budgets.items())}
    files |= {path: (path, budget) for path in elsewhere}
    for path, (name, limit) in files.items():
        if path and (lines := _lines(path)) > limit:
            yield name, lines, limit


def _stays_near(glob: str) -> bool:
    """The globs come from an untrusted file; many wild folders could walk a loop of links."""
    parts = glob.replace("\\", "/").split("/")
    wild = sum(any(mark in part for mark in "*?[") for part in parts)
    return bool(parts[0]) and ":" not in parts[0] and ".." not in parts and wild <= 2


def _lines(path: str) -> int:
    try:
        with open(path, "rb") as file:
            return len(file.read(_MOST_BYTES).rstrip().splitlines())
    except OSError:
        return 0
