"""Finding the step that `undo` takes back, and the ignored files that belong to it.

Ignored files also change by themselves: a server writes its database and its log. So a change to
one counts only if a tool call or a restore was under way, or a person had just saved the state.
"""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any, NamedTuple

from gitsentry.base.errors import Refused
from gitsentry.base.text import some
from gitsentry.git.loose import object_id
from gitsentry.savepoints import databases, heads, points, sessions, trees
from gitsentry.savepoints.coverage import Coverage, is_log
from gitsentry.savepoints.plan import Plan, plan
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.workspace import Snapshot, Workspace

# These come and go with the program that owns them.
_PASSING = re.compile(r"(\.(pid|lock|sock|sw[a-p])|-shm|(^|/)(\.DS_Store|Thumbs\.db))$")
_DATABASE = re.compile(r"\.(db|sqlite3?|duckdb|rdb|aof)$", re.I)
_EMPTY = object_id("blob", b"")
_LOOK_BACK = 10  # steps, for files that are still missing


class Moment(NamedTuple):
    """A save point, or the present, in the terms in which two are compared."""

    tree: str
    details: dict[str, Any]
    coverage: Coverage

    @classmethod
    def of(cls, space: Workspace, point: SavePoint) -> "Moment":
        details = points.details_of(space.project, point)
        return cls(point.tree, details, Coverage(details, point.skipped, point.included))

    @classmethod
    def present(cls, now: Snapshot) -> "Moment":
        return cls(now.tree, now.details, now.coverage)

    def repository(self, otherwise: dict[str, Any]) -> dict[str, Any]:
        """HEAD and the staged state. A save point that was mended after damage may lack them."""
        return dict(self.details["repos"].get("", otherwise))


def last_step(space: Workspace, now: Snapshot, earlier: list[SavePoint], start: Moment) -> Plan:
    """The way back to the first of `earlier` that differs, looking back from `start`."""
    present = now.details["repos"][""]
    ignored: set[str] = set()
    settled = start.repository(present)
    halfway: tuple[SavePoint, str] | None = None
    seen = set()
    for point, moment, changed in _walk(space, earlier, start):
        ignored |= changed
        saved = moment.repository(settled)
        if operation := _half_finished(point, moment, present, earlier):
            halfway = halfway or (point, operation)
            continue
        lost = heads.lost_commits(space.history(""), saved, settled)
        settled = saved
        if (key := (point.tree, point.details, len(ignored))) in seen and not (lost or halfway):
            continue
        seen.add(key)
        steps = plan(space, now, point, ignored=ignored)
        begun = heads.ended_operation(present, saved)
        if not steps.changes_nothing or begun or (lost and saved["commit"] != present["commit"]):
            return steps
        if halfway:
            raise Refused(
                f"the last step ended a {halfway[1]}, and all is as it was before that began",
                f"`git sentry restore {halfway[0].id}` brings back the files from the middle of "
                "it, and `git sentry checkpoints` lists earlier states.",
            )
    raise _nothing_to_undo(space)


def untouched_since(
    space: Workspace, now: Snapshot, since: list[SavePoint], way_back: str | None
) -> bool:
    """Whether no step followed the last of `since`. Moving HEAD to `way_back` is none."""
    git, present = space.project.store.git, Moment.present(now)
    then = Moment.of(space, since[-1])
    top = now.details["repos"][""]
    was = then.repository(top)
    if top["commit"] != way_back and heads.lost_commits(space.history(""), was, top):
        return False
    for path, (old, new) in trees.differences(git, then.tree, now.tree).items():
        if (old and not then.coverage.is_ignored(path)) or (
            new and not present.coverage.is_ignored(path)
        ):
            return False
    return not any(changed for _, _, changed in _walk(space, since, present))


def still_missing(space: Workspace, earlier: list[SavePoint]) -> dict[str, str]:
    """Path -> save point, for what the steps before the first of `earlier` deleted."""
    git, root = space.project.store.git, space.repo.root
    known = points.marker(space.project).read()
    for after, before in islice(pairwise(earlier), _LOOK_BACK):
        by_restore = before.reason == "restore" or after.reason == "restored"
        if by_restore or not sessions.began_a_step(known, before):
            continue
        differing = trees.differences(git, before.tree, after.tree)
        moved = {new for _, new in differing.values()}
        gone = [
            path
            for path, (old, new) in differing.items()
            if not new and old not in moved and not os.path.lexists(os.path.join(root, path))
            if not (_PASSING.search(path) or databases.owner(path) or is_log(path))
        ]
        if gone:
            return dict.fromkeys(gone, before.id)
    return {}


def _walk(
    space: Workspace, earlier: Iterable[SavePoint], after: Moment
) -> Iterator[tuple[SavePoint, Moment, set[str]]]:
    """Each save point, with the ignored files that the step after it deleted or changed."""
    known = points.marker(space.project).read()
    for point in earlier:
        before = Moment.of(space, point)
        yield point, before, _its_work(space, known, point, before, after)
        after = before


def _its_work(
    space: Workspace, known: dict[str, Any], point: SavePoint, before: Moment, after: Moment
) -> set[str]:
    if not before.coverage.ignored:
        return set()
    git, in_a_step = space.project.store.git, sessions.began_a_step(known, point)
    differing = trees.differences(git, before.tree, after.tree)
    modes = before.details["modes"], after.details["modes"]
    rights = {p for p in {*modes[0], *modes[1]} if modes[0].get(p) != modes[1].get(p)}
    found = rights - differing.keys() if in_a_step else set()
    for path, (old, new) in differing.items():
        database = databases.owner(path)
        if database and before.coverage.is_ignored(database) and _is_database(space, database):
            # A journal's content moves into its database by itself.
            if in_a_step and new and not new.endswith(_EMPTY):
                found.add(database)
        elif not old or not before.coverage.is_ignored(path) or _PASSING.search(path):
            continue
        elif not new:
            if after.coverage.status(path) == "held" and (in_a_step or not is_log(path)):
                found.add(path)
        elif not after.coverage.is_ignored(path):
            found.add(path)
        elif is_log(path):
            if in_a_step and not _only_grew(space, old, new):
                found.add(path)
        elif in_a_step or (_saved_by_hand(point) and not _is_database(space, path)):
            found.add(path)
    return {path for path in found if before.coverage.is_ignored(path)}


def _saved_by_hand(point: SavePoint) -> bool:
    return point.named or point.reason in ("manual", "watch")


def _is_database(space: Workspace, path: str) -> bool:
    full = os.path.join(space.repo.root, path)
    return bool(_DATABASE.search(path)) or (os.path.isfile(full) and databases.is_database(full))


def _only_grew(space: Workspace, old: str, new: str) -> bool:
    before, after = space.project.store.git.objects([old.split()[1], new.split()[1]])
    return after.startswith(before)


def _half_finished(
    point: SavePoint, moment: Moment, present: dict[str, Any], earlier: list[SavePoint]
) -> str:
    """The operation that `point` was taken in the middle of, if git cannot go on from there."""
    saved = moment.repository(present)
    if ended := heads.ended_operation(saved, present):
        return ended
    if saved["merge"] and saved["commit"] != present["commit"] and heads.is_conflicted(saved):
        return "merge"
    if not moment.coverage.has_ignored and not saved["branch"] and present["branch"]:
        # Format 1 did not note the operation, but a rebase is what detaches HEAD after its hook.
        begin = next((p for p in earlier if p.order < point.order and p.branch), None)
        return (
            "rebase" if heads.is_conflicted(saved) or (begin and begin.reason == "rebase") else ""
        )
    return ""


def _nothing_to_undo(space: Workspace) -> Refused:
    """A dropped stash or a deleted branch changes no file, but may be what is missed."""
    cause = "there is nothing to undo: no earlier save point differs from now"
    if not (last := points.latest(space.project)) or not last.kept:
        return Refused(cause)
    kept = some([commit[:12] for commit in last.kept])
    return Refused(cause, f"`git sentry restore {last.id}` brings back the commits {kept}.")
