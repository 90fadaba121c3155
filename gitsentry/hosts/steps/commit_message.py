"""Git's commit-msg hook."""

import re
from io import BytesIO

from gitsentry.base.events import Answer, GitHook
from gitsentry.hosts.steps import plugins
from gitsentry.hosts.steps.step import GitSteps
from gitsentry.orders.settings import has_rules
from gitsentry.project import Project, current_session
from gitsentry.secrets.findings import MESSAGE, Policy
from gitsentry.secrets.verdict import settle

# Below this line, `commit --verbose` shows the diff, which is no part of the message.
_SCISSORS = rb"(?m)^\S+ -{24} >8 -{24}\r?$"


def _block_secrets(project: Project, hook: GitHook, answer: Answer) -> None:
    with open(hook.args[0], "rb") as file:
        message = re.split(_SCISSORS, file.read())[0]
    found = Policy(project).scan(BytesIO(message).read, "", MESSAGE)
    if reason := settle(project, found, "commit"):
        answer.deny(reason)


def _enforce_rules(project: Project, hook: GitHook, answer: Answer) -> None:
    if has_rules(project):
        from gitsentry.orders.enforce import act_on, in_message

        act_on(project, in_message(project, hook.args[0]), current_session(), answer)


STEPS: GitSteps = {
    "secrets": _block_secrets,
    "orders": _enforce_rules,
    "plugins": plugins.deliver_if_blocked,
}
