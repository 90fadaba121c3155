"""Our scripts in a hooks folder, and the hooks that they displace.

A displaced hook moves to `<folder>.kept/` under its own name, among links to its old
neighbours. So `basename $0`, `dirname $0` and relative links mean what they did.
"""

import os
import re
import shlex
import shutil
import sys
from contextlib import suppress

from gitsentry.base import disk
from gitsentry.base.shipped import shipped
from gitsentry.hosts.installed import GIT_HOOKS, shim_name, slot

_END = b"# end of the gitsentry hook\n"
_LEFTHOOK = b"call_lefthook"


def render(template: str, **values: str) -> bytes:
    values |= {
        "PYTHON": shlex.quote(sys.executable.replace(os.sep, "/")),
        "PROGRAM": shlex.quote(shipped("hooks", "resident.sh").replace(os.sep, "/")),
        "SENTRY": disk.read_text(shipped("hooks", "sentry.sh")).rstrip(),
        "CHECKED": " ".join(GIT_HOOKS),
    }
    text = disk.read_text(shipped("hooks", template))
    if sys.platform == "win32":  # where the pre-commit framework cannot find /bin/sh
        text = text.replace("#!/bin/sh", "#!/usr/bin/env sh")
    return os.fsencode(re.sub(r"@([A-Z]+)@", lambda found: values[found[1]], text))


def write_changed(path: str, content: bytes, mode: int = 0o644) -> None:
    if disk.read_bytes(path) != content or (mode & 0o100 and not os.access(path, os.X_OK)):
        disk.write_atomic(path, content, mode=mode, durable=False)


def place(folder: str, names: list[str], up: str) -> None:
    """Make `names` the hooks that have a shim. `up` leads from the folder to the git directory."""
    os.makedirs(folder, exist_ok=True)
    _withdraw(folder, keep={slot(folder, name): name for name in names})
    for name in names:
        path, kept = slot(folder, name), os.path.join(folder + ".kept", name)
        if os.path.lexists(path) and not shim_name(path):
            _set_aside(path, kept)
        elif not os.path.lexists(path) and _LEFTHOOK in disk.read_bytes(kept):
            os.unlink(kept)  # `lefthook uninstall` took our shim for its own
        # Otherwise lefthook would rename the shim over the user's own NAME.old.
        note = "\n# LEFTHOOK may overwrite it." if _LEFTHOOK in disk.read_bytes(kept) else ""
        write_changed(path, render("git-hook.sh", NAME=name, UP=up, NOTE=note), 0o755)
    _link_neighbours(folder, names)


def remove(folder: str) -> None:
    if os.path.isdir(folder):
        _withdraw(folder, keep={})
    kept = folder + ".kept"
    for name in os.listdir(kept) if os.path.isdir(kept) else ():
        path, home = os.path.join(kept, name), os.path.join(folder, name)
        if _mirrors(path, home):
            os.unlink(path)
        elif not os.path.lexists(home):
            os.renames(path, home)
    with suppress(OSError):
        os.rmdir(kept)


def _withdraw(folder: str, keep: dict[str, str]) -> None:
    """Swap each unwanted or renamed shim for the hook that it stood in front of."""
    for entry in sorted(os.listdir(folder)):
        path = os.path.join(folder, entry)
        if not (name := shim_name(path)):
            continue
        kept = os.path.join(folder + ".kept", name)
        _keep_additions(path, kept)
        if keep.get(path) == name:
            continue
        if os.path.lexists(kept):
            os.replace(kept, path)
        elif entry in (name, f"{name}.legacy", f"{name}.old"):
            os.unlink(path)
        else:  # another tool's wrapper may call it
            disk.write_atomic(path, b"#!/bin/sh\n", mode=0o755)


def _keep_additions(shim: str, kept: str) -> None:
    """Lines that were appended to a shim were meant for the user's hook."""
    ours, end, added = disk.read_bytes(shim).partition(_END)
    if added.strip():
        os.makedirs(os.path.dirname(kept), exist_ok=True)
        if not os.path.exists(kept):
            disk.write_atomic(kept, b"#!/bin/sh\n", mode=0o755)
        with open(kept, "ab") as file:
            file.write(added)
        disk.write_atomic(shim, ours + end, mode=0o755)


def _set_aside(path: str, kept: str) -> None:
    os.makedirs(os.path.dirname(kept), exist_ok=True)
    earlier = disk.read_bytes(kept)
    if earlier and earlier != disk.read_bytes(path) and _LEFTHOOK not in earlier:
        os.rename(kept, f"{kept}.replaced-{os.urandom(3).hex()}")
    os.replace(path, kept)


def _link_neighbours(folder: str, names: list[str]) -> None:
    kept = folder + ".kept"
    for entry in os.listdir(folder) if os.path.isdir(kept) else ():
        source, link = os.path.join(folder, entry), os.path.join(kept, entry)
        if entry in names or entry.endswith(".sample") or shim_name(source):
            continue
        with suppress(FileExistsError):
            try:
                os.symlink(_target(source), link)
            except OSError:
                if sys.platform != "win32":
                    raise
                if os.path.isfile(source):  # links need a privilege there
                    shutil.copy2(source, link)


def _target(source: str) -> str:
    if os.path.islink(source):
        return os.readlink(source)
    return os.path.join("..", *source.split(os.sep)[-2:])


def _mirrors(path: str, source: str) -> bool:
    if os.path.islink(path):
        return os.readlink(path) == _target(source)
    return os.path.isfile(source) and disk.read_bytes(path) == disk.read_bytes(source)
