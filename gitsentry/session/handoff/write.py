"""Writing a handoff."""

from collections.abc import Sequence

from gitsentry.brain.record import Record
from gitsentry.git.status import status
from gitsentry.project import Project
from gitsentry.session.handoff import render
from gitsentry.session.handoff.document import Handoff
from gitsentry.session.handoff.pending import pending


def write_handoff(
    project: Project,
    *,
    session: str = "",
    message: str = "",
    remaining: Sequence[str] = (),
    reason: str = "manual",
) -> Record:
    now = status(project.repo)
    earlier = [h.id for h in pending(project, now.branch) if h.session == session]
    handoff = Handoff(
        session=session,
        reason=reason,
        branch=now.branch or "",
        worktree=project.repo.worktree,
        commit=now.commit or "",
        subject=project.repo.text("log", "-1", "--format=%s") if now.commit else "",
        operation=now.operation or "",
        summary=message.strip(),
        remaining=tuple(remaining),
        uncommitted=now.changed[:50],
        uncommitted_count=len(now.changed),
    )
    return project.ledger.append(handoff.record(render.whole(handoff), earlier))
