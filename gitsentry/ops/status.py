"""Where a project stands: uncommitted work, the last commit and save point, branch safety."""

from typing import NamedTuple

from gitsentry.base import clock
from gitsentry.base.text import plural
from gitsentry.git.status import Status, status
from gitsentry.guard import safety
from gitsentry.guard.staged import is_protected
from gitsentry.ops.changes import explained
from gitsentry.ops.worktrees import Worktree, worktrees
from gitsentry.project import Project, residence
from gitsentry.savepoints import diff, points
from gitsentry.savepoints.health import not_covered


class Commit(NamedTuple):
    id: str
    time: str
    subject: str


class Overview(NamedTuple):
    git: Status
    protected: bool
    last_commit: Commit | None
    last_save_point: points.SavePoint | None
    unsaved: int | None  # files changed since that save point
    level: int
    warnings: list[str]
    safety_branches: list[str]  # newest first
    resident: residence.Resident | None
    worktrees: list[Worktree]  # this one first
    led_to_save_point: str | None


def overview(project: Project) -> Overview:
    now, point = status(project.repo), points.latest(project)
    protected = is_protected(project, now.branch)
    unsaved = len(diff.changes(project, None)) if point else None
    warnings = _branch_warnings(now, protected)
    if point is None:
        warnings.append("There is no save point yet: run `git sentry init`.")
    elif point.skipped:
        warnings.append(not_covered(point))
    warnings += [f"{source}: {fault['message']}" for source, fault in project.faults().items()]
    commit = _last_commit(project) if now.commit else None
    safety.migrate(project.repo)
    branches = sorted(safety.pinned(project.repo), reverse=True)
    level, resident = project.level, residence.describe(project)
    cause = explained(project, [point])[0].led_to_it or None if point else None
    trees = worktrees(project)
    return Overview(
        now, protected, commit, point, unsaved, level, warnings, branches, resident, trees, cause
    )


def _last_commit(project: Project) -> Commit:
    shown = project.repo.text(
        "log", "-1", "--no-show-signature", "--format=%H %ct %s", "HEAD", "--"
    )
    id, seconds, subject = shown.split(" ", 2)
    return Commit(id, clock.iso(int(seconds)), project.redact(subject))


def _branch_warnings(now: Status, protected: bool) -> list[str]:
    warnings = []
    if now.operation:
        conflicts = f", with {plural(len(now.conflicted), 'conflict')}" if now.conflicted else ""
        warnings.append(f"A {now.operation} is under way{conflicts}.")
    elif now.branch is None:
        warnings.append("HEAD is detached: new commits would be on no branch.")
    if protected and now.changed and now.commit:
        warnings.append(f"There is uncommitted work on the protected branch {now.branch}.")
    if now.ahead and now.behind:
        warnings.append(f"{now.branch} and {now.upstream} have diverged.")
    return warnings
