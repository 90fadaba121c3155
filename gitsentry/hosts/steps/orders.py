"""Holds writes and commits to the declared rules, and follows up on directives."""

from gitsentry.base.events import Answer, Event, GitHook
from gitsentry.config.general import STANDING_ORDERS
from gitsentry.project import Project, current_session


def before_tool(project: Project, event: Event, answer: Answer) -> None:
    tool = event.tool
    if not tool or tool.kind not in ("write", "shell") or not _has_rules(project):
        return
    edits = list(tool.edits)
    if tool.kind == "shell":
        from gitsentry.orders.shell import edits_of

        edits = edits_of(project.repo, tool, event.cwd)
    if edits:
        from gitsentry.orders.enforce import act_on, in_edits

        act_on(project, in_edits(project, edits), event.session, answer)


def after_tool(project: Project, event: Event, answer: Answer) -> None:
    from gitsentry.orders import directives

    if not event.agent:
        answer.context += directives.reminders(project, event.session)


prompt = after_tool


def session_end(project: Project, event: Event, answer: Answer) -> None:
    from gitsentry.orders import directives

    directives.end_session(project, event.session)


def pre_commit(project: Project, hook: GitHook, answer: Answer) -> None:
    if _has_rules(project):
        from gitsentry.orders.enforce import act_on, in_commit

        act_on(project, in_commit(project), current_session(), answer)


pre_applypatch = pre_commit


def commit_msg(project: Project, hook: GitHook, answer: Answer) -> None:
    if _has_rules(project):
        from gitsentry.orders.enforce import act_on, in_message

        act_on(project, in_message(project, hook.args[0]), current_session(), answer)


def _has_rules(project: Project) -> bool:
    from gitsentry.orders.settings import RULES

    return bool(project.settings.get(RULES)) and project.level >= STANDING_ORDERS
