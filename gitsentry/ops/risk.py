"""Scoring work before it is done."""

from gitsentry.guard.risk import Risk, command_risk, staged_risk, task_risk
from gitsentry.project import Project


def risk(
    project: Project, command: str | None = None, task: str | None = None, **where: str
) -> Risk:
    """Of a command (`where` as for `command_risk`), or else a task, or else what is staged."""
    if command is not None:
        found = command_risk(project, command, **where)
    else:
        found = staged_risk(project) if task is None else task_risk(project, task)
    reasons, split = (tuple(map(project.redact, texts)) for texts in (found.reasons, found.split))
    return found._replace(reasons=reasons, split=split)
