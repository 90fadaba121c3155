"""The private bare repository that holds the `brain` branch and the save points."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property

from gitsentry import disk
from gitsentry.errors import SentryError
from gitsentry.git.process import Git

FORMAT = 1
BRAIN_REF = "refs/heads/brain"

_CONFIG = """\
[core]
\trepositoryformatversion = 0
\tbare = true
\tfsync = objects,reference
\tlogAllRefUpdates = false
\tautocrlf = false
\tcompression = 1
\thooksPath = no-hooks
[gc]
\tauto = 0
[maintenance]
\tauto = false
[user]
\tname = gitsentry
\temail = gitsentry@localhost
"""
# These outrank the project's .gitattributes, so files are stored byte for byte.
_ATTRIBUTES = "* -text !eol !filter !ident !working-tree-encoding !diff\n"
# The user's own git settings (signing, filters, hooks, templates) do not apply to the store.
SEALED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": "0",
    "GIT_CONFIG_PARAMETERS": "",
}


class Store:
    def __init__(self, home: str) -> None:
        self.home = home
        self.path = os.path.join(home, "store.git")

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.path)

    @cached_property
    def git(self) -> Git:
        """Stock git on the store, which is created on first use."""
        self.ensure()
        return Git(self.path, {"GIT_DIR": self.path, **SEALED})

    def ensure(self) -> None:
        if not self.exists:
            self._create()
        found = disk.read_bytes(os.path.join(self.path, "sentry-format")).strip()
        if found.isdigit() and int(found) > FORMAT:
            raise SentryError(f"{self.home} was written by a newer gitsentry", "Upgrade gitsentry.")

    def lock(self, timeout: float = 120) -> AbstractContextManager[None]:
        """Held by whoever writes objects or refs. Take it before the journal's, never after."""
        self.ensure()
        return disk.locked(os.path.join(self.home, "store.lock"), timeout)

    def brain_tip(self) -> str | None:
        if loose := disk.read_bytes(os.path.join(self.path, BRAIN_REF)).strip():
            return loose.decode(errors="replace")
        if not os.path.exists(os.path.join(self.path, "packed-refs")):
            return None
        return self.git.text("rev-parse", "-q", "--verify", BRAIN_REF, ok=(0, 1)) or None

    def clear_stale_lock(self, name: str) -> None:
        """Under `lock`, a lock file of git's can only come from a writer that was killed."""
        disk.remove(os.path.join(self.path, name + ".lock"))

    def size(self) -> int:
        """Bytes of objects."""
        counts = dict(row.split(": ") for row in self.git.text("count-objects", "-v").splitlines())
        return (int(counts["size"]) + int(counts["size-pack"])) * 1024

    def pack(self) -> None:
        """Pack what is loose, at a cost that follows what is new."""
        with self._repacking("--geometric=2"):
            pass

    def collect(self) -> None:
        """Pack everything, and delete every object that no ref needs."""
        # -A only loosens what is unreachable, so writers can go on during the slow part.
        with self._repacking("-A"):
            self.git.run("prune", "--expire=now")

    @contextmanager
    def _repacking(self, how: str) -> Iterator[None]:
        """Repack beside the writers, then hold the lock for the refs and the caller."""
        self.ensure()
        with disk.locked(os.path.join(self.home, "repack.lock"), timeout=3600):
            self.git.run("-c", "pack.threads=1", "repack", how, "-dnq", "--no-write-bitmap-index")
            with self.lock():
                self.clear_stale_lock("packed-refs")
                disk.remove(os.path.join(self.path, "packed-refs.new"))
                self.git.run("pack-refs", "--all")
                # Hooks read the tip from its loose file, without starting git.
                if tip := self.brain_tip():
                    self.write_ref(BRAIN_REF, tip)
                yield

    def write_ref(self, ref: str, oid: str) -> None:
        """Call it under `lock`."""
        path = os.path.join(self.path, ref)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        # Drafted outside refs/, where git would take what a crash left behind for a ref.
        disk.write_atomic(path, f"{oid}\n".encode(), draft=os.path.join(self.path, "new-ref"))

    def _create(self) -> None:
        os.makedirs(self.home, 0o700, exist_ok=True)
        with disk.locked(os.path.join(self.home, "create.lock")):
            if self.exists:
                return
            draft = self.path + ".new"
            for folder in ("objects/pack", "objects/info", "refs/heads", "info"):
                os.makedirs(os.path.join(draft, folder), 0o700, exist_ok=True)
            for name, content in {
                "HEAD": f"ref: {BRAIN_REF}\n",
                "config": _CONFIG,
                "info/attributes": _ATTRIBUTES,
                "sentry-format": f"{FORMAT}\n",
            }.items():
                disk.write_atomic(os.path.join(draft, name), content.encode())
            os.rename(draft, self.path)
            disk.sync_folder(self.home)
