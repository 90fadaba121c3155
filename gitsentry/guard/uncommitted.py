"""The size of the uncommitted change. With a watcher, git looks only at what was touched since."""

from collections.abc import Callable
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.git.process import nul_split
from gitsentry.guard.staged import line_counts
from gitsentry.project import Project
from gitsentry.savepoints.workspace import changed_since

_MOST_PATHSPECS = 30  # past this, matching them costs more than walking the tree


class Uncommitted(NamedTuple):
    lines: dict[str, int]  # by tracked file
    new: set[str]
    renamed: set[str]  # old and new names, which git has to see together


_NOTHING = Uncommitted({}, set(), set())
# Both by working tree.
_last: dict[str, tuple[object, Uncommitted]] = {}
_begun: dict[str, Callable[[], Uncommitted]] = {}


def begin(project: Project) -> None:
    """Has git look while the hook does other things. `measure` must follow."""
    _begun[project.repo.root] = _start(project)


def measure(project: Project) -> Uncommitted:
    return (_begun.pop(project.repo.root, None) or _start(project))()


def _start(project: Project) -> Callable[[], Uncommitted]:
    repo, touched = project.repo, changed_since(project, "uncommitted")
    basis = repo.head(), disk.stamp(repo.index_file), disk.stamp(f"{repo.common_dir}/info/exclude")
    was, known = _last.get(repo.root, (None, _NOTHING))
    if touched == set() and was == basis:
        return lambda: known
    _last.pop(repo.root, None)  # until this look has ended well
    if touched is None or was != basis or len(only := touched | known.renamed) > _MOST_PATHSPECS:
        only, known = set(), _NOTHING
    git = repo.using(GIT_LITERAL_PATHSPECS="1")
    listing = git.start("ls-files", "-z", "--others", "--exclude-standard", "--", *only)
    diff = git.start("diff-index", "--numstat", "-z", "-M", "HEAD", "--", *only)

    def finish() -> Uncommitted:
        # Before the first commit there is no HEAD, and the index is all that is tracked.
        changed = diff.finish(ok=(0, 128))
        found = Uncommitted(
            {path: n for path, n in known.lines.items() if path not in only} | line_counts(changed),
            (known.new - only).union(nul_split(listing.finish())),
            {field for field in nul_split(changed) if "\t" not in field},
        )
        _last[repo.root] = basis, found
        return found

    return finish
