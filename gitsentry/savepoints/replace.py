"""Replacing and removing the user's files, each only while it is still the version that was saved.

New content is drafted beside the store and renamed into place, so a file is never half written,
and the check of a file comes right before its rename, however many files there are.
"""

import errno
import hashlib
import os
import shutil
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress

from gitsentry.base import disk
from gitsentry.base.paths import under
from gitsentry.git.loose import object_id
from gitsentry.savepoints import databases, trees
from gitsentry.savepoints.points import worktree_key
from gitsentry.savepoints.workspace import Workspace

CHANGED = "it changed meanwhile"


def replace_files(
    space: Workspace,
    root: str,
    changes: trees.Changes,
    saved: Mapping[str, str],
    modes: Mapping[str, int],
) -> list[str]:
    """Returns the paths that were left alone because they no longer are as `saved` has them."""
    drafts = space.project.path("worktrees", worktree_key(space.project), "drafts")
    write = {path: entry for path, entry in changes.items() if entry}
    changed: list[str] = []
    disk.remove_tree(drafts)
    try:
        if write:
            trees.check_out(space.git(), write, drafts)
        for path in write.keys() & modes.keys():
            os.chmod(under(drafts, path), modes[path])
        for together in _in_order(changes):
            if len(together) > 1 and not all(
                _holds(under(root, path), saved.get(path)) for path in together
            ):
                changed += together
                continue
            for path in together:
                if path in write:
                    done = _put(under(drafts, path), root, path, saved.get(path))
                else:
                    done = _remove(root, path, saved.get(path))
                changed += [] if done else [path]
    finally:
        disk.remove_tree(drafts)
    _remove_empty_folders(root, changes.keys() - write.keys())
    for path in modes.keys() - write.keys():
        if _is_reached_directly(root, path) and _holds(under(root, path), saved.get(path)):
            with suppress(FileNotFoundError):
                os.chmod(under(root, path), modes[path])
        else:
            changed.append(path)
    return changed


def _in_order(changes: trees.Changes) -> Iterable[list[str]]:
    """Removals first, as they may make room. A database comes together with its journals."""
    groups: dict[str, list[str]] = {}
    for path in sorted(changes, key=lambda path: bool(changes[path])):
        database = databases.owner(path)
        groups.setdefault(database if changes.get(database) else path, []).append(path)
    return groups.values()


def _remove(root: str, path: str, saved: str | None) -> bool:
    full = under(root, path)
    if not (_is_reached_directly(root, path) and _holds(full, saved)):
        return False
    disk.remove(full)
    return True


def _put(draft: str, root: str, path: str, saved: str | None) -> bool:
    full = under(root, path)
    if not _is_reached_directly(root, path):
        return False
    os.makedirs(os.path.dirname(full), exist_ok=True)
    if os.path.isdir(full) and not os.path.islink(full):
        for folder, _, _ in os.walk(full, topdown=False):
            with suppress(OSError):  # not empty
                os.rmdir(folder)
    try:
        return _rename(draft, full, saved)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
    near = os.path.join(os.path.dirname(full), f".sentry-{os.urandom(4).hex()}.tmp")
    try:
        return _rename(shutil.copy(draft, near, follow_symlinks=False), full, saved)
    finally:
        disk.remove(near)


def _rename(draft: str, full: str, saved: str | None) -> bool:
    if unchanged := _holds(full, saved):
        disk.remove(full)  # a rename over a file makes ext4 flush it, which is several times slower
        disk.replace(draft, full)
        database = databases.owner(full) or full
        if os.path.exists(database + databases.SHARED_MEMORY) and databases.is_database(database):
            disk.remove(database + databases.SHARED_MEMORY)
    return unchanged


def _holds(full: str, saved: str | None) -> bool:
    """Whether nothing would be lost with this file: it is absent, or has the saved content."""
    if not (before := disk.stamp(full)):
        return True
    if os.path.islink(full):
        found = object_id("blob", os.fsencode(os.readlink(full)))
    elif saved and os.path.isfile(full):
        digest = hashlib.sha1(b"blob %d\0" % before[1], usedforsecurity=False)
        with suppress(FileNotFoundError), open(full, "rb", buffering=0) as file:
            while chunk := file.read(1 << 16):
                digest.update(chunk)
        found = digest.hexdigest()
    else:
        return False
    return bool(saved and saved.endswith(found)) and disk.stamp(full) == before


def _is_reached_directly(root: str, path: str) -> bool:
    """Whether all that exists above `path` is real folders: nothing is written through a link."""
    while path := path.rpartition("/")[0]:
        with suppress(FileNotFoundError, NotADirectoryError):
            if not stat.S_ISDIR(os.lstat(under(root, path)).st_mode):
                return False
    return True


def _remove_empty_folders(root: str, removed: Iterable[str]) -> None:
    here = os.getcwd() if os.path.isdir(os.curdir) and os.stat(os.curdir).st_nlink else ""
    for folder in sorted({os.path.dirname(path) for path in removed}, reverse=True):
        with suppress(OSError):  # not empty
            while folder and (full := os.path.normpath(under(root, folder))) != here:
                os.rmdir(full)
                folder = os.path.dirname(folder)
