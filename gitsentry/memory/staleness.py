"""Whether the files that a record is about are still what they were."""

import os
from typing import Literal, NamedTuple

from gitsentry.brain.kinds import kinds_with
from gitsentry.brain.record import Record
from gitsentry.memory.renames import exists, present_name
from gitsentry.memory.sketch import KEPT_SHARE, is_small, share_kept
from gitsentry.project import Project

MAX_FILES = 20


class FileState(NamedTuple):
    path: str  # as recorded
    now: str
    state: Literal["present", "renamed", "rewritten", "gone"]


def file_states(project: Project, record: Record) -> list[FileState]:
    """Runs no git; call `renames.track` first."""
    if project.is_global or record.data.get("scope") == "global":
        return []
    return [_state(project, record, path) for path in record.files[:MAX_FILES]]


def stale_reason(states: list[FileState]) -> str:
    """Empty while any of the files stands."""
    if not states or any(file.state in ("present", "renamed") for file in states):
        return ""
    first = states[0]
    if len(states) > 1:
        return "its files are gone or rewritten"
    return f"{first.now} {'is gone' if first.state == 'gone' else 'was rewritten'}"


def is_outdated(project: Project, record: Record) -> bool:
    """Stale, and its files once were here: a note may also be about a file that is yet to come."""
    if not stale_reason(file_states(project, record)):
        return False
    if record.data.get("sketches") or record.kind in kinds_with(history=True):
        return True
    paths = (f":(literal){path}" for path in record.files[:MAX_FILES])
    return bool(project.repo.run("rev-list", "-n1", "HEAD", "--", *paths, ok=(0, 128)))


def _state(project: Project, record: Record, path: str) -> FileState:
    now = present_name(project, path, record.time)
    if not exists(project, now):
        return FileState(path, now, "gone")
    sketches = record.data.get("sketches")
    marks = sketches.get(path) if isinstance(sketches, dict) else None
    file = os.path.join(project.repo.root, now)
    comparable = marks and isinstance(marks, list) and is_small(file)
    if comparable and share_kept(marks or (), file) < KEPT_SHARE:
        return FileState(path, now, "rewritten")
    return FileState(path, now, "present" if now == path else "renamed")
