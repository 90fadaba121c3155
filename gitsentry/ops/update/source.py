"""Where gitsentry was installed from, as its installer recorded it, and whether that has moved."""

import hashlib
import json
import re
import tomllib
from importlib import metadata
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.base.shipped import PACKAGE, shipped
from gitsentry.git.process import Git, GitError

NAME = "git-sentry"
_REINSTALL = "Install it from a clone or a git URL: the PyPI package of that name is another tool."
_SHIPPED = ("hooks", "models", "templates")


class Source(NamedTuple):
    kind: Literal["git", "folder", "editable", "archive"]
    url: str
    ref: str = ""  # the branch, tag or commit that was asked for
    digest: str = ""  # the commit, or the archive's SHA-256
    subdirectory: str = ""

    @property
    def path(self) -> str:
        parts = urlsplit(self.url)
        return url2pathname(parts.path) if parts.scheme == "file" else ""

    @property
    def link(self) -> str:
        """As an installer takes it."""
        link = self.url if self.kind != "git" else f"git+{self.url}"
        link += f"@{self.ref}" if self.ref else ""
        return link + (f"#subdirectory={self.subdirectory}" if self.subdirectory else "")


def recorded() -> Source:
    record = json.loads(metadata.distribution(NAME).read_text("direct_url.json") or "{}")
    url, inside = record.get("url", ""), record.get("subdirectory", "")
    if (vcs := record.get("vcs_info", {})).get("vcs") == "git":
        return Source("git", url, vcs.get("requested_revision", ""), vcs["commit_id"], inside)
    if "dir_info" in record:
        return Source("editable" if record["dir_info"].get("editable") else "folder", url)
    if "archive_info" in record:
        digest = record["archive_info"].get("hashes", {}).get("sha256", "")
        return Source("archive", url, "", digest, inside)
    raise SentryError("the installer did not record where gitsentry came from", _REINSTALL)


def has_moved(source: Source) -> bool | None:
    """None for an archive that cannot be compared without installing it."""
    if source.path and not Path(source.path).exists():
        raise SentryError(f"gitsentry was installed from {source.path}, which is gone", _REINSTALL)
    if source.kind == "git":
        return not source.digest.startswith(_tip(Git(), source.url, source.ref or "HEAD"))
    if source.kind != "archive":
        return _differs(Path(source.path), source.kind == "editable") or is_behind(source)
    if not (source.path and source.digest):
        return None
    with open(source.path, "rb") as archive:
        return hashlib.file_digest(archive, "sha256").hexdigest() != source.digest


def is_behind(source: Source) -> bool:
    """Whether the source is a clone whose branch has new commits upstream. Nothing is fetched."""
    if source.kind not in ("folder", "editable") or not Path(source.path, ".git").exists():
        return False
    git = Git(source.path)
    branch = git.text("symbolic-ref", "-q", "HEAD", ok=(0, 1))
    fields = "--format=%(upstream:remotename) %(upstream:remoteref)"
    if not branch or not (upstream := git.text("for-each-ref", fields, branch).split()):
        return False
    asked = git.start("merge-base", "--is-ancestor", _tip(git, *upstream), "HEAD")
    asked.finish(ok=(0, 1, 128))  # 128: the clone does not have that commit
    return bool(asked.process.returncode)


def _tip(git: Git, remote: str, ref: str) -> str:
    try:
        listing = git.text("ls-remote", "--", remote, ref, f"{ref}^{{}}")
    except GitError as error:
        raise SentryError(f"{remote} cannot be reached: {error.cause}") from None
    found = {name: commit for commit, name in map(str.split, listing.splitlines())}
    for name in (ref, f"refs/heads/{ref}", f"refs/tags/{ref}"):
        if name in found:
            return found.get(f"{name}^{{}}", found[name])
    if re.fullmatch("[0-9a-f]{7,64}", ref):
        return ref  # a commit never moves
    raise SentryError(f"{remote} no longer has {ref}", "Install it again from another branch.")


def _differs(folder: Path, editable: bool) -> bool:
    """A folder has no version of its own, so its files are compared with the installed ones."""
    project = tomllib.loads(disk.read_text(str(folder / "pyproject.toml"))).get("project", {})
    if project.get("name") != NAME:
        raise SentryError(f"{folder} no longer holds gitsentry", _REINSTALL)
    if project.get("version") != metadata.version(NAME):
        return True
    pairs = [(folder / "gitsentry", PACKAGE), *((folder / n, shipped(n)) for n in _SHIPPED)]
    return not editable and any(_files(theirs) != _files(Path(ours)) for theirs, ours in pairs)


def _files(folder: Path) -> dict[Path, bytes]:
    names = (path.relative_to(folder) for path in folder.rglob("*.*") if path.is_file())
    return {
        name: (folder / name).read_bytes()
        for name in names
        if not any(part in ("__pycache__", "_shipped") or part[0] == "." for part in name.parts)
    }
