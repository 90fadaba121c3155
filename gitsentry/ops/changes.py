"""Listing changes, taking them back, and committing one session's."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from gitsentry.base.errors import Refused, SentryError
from gitsentry.base.text import plural, some
from gitsentry.changes import revert as reverting
from gitsentry.changes import taken_back, timeline, unheld
from gitsentry.changes.blobs import describe, stored
from gitsentry.changes.commit import Committed, commit_session
from gitsentry.changes.labels import label
from gitsentry.changes.model import Change
from gitsentry.changes.reasons import Reasons
from gitsentry.changes.revert import Reverted
from gitsentry.changes.settle import save_present, settle, settle_changes
from gitsentry.ops.permitted import write_check
from gitsentry.project import Project, current_session
from gitsentry.savepoints.diff import Entry
from gitsentry.savepoints.points import SavePoint, list_points, worktree_key


class Listed(NamedTuple):
    change: Change
    summary: str
    prompt_text: str

    def as_json(self) -> dict[str, Any]:
        statuses = [{"path": f.path, "status": f.status, "was": f.was} for f in self.change.files]
        texts = {"summary": self.summary, "prompt_text": self.prompt_text or None}
        return self.change.as_json() | texts | {"statuses": statuses}


class Point(NamedTuple):
    point: SavePoint
    causes: list[Listed]  # the changes between it and the one before

    @property
    def led_to_it(self) -> str:
        return "; ".join(cause.summary for cause in self.causes)

    @property
    def title(self) -> str:
        """Its name; or what led to it, and then why it was taken if that says more."""
        message, reason = self.point.message, self.point.reason
        if self.point.named or not self.causes:
            return message or reason
        more = f" ({message})" if message and reason != "after" else ""
        return f"after {self.led_to_it}{more}"

    def as_json(self) -> dict[str, Any]:
        ids = [cause.change.id for cause in self.causes]
        return self.point.as_json() | {"led_to_it": self.led_to_it or None, "changes": ids}


def changes(
    project: Project,
    *,
    session: str = "",
    prompt: str = "",
    paths: Sequence[str] = (),
    limit: int | None = None,
    everywhere: bool = False,
) -> list[Listed]:
    """Newest first, up to the present. A session's or a prompt's are those of every worktree."""
    _catch_up(project)
    here = worktree_key(project)
    found = timeline.find(
        project,
        worktree="" if everywhere or session or prompt else here,
        session=session and timeline.resolve(project, "session", session, here),
        prompt=prompt and timeline.resolve(project, "prompt", prompt, here),
        paths=paths,
        limit=limit,
    )
    return listed(project, found)


def listed(project: Project, found: Sequence[Change]) -> list[Listed]:
    reasons = Reasons(project)
    return [
        Listed(c, label(c, reasons), reasons.prompt_text(c.step) if c.step else "") for c in found
    ]


def diff_of(project: Project, change: Change) -> list[Entry]:
    """Its files, as `savepoints.hunks` and `savepoints.patch` show them. Thinned ones drop out."""
    with project.store.lock():
        sides = [[stored(project.store, entry) for entry in (f.old, f.new)] for f in change.files]
    held = {"", *describe(project.store.git, [e[7:] for pair in sides for e in pair if e])}
    return [
        Entry(f.status, f.path, f.was, (old[:6], new[:6]), (old[7:], new[7:]), f.ignored)
        for f, (old, new) in zip(change.files, sides, strict=True)
        if held >= {old[7:], new[7:]}
    ]


def save_points(
    project: Project, *, limit: int | None = None, everywhere: bool = False
) -> list[Point]:
    """Newest first, each with the changes that led to it."""
    points = list_points(project, limit=limit, everywhere=everywhere)
    return explained(project, points)


def explained(project: Project, points: Sequence[SavePoint]) -> list[Point]:
    if not points:
        return []
    with suppress(SentryError):  # a damaged store still lists its save points
        settle_changes(project, patient=True)
    found = timeline.find(project, since=min(point.order for point in points) - 1)
    ids, causes = {point.id for point in points}, defaultdict(list)
    for one in listed(project, [change for change in reversed(found) if change.after in ids]):
        causes[one.change.after].append(one)
    return [Point(point, causes[point.id]) for point in points]


def revert(
    project: Project,
    ids: Sequence[str] = (),
    *,
    prompt: str = "",
    session: str = "",
    paths: Sequence[str] = (),
    markers: bool = False,
    dry_run: bool = False,
    expected: str = "",
    by_agent: bool | None = None,
) -> Reverted:
    """With `conflicts` in the result, nothing was changed, unless `markers` was given.

    With `expected`, a dry run's `listing`, it does exactly that, or else is a dry run again.
    """
    if sum(map(bool, (ids, prompt, session))) != 1:
        raise SentryError(
            "say what to take back: changes, or one prompt, or one session",
            "`git sentry changes` lists them.",
        )
    _catch_up(project)
    here = worktree_key(project)
    if ids:
        chosen, notes = [change for id in ids for change in _named(project, id, here)], list[str]()
        not_held = [p for c in chosen if c.step for p in unheld.of(project, "call", c.step.call)]
        if "last" in ids:  # a step that changed only such files made no change
            not_held += unheld.since(project, max(change.until for change in chosen))
    else:
        chosen, notes, not_held = _work_of(project, prompt, session, here)
    chosen = sorted(dict.fromkeys(chosen), key=lambda change: -change.until)
    result = reverting.revert(
        project,
        chosen,
        paths,
        markers=markers,
        dry_run=dry_run,
        session=current_session(),
        expected=expected,
        check=write_check(project, by_agent),
        not_held=not_held,
    )
    taken_back.note(project, chosen, result, current_session())
    return result._replace(notes=notes)


def commit(project: Project, session: str, message: str, *, dry_run: bool = False) -> Committed:
    if not message.strip() and not dry_run:
        raise SentryError("the commit needs a message", "Give one with -m.")
    save_present(project)
    settle(project)
    id = timeline.resolve(project, "session", session, worktree_key(project))
    return commit_session(project, id, message, dry_run=dry_run)


def _catch_up(project: Project) -> None:
    save_present(project)
    settle_changes(project)


def _named(project: Project, name: str, here: str) -> list[Change]:
    if name != "last":
        return timeline.named(project, name)
    if not (newest := timeline.find(project, worktree=here, limit=1)):
        raise Refused("nothing has changed here since the first save point")
    return newest


def _work_of(
    project: Project, prompt: str, session: str, here: str
) -> tuple[list[Change], list[str], list[str]]:
    """Its changes in this worktree, a note on each kind that is left out, and its unheld files."""
    what = "prompt" if prompt else "session"
    id = timeline.resolve(project, what, prompt or session, here)
    found = timeline.find(project, prompt=id) if prompt else timeline.find(project, session=id)
    own, pulled = reverting.own_work(project, [c for c in found if c.worktree == here])
    elsewhere = [change for change in found if change.worktree != here]
    first, until, owner = timeline.span(project, what, id)
    doubtful = [
        change
        for change in timeline.find(project, worktree=here)
        if owner in change.suspects and change not in found and first <= change.time < until
    ]
    left_out = {
        "only brought in commits": pulled,
        "may or may not be its work": doubtful,
        "happened in another worktree": elsewhere,
    }
    notes = [
        f"Left as it is: {plural(len(kept), 'change')} that {why} ({some([c.id for c in kept])})."
        for why, kept in left_out.items()
        if kept
    ]
    not_held = unheld.of(project, what, id)
    if not own and not not_held:
        remedy = " ".join([*notes, "Name a change to take it back anyway."]) if notes else ""
        raise Refused(f"{what} {id} is not known to have changed anything here", remedy)
    return own, notes, not_held
