"""Work in progress from another machine, merged into the files here. See `transfer`."""

import os
from collections.abc import Iterable, Sequence
from tempfile import TemporaryDirectory
from typing import Any

from gitsentry.base.errors import Refused
from gitsentry.base.state import State
from gitsentry.base.text import some
from gitsentry.git.process import Git, nul_join
from gitsentry.git.repo import Repo
from gitsentry.git.status import status
from gitsentry.project import Project
from gitsentry.savepoints import points, trees
from gitsentry.savepoints.apply import plan_changes
from gitsentry.savepoints.coverage import Coverage, folders_above
from gitsentry.savepoints.merge import merge
from gitsentry.savepoints.plan import Plan, globs_among, selector
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.workspace import Snapshot, Workspace

PREFIX = "from-"  # of the worktree that a received save point is listed under
_MOST_VERSIONS = 20  # of one file
_MOST_FILES = 5000


def is_received(point: SavePoint) -> bool:
    return point.worktree.startswith(PREFIX)


def plan(
    space: Workspace, now: Snapshot, point: SavePoint, paths: Sequence[str], markers: bool
) -> Plan:
    """A three-way merge on the commit that `point` was saved on, whole or refused."""
    git, details = space.project.store.git, points.details_of(space.project, point)
    ours, coverage = trees.entries(git, now.tree), now.coverage
    ours = {path: entry for path, entry in ours.items() if not coverage.is_ignored(path)}
    base, theirs = _sides(space, point, details, ours)
    wanted = selector(paths, globs_among(paths, {*theirs, *ours}, Coverage(details, point.skipped)))
    private = space.repo.ignored([p for p in theirs if p not in base and p not in ours])
    theirs = {path: entry for path, entry in theirs.items() if wanted(path) and path not in private}
    made = [trees.build(space.git(), files) for files in (base, ours)]
    made.append(trees.build(space.git(), theirs, on=made[0]))
    merged = merge(space, made[0], made[1], made[2], ("here", point.worktree))
    marked = merged.marked if markers else {}
    if clashes := [f"{p} ({why})" for p, why in merged.conflicts.items() if p not in marked]:
        can_mark = merged.marked.keys() == merged.conflicts.keys()
        raise Refused(
            f"save point {point.id} conflicts with the work here, so nothing was changed: "
            + some(clashes),
            ("Add --markers to resolve it in the files, or name" if can_mark else "Name")
            + f" the other paths. `git sentry diff {point.id}` shows what differs.",
        )
    way = plan_changes(space, now, merged.changes | marked, point)
    way.files.left_alone.update(dict.fromkeys(filter(wanted, sorted(private)), "it is ignored"))
    notes = [f"Resolve the conflict markers in {some([*marked])}."] if marked else []
    return way._replace(notes=["Its changes are merged with the work here.", *notes])


def laid_over(space: Workspace, point: SavePoint, tree: str) -> str:
    """`tree` with the files as `point` has them: it holds only those that had changed."""
    details = points.details_of(space.project, point)
    if "bases" not in details:
        return point.tree
    files = trees.entries(space.project.store.git, point.tree)
    return trees.build(space.git(), {**dict.fromkeys(details["deleted"]), **files}, on=tree)


def versions(project: Project, paths: Iterable[str]) -> dict[str, list[str]]:
    """The versions of these files that this worktree has sent, or merged in."""
    known = _exchanged(project).read()
    return {path: known[path] for path in paths if path in known}


def note_versions(project: Project, files: trees.Files) -> None:
    known = _exchanged(project).read()
    for path, entry in files.items():
        seen = dict.fromkeys([*known.pop(path, ()), entry.split()[1]])
        known[path] = list(seen)[-_MOST_VERSIONS:]
    _exchanged(project).write(dict(list(known.items())[-_MOST_FILES:]))


def _exchanged(project: Project) -> State:
    return State(project.path("worktrees", points.worktree_key(project), "exchanged.json"))


def _sides(
    space: Workspace, point: SavePoint, details: dict[str, Any], ours: trees.Files
) -> tuple[trees.Files, trees.Changes]:
    """The merge base, and the other machine's changes to it.

    Only the files that changed there are read from the commit. For the rest, ours will do.
    """
    theirs: trees.Changes = {**dict.fromkeys(details.get("deleted", ()))}
    theirs |= trees.entries(space.project.store.git, point.tree)
    bases = details.get("bases", {"": [point.head] if point.head else []})
    base: trees.Files = {}
    for prefix, commits in bases.items():
        above, repo = f"{prefix}/" if prefix else "", space.repos.get(prefix)
        known = [oid for oid in commits if repo and repo.resolve(f"{oid}^{{commit}}")]
        if not (repo and known):
            if commits and any(_repository_of(path, bases) == prefix for path in theirs):
                raise Refused(
                    f"save point {point.id} rests on commit {commits[-1][:12]}, which "
                    f"{prefix or 'this clone'} lacks, so nothing was changed",
                    "Push it on the other machine, fetch it here, and try again.",
                )
            continue
        committed = trees.entries(repo, known[0])
        if "bases" not in details:
            theirs = _of_whole_tree(theirs, committed, Coverage(details, point.skipped))
        changed = {path: entry for path, entry in committed.items() if above + path in theirs}
        base |= {above + path: ours[above + path] for path in committed if above + path in ours}
        base |= {above + path: entry for path, entry in _as_files(space, repo, changed).items()}
    return base | _superseded(space, details, ours), theirs


def _superseded(space: Workspace, details: dict[str, Any], ours: trees.Files) -> trees.Files:
    """Uncommitted versions here that the other machine had and went on from: the better base."""
    follows = details.get("follows", {})
    had = [path for path, ids in follows.items() if path in ours and ours[path].split()[1] in ids]
    uncommitted = set(status(space.repo).changed) if had else set()
    return {path: ours[path] for path in had if path in uncommitted}


def _repository_of(path: str, bases: dict[str, Any]) -> str:
    return next((folder for folder in folders_above(path) if folder in bases), "")


def _of_whole_tree(
    files: trees.Changes, committed: trees.Files, coverage: Coverage
) -> trees.Changes:
    """Format 1 sent every file."""
    deleted = [p for p in committed if p not in files and coverage.status(p) == "held"]
    changed = {path: entry for path, entry in files.items() if committed.get(path) != entry}
    return {**dict.fromkeys(deleted), **changed}


def _as_files(space: Workspace, repo: Repo, committed: trees.Files) -> trees.Files:
    """Committed blobs as git would check them out here, with line ends and filters, stored."""
    if not committed:
        return {}
    with TemporaryDirectory(dir=space.project.home) as scratch:
        folder = os.path.join(scratch, "files")
        trees.check_out(repo.using(GIT_INDEX_FILE=f"{scratch}/index"), committed, folder)
        git = Git(folder, space.git().env | {"GIT_WORK_TREE": folder})
        git.run("update-index", "--add", "-z", "--stdin", input=nul_join([*committed]))
        return trees.entries(git, git.text("write-tree"))
