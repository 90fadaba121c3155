"""Skill packages: the text files of one commit of a git repository. Nothing in them is run."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from gitsentry.base import clock, disk
from gitsentry.base.errors import SentryError
from gitsentry.base.state import State
from gitsentry.git.process import Git, GitError, nul_split
from gitsentry.project import Project
from gitsentry.routing.folders import Folder, walk

FORMAT = 1
MAX_FILES = 50_000
MAX_FILE = 1 << 20
MAX_BYTES = 200 << 20
ALIASES = {
    "anthropic": "anthropics/skills",
    "openai": "openai/skills",
    "superpowers": "obra/superpowers",
    "vercel": "vercel-labs/agent-skills",
}
_NAME = r"[a-z0-9][a-z0-9._-]{0,63}"


class Package(NamedTuple):
    name: str
    url: str
    ref: str  # what `update` follows; empty for the default branch
    commit: str
    time: str
    scope: str  # project or global
    path: str


def installed(project: Project) -> list[Package]:
    """The project's packages, then the user's."""
    scopes = [project] if project.is_global else [project, Project.user_wide(lenient=True)]
    return [package for scope in scopes for package in _own(scope).values()]


def folder_of(package: Package) -> Folder:
    return Folder(package.path, "", package.name, package.path)


def add(project: Project, source: str, *, ref: str = "", name: str = "") -> Package:
    """`source` is a git URL, a path, `owner/repo` on GitHub or an alias, with an optional #REF."""
    place, _, pinned = (source, "", "") if os.path.isdir(source) else source.partition("#")
    url, ref = locate(place.strip()), ref or pinned
    words = re.findall(r"[^/\\:]+", url.removesuffix("/").removesuffix(".git"))
    taken = words[-2:] if words[-1].lower().endswith("skills") and "://" in url else words[-1:]
    name = name or re.sub(r"[^a-z0-9._-]+", "-", "-".join(taken).lower()).strip("-._")[:64]
    if not re.fullmatch(_NAME, name):
        raise SentryError(f"{name!r} cannot name a package", "Give --name, in a-z, 0-9 and -.")
    if known := _own(project).get(name):
        if (known.url, known.ref) == (url, ref):
            return known
        raise SentryError(
            f"a package named {name} is installed from {known.url}",
            "Use `skills update --ref`, `skills remove`, or another --name.",
        )
    return _install(project, name, url, ref)


def update(project: Project, name: str, *, ref: str | None = None) -> Package:
    """Move the pin to where the package's ref points now."""
    known = _named(project, name)
    return _install(project, name, known.url, known.ref if ref is None else ref)


def remove(project: Project, name: str) -> Package:
    known = _named(project, name)
    with _lock_file(project).edit(durable=True) as document:
        document["packages"].pop(name, None)
    disk.remove_tree(os.path.dirname(known.path))
    return known


def locate(source: str) -> str:
    if os.path.isdir(local := os.path.expanduser(source)) and source not in ALIASES:
        return os.path.abspath(local)
    source = ALIASES.get(source.lower(), source)
    if re.fullmatch(r"[A-Za-z0-9][\w-]*/[\w.-]+", source):
        return f"https://github.com/{source.removesuffix('.git')}.git"
    if re.match(r"https?://[^/]*@|\w+://[^/]*:[^/]*@", source):
        raise SentryError("the URL holds credentials", "Leave them to a git credential helper.")
    if re.fullmatch(r"(https?|ssh|git|file)://\S+|\w[\w.-]*@\w[\w.-]*:\S+", source):
        return source
    raise SentryError(
        f"{source!r} is not a git URL, a folder, owner/repo or an alias",
        f"The aliases are {', '.join(ALIASES)}.",
    )


def _lock_file(project: Project) -> State:
    return State(os.path.join(project.home, "skills", "packages.json"))


def _own(project: Project) -> dict[str, Package]:
    document = _lock_file(project).read()
    if document.get("format", FORMAT) > FORMAT:
        raise SentryError("the skill packages were added by a newer gitsentry", "Upgrade it.")
    scope = "global" if project.is_global else "project"
    return {
        name: Package(name, **pin, scope=scope, path=_place(project, name, pin["commit"]))
        for name, pin in document.get("packages", {}).items()
    }


def _place(project: Project, name: str, commit: str) -> str:
    return os.path.join(project.home, "skills", "packages", name, commit[:12])


def _named(project: Project, name: str) -> Package:
    if known := _own(project).get(name):
        return known
    raise SentryError(
        f"no package here is named {name!r}", "See `skills list`; a user-wide one needs --global."
    )


def _install(project: Project, name: str, url: str, ref: str) -> Package:
    from tempfile import TemporaryDirectory

    if ref and not re.fullmatch(r"\w[\w./+@-]*", ref):
        raise SentryError(f"{ref!r} is not a branch, a tag or a commit")
    folder = project.path("skills", "")
    with (
        disk.locked(os.path.join(folder, "install.lock"), timeout=3600),
        TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as scratch,
    ):
        git, commit = _fetch(os.path.join(scratch, "git"), url, ref)
        draft, place = os.path.join(scratch, "files"), _place(project, name, commit)
        for path, content in _text_files(git, commit):
            os.makedirs(
                os.path.dirname(file := os.path.join(draft, *path.split("/"))), exist_ok=True
            )
            disk.write_atomic(file, content, durable=False)
        if not any(holds for _, holds in walk(Folder(draft, "", name))):
            raise SentryError(f"{url} holds no SKILL.md, and no rules or agents folder")
        os.makedirs(versions := os.path.dirname(place), exist_ok=True)
        disk.remove_tree(place)
        os.rename(draft, place)
        with _lock_file(project).edit(durable=True) as document:
            pin = {"url": url, "ref": ref, "commit": commit, "time": clock.iso()}
            document.setdefault("packages", {})[name] = pin
            document["format"] = FORMAT
        for old in set(os.listdir(versions)) - {os.path.basename(place)}:
            disk.remove_tree(os.path.join(versions, old))
    return _own(project)[name]


def _fetch(path: str, url: str, ref: str) -> tuple[Git, str]:
    """Into a bare repository: with no checkout, no hook, filter or submodule comes into play."""
    os.mkdir(path)
    git = Git(path, {"GIT_DIR": path, "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"})
    git.run("init", "-q", "--bare", "--template=")
    fetch = ("-c", "fetch.fsckObjects=true", "fetch", "-q", "--no-recurse-submodules")
    try:
        git.run(*fetch, "--no-tags", "--depth=1", "--", url, ref or "HEAD")
        wanted = "FETCH_HEAD"
    except GitError as error:
        if not re.fullmatch("[0-9a-f]{7,64}", ref):
            raise SentryError(f"{url}: {error.cause}", "Check the address and the ref.") from None
        git.run(*fetch, "--", url, "+refs/heads/*:refs/heads/*")  # servers take no short ids
        wanted = ref
    if commit := git.text("rev-parse", "-q", "--verify", f"{wanted}^{{commit}}", ok=(0, 1)):
        return git, commit
    raise SentryError(f"{url} has no commit {ref}")


def _text_files(git: Git, commit: str) -> Iterator[tuple[str, bytes]]:
    """Regular files only: no link, no submodule, nothing binary or outside the folder."""
    files = []
    for entry in nul_split(git.run("ls-tree", "-r", "-l", "-z", commit)):
        about, _, path = entry.partition("\t")
        mode, _, blob, size = about.split()
        unsafe = {"", ".", "..", ".git"} & set(path.lower().split("/")) or set(path) & set("\\:")
        if mode.startswith("100") and int(size) <= MAX_FILE and not unsafe:
            files.append((path, blob, int(size)))
    if len(files) > MAX_FILES or sum(size for _, _, size in files) > MAX_BYTES:
        raise SentryError(f"the package is over the limit of {MAX_FILES:,} files or 200 MB")
    output = git.run("cat-file", "--batch", input="".join(f"{f[1]}\n" for f in files).encode())
    end = 0
    for path, _, length in files:
        start = output.index(b"\n", end) + 1
        end = start + length + 1
        if b"\0" not in (content := output[start : end - 1]):
            yield path, content
