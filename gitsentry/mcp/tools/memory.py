"""Tools for memory and routing."""

from typing import TYPE_CHECKING, Literal

from gitsentry.base.text import one_line
from gitsentry.brain.kinds import kinds_with
from gitsentry.mcp.replies import MOST_LISTED, Texts
from gitsentry.ops import records
from gitsentry.ops.orientation import orient
from gitsentry.ops.routing import route as _route
from gitsentry.ops.search import search
from gitsentry.project import Project

if TYPE_CHECKING:
    Kind = str
else:
    Kind = Literal["", *kinds_with(lesson=True)]
Severity = Literal["", "low", "medium", "high", "critical"]


def remember(
    project: Project,
    text: str,
    kind: Kind = "",
    files: Texts = (),
    tags: Texts = (),
    severity: Severity = "",
    must_apply: bool = False,
    supersedes: Texts = (),
) -> object:
    """Store a decision with its reason, or a trap. must_apply: shown to every later session."""
    record = records.remember(
        project,
        text,
        kind=kind,
        files=files,
        tags=tags,
        severity=severity,
        must_apply=must_apply,
        supersedes=supersedes,
    )
    return {"id": record.id}


def memories(project: Project, kind: str = "", limit: int = 20, before: str = "") -> object:
    """List stored notes, newest first. before: the last id seen."""
    found = records.in_force(project, kind, min(limit, MOST_LISTED), before)
    return [{"id": r.id, "kind": r.kind, "text": one_line(r.signed_text, 300)} for r in found]


def correct(project: Project, id: str, text: str) -> object:
    """Replace a record that is wrong or outdated."""
    return {"id": records.correct(project, id, text).id}


def forget(project: Project, id: str, reason: str = "") -> object:
    """Hide a record from search and routing."""
    return {"id": records.forget(project, id, reason=reason)[0].id}


def rate(project: Project, id: str, useful: bool) -> object:
    """Say whether a recalled record helped. Ranking uses it."""
    return {"id": records.rate(project, id, useful=useful).id}


def recall(
    project: Project,
    query: str,
    limit: int = 5,
    kind: str = "",
    file: str = "",
    tag: str = "",
    since: str = "",
    as_of: str = "",
) -> object:
    """Search the project's memory. since and as_of: a date, or an age such as 7d."""
    most = min(limit, MOST_LISTED)
    hits, notes = search(
        project, query, limit=most, kinds=kind, file=file, tag=tag, since=since, as_of=as_of
    )
    return {"hits": hits, "notes": notes} if notes else {"hits": hits}


def recall_context(project: Project, query: str = "", files: Texts = ()) -> object:
    """Before starting: open handoffs, binding facts, incidents on files, like past sessions."""
    return orient(project, query, files)


def route(project: Project, text: str, max_tokens: int = 0) -> object:
    """The memories, rules, skills and subagents that apply to a request."""
    return _route(project, text, max_tokens or None).text or "Nothing stored applies to this."
