"""Changing the working tree as planned, with a save point before and after."""

import json
import os
from collections.abc import Callable
from hashlib import sha256
from typing import Any, NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import Refused
from gitsentry.base.text import plural, some
from gitsentry.brain.record import Record
from gitsentry.git import status
from gitsentry.git.process import Git
from gitsentry.git.repo import Repo
from gitsentry.savepoints import heads, nested, points, sessions, staged, trees
from gitsentry.savepoints.checkpoint import record
from gitsentry.savepoints.plan import Plan, file_changes, index_changes
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.replace import CHANGED, replace_files
from gitsentry.savepoints.workspace import Snapshot, Workspace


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
    staying: list[str]  # ignored files that came back, which no undo or redo deletes again
    missing: dict[str, str]  # path -> save point, for files that an earlier step deleted
    listing: str = ""  # names what a dry run lists, so that exactly this can be confirmed

    def listed(self, label: str = "") -> "Restored":
        effects = [label or self.id, self.written, self.removed, self.staged]
        return self._replace(listing=sha256(json.dumps(effects).encode()).hexdigest()[:16])

    def is_only_shown(self, expected: str) -> bool:
        """What was confirmed as `expected` may have changed since; then it is listed anew."""
        return self.dry_run or expected not in ("", self.listing)


Check = Callable[[Restored], None]  # sees what is planned, and raises to refuse all of it


def apply(
    space: Workspace,
    now: Snapshot,
    changes: trees.Changes,
    source: SavePoint,
    *,
    label: str = "",
    dry_run: bool = False,
    session: str = "",
    expected: str = "",
    check: Check | None = None,
) -> Restored:
    """Write a merge's result. The index stays as it is, and `undo` takes it back.

    `label` says what is going on, as in "reverting 3f9c". A file that exists keeps its
    permissions; `source` gives those of the others.
    """
    way = plan_changes(space, now, changes, source)
    return carry_out(
        space,
        now,
        way,
        dry_run=dry_run,
        session=session,
        label=label,
        expected=expected,
        check=check,
    )


def plan_changes(
    space: Workspace, now: Snapshot, changes: trees.Changes, source: SavePoint
) -> Plan:
    present = trees.entries(space.project.store.git, now.tree)
    saved = points.details_of(space.project, source)["modes"]
    modes = {}
    for path, entry in changes.items():
        mode = (now.details["modes"] if path in present else saved).get(path)
        if entry and mode is not None and bool(mode & 0o100) == entry.startswith("100755"):
            modes[path] = mode
    changes = {path: entry for path, entry in changes.items() if entry != present.get(path)}
    rights = {"umask": now.details["umask"], "modes": modes}
    return Plan.of_files(source, file_changes(space, now, changes, present, rights))


def carry_out(
    space: Workspace,
    now: Snapshot,
    way: Plan,
    *,
    dry_run: bool,
    session: str,
    label: str = "",
    careful: bool = False,
    always: bool = False,
    expected: str = "",
    check: Check | None = None,
) -> Restored:
    """`careful` spares other live sessions' work. `always` saves even if no file changes.

    `expected` is a dry run's `listing`: if that no longer holds, this is a dry run too.
    """
    project, target, files = space.project, way.target, way.files
    result = _outcome(space, now, way, dry_run).listed(label)
    if check:
        check(result)
    if result.is_only_shown(expected):
        return result._replace(dry_run=True)
    if way.changes_nothing and not always:
        _give_back(space, now, way)
        project.clear_fault(points.restore_fault(project))
        return result
    if careful and (others := sessions.rivals(project, session, target)):
        raise Refused(
            f"{plural(len(others), 'other agent session')} worked in this tree since save point "
            f"{target.id}, and this would change {some([*result.written, *result.removed])}",
            f"Name your own files (`git sentry restore {target.id} -- PATH…`), or add --force.",
        )
    for prefix, changes in way.indexes.items():
        if changes and os.path.exists(lock := space.repos[prefix].index_file + ".lock"):
            raise Refused(f"git is busy: {lock} exists", "If no git is running, delete that file.")

    doing = label or f"restoring {target.id}"
    draft = SavePoint("", "", f"before {doing}", "restore", None, None, risky=True)
    before = record(space, now, draft).point
    again = "Running it again" if label else f"`git sentry restore {target.id}`"
    project.report_fault(
        points.restore_fault(project),
        f"{doing[0].upper()}{doing[1:]} did not finish. {again} completes it; "
        f"`git sentry restore {before.id}` returns to the state before it.",
    )
    wanted: trees.Changes = {**files.write, **dict.fromkeys(files.remove)}
    changed = set(replace_files(space, space.repo.root, wanted, files.present, files.chmod))
    _write_repositories(space, now, way)
    after = space.capture()
    done = f"after {label}" if label else f"restored {target.id}"
    record(space, after, draft._replace(message=done, reason="restored", risky=False))
    project.clear_fault(points.restore_fault(project))
    written = [path for path in result.written if path not in changed]
    removed = [path for path in result.removed if path not in changed]
    text = done.capitalize() if label else f"Restored save point {target.id}"
    data = {"id": target.id, "before": before.id}
    coverage = after.coverage
    listed = tuple(path for path in (*written, *removed) if not coverage.is_ignored(path))[:50]
    project.ledger.append(Record("restore", text, session=session, files=listed, data=data))
    return result._replace(
        saved=before.id,
        written=written,
        removed=removed,
        left_alone=result.left_alone | dict.fromkeys(sorted(changed), CHANGED),
        staying=[p for p in written if p not in files.present and coverage.is_ignored(p)],
    )


def _write_repositories(space: Workspace, now: Snapshot, way: Plan) -> None:
    index = dict(way.indexes)
    for prefix in way.rebuild:
        saved = way.repos[prefix]
        repo = _rebuild(space, prefix, saved)
        present = staged.describe(repo, repo.head(), space.history(prefix), ())
        index[prefix] = index_changes(space, prefix, saved, present, way.wanted)
    _give_back(space, now, way)
    for prefix, changes in index.items():
        staged.apply(space.repos[prefix], changes)
    for prefix, files in way.merges.items():
        staged.set_merge(space.repos[prefix], files)


def _give_back(space: Workspace, now: Snapshot, way: Plan) -> None:
    for prefix, saved in way.repos.items():
        present = now.details["repos"].get(prefix, {})
        if prefix in space.repos and saved["format"] == space.repos[prefix].object_format:
            kept = () if prefix else way.target.kept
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
    nested.revive(repo, space.history(prefix), saved)
    return repo


def _outcome(space: Workspace, now: Snapshot, way: Plan, dry_run: bool) -> Restored:
    target, files, present = way.target, way.files, now.details["repos"]
    move_back = [
        heads.move_back(space.repos[prefix], prefix, saved, present[prefix])
        for prefix, saved in way.repos.items()
        if prefix in present and way.wanted(prefix)
    ]
    notes = [*way.notes, *(f"The repository in {prefix} is made again." for prefix in way.rebuild)]
    notes += [
        f"Commit {oid} is kept: `git branch NAME {oid[:12]}` names it."
        for oid in (target.kept if way.repos else ())
    ]
    operation = status.operation(space.repo)
    if operation not in (None, "merge") and not any("--quit" in line for line in move_back):
        notes.append(f"A {operation} is still under way; git's own state of it is unchanged.")
    return Restored(
        target.id,
        target.message,
        target.time,
        None,
        sorted({*files.write, *files.chmod}),
        files.remove,
        sorted(f"{p}/{path}".lstrip("/") for p, paths in way.indexes.items() for path in paths),
        files.left_alone,
        list(filter(None, move_back)),
        notes,
        dry_run,
        [],
        {},
    )
