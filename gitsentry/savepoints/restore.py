"""Going back: `restore`, `undo` and `redo`. Each saves the present first."""

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from gitsentry import disk
from gitsentry.brain.record import Record
from gitsentry.errors import Refused
from gitsentry.git import status
from gitsentry.git.process import Git
from gitsentry.git.repo import Repo
from gitsentry.project import Project
from gitsentry.savepoints import points, sessions, staged
from gitsentry.savepoints.checkpoint import record
from gitsentry.savepoints.plan import Plan, check_out, index_changes, plan
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.workspace import Snapshot, Workspace, workspace
from gitsentry.state import State
from gitsentry.text import plural, some


class Restored(NamedTuple):
    id: str
    message: str
    time: str
    saved: str | None  # the save point of the state before; None if nothing was changed
    written: list[str]
    removed: list[str]
    staged: list[str]  # paths whose index entries changed
    left_alone: dict[str, str]  # path -> why
    move_back: list[str]  # commands that would put HEAD where it was
    notes: list[str]
    dry_run: bool


def restore(
    project: Project,
    id: str,
    paths: Sequence[str] = (),
    *,
    dry_run: bool = False,
    force: bool = False,
    session: str = "",
) -> Restored:
    """Make the files and the index as they were. `paths` are relative to the root.

    No branch moves and no ignored file is deleted. `force` allows a save point of another
    worktree, and taking back what another live agent session did.
    """
    target = points.find(project, id)
    if target.worktree != points.worktree_key(project) and not (force or paths or dry_run):
        raise Refused(
            f"save point {target.id} was taken elsewhere ({target.worktree})",
            "Add --force to put its files here, or name the paths you want.",
        )
    with workspace(project) as space:
        now = space.capture()
        steps = plan(space, now, target, paths)
        result, _ = _carry_out(space, now, steps, dry_run, "" if force or paths else session)
        if result.saved:
            _trail(project).write({})
    return result


def undo(
    project: Project, *, dry_run: bool = False, force: bool = False, session: str = ""
) -> Restored:
    """Return to the newest save point that differs from the present; again, to the one before."""
    with workspace(project) as space:
        now = space.capture()
        trail = _trail_at(project, now)
        seen = set()
        for point in points.list_points(project):
            if point.order >= trail.get("order", point.order + 1) or point[-2:] in seen:
                continue
            seen.add(point[-2:])
            if not (steps := plan(space, now, point)).changes_nothing:
                break
        else:
            raise _nothing_to_undo(project)
        result, after = _carry_out(space, now, steps, dry_run, "" if force else session)
        if result.saved:
            ahead = [*trail.get("ahead", []), [result.saved, trail.get("order")]]
            _trail(project).write({"tree": after, "order": point.order, "ahead": ahead})
    return result


def redo(
    project: Project, *, dry_run: bool = False, force: bool = False, session: str = ""
) -> Restored:
    """Take back the last `undo`, if the files have not changed since."""
    with workspace(project) as space:
        now = space.capture()
        if not (trail := _trail_at(project, now)):
            raise Refused(
                "there is nothing to redo: no undo led to the present state",
                "`git sentry checkpoints` lists every state that `restore` can bring back.",
            )
        *ahead, (id, order) = trail["ahead"]
        steps = plan(space, now, points.find(project, id))
        result, after = _carry_out(space, now, steps, dry_run, "" if force else session)
        if not dry_run:
            _trail(project).write({"tree": after, "order": order, "ahead": ahead} if ahead else {})
    return result


def _nothing_to_undo(project: Project) -> Refused:
    """A dropped stash or a deleted branch changes no file, but may be what is missed."""
    cause = "there is nothing to undo: no earlier save point differs from now"
    if not (last := points.latest(project)) or not last.kept:
        return Refused(cause)
    kept = some([commit[:12] for commit in last.kept])
    return Refused(cause, f"`git sentry restore {last.id}` brings back the commits {kept}.")


def _trail(project: Project) -> State:
    return State(project.path("worktrees", points.worktree_key(project), "undo.json"))


def _trail_at(project: Project, now: Snapshot) -> dict[str, Any]:
    trail = _trail(project).read()
    return trail if trail.get("tree") == now.tree else {}


def _carry_out(
    space: Workspace, now: Snapshot, steps: Plan, dry_run: bool, session: str
) -> tuple[Restored, str]:
    """Returns what was done, and the tree that it left."""
    project, target = space.project, steps.target
    result = _outcome(space, steps, dry_run)
    if dry_run:
        return result, now.tree
    if steps.changes_nothing:
        _give_back(space, steps)
        project.clear_fault(points.restore_fault(project))
        return result, now.tree
    if others := sessions.rivals(project, session, target):
        raise Refused(
            f"{plural(len(others), 'other agent session')} worked in this tree since save point "
            f"{target.id}, and this would change {some([*result.written, *result.removed])}",
            f"Name your own files (`git sentry restore {target.id} -- PATH…`), or add --force.",
        )
    for prefix, changes in steps.indexes.items():
        if changes and os.path.exists(lock := space.repos[prefix].index_file + ".lock"):
            raise Refused(f"git is busy: {lock} exists", "If no git is running, delete that file.")

    draft = SavePoint("", "", f"before restoring {target.id}", "restore", None, None, risky=True)
    before = record(space, now, draft, steps.now).point
    project.report_fault(
        points.restore_fault(project),
        f"Restoring {target.id} did not finish. `git sentry restore {target.id}` completes it; "
        f"`git sentry restore {before.id}` returns to the state before it.",
    )
    _write_files(space, steps)
    _write_repositories(space, steps)
    after = space.capture()
    record(space, after, draft._replace(message=f"restored {target.id}", risky=False), after)
    project.clear_fault(points.restore_fault(project))
    text = f"Restored save point {target.id}"
    data = {"id": target.id, "before": before.id}
    files = (*result.written, *result.removed)[:50]
    project.ledger.append(Record("restore", text, session=session, files=files, data=data))
    return result._replace(saved=before.id), after.tree


def _write_files(space: Workspace, steps: Plan) -> None:
    root = space.repo.root
    for path in steps.remove:
        disk.remove(os.path.join(root, path))
    here = os.getcwd() if os.path.isdir(os.curdir) and os.stat(os.curdir).st_nlink else ""
    for folder in sorted({os.path.dirname(path) for path in steps.remove}, reverse=True):
        with suppress(OSError):  # not empty
            while folder and (full := os.path.normpath(os.path.join(root, folder))) != here:
                os.rmdir(full)
                folder = os.path.dirname(folder)
    if steps.write:
        check_out(space.git(), steps.write)
    for path, mode in steps.chmod.items():
        os.chmod(os.path.join(root, path), mode)


def _write_repositories(space: Workspace, steps: Plan) -> None:
    index = dict(steps.indexes)
    for prefix in steps.rebuild:
        saved = steps.details["repos"][prefix]
        repo = _rebuild(space, prefix, saved)
        present = staged.describe(repo, repo.head(), space.history(prefix), ())
        index[prefix] = index_changes(space, prefix, saved, present, steps.wanted)
    _give_back(space, steps)
    for prefix, changes in index.items():
        staged.apply(space.repos[prefix], changes)
    for prefix, files in steps.merges.items():
        staged.set_merge(space.repos[prefix], files)


def _give_back(space: Workspace, steps: Plan) -> None:
    for prefix, saved in steps.details["repos"].items():
        present = steps.now.details["repos"].get(prefix, {})
        if prefix in space.repos and saved["format"] == space.repos[prefix].object_format:
            kept = () if prefix else steps.target.kept
            needed = [] if saved == present else staged.objects_of(saved)
            space.history(prefix).give_back([*needed, *kept])


def _rebuild(space: Workspace, prefix: str, saved: dict[str, Any]) -> Repo:
    """Bring back a nested repository whose `.git` is gone, on the branch it had."""
    folder = os.path.join(space.repo.root, prefix)
    os.makedirs(folder, exist_ok=True)
    pointer = saved.get("gitfile", "")
    if pointer and os.path.isdir(os.path.join(folder, pointer.removeprefix("gitdir:").strip())):
        disk.write_atomic(os.path.join(folder, ".git"), os.fsencode(pointer), mode=0o666)
        repo = space.repos[prefix] = Repo.discover(folder)
        return repo
    branch = [f"--initial-branch={saved['branch']}"] if saved["branch"] else []
    Git(folder).run("init", "-q", f"--object-format={saved['format']}", *branch)
    repo = space.repos[prefix] = Repo.discover(folder)
    if saved["commit"]:
        space.history(prefix).give_back_boundary()
        space.history(prefix).give_back([saved["commit"]])
        repo.run("update-ref", *([] if branch else ["--no-deref"]), "HEAD", saved["commit"])
    return repo


def _outcome(space: Workspace, steps: Plan, dry_run: bool) -> Restored:
    target, present = steps.target, steps.now.details["repos"]
    move_back = [
        _move_back(space.repos[prefix], prefix, saved, present[prefix])
        for prefix, saved in steps.details["repos"].items()
        if prefix in present and steps.wanted(prefix)
    ]
    notes = [f"The repository in {prefix} is made again." for prefix in steps.rebuild]
    notes += [
        f"Commit {oid} is kept: `git branch NAME {oid[:12]}` names it." for oid in target.kept
    ]
    if (operation := status.operation(space.repo)) not in (None, "merge"):
        notes.append(f"A {operation} is still under way; git's own state of it is unchanged.")
    if not steps.details["repos"] and target.head:
        notes.append(f"These files were saved on top of commit {target.head[:12]}.")
    return Restored(
        target.id,
        target.message,
        target.time,
        None,
        sorted({*steps.write, *steps.chmod}),
        steps.remove,
        sorted(f"{p}/{path}".lstrip("/") for p, paths in steps.indexes.items() for path in paths),
        steps.left_alone,
        list(filter(None, move_back)),
        notes,
        dry_run,
    )


def _move_back(repo: Repo, prefix: str, saved: dict[str, Any], present: dict[str, Any]) -> str:
    """The command that puts HEAD back without touching the files or the index."""
    commit, branch = saved["commit"], saved["branch"]
    if not commit or (commit, branch) == (present["commit"], present["branch"]):
        return ""
    git = shlex.join(["git", "-C", repo.root]) if prefix else "git"
    if not branch:
        return f"{git} update-ref --no-deref HEAD {commit[:12]}"
    ref = f"refs/heads/{branch}"
    commands = (
        [f"{git} symbolic-ref HEAD {shlex.quote(ref)}"] if branch != present["branch"] else []
    )
    if repo.resolve(ref) != commit:
        commands.append(f"{git} reset --soft {commit[:12]}")
    return " && ".join(commands)
