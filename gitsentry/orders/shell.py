"""A shell command as the edits that it would make."""

import os
from collections.abc import Iterator

from gitsentry.base.events import Edit, Tool
from gitsentry.git.process import nul_split
from gitsentry.git.repo import Repo
from gitsentry.shell.call import UNKNOWN, Call
from gitsentry.shell.changes import changes
from gitsentry.shell.git_call import subcommand
from gitsentry.shell.readonly import is_read_only
from gitsentry.shell.walk import trace
from gitsentry.shell.writes import writes


def edits_of(repo: Repo, tool: Tool, cwd: str) -> list[Edit]:
    traced = trace(tool.command, cwd, tool.dialect)
    if is_read_only(traced):
        return []
    found = writes(tool.command, cwd, tool.dialect)
    edits = [Edit(write.path, write.text, None if write.whole else "") for write in found]
    removed = (path for call in traced.calls if not call.remote for path in _removed(call))
    known = (repo.relative(path) for path in removed if UNKNOWN not in path)
    # Only tracked files count: clearing build output is not an edit of it.
    if specs := [f":(glob){name or '**'}" for name in known if name is not None][:500]:
        tracked = nul_split(repo.run("ls-files", "-z", "--", *specs, ok=(0, 128)))
        edits += (Edit(os.path.join(repo.root, path), deletes=True) for path in tracked)
    return edits


def _removed(call: Call) -> Iterator[str]:
    if call.program not in ("find", "gfind"):  # its filters decide what goes
        yield from (path for path, change in changes(call) if change in ("deletes", "moves"))
    if call.program == "git" and {"rm", "mv"} & {*call.args}:
        verb, given, folder = subcommand(call)
        if verb in ("rm", "mv") and not given.has("--cached -n --dry-run"):
            names = given.operands[:-1] if verb == "mv" else given.operands
            yield from (os.path.join(folder, name) for name in names)
