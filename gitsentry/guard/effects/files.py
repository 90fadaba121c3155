"""Programs that delete or overwrite files."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from gitsentry.guard.effects.effect import ROUTINE, Effect, Site, removes_worktree
from gitsentry.guard.effects.places import covers, losing, resolved, within
from gitsentry.shell.call import UNKNOWN, Args, Call
from gitsentry.shell.changes import DELETERS, changes
from gitsentry.shell.output import finds_no_content
from gitsentry.shell.writes import copy_operands

MAX_MERGED = 1000
_EDITORS = ("sed", "gsed", "perl", "ruby")
_SPARING = "-n --no-clobber --dry-run --ignore-existing"
PROGRAMS = (*DELETERS, *"find gfind mv cp rsync chmod chown chgrp tar zip".split())


def effects(call: Call, site: Site) -> Iterator[Effect]:
    recursive = call.program in ("find", "rsync", "rimraf") or Args(call.args).has(
        "-r -R --recursive"
    )
    if call.throwaway:
        return
    for path, change in changes(call):
        here = not call.remote and not path.startswith(UNKNOWN)
        if change == "deletes" and here and not finds_no_content(call):
            doomed = [root for root in site.worktrees if covers(resolved(path), root)]
            yield from (removes_worktree(root)._replace(possible="**" in path) for root in doomed)
            if resolved(path) in doomed and resolved(path) != site.root:
                continue
        if found := losing(path, change, site, remote=call.remote):
            known = UNKNOWN not in path and not path.endswith("**/*")
            if call.program in _EDITORS and known and found.paths and not found.hits:
                found = found._replace(hits="files")
            elif found.hits and finds_no_content(call):
                found = found._replace(
                    score=ROUTINE, reason="deletes links or empty folders", hits=""
                )
            many = found.score == 4 and (recursive or change == "empties" or "*" in path)
            yield found._replace(score=6) if many else found
    for source, path in () if call.remote else _merged(call):
        if (found := losing(path, "overwrites", site)) and found.action == "save":
            yield found._replace(hits="copies", source=source) if os.path.isdir(path) else found
    if call.program in ("chmod", "chown", "chgrp"):
        yield from _permissions(call, site)


def moved_then_deleted(calls: Sequence[Call], site: Site) -> Iterator[Effect]:
    """What is moved into the way of a later deletion is lost from where it is now."""
    moves: list[tuple[str, str]] = []
    for call in (call for call in calls if not call.remote):
        for path in (
            (path for path, change in changes(call) if change == "deletes") if moves else ()
        ):
            lost = (source for source, landing in moves if covers(resolved(path), landing))
            yield from filter(None, (losing(source, "deletes", site) for source in lost))
        if call.program == "mv" and UNKNOWN not in "".join(call.args) and len(moves) < MAX_MERGED:
            sources, target = copy_operands(call)
            moves += ((call.path(source), resolved(call.path(target))) for source in sources)


def _merged(call: Call) -> Iterator[tuple[str, str]]:
    """Each source of a copy, with what exists already where it would land."""
    if call.program not in ("cp", "rsync", "mv") or Args(call.args).has(_SPARING):
        return
    from glob import iglob

    sources, target = copy_operands(call)
    for source in sources:
        contents = source.endswith("/.") or (call.program == "rsync" and source.endswith("/"))
        contents |= Args(call.args).has("-T --no-target-directory")
        for found in islice(iglob(call.path(source)), MAX_MERGED):
            landing = call.path(target)
            if not contents and os.path.isdir(landing):
                landing = os.path.join(landing, os.path.basename(found.rstrip("/")))
            if os.path.lexists(landing):
                yield found, landing
    if call.program == "rsync" and os.path.isfile(call.path(target)):
        yield "", call.path(target)


def _permissions(call: Call, site: Site) -> Iterator[Effect]:
    given = Args(call.args)
    locks_out = bool({"000", "0000", "0", "a-rwx", "ugo-rwx"} & set(call.args))
    for name in given.operands[1:] if given.has("-R --recursive") or locks_out else ():
        path = call.path(name) if call.remote else resolved(call.path(name))
        if not call.remote and within(path, site.root):
            if locks_out or (path == site.root and {"777", "0777"} & set(call.args)):
                yield Effect(6, f"replaces the permissions of everything in {name}")
        elif UNKNOWN not in name and (
            re.fullmatch(
                r"/(?!tmp)\w*/?\*?|/(etc|usr|var|home|boot)/(lib|bin|passwd|shadow)/?", name
            )
            or within(site.root, path)
            or path.removesuffix("/.ssh") == resolved(os.path.expanduser("~"))
        ):
            yield Effect(9, f"replaces the owners or permissions of everything in {name}")
