"""Running the steps of one hook, so that a fault in one stops neither the others nor the agent."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeVar

from gitsentry.base.errors import NotARepository
from gitsentry.base.events import Answer, Event, GitHook
from gitsentry.hosts.steps.registry import agent_steps, git_steps
from gitsentry.project import Project, safe_description, warm

E = TypeVar("E", Event, GitHook)


def project_of(event: Event) -> Project | None:
    for folder in filter(None, (event.cwd, event.project_dir)):
        with suppress(NotARepository):
            return warm.covering(folder)
    return None


def answer_agent(event: Event, project: Project | None = None) -> Answer:
    answer = Answer()
    if not (project := project or project_of(event)):
        return answer
    failed = _run(project, event.kind, agent_steps(event.kind), event, answer)
    if "guard" in failed and event.tool and event.tool.kind != "read":
        from gitsentry.hosts.steps.saving import save_unjudged

        _run(project, "unjudged_tool", {"savepoints": save_unjudged}, event, answer)
    return answer


def answer_git(hook: GitHook, project: Project | None = None) -> Answer:
    answer = Answer()
    project = project or warm.here()
    failed = _run(project, hook.name, git_steps(hook.name), hook, answer)
    if "secrets" in failed:
        answer.deny("The secret check could not run. Run `git sentry doctor`.")
    return answer


def _run(
    project: Project,
    name: str,
    steps: Mapping[str, Callable[[Project, E, Answer], None]],
    event: E,
    answer: Answer,
) -> set[str]:
    """Returns the steps that failed."""
    failed = set()
    known = project.faults()
    for step, handle in steps.items():
        source = f"{step} hook ({re.sub('[-_]', ' ', name)})"
        try:
            handle(project, event, answer)
            if source in known:
                project.clear_fault(source)
        except Exception as error:
            if os.environ.get("GITSENTRY_DEBUG"):
                raise
            failed.add(step)
            message = safe_description(error, project)
            answer.tell_both(f"gitsentry: the {source} failed: {message}")
            with suppress(OSError):  # the disk may be what failed
                project.report_fault(source, message)
    answer.notices += [f"gitsentry: {problem}" for problem in project.settings.problems]
    project.settings.problems.clear()
    return failed
