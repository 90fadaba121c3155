"""`git sentry git-hook NAME ARGS`: what the shims in a repository's hooks run."""

import os
import sys

from gitsentry.events import GitHook
from gitsentry.hosts.pipeline import answer_git, safe_description
from gitsentry.text import printable

_READS_STDIN = ("pre-push", "reference-transaction")
_CHECKS_SECRETS = ("pre-commit", "pre-merge-commit", "pre-applypatch", "commit-msg", "pre-push")


def run(name: str, args: list[str]) -> int:
    try:
        stdin = os.fsdecode(sys.stdin.buffer.read()) if name in _READS_STDIN else ""
        answer = answer_git(GitHook(name, tuple(args), stdin))
    except Exception as error:
        if os.environ.get("GITSENTRY_DEBUG"):
            raise
        print(printable(f"gitsentry: {name} failed: {safe_description(error)}"), file=sys.stderr)
        return int(name in _CHECKS_SECRETS)
    for line in (*answer.notices, *answer.reasons):
        print(printable(line), file=sys.stderr)
    return int(answer.decision is not None)
