"""Which uncommitted files a shell command would stash, discard, overwrite or commit."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitsentry.base.events import Tool
from gitsentry.git.process import Git, nul_split
from gitsentry.git.repo import Repo
from gitsentry.shell.call import UNKNOWN, Call
from gitsentry.shell.changes import changes
from gitsentry.shell.git_call import subcommand
from gitsentry.shell.walk import trace

_MOST = 30
_VERBS = {"deletes": "delete", "empties": "overwrite", "overwrites": "overwrite"}


class Threat(NamedTuple):
    verb: str
    folder: str
    patterns: Sequence[str] = ()  # git's pathspecs, from that folder; none is the whole tree
    states: str = "staged modified untracked"

    def paths(self, repo: Repo) -> set[str]:
        """From the root."""
        if repo.relative(self.folder) is None or not os.path.isdir(self.folder):
            return set()
        ask = ("status", "--porcelain", "-z", "--no-renames", "-uall", "--", *self.patterns)
        git = Git(self.folder, repo.env)
        rows = nul_split(git.run(*ask, ok=(0, 128)))  # 128: a path outside the repository
        return {row[3:] for row in rows if _states(row[:2]).intersection(self.states.split())}


def threats(tool: Tool, cwd: str) -> list[Threat]:
    found: list[Threat] = []
    added: list[Threat] = []
    for call in trace(tool.command, cwd, tool.dialect).calls:
        if call.remote:
            continue
        if call.program == "git":
            found += _of_git(call, added)
        for path, change in changes(call):
            found += [Threat(_VERBS[change], call.cwd, [path])] if change in _VERBS else []
    return [t for t in found if UNKNOWN not in "".join((t.folder, *t.patterns))][:_MOST]


def _of_git(call: Call, added: list[Threat]) -> Iterator[Threat]:
    """`added` collects what `git add` stages for a commit later in the same command."""
    verb, given, folder = subcommand(call)
    paths = given.operands[given.dashes or 0 :]
    tracked = "staged modified"
    if verb == "add" and (paths or given.has("-A --all -u --update")):
        only = (tracked,) if given.has("-u --update") else ()
        added.append(Threat("commit", folder, paths, *only))
    elif verb == "commit" and not given.has("--dry-run"):
        whole = paths or given.has("-a --all")
        yield Threat("commit", folder, paths, tracked if whole else "staged")
        yield from added if not paths else ()
    elif verb == "stash" and given.operands[: given.dashes][:1] in ([], ["push"], ["save"]):
        named = paths[1:] if paths[:1] == ["push"] else [] if paths[:1] == ["save"] else paths
        all_files = given.has("-u --include-untracked -a --all")
        yield Threat("stash", folder, named, f"{tracked} untracked" if all_files else tracked)
    elif verb == "clean" and not given.has("-n --dry-run -X"):
        yield Threat("delete", folder, paths or ["."], "untracked")
    elif verb == "reset" and given.has("--hard"):
        yield Threat("discard", folder, (), tracked)
    elif verb in ("checkout", "switch") and given.has("-f --force --discard-changes"):
        yield Threat("discard", folder, paths if given.dashes is not None else (), tracked)
    elif verb in ("checkout", "restore", "rm") and paths:
        keeps_files = given.has("--cached -S --staged") and not given.has("-W --worktree")
        yield from () if keeps_files else [Threat("discard", folder, paths, tracked)]


def _states(code: str) -> set[str]:
    if code == "??":
        return {"untracked"}
    return {name for name, sign in zip(("staged", "modified"), code, strict=True) if sign != " "}
