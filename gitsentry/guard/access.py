"""Holding a shell command to the permission lists."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Literal

from gitsentry.guard.permissions import check_path, lists, refusal
from gitsentry.project import Project
from gitsentry.shell.call import UNKNOWN, Args, Call
from gitsentry.shell.walk import Trace

MAX_PATHS = 20_000  # checked under one folder or glob
_SHELL_WORDS = frozenset(": [ test true false let cd pushd popd for done fi set read".split())
_READS_NO_FILE = _SHELL_WORDS | frozenset(
    "echo printf ls stat du tree find fd touch mkdir rm rmdir chmod realpath basename".split()
)
_SEARCHES = ("grep", "egrep", "fgrep", "rg", "ag")


def refusals(project: Project, traced: Trace, agent: str) -> Iterator[str]:
    """Why the lists forbid this command; nothing if they do not."""
    listed = {kind: any(lists(project, kind, agent)) for kind in ("commands", "read", "write")}
    if not traced.complete and any(allow for allow, _ in lists(project, "commands", agent)):
        yield "The command could not be read in full, so the project's allow list cannot admit it"
    for call in traced.calls if any(listed.values()) else ():
        found = [_command(project, call, agent)] if listed["commands"] else []
        if listed["read"] and not call.remote:
            found += _paths(project, _read(call), "read", agent)
        if listed["write"] and not call.remote:
            found += _paths(project, _written(call), "write", agent)
        yield from filter(None, found)


def _command(project: Project, call: Call, agent: str) -> str | None:
    from gitsentry.guard.effects.packs import command_matches

    def listed(patterns: tuple[str, ...], *, strict: bool) -> bool:
        # A wrapper passes an allow list on the strength of what it runs.
        if strict and (call.program in _SHELL_WORDS or (call.wraps and call.program in _PLAIN)):
            return True
        return any(command_matches(pattern, call, strict=strict) for pattern in patterns)

    if not call.argv:
        return None
    subject = f"`{' '.join(call.argv[:3]).replace(UNKNOWN, '…')}`"
    denied, allowed = partial(listed, strict=False), partial(listed, strict=True)
    return refusal(project, "commands", agent, subject, denied, allowed)


_PLAIN = ("bash", "sh", "env", "time", "timeout", "nice", "xargs", "command")


def _paths(
    project: Project, paths: Iterator[str], access: Literal["read", "write"], agent: str
) -> list[str | None]:
    found = (check_path(project, path, access, agent) for path in paths)
    return [next(filter(None, found), None)]


def _read(call: Call) -> Iterator[str]:
    names = [name for operator, name in call.redirects if operator == "<"]
    whole_folders = False
    if call.program in _SEARCHES:
        given = Args(call.args, "-e -f -g -t -A -B -C -m --glob --type")
        names += given.values("-f") + given.operands[not given.has("-e -f") :]
    elif call.program not in _READS_NO_FILE and not call.wraps:
        # `--file=x`, `@x` and `HEAD:x` name a file as well.
        names += (arg.rpartition("=")[2].rpartition(":")[2].lstrip("@") for arg in call.args)
        whole_folders = call.program in ("cp", "tar", "zip", "rsync", "scp", "mv")
        names += (path for path, change in _inline(call) if change == "reads")
    for name in names:
        if name and "\n" not in name and len(name) < 1000:
            for path in _expanded(call.path(name), whole_folders):
                if os.path.isfile(path):
                    yield path


def _inline(call: Call) -> list[tuple[str, str]]:
    """Inline code may read any file that it names."""
    from gitsentry.guard.effects.inline import Code, code_of

    code = Code(code_of(call))
    return [*((text, "reads") for text in code.strings), *code.changes()]


def _written(call: Call) -> Iterator[str]:
    from gitsentry.shell.changes import changes

    inline = [(call.path(path), change) for path, change in _inline(call) if change != "reads"]
    for path, change in (*changes(call), *inline):
        if not path.startswith(UNKNOWN):
            yield from _expanded(path, change in ("deletes", "moves")) or [path]
    if call.program == "mkdir":
        yield from (call.path(name) + "/." for name in Args(call.args, "-m").operands)
    elif call.program == "git":
        from gitsentry.shell.git_call import subcommand

        verb, given, folder = subcommand(call)
        if verb in ("rm", "mv", "restore", "checkout") and not given.has("--cached --staged"):
            paths = (os.path.join(folder, name) for name in given.operands)
            yield from filter(os.path.lexists, paths)


def _expanded(path: str, whole_folders: bool) -> list[str]:
    from glob import iglob

    pattern = path.replace(UNKNOWN, "*")
    found = (
        [path] if os.path.lexists(path) else list(islice(iglob(pattern, recursive=True), MAX_PATHS))
    )
    for folder in filter(os.path.isdir, found[:] if whole_folders else ()):
        inside = (os.path.join(top, name) for top, _, names in os.walk(folder) for name in names)
        found += islice(inside, MAX_PATHS)
    return found
