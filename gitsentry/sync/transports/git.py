"""One ref of a git remote, outside its branches and tags, reached through a private mirror."""

import os
import random
import re
import shutil
import time
from collections.abc import Collection, Iterator, Sequence
from glob import glob
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.git.process import Git, GitError, nul_split
from gitsentry.sync.transports.contract import NAME, Raced, Stat, Unreachable, without_credentials

REF = "refs/sentry/sync"
ATTEMPTS = 8
PART = 45 << 20  # GitHub warns of a file over 50 MB, and refuses one over 100 MB
_TOO_LARGE = re.compile(r"exceed|too (large|big)|larger than|HTTP 413|quota", re.IGNORECASE)
_SETTINGS = """\
[core]
\thooksPath = no-hooks
\tcompression = 0
\tlogAllRefUpdates = false
\tfsync = objects,reference
[gc]
\tauto = 0
[maintenance]
\tauto = false
[pack]
\twindow = 0
[push]
\tgpgSign = false
\tfollowTags = false
[http]
\tlowSpeedLimit = 1
\tlowSpeedTime = 120
"""
_NOBODY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "gitsentry"), ("EMAIL", "gitsentry@localhost"))
}


class _Entry(NamedTuple):
    name: str
    kind: str
    oid: str
    size: int


class GitRemote:
    """`access` is the project's own git settings for reaching remotes. One user at a time."""

    def __init__(
        self,
        url: str,
        mirror: str,
        access: Collection[tuple[str, str]] = (),
        object_format: str = "sha1",
    ) -> None:
        self._url = url
        self._mirror = mirror
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        env = {"GIT_DIR": mirror, "GIT_CONFIG_COUNT": str(first + len(access)), **_NOBODY}
        for number, (key, value) in enumerate(access, first):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        self._git = Git(os.path.dirname(mirror), env)
        self._tip = ""
        self._files: dict[str, Stat] = {}
        self._parts: dict[str, Sequence[str]] = {}  # a large object is a tree: its id -> its blobs
        if not os.path.isdir(mirror):
            self._create(object_format)
        for lock in glob("**/*.lock", root_dir=mirror, recursive=True):  # left by a killed git
            disk.remove(os.path.join(mirror, lock))

    def list(self) -> dict[str, Stat]:
        known = self._mirrored()
        try:
            self._git.run(
                *("fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"),
                *("--", self._url, f"+{REF}:{REF}"),
            )
        except GitError as error:
            if "couldn't find remote ref" not in error.stderr:
                raise self._unreachable(error) from None
            self._git.run("update-ref", "-d", REF)
        self._tip, self._files = self._mirrored(), {}
        if self._tip:
            for name, kind, oid, size in self._entries(self._tip):
                if kind == "blob" and NAME.fullmatch(name):
                    self._files[name] = Stat(size, oid)
                elif kind == "tree" and NAME.fullmatch(name):
                    parts = [entry for entry in self._entries(oid) if entry.kind == "blob"]
                    self._parts[oid] = [part.oid for part in parts]
                    self._files[name] = Stat(sum(part.size for part in parts), oid)
            if known not in ("", self._tip) and not self._git.run(
                "merge-base", known, self._tip, ok=(0, 1)
            ):
                self._collect()  # history was purged, so our copy of it goes too
        return dict(self._files)

    def download(self, name: str, path: str) -> None:
        if name not in self._files:
            raise Raced(name)
        oid = self._files[name].stamp
        with open(path, "wb") as out:
            for blob in self._parts.get(oid, [oid]):
                running = self._git.start("cat-file", "blob", blob)
                assert running.process.stdout
                shutil.copyfileobj(running.process.stdout, out)
                running.finish()

    def upload(self, name: str, path: str) -> None:
        self._change({name: path}, (), purge=False)

    def delete(self, names: Collection[str], *, purge: bool) -> None:
        self._change({}, names, purge=purge)
        self._collect()

    def _change(self, added: dict[str, str], removed: Collection[str], *, purge: bool) -> None:
        for attempt in range(1, ATTEMPTS + 1):
            files = {name: stat for name, stat in self._files.items() if name not in removed}
            for name, path in added.items():
                if name in files:
                    raise Raced(name)
                files[name] = Stat(os.path.getsize(path), self._store(path))
            tree = self._tree({name: stat.stamp for name, stat in files.items()})
            # Without a parent git sends every object again, so history is cut only to purge.
            parent = ("-p", self._tip) if self._tip and not purge else ()
            commit = self._git.text("commit-tree", "--no-gpg-sign", *parent, "-m", "Sync", tree)
            try:
                self._git.run(
                    *("push", "-q", "--no-verify", "--recurse-submodules=no"),
                    *(f"--force-with-lease={REF}:{self._tip}", "--", self._url, f"{commit}:{REF}"),
                )
            except GitError as error:
                before = self._tip
                time.sleep(random.uniform(0, 0.1 * attempt))
                self.list()
                busy = "cannot lock ref" in error.stderr and attempt < ATTEMPTS
                if self._tip == before and not busy:
                    raise self._unreachable(error) from None
            else:
                self._git.run("update-ref", REF, commit)
                self._tip, self._files = commit, files
                return
        raise Raced(REF)

    def _store(self, path: str) -> str:
        if os.path.getsize(path) <= PART:
            return self._git.text("hash-object", "-w", "--no-filters", "--", path)
        blobs = []
        with open(path, "rb") as source:
            while part := source.read(PART):
                blobs.append(self._git.text("hash-object", "-w", "--stdin", input=part))
        tree = self._tree({f"{number:06}": blob for number, blob in enumerate(blobs)})
        self._parts[tree] = blobs
        return tree

    def _tree(self, entries: dict[str, str]) -> str:
        listing = "".join(
            f"{'040000 tree' if oid in self._parts else '100644 blob'} {oid}\t{name}\n"
            for name, oid in entries.items()
        )
        return self._git.text("mktree", input=listing.encode())

    def _entries(self, tree: str) -> Iterator[_Entry]:
        for line in nul_split(self._git.run("ls-tree", "-lz", tree)):
            details, _, name = line.partition("\t")
            _, kind, oid, size = details.split()
            yield _Entry(name, kind, oid, int(size) if kind == "blob" else 0)

    def _mirrored(self) -> str:
        return self._git.text("rev-parse", "-q", "--verify", REF, ok=(0, 1))

    def _collect(self) -> None:
        self._git.run("repack", "-adnq", "--no-write-bitmap-index")
        self._git.run("prune", "--expire=now")

    def _create(self, object_format: str) -> None:
        draft = self._mirror + ".new"
        disk.remove_tree(draft)
        try:
            refs = self._git.using(GIT_DIR=os.devnull).text("ls-remote", "--", self._url)
        except GitError as error:
            raise self._unreachable(error) from None
        if refs:
            object_format = "sha256" if len(refs.split()[0]) == 64 else "sha1"
        self._git.using(GIT_DIR=draft).run(
            "init", "-q", "--bare", "--template=", f"--object-format={object_format}"
        )
        with open(os.path.join(draft, "config"), "a", encoding="utf-8") as config:
            config.write(_SETTINGS)
        os.rename(draft, self._mirror)

    def _unreachable(self, error: GitError) -> Unreachable:
        lines = error.stderr.replace("fatal: ", "").splitlines()
        hint = f"Check the URL, and that git may push {REF} there without asking for a password."
        if about_size := [x for x in lines if _TOO_LARGE.search(x) and "rate limit" not in x]:
            lines = about_size
            hint = "The host takes no push of this size. Ignore big files, or use another remote."
        elif "[remote rejected]" in error.stderr:
            hint = f"You were let in, but a rule of the host refused the push to {REF}."
        said = " ".join(line.strip() for line in lines[:3]) or error.cause
        return Unreachable(
            without_credentials(f"git cannot use the remote {self._url}: {said}"), hint
        )
