"""Taking a save point."""

import json
import time
from collections.abc import Iterable
from hashlib import sha256
from typing import Any, NamedTuple

from gitsentry.base import clock
from gitsentry.base.errors import SentryError
from gitsentry.base.text import one_line
from gitsentry.brain.record import Record
from gitsentry.project import Project, warm
from gitsentry.savepoints import points, sessions
from gitsentry.savepoints.coverage import Coverage
from gitsentry.savepoints.identity import identity
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.workspace import Snapshot, Workspace, workspace

MESSAGE_WIDTH = 200
_MESSAGE_READ = 20_000  # far enough past the cut that no secret across it goes unseen
# Maintenance starts after this many save points, this many bytes or this many seconds.
_DUE = (100, 200 << 20, 86400)


class Saved(NamedTuple):
    point: SavePoint
    created: bool
    coverage: Coverage  # of the present, also when the save point is an earlier one

    def as_json(self) -> dict[str, Any]:
        return self.point.as_json() | {"created": self.created}


def checkpoint(
    project: Project,
    *,
    reason: str,
    message: str = "",
    session: str = "",
    named: bool = False,
    keep: Iterable[str] = (),
    risky: bool = False,
    trusting: bool = False,
) -> Saved:
    """Save the working tree, unless the newest save point already is this state.

    `keep` names commits whose history the store must keep. `named` save points never expire;
    `risky` ones expire later. `trusting` ones take a watcher's word for what changed.
    """
    with workspace(project) as space:
        now = space.capture(thorough=risky or named, trusting=trusting)
        commits = [_commit(project, name) for name in keep]
        if commits:
            space.history("").keep(commits)
        draft = SavePoint("", "", message, reason, None, None, session)
        draft = draft._replace(named=named, risky=risky, kept=tuple(commits))
        return record(space, now, draft)


def record(space: Workspace, now: Snapshot, draft: SavePoint) -> Saved:
    """Give the last capture a ref."""
    project = space.project
    marker = points.marker(project)
    known = marker.read()
    last = points.latest(project)
    # That a cache folder came or went is no new state.
    state = _digest(now.details | {"rebuildable": None})
    if (
        last
        and (last.tree, last.id, state)
        == (now.tree, known.get("point", {}).get("id"), known.get("state"))
        and set(draft.kept) <= set(last.kept)
    ):
        saved = Saved(_pinned(project, last, draft), False, now.coverage)
    else:
        saved = Saved(_created(space, now, draft, last), True, now.coverage)
    space.keep(saved.point.ref)

    count, size, since = known.get("unmaintained", (0, 0, time.time()))
    owed = (count + saved.created, size + space.bytes_added, time.time() - since)
    due = (
        saved.created and last and any(have >= most for have, most in zip(owed, _DUE, strict=True))
    )
    known["unmaintained"] = (0, 0, time.time()) if due or not last else (*owed[:2], since)
    known |= {"point": saved.point._asdict(), "state": state, "checked": time.time()}
    sessions.note_save(known, draft, saved.point.order)
    marker.write(known)
    if due:
        project.maintain_soon()
    return saved


def _digest(details: dict[str, Any]) -> str:
    return sha256(json.dumps(details, sort_keys=True).encode()).hexdigest()


def _created(
    space: Workspace, now: Snapshot, draft: SavePoint, last: SavePoint | None
) -> SavePoint:
    project, top = space.project, now.details["repos"][""]
    draft = draft._replace(
        time=clock.iso(),
        message=_message(project, draft.message),
        head=top["commit"],
        branch=top["branch"],
        worktree=points.worktree_key(project),
        skipped=now.skipped,
        order=max(time.time_ns() // 10**6, last.order + 1 if last else identity(project).since),
        tree=now.tree,
        details=points.add_details(space.batch, now.details),
    )
    point = points.write_point(project, draft, space.batch)
    warm.afterwards(project, "noting a save point", lambda: _audit(project, point))
    return point


def _pinned(project: Project, last: SavePoint, draft: SavePoint) -> SavePoint:
    point = last._replace(named=last.named or draft.named, risky=last.risky or draft.risky)
    if draft.named and not last.is_called(name := _message(project, draft.message)):
        point = point._replace(message=f"{last.message}; {name}" if last.named else name)
    if point != last:
        points.pin(project, point)
    if point.message != last.message:
        _audit(project, point)
    return point


def _audit(project: Project, point: SavePoint) -> None:
    data = {"id": point.id, "reason": point.reason, "worktree": point.worktree}
    entry = Record(
        "savepoint",
        point.message or f"Save point ({point.reason})",
        time=point.time,
        session=point.session,
        commit=point.head or "",
        data=data | ({"skipped": len(point.skipped)} if point.skipped else {}),
    )
    project.ledger.append(entry, clean=True)


def _message(project: Project, text: str) -> str:
    return one_line(project.redact(text[:_MESSAGE_READ]), MESSAGE_WIDTH) if text else ""


def _commit(project: Project, name: str) -> str:
    if not (oid := project.repo.resolve(name)):
        raise SentryError(f"there is no commit {name!r} to keep")
    return oid
