"""`import --sessions`: what the hosts have kept of this repository, as sessions and memory."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from gitsentry.base import clock, disk
from gitsentry.base.errors import SentryError, describe
from gitsentry.brain.record import Record
from gitsentry.continuity.memorise import memorise
from gitsentry.memory.exchange import import_records
from gitsentry.memory.facts import current
from gitsentry.memory.forget import retract
from gitsentry.memory.sources.notes import read_notes
from gitsentry.project import Project
from gitsentry.recorder import read, store
from gitsentry.recorder.past import find_sessions, record_source, working_trees
from gitsentry.recorder.transcripts import claude

MAX_NOTE = 1 << 20


class ImportedSessions(NamedTuple):
    sessions: int  # new, or grown since the last import
    hosts: dict[str, int]  # the same, by host
    skipped: int  # sessions with nothing new
    exchanges: int
    lessons: int
    notes: int  # from Claude Code's own memory
    unknown_lines: int  # damaged, or of a type that this release has not met
    problems: list[str]  # files that could not be read


def count_sessions(project: Project) -> int:
    """Those that are not recorded yet."""
    found = find_sessions(working_trees(project))
    return sum(not read.summary(project, sources[0].session) for sources in found)


def import_sessions(
    project: Project, progress: Callable[[int, int], None] | None = None
) -> ImportedSessions:
    roots = working_trees(project)
    found = find_sessions(roots)
    hosts, problems, unknown = Counter[str](), list[str](), 0

    def recorded() -> Iterator[str]:
        nonlocal unknown
        for done, sources in enumerate(found, 1):
            changed = False
            for source in sources:
                try:
                    result = record_source(project, source, roots)
                except OSError as error:
                    problems.append(describe(error))
                    continue
                changed, unknown = changed or result.changed, unknown + result.unknown
            hosts[sources[0].host] += changed
            yield sources[0].session
            if progress:
                progress(done, len(found))

    with disk.locked(project.path("import-sessions.lock"), timeout=3600), store.in_bulk(project):
        filed = memorise(project, recorded())
        notes = _import_notes(project, claude.notes(roots), problems)
    if hosts.total():
        project.maintain_soon()
    new = hosts.total()
    return ImportedSessions(new, dict(+hosts), len(found) - new, *filed, notes, unknown, problems)


def _import_notes(project: Project, paths: Sequence[str], problems: list[str]) -> int:
    """The agent rewrites these files, so what has left one since the last import is forgotten."""
    records, seen = dict[str, Record](), set[str]()
    for path in paths:
        try:
            records |= {note.id: note for note in _notes(project, path)}
            seen.add(os.path.basename(path))
        except (SentryError, OSError) as error:
            problems.append(describe(error))
    earlier = project.catalog.find(kinds=["host_note"]) if seen and project.store.exists else []
    gone = [
        old for old in earlier if old.key in seen and old.id not in records and not old.teammate
    ]
    if gone and (outdated := [record.id for record in current(project, gone)]):
        retract(project, outdated, "no longer in Claude Code's memory")
    source = ((note.key, note) for note in records.values())
    return import_records(project, source).imported if records else 0


def _notes(project: Project, path: str) -> Iterator[Record]:
    name, changed = os.path.basename(path), clock.iso(os.path.getmtime(path))
    for _, note in read_notes(project.redact(disk.read_text(path, MAX_NOTE)), project.repo.root):
        id = sha256(ascii((name, note.text)).encode()).hexdigest()[:12]
        data = {**note.data, "memory_of": "claude"}
        yield note._replace(kind="host_note", id=id, time=note.time or changed, key=name, data=data)
