"""Working out what a restore would do. Nothing here changes the user's files."""

import os
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from gitsentry.errors import SentryError
from gitsentry.git.process import Git, nul_join, nul_split
from gitsentry.git.repo import ignored_by
from gitsentry.savepoints import staged
from gitsentry.savepoints.mirror import usual_mode
from gitsentry.savepoints.points import SavePoint, details_of
from gitsentry.savepoints.workspace import Snapshot, Workspace


class Plan(NamedTuple):
    target: SavePoint
    details: dict[str, Any]  # the target's
    now: Snapshot  # the present, with the ignored files that would be overwritten
    write: dict[str, str]  # path -> "mode id"
    remove: list[str]
    chmod: dict[str, int]
    left_alone: dict[str, str]  # path -> why
    indexes: dict[str, staged.Entries]  # for each repository
    merges: dict[str, dict[str, str]]
    rebuild: list[str]  # nested repositories that are gone
    wanted: Callable[[str], bool]

    @property
    def changes_nothing(self) -> bool:
        changes = (self.write, self.remove, self.chmod, self.merges, self.rebuild)
        return not any((*changes, *self.indexes.values()))


def plan(space: Workspace, now: Snapshot, target: SavePoint, paths: Sequence[str] = ()) -> Plan:
    git, root = space.project.store.git, space.repo.root
    details = details_of(space.project, target)
    wanted = selector(paths)
    if paths:
        _check_known(git, paths, (now.tree, target.tree), now.details, details)

    write, remove, new = _differences(git, now.tree, target.tree, wanted)
    if hidden := [path for path in new if _is_file(root, path) and path not in now.skipped]:
        now = space.including(now, hidden)
        write, remove, new = _differences(git, now.tree, target.tree, wanted)

    uncovered = selector([*now.skipped, *target.skipped], globs=False)
    left_alone = {
        path: "it is not covered by save points"
        for path in (*write, *remove)
        if (now.skipped or target.skipped) and uncovered(path)
    }
    newer = tuple(f"{p}/" for p in now.details["repos"] if p not in details["repos"])
    left_alone |= {p: "it is in a newer repository" for p in remove if p.startswith(newer)}
    doomed = [path for path in remove if path not in left_alone]
    left_alone |= dict.fromkeys(_ignored(space, target, doomed, [*write, *remove]), "it is ignored")
    leaving = {path for path in remove if path not in left_alone}
    for path in new:
        if obstacle := _obstacle(root, path, leaving):
            left_alone.setdefault(path, f"{obstacle} is in the way and is not in any save point")
    write = {path: entry for path, entry in write.items() if path not in left_alone}

    chmod = _modes(git, now, target, details, write, wanted)
    chmod = {path: mode for path, mode in chmod.items() if path not in left_alone}
    index, merges, rebuild = {}, {}, []
    for prefix, saved in details["repos"].items():
        if prefix not in space.repos:
            if wanted(prefix) and not os.path.lexists(os.path.join(root, prefix, ".git")):
                rebuild.append(prefix)
            continue
        present = now.details["repos"][prefix]
        index[prefix] = index_changes(space, prefix, saved, present, wanted)
        merge = saved["merge"] if saved["commit"] == present["commit"] else {}
        if not paths and merge != present["merge"]:
            merges[prefix] = merge
    parts = (write, sorted(leaving), chmod, left_alone, index, merges, rebuild)
    return Plan(target, details, now, *parts, wanted)


def index_changes(
    space: Workspace,
    prefix: str,
    saved: dict[str, Any],
    present: dict[str, Any],
    wanted: Callable[[str], bool],
) -> staged.Entries:
    if saved["format"] != present["format"]:
        return {}
    above = f"{prefix}/" if prefix else ""
    return staged.changes_to_reach(
        saved, present, space.history(prefix), lambda path: wanted(above + path)
    )


def selector(paths: Iterable[str], globs: bool = True) -> Callable[[str], bool]:
    """Whether a path is one of `paths` or under one. No paths select everything."""
    exact = {path.rstrip("/") for path in paths}
    if not exact or "" in exact:
        return lambda path: True
    folders = tuple(f"{path}/" for path in exact)
    patterns = [path for path in exact if globs and set(path) & set("*?")]
    return lambda p: p in exact or p.startswith(folders) or any(fnmatchcase(p, g) for g in patterns)


def _differences(
    git: Git, now: str, then: str, wanted: Callable[[str], bool]
) -> tuple[dict[str, str], list[str], list[str]]:
    """What to write, what to remove, and which of the first are not there now."""
    fields = nul_split(git.run("diff-tree", "-r", "-z", "--no-renames", now, then))
    write, remove, new = {}, [], []
    for about, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, oid, status = about.split()
        if not wanted(path):
            continue
        if status == "D":
            remove.append(path)
            continue
        write[path] = f"{mode} {oid}"
        if status == "A":
            new.append(path)
    return write, remove, new


def entries(git: Git, tree: str) -> dict[str, str]:
    """Path -> "mode id"."""
    rows = (row.split("\t", 1) for row in nul_split(git.run("ls-tree", "-rz", tree)))
    return {path: about.replace(" blob", "") for about, path in rows}


def check_out(git: Git, files: dict[str, str], *options: str) -> None:
    """Write these entries through a new private index. Git never writes through a link."""
    rows = [f"{entry}\t{path}" for path, entry in files.items()]
    git.run("update-index", "-z", "--index-info", input=nul_join(rows))
    git.run("checkout-index", "--all", "--force", *options)


def _check_known(
    git: Git, paths: Sequence[str], trees: tuple[str, str], *details: dict[str, Any]
) -> None:
    known = {path for tree in trees for path in entries(git, tree)}
    known.update(*(each["repos"].get("", {}).get("staged", ()) for each in details))
    for path in paths:
        if not any(map(selector([path]), known)):
            raise SentryError(
                f"{path} is in neither the save point nor the working tree",
                "Ignored and oversized files are not saved.",
            )


def _is_file(root: str, path: str) -> bool:
    full = os.path.join(root, path)
    return os.path.islink(full) or os.path.isfile(full)


def _ignored(
    space: Workspace, target: SavePoint, doomed: list[str], changed: list[str]
) -> set[str]:
    """Ignored by the rules as they are, or as the restore will make them."""
    if not doomed:
        return set()
    ignored = ignored_by(space.repo, doomed, "--no-index")
    if any(path.endswith(".gitignore") for path in changed):
        saved = entries(space.project.store.git, target.tree)
        rules = {p: entry for p, entry in saved.items() if p.rpartition("/")[2] == ".gitignore"}
        with TemporaryDirectory(dir=space.project.home) as folder:
            check_out(space.git(), rules, f"--prefix={folder}/")
            there = Git(folder, space.repo.env | {"GIT_WORK_TREE": folder})
            ignored |= ignored_by(there, doomed, "--no-index")
    return ignored


def _obstacle(root: str, path: str, leaving: set[str]) -> str | None:
    """A file that stays, where `path` needs a folder, or inside a folder where it needs a file."""
    parts = path.split("/")
    for above in ("/".join(parts[:depth]) for depth in range(1, len(parts))):
        if _is_file(root, above):
            return None if above in leaving else above
    if _is_file(root, path):
        return None
    for folder, folders, files in os.walk(os.path.join(root, path)):
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        for name in (*files, *links):
            inner = os.path.relpath(os.path.join(folder, name), root).replace(os.sep, "/")
            if inner not in leaving:
                return inner
    return None


def _modes(
    git: Git,
    now: Snapshot,
    target: SavePoint,
    details: dict[str, Any],
    write: dict[str, str],
    wanted: Callable[[str], bool],
) -> dict[str, int]:
    """The permissions to set: on each file that is written, and where only they differ."""
    then, present = details["modes"], now.details["modes"]
    files = dict(write)
    if differing := [p for p in {*then, *present} if then.get(p) != present.get(p) and wanted(p)]:
        saved = entries(git, target.tree)
        files |= {path: saved[path] for path in differing if path in saved}
    return {
        path: then.get(path, usual_mode(entry.startswith("100755"), details["umask"]))
        for path, entry in files.items()
        if entry.startswith("100")
    }
