"""Tools for memory and routing."""

from typing import Literal

from gitsentry.continuity.orientation import orient
from gitsentry.mcp.replies import MOST_LISTED, Texts
from gitsentry.memory.recall import search
from gitsentry.memory.remember import remember as _remember
from gitsentry.project import Project, current_session
from gitsentry.routing.route import route as _route

Kind = Literal["note", "decision", "fact", "pattern", "incident", "violation"]
Severity = Literal["", "low", "medium", "high", "critical"]


def remember(
    project: Project,
    text: str,
    kind: Kind = "note",
    files: Texts = (),
    tags: Texts = (),
    severity: Severity = "",
    must_apply: bool = False,
    supersedes: Texts = (),
) -> object:
    """Store what later sessions should know. must_apply: shown to every one of them."""
    record = _remember(
        project,
        text,
        kind=kind,
        files=files,
        tags=tags,
        severity=severity,
        must_apply=must_apply,
        supersedes=supersedes,
        session=current_session(),
    )
    return {"id": record.id}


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
        project,
        query,
        limit=most,
        kinds=kind,
        file=file,
        tag=tag,
        since=since,
        as_of=as_of,
    )
    return {"hits": hits, "notes": notes} if notes else {"hits": hits}


def recall_context(project: Project, query: str = "", files: Texts = ()) -> object:
    """Before starting: open handoffs, binding facts, incidents on files, like past sessions."""
    return orient(project, query, files)


def route(project: Project, text: str, max_tokens: int = 500) -> object:
    """The memories, rules, skills and subagents that apply to a request."""
    return _route(project, text, max_tokens).text or "Nothing stored applies to this."
