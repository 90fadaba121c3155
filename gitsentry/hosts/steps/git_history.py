"""Git's hooks before a commit, a merge, a patch, a rebase, a push or a ref's deletion."""

from functools import partial

from gitsentry.base.events import Answer, GitHook
from gitsentry.guard import history
from gitsentry.guard.policy import hold_git
from gitsentry.hosts.steps import plugins
from gitsentry.hosts.steps.saving import save
from gitsentry.hosts.steps.step import GitSteps
from gitsentry.orders.settings import has_rules
from gitsentry.project import Project, current_session
from gitsentry.secrets.history import in_index, in_push
from gitsentry.secrets.verdict import settle


def _block_staged_secrets(project: Project, hook: GitHook, answer: Answer) -> None:
    if reason := settle(project, in_index(project), "commit"):
        answer.deny(reason)


def _block_pushed_secrets(project: Project, hook: GitHook, answer: Answer) -> None:
    if reason := settle(project, in_push(project, hook.args[0], hook.stdin), "push"):
        answer.deny(reason)


def _enforce_rules(project: Project, hook: GitHook, answer: Answer) -> None:
    if has_rules(project):
        from gitsentry.orders.enforce import act_on, in_commit

        act_on(project, in_commit(project), current_session(), answer)


def _guard_patch(project: Project, hook: GitHook, answer: Answer) -> None:
    hold_git(project, answer)


def _guard_commit(project: Project, hook: GitHook, answer: Answer) -> None:
    hold_git(project, answer)
    if answer.decision is None:
        history.before_commit(project, answer)


def _guard_rebase(project: Project, hook: GitHook, answer: Answer) -> None:
    upstream, branch, *_ = (*hook.args, "", "")
    history.before_rebase(project, answer, upstream, branch)


def _guard_push(project: Project, hook: GitHook, answer: Answer) -> None:
    hold_git(project, answer)
    if answer.decision is None:
        history.before_push(project, answer, hook.stdin)


def _guard_deletion(project: Project, hook: GitHook, answer: Answer) -> None:
    if hook.args[:1] == ("prepared",):
        history.before_deletion(project, hook.stdin)


def _save(reason: str, message: str, project: Project, hook: GitHook, answer: Answer) -> None:
    save(project, answer, reason, message, current_session())


STEPS: dict[str, GitSteps] = {
    "pre-commit": {
        "secrets": _block_staged_secrets,
        "orders": _enforce_rules,
        "guard": _guard_commit,
        "savepoints": partial(_save, "commit", "before a commit"),
        "plugins": plugins.deliver_if_blocked,
    },
    "pre-merge-commit": {
        "secrets": _block_staged_secrets,
        "guard": _guard_commit,
        "savepoints": partial(_save, "merge", "before a merge commit"),
        "plugins": plugins.deliver_if_blocked,
    },
    "pre-applypatch": {
        "secrets": _block_staged_secrets,
        "orders": _enforce_rules,
        "guard": _guard_patch,
    },
    "pre-rebase": {
        "guard": _guard_rebase,
        "savepoints": partial(_save, "rebase", "before a rebase"),
    },
    "pre-push": {
        "secrets": _block_pushed_secrets,
        "guard": _guard_push,
        "plugins": plugins.deliver_if_blocked,
    },
    "reference-transaction": {"guard": _guard_deletion},
}
