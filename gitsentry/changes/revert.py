"""Taking changes back, and keeping all that happened since. It changes files, never history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gitsentry.base.errors import Refused
from gitsentry.base.text import plural, some
from gitsentry.changes import timeline, unheld
from gitsentry.changes.blobs import Blobs, describe, stored
from gitsentry.changes.lines import Hunk, hunks
from gitsentry.changes.model import Change, FileChange
from gitsentry.project import Project
from gitsentry.savepoints import points, trees
from gitsentry.savepoints.apply import Check, apply
from gitsentry.savepoints.merge import merge
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.workspace import Workspace, workspace

_BUSY = "it is ignored, and has changed again since"


class Conflict(NamedTuple):
    path: str
    reason: str
    later: list[Change]  # the changes in the way

    def as_json(self) -> dict[str, Any]:
        return {"path": self.path, "reason": self.reason, "later": [c.id for c in self.later]}


class Reverted(NamedTuple):
    changes: list[str]
    saved: str | None  # the save point of the state before; None if nothing was changed
    written: list[str]
    removed: list[str]
    left_alone: dict[str, str]  # path -> why
    conflicts: list[Conflict]
    notes: list[str]
    dry_run: bool
    listing: str = ""  # as in `Restored`


@dataclass
class _Round:
    """Changes that can be taken back in one merge, since no other change came between."""

    newest: Change
    old: trees.Changes = field(default_factory=dict)
    new: trees.Changes = field(default_factory=dict)
    optional: set[str] = field(default_factory=set)  # ignored files that a server may have written


def revert(
    project: Project,
    chosen: Sequence[Change],
    paths: Sequence[str] = (),
    *,
    markers: bool = False,
    dry_run: bool = False,
    session: str = "",
    expected: str = "",
    check: Check | None = None,
    not_held: Sequence[str] = (),
) -> Reverted:
    """With a conflict nothing is changed, unless `markers` asks for git's conflict markers.

    `not_held` are files of the same work that no change lists; they are named as left alone.
    """
    beyond = unheld.explained([name for name in not_held if _is_among(name, paths)])
    if beyond and not any(_within(change, paths).files for change in chosen):
        raise Refused(f"nothing can be taken back: save points did not hold {some(list(beyond))}")
    chosen = [part for change in chosen if (part := _within(change, paths)).files]
    if not chosen:
        raise Refused(f"nothing to take back: {some(list(paths)) or 'no file'} was changed by that")
    since = timeline.find(project, since=min(change.since for change in chosen))
    ids = [change.id for change in chosen]
    rounds = _rounds(chosen, since)
    conflicts: dict[str, Conflict] = {}
    left_alone: dict[str, str] = {}
    with workspace(project) as space:
        now = space.capture(thorough=True)
        held = {point.id: point for point in points.list_points(project, everywhere=True)}
        tree = now.tree
        for one in rounds:
            base, theirs = _sides(space, one, held.get(one.newest.after), tree)
            merged = merge(space, base, tree, theirs, ("now", f"without {one.newest.id}"))
            for path, reason in merged.conflicts.items():
                if path in one.optional:
                    left_alone[path] = _BUSY
                else:
                    later = _in_the_way(project, path, one, [c for c in since if c.id not in ids])
                    conflicts.setdefault(path, Conflict(path, reason, later))
            marked = {p: entry for p, entry in merged.marked.items() if markers and p in conflicts}
            tree = trees.build(space.git(), {**merged.changes, **marked}, on=tree)
        found = list(conflicts.values())
        if found and not markers:
            return Reverted(ids, None, [], [], beyond, found, [], dry_run)
        differing = trees.differences(project.store.git, now.tree, tree)
        wanted = {path: new for path, (_, new) in differing.items() if path not in left_alone}
        label = f"reverting {ids[0] if len(ids) == 1 else plural(len(ids), 'change')}"
        source = _source(chosen, held)
        done = apply(
            space,
            now,
            wanted,
            source,
            label=label,
            dry_run=dry_run,
            session=session,
            expected=expected,
            check=check,
        )
    kept = beyond | left_alone | done.left_alone
    files = (done.written, done.removed, kept)
    return Reverted(ids, done.saved, *files, found, [], done.dry_run, done.listing)


def own_work(project: Project, changes: Sequence[Change]) -> tuple[list[Change], list[Change]]:
    """Of a session's changes: its own, and those in which it only pulled or merged commits."""
    own, pulled = list[Change](), list[Change]()
    for change in changes:
        fetched = change.head != change.new_head and all(
            f.manner == "fetched" for f in change.files
        )
        ahead = ("rev-list", "-1", "--ignore-missing", change.head, f"^{change.new_head}", "--")
        forward = fetched and change.head and change.new_head and not project.repo.text(*ahead)
        (pulled if forward else own).append(change)
    return own, pulled


def _is_among(name: str, paths: Sequence[str]) -> bool:
    return not paths or any(not p or f"{name}/".startswith(f"{p.rstrip('/')}/") for p in paths)


def _within(change: Change, paths: Sequence[str]) -> Change:
    files = (f for f in change.files if _is_among(f.path, paths) or _is_among(f.old_path, paths))
    return change._replace(files=tuple(files))


def _rounds(chosen: Sequence[Change], since: Sequence[Change]) -> list[_Round]:
    """Newest first, as `since` is."""
    parts = {change.id: change for change in chosen}
    rounds: list[_Round] = []
    others: set[str] = set()
    for change in since:
        if not (part := parts.get(change.id)):
            others.update(change.paths)
            continue
        if (
            not rounds
            or others.intersection(part.paths)
            or rounds[-1].newest.worktree != part.worktree
        ):
            rounds.append(_Round(part))
            others.clear()
        one = rounds[-1]
        one.new = _entries(part.files, after=True) | one.new
        one.old |= _entries(part.files, after=False)
        if not all(file.ignored for file in part.files):
            one.optional |= {f.path for f in part.files if f.ignored and f.manner != "typed"}
    return rounds


def _entries(files: Sequence[FileChange], *, after: bool) -> trees.Changes:
    entries: trees.Changes = {name: None for file in files for name in (file.old_path, file.path)}
    sides = ((f.path, f.new) if after else (f.old_path, f.old) for f in files)
    return entries | {path: entry for path, entry in sides if entry}


def _sides(space: Workspace, one: _Round, after: SavePoint | None, present: str) -> tuple[str, str]:
    """The tree with the changes, and without them."""
    new, old = (_real(space.project, side, one.newest) for side in (one.new, one.old))
    base = trees.build(space.git(), new, on=after.tree if after else present)
    return base, trees.build(space.git(), old, on=base)


def _real(project: Project, entries: trees.Changes, change: Change) -> trees.Changes:
    """The same entries, each with a blob that the store has."""
    git = project.store.git
    real = {path: entry and stored(project.store, entry) for path, entry in entries.items()}
    blobs = {path: entry.split()[1] for path, entry in real.items() if entry}
    found = describe(git, list(blobs.values()))
    if gone := [path for path, blob in blobs.items() if blob not in found]:
        raise Refused(
            f"change {change.id} is too old to take back: no save point holds {some(gone)} "
            "as it was then",
            "If it was committed, `git revert` can; `git sentry checkpoints` lists what is held.",
        )
    return real


def _source(chosen: Sequence[Change], held: dict[str, SavePoint]) -> SavePoint:
    """A save point that knows the permissions of the files that come back."""
    deleting = (c.before for c in chosen if any(not file.new for file in c.files))
    return next(held[id] for id in (*deleting, *(c.before for c in chosen), *held) if id in held)


def _in_the_way(project: Project, path: str, one: _Round, others: list[Change]) -> list[Change]:
    """The later changes of this file that touch the same lines; if that cannot be told, all."""
    here = points.worktree_key(project)
    later = [c for c in others if c.worktree == here and c.until > one.newest.since]
    edits = list(_lineage(path, later))[::-1]
    name = edits[0][1].old_path if edits else path
    blobs = Blobs(project.store.git)
    blobs.load(blob for _, file in edits for blob in (file.old_blob, file.new_blob))
    sides = [blobs.text((side.get(name) or "").partition(" ")[2]) for side in (one.old, one.new)]
    old, new = sides
    spans = [] if old is None or new is None else [h.new for h in hunks(old, new, exact=True)]
    culprits = []
    for change, file in edits:
        old, new = blobs.text(file.old_blob), blobs.text(file.new_blob)
        if old is None or new is None:
            break
        found = hunks(old, new, exact=True)
        if any(_touches(hunk.old, span) for hunk in found for span in spans):
            culprits.append(change)
        spans = [_shifted(span, found) for span in spans]
    return list({c.id: c for c in culprits or (change for change, _ in edits)}.values())


def _lineage(path: str, changes: Sequence[Change]) -> Iterator[tuple[Change, FileChange]]:
    """Newest first: what was done to this file under any name, or to a folder of its name."""
    names = {path}
    for change in changes:
        for file in change.files:
            if names & {file.path, file.was} or file.path.startswith(f"{path}/"):
                names.add(file.old_path)
                yield change, file


def _touches(one: range, other: range) -> bool:
    return one.start <= other.stop and other.start <= one.stop


def _shifted(span: range, found: Sequence[Hunk]) -> range:
    start = span.start + sum(len(h.new) - len(h.old) for h in found if h.old.stop < span.start)
    stop = span.stop + sum(len(h.new) - len(h.old) for h in found if h.old.start <= span.stop)
    return range(start, max(start, stop))
