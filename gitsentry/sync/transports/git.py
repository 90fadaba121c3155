"""One ref of a git remote, outside its branches and tags, reached through a private mirror."""

import os
import random
import shutil
import time
from collections.abc import Collection
from glob import glob

from gitsentry.base import disk
from gitsentry.git.process import Git, GitError, nul_split
from gitsentry.sync.transports.contract import NAME, Raced, Stat, Unreachable, without_credentials

REF = "refs/sentry/sync"
ATTEMPTS = 8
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
            for line in nul_split(self._git.run("ls-tree", "-lz", self._tip)):
                details, _, name = line.partition("\t")
                _, kind, blob, size = details.split()
                if kind == "blob" and NAME.fullmatch(name):
                    self._files[name] = Stat(int(size), blob)
            if known not in ("", self._tip) and not self._git.run(
                "merge-base", known, self._tip, ok=(0, 1)
            ):
                self._collect()  # history was purged, so our copy of it goes too
        return dict(self._files)

    def download(self, name: str, path: str) -> None:
        if name not in self._files:
            raise Raced(name)
        running = self._git.start("cat-file", "blob", self._files[name].stamp)
        assert running.process.stdout
        with open(path, "wb") as out:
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
                blob = self._git.text("hash-object", "-w", "--no-filters", "--", path)
                files[name] = Stat(os.path.getsize(path), blob)
            listing = "".join(f"100644 blob {stat.stamp}\t{n}\n" for n, stat in files.items())
            tree = self._git.text("mktree", input=listing.encode())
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

    def _mirrored(self) -> str:
        return self._git.text("rev-parse", "-q", "--verify", REF, ok=(0, 1))

    def _collect(self) -> None:
        self._git.run("repack", "-adnq", "--no-write-bitmap-index")
        self._git.run("prune", "--expire=now")

    def _create(self, object_format: str) -> None:
        draft = self._mirror + ".new"
        shutil.rmtree(draft, ignore_errors=True)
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
        said = " ".join(error.stderr.replace("fatal: ", "").splitlines()[:3]) or error.cause
        return Unreachable(
            without_credentials(f"git cannot use the remote {self._url}: {said}"),
            f"Check the URL, and that git may push {REF} there without asking for a password.",
        )
