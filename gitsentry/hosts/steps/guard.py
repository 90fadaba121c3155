"""Judging a tool call or a git operation, and saving before it."""

from gitsentry.base.events import Answer, Event, GitHook
from gitsentry.config.general import SMALL_BETS
from gitsentry.project import Project


def session_start(project: Project, event: Event, answer: Answer) -> None:
    from gitsentry.guard.safety import migrate

    migrate(project.repo)


def before_tool(project: Project, event: Event, answer: Answer) -> None:
    if event.tool and answer.decision != "deny":
        from gitsentry.guard import gate

        gate.before_tool(project, event, event.tool, answer)


def after_tool(project: Project, event: Event, answer: Answer) -> None:
    if event.tool and event.tool.kind != "read" and project.level >= SMALL_BETS:
        from gitsentry.guard import gate

        gate.after_tool(project, event, event.tool, answer)


def pre_commit(project: Project, hook: GitHook, answer: Answer) -> None:
    _hold(project, answer)
    if answer.decision is None:
        from gitsentry.guard.history import before_commit

        before_commit(project, answer)


pre_merge_commit = pre_commit


def pre_applypatch(project: Project, hook: GitHook, answer: Answer) -> None:
    _hold(project, answer)


def pre_rebase(project: Project, hook: GitHook, answer: Answer) -> None:
    from gitsentry.guard.history import before_rebase

    upstream, branch, *_ = (*hook.args, "", "")
    before_rebase(project, answer, upstream, branch)


def pre_push(project: Project, hook: GitHook, answer: Answer) -> None:
    _hold(project, answer)
    if answer.decision is None:
        from gitsentry.guard.history import before_push

        before_push(project, answer, hook.stdin)


def reference_transaction(project: Project, hook: GitHook, answer: Answer) -> None:
    if hook.args[:1] == ("prepared",):
        from gitsentry.guard.history import before_deletion

        before_deletion(project, hook.stdin)


def _hold(project: Project, answer: Answer) -> None:
    from gitsentry.guard.policy import hold_git

    hold_git(project, answer)
