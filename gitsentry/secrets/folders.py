"""Scanning files on disk, on every core when there is enough to share out."""

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.detect import matcher
from gitsentry.git.process import nul_split
from gitsentry.project import Project
from gitsentry.secrets.findings import Finding, Policy


class File(NamedTuple):
    location: str
    name: str  # as it is reported
    hint: str  # the part of the name that tells its kind: not the folders above the one scanned


_WORTH_A_PROCESS = 400  # files
_MOST_PROCESSES = 8
_BUFFER = 4096  # naming a size spares a question to the system for each file
_forked_policy: list[Policy] = []


def in_files(project: Project, paths: Sequence[str]) -> list[Finding]:
    files = list({file.name: file for file in files_at(project, paths)}.values())
    policy = Policy(project)
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES, len(files) // _WORTH_A_PROCESS)
    if processes < 2 or sys.platform != "linux" or len(sys._current_frames()) > 1:
        return _scan(policy, files)  # forking is unsafe beside threads, and off Linux
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    matcher.prepare()
    batches = [files[start : start + 64] for start in range(0, len(files), 64)]
    with ProcessPoolExecutor(
        processes, get_context("fork"), _forked_policy.append, (policy,)
    ) as pool:
        return [finding for found in pool.map(_scan_forked, batches) for finding in found]


def _scan_forked(files: list[File]) -> list[Finding]:
    return _scan(_forked_policy[0], files)


def _scan(policy: Policy, files: list[File]) -> list[Finding]:
    findings = []
    for location, name, hint in files:
        with suppress(FileNotFoundError), open(location, "rb", _BUFFER) as file:
            findings += policy.scan(file.read, hint, name)
    return findings


def files_at(project: Project, paths: Sequence[str]) -> Iterator[File]:
    """Links inside a folder are not followed."""
    for path in paths or ["." if project.is_global else project.repo.root]:
        if not os.path.lexists(path):
            raise SentryError(f"{path} does not exist", "Name a file or folder.")
        inside = None if project.is_global else project.repo.relative(path)
        if not os.path.isdir(path):
            yield File(path, inside or path.replace(os.sep, "/"), inside or os.path.basename(path))
        elif inside is None or (inside and project.repo.ignored([inside])):
            yield from _walk(path, inside)
        else:
            yield from _listed(project, inside)


def _listed(project: Project, folder: str) -> Iterator[File]:
    scope = [f":(literal){folder}"] if folder else []
    listing = project.repo.run("ls-files", "-z", "-co", "--exclude-standard", "--", *scope)
    for name in sorted(nul_split(listing)):
        location = os.path.join(project.repo.root, name)
        with suppress(FileNotFoundError, NotADirectoryError):
            mode = os.lstat(location).st_mode
            if stat.S_ISREG(mode):
                yield File(location, name, name)
            elif stat.S_ISDIR(mode) and os.path.exists(os.path.join(location, ".git")):
                nested = Project.open(location)
                if nested.repo.root != project.repo.root:
                    prefix = name.rstrip("/") + "/"
                    yield from (f._replace(name=prefix + f.name) for f in _listed(nested, ""))


def _walk(folder: str, name: str | None) -> Iterator[File]:
    top = os.path.join(name or os.path.normpath(folder), "").replace(os.sep, "/").removeprefix("./")
    waiting = [(folder, "")]
    while waiting:
        location, prefix = waiting.pop()
        with os.scandir(location) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                if entry.is_file(follow_symlinks=False):
                    yield File(entry.path, top + prefix + entry.name, prefix + entry.name)
                elif entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                    waiting.append((entry.path, f"{prefix}{entry.name}/"))
