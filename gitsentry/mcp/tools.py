"""The tools. A docstring here is read by a model in every session, so it is short."""

import os
from typing import Literal

from gitsentry.base.errors import Refused
from gitsentry.base.plain import plain
from gitsentry.continuity.context.gauge import check_context
from gitsentry.continuity.handoff.api import handoff
from gitsentry.continuity.orientation import orient
from gitsentry.continuity.overview import overview
from gitsentry.guard import risk
from gitsentry.guard.permissions import check_path
from gitsentry.hosts.setup.doctor import diagnose
from gitsentry.memory.recall import search
from gitsentry.memory.remember import remember
from gitsentry.ops.code import peek, reachable
from gitsentry.orders.check import check_rules
from gitsentry.project import Project, current_session
from gitsentry.routing.route import route
from gitsentry.savepoints.checkpoint import checkpoint
from gitsentry.savepoints.restore import restore, undo
from gitsentry.secrets import scan

Kind = Literal["note", "decision", "fact", "pattern", "incident", "violation"]
Severity = Literal["", "low", "medium", "high", "critical"]
Texts = tuple[str, ...]
_MOST_LISTED = 50


class Tools:
    """Features load on first use, and then stay warm, the embedding model among them."""

    READ_ONLY = (
        *("check_git", "check_context", "check_rules", "size_task", "scan_security"),
        *("recall", "recall_context", "route", "health", "peek"),
    )
    ADDITIVE = ("remember", "handoff", "checkpoint")
    DESTRUCTIVE = ("restore",)

    def __init__(self, project: Project) -> None:
        self.project = project

    def check_git(self) -> object:
        """Uncommitted work, the last commit and save point, and branch safety."""
        return _brief(plain(overview(self.project)))

    def check_context(self) -> object:
        """How full this session's context window is."""
        found = check_context(self.project, current_session()) or check_context(self.project)
        return found or "No agent session has been recorded here, so its context is unknown."

    def check_rules(self, staged: bool = False) -> object:
        """Check uncommitted changes against the project's declared rules."""
        return _brief(plain(check_rules(self.project, staged=staged)))

    def size_task(self, task: str = "", command: str = "") -> object:
        """Risk from 0 to 10 of a task (with a split) or a shell command; else of what is staged."""
        if command:
            return risk.command_risk(self.project, command)
        return risk.task_risk(self.project, task) if task else risk.staged_risk(self.project)

    def scan_security(self, text: str = "", paths: Texts = (), staged: bool = False) -> object:
        """Find secrets in text, in paths or in what is staged; by default in the working tree."""
        project = self.project
        if text:
            return _brief(plain(scan.scan_text(project, text)))
        root = project.repo.root
        chosen = [os.path.join(root, reachable(project, path)) for path in paths]
        found = scan.scan_staged(project) if staged else scan.scan_paths(project, chosen)
        return _brief(plain([f for f in found if not check_path(project, f.path, "read")]))

    def remember(
        self,
        text: str,
        kind: Kind = "note",
        files: Texts = (),
        tags: Texts = (),
        severity: Severity = "",
        must_apply: bool = False,
        supersedes: Texts = (),
    ) -> object:
        """Store what later sessions should know. must_apply: shown to every one of them."""
        record = remember(
            self.project,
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
        self,
        query: str,
        limit: int = 5,
        kind: str = "",
        file: str = "",
        tag: str = "",
        since: str = "",
        as_of: str = "",
    ) -> object:
        """Search the project's memory. since and as_of: a date, or an age such as 7d."""
        most = min(limit, _MOST_LISTED)
        hits, notes = search(
            self.project,
            query,
            limit=most,
            kinds=kind,
            file=file,
            tag=tag,
            since=since,
            as_of=as_of,
        )
        return {"hits": hits, "notes": notes} if notes else {"hits": hits}

    def recall_context(self, query: str = "", files: Texts = ()) -> object:
        """Before starting: open handoffs, binding facts, incidents on files, like past sessions."""
        return orient(self.project, query, files)

    def route(self, text: str, max_tokens: int = 500) -> object:
        """The memories, rules, skills and subagents that apply to a request."""
        return route(self.project, text, max_tokens).text or "Nothing stored applies to this."

    def handoff(self, summary: str = "", remaining: Texts = ()) -> object:
        """Leave a handoff for the next session. The facts are added for you."""
        written = handoff(self.project, summary, remaining, session=current_session())
        return {"id": written["id"], "prompt": written["prompt"]}

    def health(self) -> object:
        """Whether hooks, save points, memory and sync work."""
        found = diagnose(self.project)
        return {"ok": found.ok, "problems": [c for c in found.checks if c.status != "ok"]}

    def checkpoint(self, message: str = "") -> object:
        """Take a save point of the working tree. One with a message never expires."""
        point, created, _ = checkpoint(
            self.project,
            reason="manual",
            message=message,
            named=bool(message.strip()),
            session=current_session(),
        )
        return {"id": point.id, "created": created, "skipped": point.skipped[:_MOST_LISTED]}

    def restore(self, id: str = "", paths: Texts = (), dry_run: bool = False) -> object:
        """Put files back as at a save point; with no id, undo the last change. Saves first."""
        project, session = self.project, current_session()
        chosen = [reachable(project, path) for path in paths]
        target = id or (undo(project, dry_run=True).id if chosen else "")
        if id or chosen:
            result = restore(project, target, chosen, dry_run=True)
        else:
            result = undo(project, dry_run=True)
        for path in (*result.written, *result.removed):
            if refusal := check_path(project, path, "write"):
                raise Refused(refusal)
        if not dry_run and (id or chosen):
            result = restore(project, target, chosen, session=session)
        elif not dry_run:
            result = undo(project, session=session)
        return _brief(plain(result))

    def peek(self, path: str, start: int = 0, end: int = 0, pattern: str = "") -> object:
        """Read little of a large file: its outline, lines start to end, or a regex's matches."""
        return peek(self.project, path, start=start, end=end, pattern=pattern)


def _brief(value: object) -> object:
    """Long lists of files would fill the model's context."""
    if isinstance(value, dict):
        return {name: _brief(item) for name, item in value.items()}
    if isinstance(value, list) and len(value) > _MOST_LISTED:
        return [*value[:_MOST_LISTED], f"and {len(value) - _MOST_LISTED:,} more"]
    return value
