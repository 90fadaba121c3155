"""Telling an agent, once, that it is about to run into another live session's work."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.events import Edit, Tool
from gitsentry.base.text import some
from gitsentry.changes import database, timeline
from gitsentry.changes.blobs import Blobs
from gitsentry.changes.intent import edited, edits_by_path
from gitsentry.changes.lines import MAX_BYTES, Text, hunks, is_text
from gitsentry.changes.live import Live, live_sessions
from gitsentry.changes.model import FileChange
from gitsentry.changes.places import Place, places
from gitsentry.changes.threats import threats
from gitsentry.project import Project
from gitsentry.savepoints.points import worktree_key

_RECENT = 50  # changes of one file by one session that are looked at
_MOST_FILES = 50
_PATIENCE = 2  # seconds that a hook waits for upkeep


class Overlap(NamedTuple):
    verb: str  # or "edit", for lines that a session in another worktree has changed
    other: Live
    path: str
    where: str = ""  # that worktree


class _Work(NamedTuple):
    """The keys of the lines that a session added to a file and removed from it."""

    added: set[int]
    removed: set[int]
    whole: bool  # it has no lines


def before_call(project: Project, session: str, tool: Tool, cwd: str) -> list[str]:
    """Call it once the state before the call is saved."""
    if not (others := _others(project, session)):
        return []
    planned = {
        path: (before, _planned(before, edits))
        for path, edits in edits_by_path(project.repo, tool).items()
        if (before := _read(project.repo.root, path)) is not None
    }
    dangers = threats(tool, cwd) if tool.kind == "shell" else []
    if not planned and not dangers:
        return []
    known = _caught_up(project)
    found = list(_elsewhere(project, others, known, planned))
    for other in (other for other in others if other.worktree == worktree_key(project)):
        theirs = _files(project, other, [] if dangers else list(planned))
        for path in planned.keys() & theirs.keys():
            before, after = planned[path]
            lost = set(before.keys) - set(after.keys)
            if lost and _is_uncommitted(project, path, theirs[path], lost):
                found.append(Overlap("overwrite", other, path))
        for danger in dangers if theirs else ():
            hit = sorted(danger.paths(project.repo) & theirs.keys())[:_MOST_FILES]
            at_risk = (path for path in hit if _is_uncommitted(project, path, theirs[path]))
            found += (Overlap(danger.verb, other, path) for path in at_risk)
    return _said_once(project, session, found)


def after_call(project: Project, session: str, tool: Tool) -> list[str]:
    """Which lines a command edits is known only once it has run."""
    here = worktree_key(project)
    others = [other for other in _others(project, session) if other.worktree != here]
    if not others or tool.kind == "write":
        return []
    known, blobs = _caught_up(project), Blobs(project.store.git)
    last = timeline.find(project, worktree=here, session=session, limit=1)
    files = [f for c in last if c.step and c.step.call == tool.id for f in c.files[:_MOST_FILES]]
    files = [file for file in files if file.manner != "fetched" and not file.ignored]
    blobs.load(blob for file in files for blob in (file.old_blob, file.new_blob))
    sides = {f.old_path: (blobs.text(f.old_blob), blobs.text(f.new_blob)) for f in files}
    made = {p: (old, new) for p, (old, new) in sides.items() if old is not None and new is not None}
    return _said_once(project, session, _elsewhere(project, others, known, made))


def _others(project: Project, session: str) -> list[Live]:
    return [other for other in live_sessions(project) if other.id != session]


def _caught_up(project: Project) -> dict[str, Place]:
    found = {place.key: place for place in places(project) if place.project}
    with suppress(disk.Busy), database.catching_up(project, _PATIENCE):
        for place in found.values():
            timeline.catch_up(project, place, patient=True)
    return found


def _files(project: Project, other: Live, paths: Sequence[str]) -> dict[str, list[FileChange]]:
    found = defaultdict(list)
    for change in timeline.find(project, worktree=other.worktree, session=other.id, paths=paths):
        for file in change.files:
            if file.manner != "fetched" and not file.ignored:
                for name in {file.old_path, file.path}:
                    found[name].append(file)
    return found


def _work(project: Project, files: list[FileChange]) -> _Work:
    blobs, work = Blobs(project.store.git), _Work(set(), set(), False)
    blobs.load(blob for file in files[:_RECENT] for blob in (file.old_blob, file.new_blob))
    for file in files[:_RECENT]:
        old, new = blobs.text(file.old_blob), blobs.text(file.new_blob)
        if old is None or new is None or file.was:
            work = work._replace(whole=True)
        if old is not None and new is not None:
            work.added.update(set(new.keys) - set(old.keys))
            work.removed.update(set(old.keys) - set(new.keys))
    return work


def _is_uncommitted(
    project: Project, path: str, files: list[FileChange], among: set[int] | None = None
) -> bool:
    """Whether the file has uncommitted lines of theirs; with `among`, any of those lines."""
    work, now = _work(project, files), _read(project.repo.root, path)
    committed = Blobs(project.repo).text(f"HEAD:{path}") or Text(b"")
    if now is None:
        return work.whole
    added = work.added & (set(now.keys) - set(committed.keys))
    if among is not None:
        return bool(added & among)
    return bool(work.whole or added or work.removed & (set(committed.keys) - set(now.keys)))


def _elsewhere(
    project: Project,
    others: list[Live],
    known: Mapping[str, Place],
    edits: Mapping[str, tuple[Text, Text]],
) -> Iterator[Overlap]:
    for other in others:
        there = known[other.worktree].project if other.worktree in known else None
        if not edits or not there or other.worktree == worktree_key(project):
            continue
        theirs = _files(project, other, list(edits))
        for path in edits.keys() & theirs.keys():
            (before, after), work = edits[path], _work(project, theirs[path])
            if (text := _read(there.repo.root, path)) is None:
                continue
            changed = [
                old
                for old, new in hunks(before, text)
                if work.added.intersection(text.keys[new.start : new.stop])
                or work.removed.intersection(before.keys[old.start : old.stop])
            ]
            if any(_collide(mine.old, span) for mine in hunks(before, after) for span in changed):
                yield Overlap("edit", other, path, there.repo.root)


def _collide(one: range, other: range) -> bool:
    """Changed lines in common, or lines added at the same place or among changed ones."""
    return one.start == other.start or (one.start < other.stop and other.start < one.stop)


def _planned(before: Text, edits: Sequence[Edit]) -> Text:
    """A patch lists the lines that go, without their neighbours, so each is sought alone."""
    content = before.content
    for edit in edits:
        after = edited(content, [edit])
        if after == content and edit.old:
            gone = [line for line in edit.old.splitlines(keepends=True) if line.strip()]
            unique = (line for line in gone if content.count(line.encode(errors="replace")) == 1)
            after = edited(content, [edit._replace(old=line, new="") for line in unique])
        content = after
    return Text(content)


def _read(root: str, path: str) -> Text | None:
    """A file that does not exist is empty; None is one without lines."""
    full = os.path.join(root, path)
    if not os.path.isfile(full):
        return Text(b"")
    content = disk.read_bytes(full) if os.path.getsize(full) <= MAX_BYTES else b"\0"
    return Text(content) if is_text(content) else None


def _said_once(project: Project, session: str, found: Iterable[Overlap]) -> list[str]:
    grouped: dict[Overlap, list[str]] = defaultdict(list)
    if overlaps := list(found):
        with project.session_state(session, "overlaps").edit() as told:
            for overlap in overlaps:
                if (key := f"{overlap.verb} {overlap.other.id} {overlap.path}") not in told:
                    told[key] = True
                    grouped[overlap._replace(path="")].append(overlap.path)
    return [_sentence(overlap, session, some(paths)) for overlap, paths in grouped.items()]


def _sentence(overlap: Overlap, session: str, paths: str) -> str:
    who = f"another live agent session ({overlap.other.host} {overlap.other.id})"
    if overlap.verb == "edit":
        return (
            f"This call edits lines of {paths} that {who} has changed in the worktree "
            f"{overlap.where}. The two versions will conflict when they are merged."
        )
    text = f"This call would {overlap.verb} uncommitted work of {who} in {paths}."
    if overlap.verb == "commit":
        return f"{text} `git sentry commit --session {session} -m TEXT` commits only your lines."
    return f"{text} `git sentry changes` lists this call's change, and `revert` takes it back."
