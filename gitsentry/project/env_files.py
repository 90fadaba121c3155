"""The secrets in a project's untracked env files. Only paths and names are kept on disk."""

import os
import time
from contextlib import suppress
from functools import lru_cache
from typing import Any

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.base.state import State, file_name
from gitsentry.detect import dotenv
from gitsentry.detect.source import Known
from gitsentry.git.process import nul_split
from gitsentry.git.repo import Repo

FRESH_SECONDS = 30  # a new file below the top folder may go unnoticed for this long
MOST_FILES, MOST_VALUES, LARGEST = 100, 1000, 1 << 20
_TEMPLATES = (".example", ".sample", ".template", ".dist")
_NAMES = (":(icase)*env*", ":(icase)*.dev.vars")


def is_env_file(path: str) -> bool:
    name = os.path.basename(path).lower()
    named = name.startswith((".env.", ".env-", ".env_")) or name.endswith((".env", ".envrc"))
    return (named or name in (".dev.vars", ".flaskenv")) and not name.endswith(_TEMPLATES)


class EnvFiles:
    def __init__(self, repo: Repo, home: str) -> None:
        self._repo, self._home = repo, home
        name = file_name(os.path.basename(repo.git_dir).lstrip("."))  # each worktree has its own
        self._state = State(os.path.join(home, "state", f"env-files-{name}.json"))
        self._listing: dict[str, Any] = {}

    def known(self, *, look_again: bool = False) -> tuple[Known, ...]:
        """`look_again` asks git for the files, however recently that was done."""
        listing = self._listing or self._state.read()
        top = self._top()
        recent = 0 <= time.time() - listing.get("time", 0) < FRESH_SECONDS
        stale = look_again or not recent or listing.get("top") != top
        paths = self._untracked() if stale else list(listing["files"])
        files = {path: self._stamp(path) for path in paths}
        found = dict.fromkeys(k for path in paths for k in _read(self._at(path), *files[path]))
        if stale or files != listing["files"]:
            same = files == listing.get("files")
            common = listing["common"] if same else self._committed(list(found))
            listing = {"time": time.time(), "top": top, "files": files, "common": common}
            if os.path.isdir(self._home):
                with suppress(OSError):  # a sandbox may forbid it, which only costs time
                    self._state.write(listing)
        self._listing = listing
        folder = os.path.basename(self._repo.root)
        secret = (k for k in found if k.name not in listing["common"] or not dotenv.is_doubtful(k))
        return tuple(k for k in secret if k.value != folder)[:MOST_VALUES]

    def _at(self, path: str) -> str:
        return os.path.join(self._repo.root, path)

    def _stamp(self, path: str) -> list[int]:
        """Of the file that a link leads to. Some tools serve an env file through a pipe."""
        with suppress(OSError):
            if os.path.isfile(self._at(path)):
                return disk.stamp_of(os.stat(self._at(path)))
        return []

    def _top(self) -> list[object]:
        return [_env_files_in(self._repo.root), disk.stamp(self._at(".gitignore"))]

    def _untracked(self) -> list[str]:
        """Ignored, or not yet. Inside an ignored folder, only its top is looked at."""
        listed = []
        with suppress(SentryError, OSError):
            options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
            listed = nul_split(self._repo.run("ls-files", *options))
            loose = self._repo.run("ls-files", "-z", "--others", "--exclude-standard", *_NAMES)
            listed += filter(is_env_file, nul_split(loose))
        paths = [path for path in listed if is_env_file(path)]
        folders = [path for path in listed if path.endswith("/") and "__pycache__" not in path]
        inside = [path + name for path in folders for name in _env_files_in(self._at(path))]
        paths += self._repo.ignored(inside)
        return sorted(set(paths), key=lambda path: (path.count("/"), path))[:MOST_FILES]

    def _committed(self, found: list[Known]) -> list[str]:
        """The names of plain words that tracked files hold too, such as the product's name."""
        doubtful = [known for known in found if dotenv.is_doubtful(known)]
        if not doubtful:
            return []
        patterns = "".join(f"{known.value}\n" for known in doubtful).encode()
        options = ("--cached", "-IhoF", "--no-line-number", "--no-column", "--no-color", "-f", "-")
        seen = set(self._repo.text("grep", *options, input=patterns, ok=range(256)).splitlines())
        return [known.name for known in doubtful if known.value in seen]


def _env_files_in(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if "." in name and is_env_file(name))
    except OSError:
        return []


@lru_cache(2 * MOST_FILES)
def _read(path: str, *stamp: int) -> tuple[Known, ...]:
    with suppress(OSError):
        if stamp:
            with open(path, "rb") as file:
                data = file.read(LARGEST)
            wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))  # PowerShell writes these
            text = data.decode("utf-16", "replace") if wide else data.decode("utf-8-sig", "replace")
            return tuple(dotenv.secrets_of(text.replace("\r\n", "\n").replace("\r", "\n")))
    return ()
