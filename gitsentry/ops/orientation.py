"""What earlier sessions left that bears on a piece of work."""

from collections.abc import Sequence
from typing import NamedTuple

from gitsentry.base.text import one_line
from gitsentry.brain.record import Record
from gitsentry.continuity.handoff import render
from gitsentry.continuity.handoff.pending import pending
from gitsentry.memory.facts import must_apply
from gitsentry.memory.incidents import on_files
from gitsentry.memory.recall import recall
from gitsentry.memory.remember import inside
from gitsentry.project import Project

_MOST = 5


class Orientation(NamedTuple):
    handoffs: list[str]
    must_apply: list[str]
    incidents: list[str]
    sessions: list[str]


def orient(project: Project, query: str = "", files: Sequence[str] = ()) -> Orientation:
    paths = [inside(project, path) for path in files]
    handoffs = [] if project.is_global else pending(project, project.repo.head().branch)
    kinds = ("handoff", "digest", "exchange")
    if query.strip():
        past = [hit.record for hit in recall(project, query, kinds=kinds, limit=_MOST)]
    else:
        past = project.catalog.find(kinds=["digest"], order="time", limit=_MOST)
    told = {handoff.id for handoff in handoffs}
    return Orientation(
        [render.brief(handoff) for handoff in handoffs[:_MOST]],
        list(map(_line, must_apply(project, paths))),
        list(map(_line, on_files(project, paths)[:_MOST])),
        [_line(record) for record in past if record.id not in told],
    )


def _line(record: Record) -> str:
    negative = "Don't: " if record.data.get("negative") else ""
    return f"[{record.id}, {record.time[:10]}] {negative}{one_line(record.signed_text, 400)}"
