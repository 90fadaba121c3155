"""`git sentry git-hook NAME ARGS`: what the shims in a repository's hooks run."""

import os
import sys

from gitsentry.base.events import GitHook
from gitsentry.base.text import printable
from gitsentry.hosts.installed import FIX
from gitsentry.hosts.pipeline import answer_git
from gitsentry.hosts.repair import repair_git_hooks
from gitsentry.project import Project, safe_description, warm

PROBE_REPLY = "gitsentry: the probe arrived"
_READS_STDIN = ("pre-push", "reference-transaction")
_CHECKS_SECRETS = ("pre-commit", "pre-merge-commit", "pre-applypatch", "commit-msg", "pre-push")


def run(name: str, args: list[str]) -> int:
    if os.environ.get("GITSENTRY_PROBE"):
        _tell(PROBE_REPLY)
        return 1  # so that the variable is no way around a check
    try:
        stdin = os.fsdecode(sys.stdin.buffer.read()) if name in _READS_STDIN else ""
        project = warm.here()
        # Git runs the hook file after a stand-in from config: repaired now, it would run us again.
        if not os.environ.get("GITSENTRY_STANDING_IN"):
            _repair(project, surely=name == "post-index-change")
        if name == "post-index-change":
            return 0
        answer = answer_git(GitHook(name, tuple(args), stdin), project)
    except Exception as error:
        if os.environ.get("GITSENTRY_DEBUG"):
            raise
        _tell(f"gitsentry: {name} failed: {safe_description(error)}")
        return int(name in _CHECKS_SECRETS)
    _tell(*answer.notices, *answer.reasons)
    return int(answer.decision is not None)


def _repair(project: Project, surely: bool) -> None:
    try:
        _tell(*repair_git_hooks(project, surely=surely))
    except Exception as error:
        _tell(f"gitsentry: its git hooks could not be checked: {safe_description(error)}. {FIX}")


def _tell(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)
