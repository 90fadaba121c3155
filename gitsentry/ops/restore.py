"""Going back: `restore`, `undo` and `redo`. Each saves the present first."""

from collections.abc import Sequence
from typing import Any

from gitsentry.base.errors import Refused, SentryError
from gitsentry.base.state import State
from gitsentry.ops.permitted import write_check
from gitsentry.project import Project, current_session
from gitsentry.savepoints import points, received, removed, steps, trees
from gitsentry.savepoints.apply import Restored, carry_out
from gitsentry.savepoints.plan import FileChanges, Plan, plan
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.steps import Moment
from gitsentry.savepoints.workspace import Snapshot, Workspace, mend, workspace


def restore(
    project: Project,
    id: str,
    paths: Sequence[str] = (),
    *,
    dry_run: bool = False,
    force: bool = False,
    markers: bool = False,
    session: str | None = None,
    expected: str = "",
    by_agent: bool | None = None,
) -> Restored:
    """Make the files and the index as they were. `paths` are relative to the root.

    No branch moves and no ignored file is deleted. `force` allows a save point of another
    worktree, and taking back what another live agent session did. Work from another machine is
    merged in; with `markers`, lines that conflict are marked instead of refused. With
    `expected`, a dry run's `listing`, it does exactly that, or else is a dry run again.
    """
    mend(project)
    target = points.find(project, id)
    from_afar = received.is_received(target)
    elsewhere = target.worktree != points.worktree_key(project) and not from_afar
    check = write_check(project, by_agent)
    if elsewhere and (
        result := removed.put_back(project, target, paths, dry_run, force, expected, check)
    ):
        return result
    if outside := [path for path in paths if path.split("/")[0] == ".."]:
        raise SentryError(f"{outside[0]} is outside the repository")
    if elsewhere and not (force or paths or dry_run):
        raise Refused(
            f"save point {target.id} was taken elsewhere ({target.worktree})",
            "Add --force to put its files here, or name the paths you want.",
        )
    with workspace(project) as space:
        now = space.capture(thorough=True)
        if from_afar:
            way = received.plan(space, now, target, paths, markers)
        else:
            way = plan(space, now, target, paths)
        careful = not (force or paths or from_afar)
        result = carry_out(
            space,
            now,
            way,
            dry_run=dry_run,
            session=_by(session),
            careful=careful,
            expected=expected,
            check=check,
        )
        if result.saved:
            _trail(project).write({})
        if from_afar and not result.dry_run:
            received.note_versions(project, trees.entries(project.store.git, target.tree))
    return result


def take_back(
    project: Project,
    saved: str,
    *,
    dry_run: bool = False,
    session: str | None = None,
    expected: str = "",
) -> Restored:
    """Reverse one earlier restore or revert, and only its files. `saved` is the point before it."""
    before, known = points.find(project, saved), points.list_points(project)
    after = next((point for point in reversed(known) if point.order > before.order), None)
    if before not in known or not after or after.reason != "restored":
        raise Refused(
            "that was done in another worktree, or too long ago to tell what it changed",
            f"`git sentry restore {before.id} -- PATH…` brings back the files that you name.",
        )
    with workspace(project) as space:
        now = space.capture(thorough=True)
        changed = _changed_between(project, before, after)
        present = {*trees.entries(project.store.git, now.tree), *_staged(now.details)}
        present |= {*trees.entries(project.store.git, before.tree)}
        present |= {*_staged(points.details_of(project, before))}
        paths = sorted(changed & present)
        nothing = Plan.of_files(before, FileChanges({}, [], {}, {}, {}))
        way = plan(space, now, before, paths) if paths else nothing
        result = carry_out(
            space, now, way, dry_run=dry_run, session=_by(session), expected=expected
        )
        if result.saved:
            _trail(project).write({})
    return result


def undo(
    project: Project,
    *,
    dry_run: bool = False,
    force: bool = False,
    session: str | None = None,
    by_agent: bool | None = None,
) -> Restored:
    """Take back the last step; again, the one before."""
    with workspace(project) as space:
        now, known = space.capture(thorough=True), points.list_points(project)
        trail = _trail_at(space, now, known)
        earlier = [p for p in known if p.order < trail.get("order", p.order + 1)]
        reached = next((p for p in known if p.order == trail.get("order")), None)
        start = Moment.of(space, reached) if reached else Moment.present(now)
        way = steps.last_step(space, now, earlier, start)
        result = carry_out(
            space,
            now,
            way,
            dry_run=dry_run,
            session=_by(session),
            careful=not force,
            always=True,
            check=write_check(project, by_agent),
        )
        if result.saved:
            ahead = [*trail.get("ahead", []), [result.saved, trail.get("order")]]
            _leave_trail(project, way.target.order, ahead)
        missing = steps.still_missing(space, earlier[earlier.index(way.target) :])
    return result._replace(missing=missing)


def redo(
    project: Project, *, dry_run: bool = False, force: bool = False, session: str | None = None
) -> Restored:
    """Take back the last `undo`, if the files have not changed since."""
    with workspace(project) as space:
        now, known = space.capture(thorough=True), points.list_points(project)
        if not (trail := _trail_at(space, now, known)):
            raise Refused(
                "there is nothing to redo: no undo led to the present state",
                "`git sentry checkpoints` lists every state that `restore` can bring back.",
            )
        *ahead, (id, order) = trail["ahead"]
        target = points.find(project, id)
        way = plan(space, now, target, ignored=_rewritten(project, now, target, known))
        result = carry_out(
            space,
            now,
            way,
            dry_run=dry_run,
            session=_by(session),
            careful=not force,
            check=write_check(project, None),
        )
        if not dry_run:
            _leave_trail(project, order, ahead)
    return result


def _by(session: str | None) -> str:
    """Who asks: by default the agent session that started this process, if any."""
    return current_session() if session is None else session


def _rewritten(
    project: Project, now: Snapshot, before: SavePoint, known: list[SavePoint]
) -> set[str]:
    """The files that the undo after `before` replaced, and that are still as it left them."""
    git, after = project.store.git, known[max(known.index(before) - 1, 0)]
    since = trees.differences(git, after.tree, now.tree)
    return _changed_between(project, before, after) - since.keys()


def _changed_between(project: Project, before: SavePoint, after: SavePoint) -> set[str]:
    """The paths whose content, permissions or staged state differ."""
    old, new = (points.details_of(project, point) for point in (before, after))
    changed = {*trees.differences(project.store.git, before.tree, after.tree)}
    for was, now in ((old["modes"], new["modes"]), (_staged(old), _staged(new))):
        changed |= {path for path in {*was, *now} if was.get(path) != now.get(path)}
    return changed


def _staged(details: dict[str, Any]) -> dict[str, Any]:
    return {
        f"{prefix}/{path}".lstrip("/"): entries
        for prefix, state in details["repos"].items()
        for path, entries in state["staged"].items()
    }


def _trail(project: Project) -> State:
    """How far back `undo` has walked, and the way forward again."""
    return State(project.path("worktrees", points.worktree_key(project), "undo.json"))


def _leave_trail(project: Project, order: int, ahead: list[Any]) -> None:
    at = points.latest(project)
    _trail(project).write({"at": at.order, "order": order, "ahead": ahead} if at and ahead else {})


def _trail_at(space: Workspace, now: Snapshot, known: list[SavePoint]) -> dict[str, Any]:
    trail = _trail(space.project).read()
    since = [point for point in known if point.order >= trail.get("at", point.order + 1)]
    if not since or since[-1].order != trail["at"]:
        return {}
    way_back = next((point.head for point in known if point.order == trail["order"]), None)
    return trail if steps.untouched_since(space, now, since, way_back) else {}
