"""The private bare repository that holds the `brain` branch and the save points."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Protocol

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.brain import refs
from gitsentry.git import damage
from gitsentry.git.process import Git

FORMAT = 2
BRAIN_REF = "refs/heads/brain"
HISTORY_TIPS = "tips.json"  # in a folder of `history/`: the commits that it holds whole
_CLOCK_SKEW_NS = 60 * 10**9  # of a file server
_OID = re.compile(rb"[0-9a-f]{40}\n")
_PACKED_REF = re.compile(
    rb"# pack-refs with:[ a-z-]*\n|[0-9a-f]{40} refs/[\w./-]+\n|\^[0-9a-f]{40}\n"
)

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


class Watch(Protocol):
    def untouched(self) -> bool:
        """Whether nothing has changed since `leave`."""

    def leave(self) -> None: ...


watches: dict[str, Watch] = {}  # by store; a resident process sets them


class Store:
    def __init__(self, home: str) -> None:
        self.home = home
        self.path = os.path.join(home, "store.git")
        self.objects = os.path.join(self.path, "objects")
        # While this file exists, objects or refs that save points need may be gone.
        self.check_due = os.path.join(self.path, "check-due")
        self._format = os.path.join(self.path, "sentry-format")
        self._seal = os.path.join(self.path, "sealed")
        self._packed_refs = os.path.join(self.path, "packed-refs")
        self._deleted = os.path.join(self.path, "deleted")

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
        found = disk.read_bytes(self._format).strip()
        if found.isdigit() and int(found) > FORMAT:
            raise SentryError(f"{self.home} was written by a newer gitsentry", "Upgrade gitsentry.")

    @contextmanager
    def lock(self, timeout: float = 120) -> Iterator[None]:
        """Held by whoever writes objects or refs. Take it before the journal's, never after.

        Each holder seals the store as it leaves. The next one reads every file that changed
        after the seal and takes the damaged ones out of use, so nothing new rests on them.
        """
        self.ensure()
        with disk.locked(os.path.join(self.home, "store.lock"), timeout):
            if disk.read_bytes(self._format) != (current := f"{FORMAT}\n".encode()):
                disk.write_atomic(self._format, current)  # an older release must not write here
            watch = watches.get(self.path)
            if not (watch and watch.untouched()) and (changed := self.disturbed()):
                try:
                    self.sweep(changed)
                except SentryError:  # a file that shows no change may be damaged too
                    self.sweep(self.files())
            try:
                yield
            finally:
                with suppress(OSError):  # on a full disk, the next holder just reads more
                    self._write_seal()
                if watch:
                    watch.leave()

    def settle(self) -> bool:
        """For readers: sweep, if anything changed. Whoever holds the lock has seen to it."""
        if self.exists and self.disturbed():
            with suppress(disk.Busy), self.lock(timeout=0):
                return True
        return False

    def disturbed(self) -> list[str]:
        """The files and folders that changed while nobody held the lock."""
        sealed = disk.stamp(self._seal)
        if not sealed or (sealed[1] and not os.path.exists(self._packed_refs)):
            return self.files()
        if sealed[3] > time.time_ns() + _CLOCK_SKEW_NS:  # a change would seem older than the seal
            return self.files()
        found = self.files(sealed[3])
        for folder in self.histories():
            packs = damage.changed_since(os.path.join(folder, "pack"), sealed[3])
            found += filter(_is_unshared, packs)  # git touches those that the project has too
        # File times are coarse: what has the seal's own time is most likely the last holder's.
        later = any(disk.stamp(path)[3:] != [sealed[3]] for path in found)
        return found if later or self.damaged(found) else []

    def histories(self) -> list[str]:
        """The object folders that hold the user's commits and staged content."""
        top = os.path.join(self.home, "history")
        return [e.path for e in os.scandir(top) if e.is_dir()] if os.path.isdir(top) else []

    def files(self, since: int = 0) -> list[str]:
        """Those of objects and refs, with their folders."""
        found = [*damage.changed_since(self.objects, since)]
        found += damage.changed_since(os.path.join(self.path, "refs"), since)
        for path in (self.objects, self._packed_refs):
            if (stamp := disk.stamp(path)) and stamp[3] >= since:
                found.append(path)
        return found

    def damaged(self, paths: list[str]) -> list[str]:
        loose = os.path.join(self.path, "refs", "")
        found = damage.damaged(path for path in paths if path.startswith(self.objects))
        for folder in self.histories():
            inside = (path for path in paths if path.startswith(os.path.join(folder, "")))
            found += damage.damaged(inside, _algorithm(folder))
        for path in paths:
            if path == self._packed_refs:
                lines = disk.read_bytes(path).splitlines(keepends=True)
                names = [line[41:] for line in lines if line[:1] not in b"#^"]
                is_sound = all(map(_PACKED_REF.fullmatch, lines)) and names == sorted(names)
                found += [] if is_sound else [path]
            elif path.startswith(loose) and os.path.isfile(path) and not path.endswith(".lock"):
                found += [] if _OID.fullmatch(disk.read_bytes(path)) else [path]
        return found

    def sweep(self, paths: list[str]) -> None:
        """Take the damaged ones of these files out of use. Call it under `lock`."""
        disk.write_atomic(self.check_due, b"", durable=False)
        for folder in (os.path.join(self.objects, "pack"), os.path.join(self.path, "refs")):
            os.makedirs(folder, 0o700, exist_ok=True)
        found = self.damaged(paths)
        for path in found:
            if path == self._packed_refs:
                lines = disk.read_bytes(path).splitlines(keepends=True)
                whole = [x for x in lines if _PACKED_REF.fullmatch(x) and x[:1] not in b"#^"]
                disk.write_atomic(path, b"".join(sorted(whole, key=lambda line: line[41:])))
            elif path.startswith(os.path.join(self.path, "refs")):
                disk.remove(path)
        for folder in (self.objects, *self.histories()):
            if inside := [path for path in found if path.startswith(os.path.join(folder, ""))]:
                disk.remove(os.path.join(folder, HISTORY_TIPS))
                damage.salvage(folder, inside, _algorithm(folder))
        self._find_lost_refs()

    def _find_lost_refs(self) -> None:
        """Before anything is pruned, since a save point without a ref would be."""
        known = refs.listed(self.git)
        lost = refs.lost(self.git, known, self.deleted())
        for ref, oid in lost.items():
            self.write_ref(ref, oid)
        if misnamed := [r for r, oid in known.items() if oid in lost.values() and r not in lost]:
            refs.delete(self.git, misnamed)

    def note_deleted(self, ids: Iterable[str]) -> None:
        """Until `collect`, this tells a save point that was deleted from one that lost its ref."""
        if lines := "".join(f"{id}\n" for id in ids).encode():
            disk.write_atomic(self._deleted, disk.read_bytes(self._deleted) + lines)

    def deleted(self) -> set[str]:
        return set(disk.read_bytes(self._deleted).decode(errors="replace").split())

    def _write_seal(self) -> None:
        """Its time is the file system's own, and its size says whether refs are packed."""
        with open(os.open(self._seal, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as seal:
            seal.truncate(os.path.exists(self._packed_refs))
        os.utime(self._seal)

    def brain_tip(self) -> str | None:
        if loose := disk.read_bytes(os.path.join(self.path, BRAIN_REF)).strip():
            return loose.decode(errors="replace")
        if not os.path.exists(self._packed_refs):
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
        deleted = disk.stamp(self._deleted)
        # -A only loosens what is unreachable, so writers can go on during the slow part.
        with self._repacking("-A"):
            self.git.run("prune", "--expire=now")
            for folder in (self.objects, *self.histories()):
                disk.remove_tree(os.path.join(folder, damage.SET_ASIDE))
            if disk.stamp(self._deleted) == deleted:
                disk.remove(self._deleted)

    @contextmanager
    def _repacking(self, how: str) -> Iterator[None]:
        """Repack beside the writers, then hold the lock for the refs and the caller."""
        self.ensure()
        with disk.locked(os.path.join(self.home, "repack.lock"), timeout=3600):
            self.settle()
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
                "sealed": "",
            }.items():
                disk.write_atomic(os.path.join(draft, name), content.encode())
            os.rename(draft, self.path)
            disk.sync_folder(self.home)


def _algorithm(objects: str) -> str:
    return "sha256" if objects.endswith("-sha256") else "sha1"


def _is_unshared(path: str) -> bool:
    with suppress(FileNotFoundError):
        return os.lstat(path).st_nlink == 1
    return False
