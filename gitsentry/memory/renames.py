"""Following files through renames, as git sees them."""

import json
import os
from collections.abc import Iterator

from gitsentry.base import clock
from gitsentry.git.process import GitError, nul_split
from gitsentry.git.repo import Repo
from gitsentry.memory.links import Rename, links
from gitsentry.memory.sketch import is_small
from gitsentry.project import Project

QUICK_COMMITS = 200
DEEP_COMMITS = 20_000
MAX_CHAIN = 50
MAX_MOVED = 200
_DETECT = ("-M", "-l1000", "--diff-filter=R", "--name-status", "-z", "--ignore-submodules")
_ANY_TIME = "9999"  # an uncommitted rename applies to every record


def track(project: Project, *, force: bool = False, deep: bool = False) -> None:
    """Learn of new renames. It costs two file look-ups unless git has done something since.

    `force` also sees a plain `mv`; `deep` reads further back than a hook has time for.
    """
    if project.is_global or not project.store.exists:
        return
    repo, graph = project.repo, links(project)
    stamp, seen = json.dumps(repo.stamp()), f"seen:{repo.worktree}"
    if not (force or deep) and graph.mark(seen) == stamp:
        return
    marks, found = {seen: stamp}, list[Rename]()
    if head := repo.resolve("HEAD"):
        reached = "deep" if deep else "quick"
        if graph.mark(reached) != head:
            limit = DEEP_COMMITS if deep else QUICK_COMMITS
            found += _committed(repo, head, graph.mark(reached), limit)
            marks |= {reached: head, "quick": head}
        found += _uncommitted(repo)
    graph.add_renames(found, marks)


def present_name(project: Project, path: str, since: str = "") -> str:
    """Where the file that was at `path` at the time `since` is now."""
    if project.is_global:
        return path
    graph, at, taken = links(project), path, set[Rename]()
    best = path
    for _ in range(MAX_CHAIN):
        steps = [step for step in graph.renames("old", at) if step not in taken]
        # Git keeps whole seconds. A name that is in use again belongs to another file.
        later = [step for step in steps if since and step.time[:19] >= since[:19]]
        if not later and (not steps or exists(project, at)):
            break
        step = later[0] if later else steps[-1]
        taken.add(step)
        at, since = step.new, step.time
        if exists(project, at):
            best = at
    return best


def former_names(project: Project, path: str) -> list[str]:
    if project.is_global or not project.store.exists:
        return []
    names = [path]
    for name in names:
        olds = {step.old for step in links(project).renames("new", name)}
        names += sorted(olds - set(names))[: MAX_CHAIN - len(names)]
    return names[1:]


def exists(project: Project, path: str) -> bool:
    return os.path.lexists(os.path.join(project.repo.root, path))


def _committed(repo: Repo, head: str, known: str, limit: int) -> Iterator[Rename]:
    span = (head, *([f"^{known}"] if known else []))
    commits = repo.run("rev-list", "--ignore-missing", "--no-merges", f"-n{limit}", *span, "--")
    try:
        output = repo.run("diff-tree", "--stdin", "-r", "--format=%ct", *_DETECT, input=commits)
    except GitError:  # a partial clone lacks the contents to compare
        return
    fields, time = iter(nul_split(output)), ""
    for field in fields:
        if field.strip().isdigit():
            time = clock.iso(int(field))
        else:
            yield Rename(next(fields), next(fields), time)


def _uncommitted(repo: Repo) -> Iterator[Rename]:
    deleted = repo.start("ls-files", "-z", "--deleted")
    staged = nul_split(repo.run("diff-index", "--cached", *_DETECT, "HEAD", "--", ok=(0, 128)))
    pairs = list(zip(staged[1::3], staged[2::3], strict=True))
    if gone := nul_split(deleted.finish()):
        pairs += _moved(repo, gone)
    return (Rename(old, new, _ANY_TIME, committed=False) for old, new in pairs)


def _moved(repo: Repo, gone: list[str]) -> Iterator[tuple[str, str]]:
    """Pair deleted files with untracked ones that have the same content: a plain `mv`."""
    untracked = nul_split(repo.run("ls-files", "-z", "--others", "--exclude-standard"))
    new = [path for path in untracked[:MAX_MOVED] if is_small(os.path.join(repo.root, path))]
    if not new:
        return
    missing = set(gone)
    entries = (entry.partition("\t") for entry in nul_split(repo.run("ls-files", "-z", "--stage")))
    by_blob = {about.split()[1]: path for about, _, path in entries if path in missing}
    hashes = repo.text("hash-object", "--no-filters", "--", *new, ok=(0, 128)).split()
    for path, blob in zip(new, hashes, strict=False):
        if blob in by_blob:
            yield by_blob[blob], path
