"""What a path means on this system: Windows' several spellings, and names that ignore case."""

import os
import re
import sys
import unicodedata
from contextlib import suppress

WINDOWS = sys.platform == "win32"
MACOS = sys.platform == "darwin"
_DRIVE = r"(?i)(?:/cygdrive)?/([a-z])(?::|%3a)?(?=/|$)|/([a-z]):(?=\\)"
_LONGEST_PLAIN = 247  # Windows' limit for a folder, unless the machine has long paths turned on


def native(path: str) -> str:
    """On Windows, what Git Bash means by `/c/x` and `/tmp/x`, and an editor by `/c:/x`."""
    if not WINDOWS:
        return path
    if drive := re.match(_DRIVE, path):
        return f"{(drive[1] or drive[2]).upper()}:{path[drive.end() :] or '/'}"
    if path == "/tmp" or path.startswith("/tmp/"):
        return os.environ.get("TEMP", "/tmp") + path.removeprefix("/tmp")
    return path


def real(path: str, *, follow: bool = True) -> str:
    """`realpath`, with each name spelled as git lists it. `follow` is for the last name.

    A Mac opens `SRC/App.py` for `src/app.py`, and its `realpath` leaves the case as typed.
    """
    folder, name = os.path.split(path)
    if follow or name in ("", ".", ".."):
        found = os.path.realpath(path)
    else:
        found = os.path.join(os.path.realpath(folder), name)
    if WINDOWS:
        return _as_stored(*os.path.split(found))
    if MACOS:
        names, found = found.split("/"), "/"
        for name in filter(None, names):
            found = _as_stored(found, name)
    return composed(found)


def composed(name: str) -> str:
    """On a Mac, git lists `é` as one character, however it is stored. Both forms open the file."""
    return unicodedata.normalize("NFC", name) if MACOS else name


def under(root: str, path: str) -> str:
    """A path of git's in a form that the system opens, however long it is."""
    full = os.path.join(root, path)
    return extended(full) if len(full) > _LONGEST_PLAIN else full


def extended(path: str) -> str:
    """The form to which Windows applies no limit of length."""
    if not WINDOWS or path.startswith("\\\\?\\"):
        return path
    full = os.path.abspath(path)
    return "\\\\?\\" + (f"UNC{full[1:]}" if full.startswith("\\\\") else full)


def _as_stored(folder: str, name: str) -> str:
    if name and os.path.lexists(os.path.join(folder, name)):
        with suppress(OSError):
            if name not in (names := os.listdir(folder)):
                wanted = composed(name).casefold()
                name = next((n for n in names if composed(n).casefold() == wanted), name)
    return os.path.join(folder, name)
