"""What a session made outside the repository, and may therefore remove without a question.

A path is the session's if a call named it while it was missing, and it was there afterwards. It
stays so while each file in it was last written during one of the session's calls, and while
everything that may have been moved or copied into it is still in its old place.
"""

import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from glob import iglob
from itertools import islice
from typing import Any
from zlib import crc32

from gitsentry.base.events import Tool
from gitsentry.guard.effects import things
from gitsentry.guard.effects.places import is_glob, resolved, temporary, within
from gitsentry.project import Project
from gitsentry.shell.call import UNKNOWN, Call
from gitsentry.shell.changes import changes
from gitsentry.shell.walk import trace
from gitsentry.shell.writes import writes_of

MAX_NAMED = 500  # paths of one call, and things of one session
MAX_FILES = 50_000  # looked at in one folder
MAX_CALLS = 2000  # whose times are remembered
_TICK = 0.02  # a file's time may lag the clock by this much
_INSTALLED = ("site-packages", "node_modules", "__pycache__")  # their files keep a cache's times
_BRINGS_IN = ("mv", "ln", "mount", "sshfs", "bindfs", "rclone")
_MAKES_FOLDERS = frozenset(("mkdir", "venv", "virtualenv", "clone"))


def expect(project: Project, session: str, tool: Tool, cwd: str) -> None:
    """Before a call: note which of the paths that it names are missing."""
    calls = _calls(tool, cwd)
    named = list(islice(_outside(project.repo.root, tool, calls), MAX_NAMED + 1))
    missing = {_first_missing(path) for path in named if not os.path.lexists(path)}
    missing = {path for path in missing if project.redact(path) == path}  # any word may be here
    state = project.session_state(session, "made")
    if missing or state.read().get("paths"):
        with state.edit() as made:
            running = dict(list(made.get("running", {}).items())[-20:])  # refused ones never end
            running[_key(tool)] = {
                "start": time.time() - _TICK,
                "missing": sorted(missing) if len(named) <= MAX_NAMED else [],
                "present": [path for path in named if os.path.lexists(path)],
            }
            made["running"] = running


def confirm(project: Project, session: str, tool: Tool, cwd: str) -> None:
    """After a call: what was missing and is there now is the session's."""
    state, calls = project.session_state(session, "made"), _calls(tool, cwd)
    found = [things.of(call) for call in calls]
    if not any(map(any, found)) and _key(tool) not in state.read().get("running", {}):
        return
    with state.edit() as made:
        if began := made.get("running", {}).pop(_key(tool), None):
            _claim_paths(made, began)
        gone = {name for each in found for name in each.removed}
        kept = [name for name in made.get("things", ()) if name not in gone]
        new = [n for n in _proven(tool, calls, found) if n not in gone or _acts(n, found)[-1]]
        made["things"] = [*kept, *new][-MAX_NAMED:]


class Made:
    """Answers for one call, of what the session made before it and what the call makes first."""

    def __init__(self, project: Project, session: str, command: str, calls: Sequence[Call]) -> None:
        self._state = project.session_state(session, "made") if session else None
        self._command, self._calls = command, calls

    def thing(self, name: str) -> bool:
        if any({"rename", "use", "tag"} & set(call.args[:2]) for call in self._calls):
            return False
        first = _acts(name, [things.of(call) for call in self._calls])[:1]
        if first == [True] and _stops_at_failure(self._command):
            return True
        known = self._state.read().get("things", ()) if self._state else ()
        short_id = re.search(r"^container .* [0-9a-f]{12,}$", name)
        return name in known or bool(short_id and any(each.startswith(name) for each in known))

    def path(self, pattern: str) -> bool:
        if any(call.program in _BRINGS_IN for call in self._calls):
            return False
        made = self._state.read() if self._state else {}
        paths = list(iglob(pattern)) if is_glob(pattern) else [pattern]
        return (
            bool(paths)
            and "**" not in pattern
            and all(_is_own(made, resolved(path)) or self._makes_first(path) for path in paths)
        )

    def _makes_first(self, path: str) -> bool:
        for call in () if os.path.lexists(path) else self._calls:
            if any(
                how == "deletes" and resolved(p.rstrip("/")) == path for p, how in changes(call)
            ):
                break
            names = [write.path for write in writes_of(call)]
            if _MAKES_FOLDERS.intersection((call.program, *call.args[:1])):
                names += map(call.path, call.args)
            if not call.remote and path in (resolved(name.rstrip("/")) for name in names):
                return True
        return False


def _calls(tool: Tool, cwd: str) -> Sequence[Call]:
    return trace(tool.command, cwd, tool.dialect).calls if tool.kind == "shell" else ()


def _key(tool: Tool) -> str:
    return tool.id or str(crc32(ascii((tool.command, tool.edits)).encode()))


def _outside(root: str, tool: Tool, calls: Sequence[Call]) -> Iterator[str]:
    names = [edit.path for edit in tool.edits]
    for call in (call for call in calls if not call.remote):
        words = [*call.args, *(name for _, name in call.redirects)]
        words = [word.rpartition("=")[2] for word in words if len(word) < 1000 and "\n" not in word]
        names += (call.path(word) for word in words if word and not word.startswith("-"))
    for name in dict.fromkeys(map(os.path.normpath, names)):
        if UNKNOWN not in name and not within(name, root) and not name.startswith("/dev/"):
            paths = map(resolved, iglob(name) if is_glob(name) else [name])
            yield from (p for p in paths if not within(p, root) and not temporary(p, root))


def _first_missing(path: str) -> str:
    while (above := os.path.dirname(path)) != path and not os.path.lexists(above):
        path = above
    return path


def _claim_paths(made: dict[str, Any], began: dict[str, Any]) -> None:
    paths = {path: claim for path, claim in made.get("paths", {}).items() if os.path.lexists(path)}
    new = [path for path in began["missing"] if os.path.lexists(path)]
    # What the session renames stays its own, so only the rest counts as a source.
    sources = [
        p for p in began["present"] if not any(within(p, own) for own in made.get("paths", ()))
    ]
    for path in new:
        if not any(within(path, own) for own in paths):
            paths[path] = {"since": began["start"], "sources": []}
    for path, claim in paths.items():
        if any(within(name, path) for name in (*new, *began["present"])):
            claim["sources"] = sorted({*claim["sources"], *sources})
    made["paths"] = dict(list(paths.items())[-MAX_NAMED:])
    made["calls"] = [*made.get("calls", ()), (began["start"], time.time())][-MAX_CALLS:]


def _is_own(made: dict[str, Any], path: str) -> bool:
    claims = [claim for own, claim in made.get("paths", {}).items() if within(path, own)]
    if not claims or not all(map(os.path.lexists, claims[0]["sources"])):
        return False
    calls = [(start, end) for start, end in made["calls"] if end >= claims[0]["since"]]
    try:
        files = list(islice(_files(path), MAX_FILES + 1))
        times = {os.lstat(file).st_mtime for file in files}
    except OSError:
        return False
    return len(files) <= MAX_FILES and all(any(a <= t <= b for a, b in calls) for t in times)


def _files(path: str) -> Iterator[str]:
    if os.path.isdir(path) and not os.path.islink(path):
        for name in os.listdir(path):
            yield from () if name in _INSTALLED else _files(os.path.join(path, name))
    elif os.path.lexists(path):
        yield path


def _stops_at_failure(command: str) -> bool:
    """Only `&&` joins its parts, so one that fails is the last to run."""
    return not re.search(r"[;|\n&!`(]", re.sub(r"&&\s*|\\\n|2>&1", "", command.strip()))


def _acts(name: str, found: Sequence[things.Things]) -> list[bool]:
    """In order: True for each call that makes it, False for each that removes it."""
    return [name in each.made for each in found if name in (*each.made, *each.removed)]


def _proven(tool: Tool, calls: Sequence[Call], found: Sequence[things.Things]) -> Iterator[str]:
    """A name that is taken makes the command fail, so its success is the evidence."""
    output = json.dumps(tool.output, default=str).replace("\\n", "\n").replace("\\r", "")
    if re.search(r"already (in use|exists)", output):
        return
    ids = re.findall(r'(?m)(?:^"?|: ")([0-9a-f]{64})(?:$|"[,}]|"$)', output)
    detached = [each for each in found if each.id_prefix]
    if len(ids) == len(detached) and not any(
        {"inspect", "--no-trunc"} & set(c.args) for c in calls
    ):
        for each, id in zip(detached, ids, strict=True):
            yield from (*each.made, each.id_prefix + id)
    waited = not tool.failed and not tool.input.get("run_in_background")
    if waited and _stops_at_failure(tool.command) and "/dev/null" not in tool.command:
        yield from (name for each in found for name in each.made)
