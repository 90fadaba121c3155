"""Finding what is damaged or missing among the save points. Nothing here changes the store."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from gitsentry.base.errors import SentryError, describe
from gitsentry.base.text import plural, some
from gitsentry.brain import refs
from gitsentry.brain.refs import ID_LENGTH, REFS
from gitsentry.git import damage
from gitsentry.git.process import Git, GitError
from gitsentry.git.repo import Repo
from gitsentry.project import Project
from gitsentry.savepoints import points, staged
from gitsentry.savepoints.history import History
from gitsentry.savepoints.holes import Holes


class Kept(NamedTuple):
    repo: Repo
    history: History
    needed: list[str]  # the objects that save points rest on, newest first

    def missing(self, git: Git | None = None) -> list[str]:
        """Those of them that are gone, or whose history is. By default from our folder alone."""
        folder = self.history.objects
        git = git or self.history.reading().using(
            GIT_OBJECT_DIRECTORY=folder, GIT_ALTERNATE_OBJECT_DIRECTORIES=""
        )
        there = present(git, self.needed)
        # A partial clone lacks objects by design.
        partial = self.repo.config(r"^(remote\..*\.promisor|extensions\.partialclone)$")
        options = ("--missing=allow-any",) if partial else ()
        if is_whole(git, list(there), *options):
            return [oid for oid in self.needed if oid not in there]
        return [o for o in self.needed if o not in there or not is_whole(git, [o], *options)]


def problems(project: Project) -> list[str]:
    """Reads every file of the store and of `history/`."""
    store = project.store
    if project.is_global or not store.exists:
        return []
    found = [
        f"{os.path.relpath(path, project.home)} is damaged"
        for path in store.damaged(files(project))
    ]
    try:
        found = found or list(_gaps(project))  # what git says of damaged files is no guide
    except (SentryError, ValueError) as error:
        found.append(f"the save points cannot be listed: {describe(error)}")
    return found


def files(project: Project) -> list[str]:
    folders = project.store.histories()
    return [*project.store.files(), *(p for f in folders for p in damage.changed_since(f, 0))]


def _gaps(project: Project) -> Iterator[str]:
    git = project.store.git
    known = refs.listed(git)
    lost = refs.lost(git, known, project.store.deleted())
    if strays := [ref[-ID_LENGTH:] for ref in lost if ref.startswith(REFS)]:
        yield f"{plural(len(strays), 'save point')} without a ref: {some(strays)}"
    if not is_whole(git, list(known.values())):
        holes = Holes(project)
        for ref, oid in known.items():
            if lacking := holes.of(oid):
                yield f"save point {ref[-ID_LENGTH:]} lacks {some([h.what for h in lacking])}"
    elif not strays:
        yield from _gaps_in_history(project)


def _gaps_in_history(project: Project) -> Iterator[str]:
    for prefix, kept in kept_histories(project).items():
        if gone := [oid[:ID_LENGTH] for oid in kept.missing()]:
            yield f"commits or staged content of {prefix or 'the project'} are gone: {some(gone)}"


def present(git: Git, oids: list[str]) -> dict[str, str]:
    """Id -> type."""
    listing = "".join(f"{oid}\n" for oid in oids).encode()
    rows = git.text("cat-file", "--batch-check", input=listing, ok=(0, 128)).splitlines()
    return {row[0]: row[1] for row in map(str.split, rows) if row[1] != "missing"}


def is_whole(git: Git, oids: list[str], *options: str) -> bool:
    """Whether these objects, and all that they lead to, are there."""
    listing = "".join(f"{oid}\n" for oid in oids).encode()
    try:
        git.run("rev-list", "--objects", "--quiet", *options, "--stdin", input=listing)
    except GitError:
        return False
    return True


def needed_objects(project: Project) -> dict[str, dict[str, dict[str, None]]]:
    """For each repository and hash format, the objects that save points rest on, newest first."""
    everything = points.list_points(project, everywhere=True)
    needed: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for details in points.all_details(project, everything):
        for prefix, state in details["repos"].items():
            needed[prefix][state["format"]] |= dict.fromkeys(staged.objects_of(state))
    commits = (oid for point in everything for oid in point.kept)
    needed[""][project.repo.object_format] |= dict.fromkeys(commits)
    return needed


def kept_histories(project: Project) -> dict[str, Kept]:
    """By each repository's place in the project. A nested one that is gone is not among them."""
    found = {}
    for prefix, formats in needed_objects(project).items():
        with suppress(SentryError):
            folder = os.path.join(project.repo.root, prefix)
            repo = Repo.discover(folder) if prefix else project.repo
            if repo.relative(folder) == "":
                history = History(project.home, repo, prefix)
                found[prefix] = Kept(repo, history, list(formats[repo.object_format]))
    return found
