"""Working out what a restore would do. Nothing here changes the user's files."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.base.patterns import covers, is_pattern
from gitsentry.git.process import Git
from gitsentry.git.repo import ignored_by
from gitsentry.savepoints import databases, heads, staged, trees
from gitsentry.savepoints.coverage import Coverage, folders_above, is_log
from gitsentry.savepoints.mirror import usual_mode
from gitsentry.savepoints.points import SavePoint, details_of
from gitsentry.savepoints.workspace import Snapshot, Workspace

IGNORED = "it is ignored"
NEWER = "it is newer than the save point"


class FileChanges(NamedTuple):
    write: trees.Files
    remove: list[str]
    chmod: dict[str, int]
    present: trees.Files  # what these paths hold now
    left_alone: dict[str, str]  # path -> why


class Plan(NamedTuple):
    target: SavePoint
    files: FileChanges
    repos: dict[str, Any]  # the saved state of each repository that takes part
    indexes: dict[str, staged.Entries]
    merges: dict[str, dict[str, str]]
    rebuild: list[str]  # nested repositories that are gone
    wanted: Callable[[str], bool]
    notes: Sequence[str] = ()

    @classmethod
    def of_files(cls, source: SavePoint, files: FileChanges, notes: Sequence[str] = ()) -> "Plan":
        return cls(source, files, {}, {}, {}, [], selector(()), notes)

    @property
    def changes_nothing(self) -> bool:
        files = (self.files.write, self.files.remove, self.files.chmod)
        return not any((*files, self.merges, self.rebuild, *self.indexes.values()))


def plan(
    space: Workspace,
    now: Snapshot,
    target: SavePoint,
    paths: Sequence[str] = (),
    ignored: Collection[str] | None = None,
) -> Plan:
    """`ignored` lists the ignored files to put back. By default: those missing, or in `paths`."""
    git = space.project.store.git
    details = details_of(space.project, target)
    then, present = Coverage(details, target.skipped, target.included), now.coverage
    globs = []
    if paths:
        known = {path for tree in (now.tree, target.tree) for path in trees.entries(git, tree)}
        known.update(*(d["repos"].get("", {}).get("staged", ()) for d in (now.details, details)))
        globs = globs_among(paths, known, then)
    wanted = selector(paths, globs)
    parts = [path for path in paths if path.rstrip("/")]  # the root names nothing in particular
    named = selector(parts, globs) if parts else lambda path: False

    def comes_back(path: str, exists: bool) -> bool:
        if not then.is_ignored(path):
            return wanted(path)
        return wanted(path) and (not exists or named(path)) if ignored is None else path in ignored

    differing = trees.differences(git, now.tree, target.tree)
    changes: trees.Changes = {
        path: saved
        for path, (current, saved) in differing.items()
        if saved and comes_back(path, exists=bool(current))
    }
    newer = [p for p, (_, saved) in differing.items() if not saved and wanted(p)]
    newer = [path for path in newer if not present.is_ignored(path) or path in paths]
    left_alone = _staying(space, now, target, details, newer, paths, globs, differing)
    changes |= {path: None for path in newer if path not in left_alone}
    changes = databases.with_journals(
        changes, differing, git, target.tree, lambda path: comes_back(path, exists=True)
    )
    current = {path: entry for path, entry in changes.items() if entry and path not in differing}
    current |= {path: entry for path, (entry, _) in differing.items() if entry}
    if ignored is None:
        behind = _ignored_behind(space, then, present, differing)
        left_alone |= {p: why for p, why in behind.items() if p not in changes and wanted(p)}

    modes = details["modes"], now.details["modes"]
    only_mode = [
        path
        for path in {*modes[0], *modes[1]}
        if modes[0].get(path) != modes[1].get(path) and path not in differing
        if comes_back(path, exists=True)
    ]
    saved = trees.entries(git, target.tree) if only_mode else {}
    same = {path: saved[path] for path in only_mode if path in saved}
    files = file_changes(space, now, changes, current | same, details)
    files.chmod.update(modes_of(same, details))
    files.left_alone.update(left_alone)

    def takes_part(prefix: str) -> bool:
        """An ignored repository goes back only along with its files."""
        if not prefix or prefix not in space.repos or not then.is_ignored(prefix):
            return True
        return any(path.startswith(f"{prefix}/") for path in files.write) or named(prefix)

    repos = {prefix: state for prefix, state in details["repos"].items() if takes_part(prefix)}
    kept = {path for path, why in left_alone.items() if why == NEWER}
    steps = Plan(target, files, repos, {}, {}, [], lambda path: wanted(path) and path not in kept)
    return _with_repositories(space, now, steps, whole=not paths)


def file_changes(
    space: Workspace,
    now: Snapshot,
    changes: trees.Changes,
    present: trees.Files,
    details: dict[str, Any],
) -> FileChanges:
    """Those of `changes` that lose nothing unsaved. `details` gives the permissions."""
    root, coverage = space.repo.root, now.coverage
    left_alone = {
        path: "it is not covered by save points"
        for path in changes
        if path not in present and present.keys().isdisjoint(folders_above(path))
        if _is_file(root, path) or _is_left_out(coverage, path)
    }
    doomed = [path for path, entry in changes.items() if not entry and path in present]
    left_alone |= {
        path: IGNORED
        for path in doomed
        if coverage.is_ignored(path) and not changes.get(databases.owner(path))
    }
    leaving = {path for path in doomed if path not in left_alone}
    write = {path: entry for path, entry in changes.items() if entry and path not in left_alone}
    for path in [path for path in write if path not in present]:
        if obstacle := _obstacle(root, path, leaving):
            left_alone[path] = f"{obstacle} is in the way"
            del write[path]
    return FileChanges(write, sorted(leaving), modes_of(write, details), present, left_alone)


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


def selector(paths: Iterable[str], globs: Sequence[str] = ()) -> Callable[[str], bool]:
    """Whether a path is one of `paths`, under one, or fits a glob. No paths select everything."""
    exact = {path.rstrip("/") for path in paths}
    if not exact or "" in exact:
        return lambda path: True
    folders = tuple(f"{path}/" for path in exact)
    return lambda p: p in exact or p.startswith(folders) or any(covers(g, p) for g in globs)


def globs_among(paths: Sequence[str], known: Collection[str], then: Coverage) -> list[str]:
    """Those that are no file's or folder's own name. Raises for one that selects nothing."""
    globs = []
    for path in paths:
        if path in known or any(map(selector([path]), known)):
            continue
        if is_pattern(path) and any(covers(path, name) for name in known):
            globs.append(path)
            continue
        if why := next(iter(then.not_held(path).values()), ""):
            raise SentryError(f"the save point does not hold {path}: {why}")
        if then.status(path) == "rebuildable":
            raise SentryError(f"the save point does not hold {path}: it can be rebuilt")
        raise SentryError(
            f"{path} is in neither the save point nor the working tree",
            "`git sentry lost` lists the files that only save points have.",
        )
    return globs


def _with_repositories(space: Workspace, now: Snapshot, steps: Plan, *, whole: bool) -> Plan:
    notes = []
    for prefix, saved in steps.repos.items():
        if prefix not in space.repos:
            gone = not os.path.lexists(os.path.join(space.repo.root, prefix, ".git"))
            if gone and steps.wanted(prefix):
                steps.rebuild.append(prefix)
            continue
        present = now.details["repos"][prefix]
        if ended := heads.ended_operation(saved, present):
            notes += [f"It was taken during a {ended} that has moved on, so only files come back."]
            continue
        steps.indexes[prefix] = index_changes(space, prefix, saved, present, steps.wanted)
        merge = saved["merge"] if saved["commit"] == present["commit"] else {}
        if whole and merge != present["merge"]:
            steps.merges[prefix] = merge
    return steps._replace(notes=notes)


def _staying(
    space: Workspace,
    now: Snapshot,
    target: SavePoint,
    details: dict[str, Any],
    newer: list[str],
    paths: Sequence[str],
    globs: Sequence[str],
    differing: Collection[str],
) -> dict[str, str]:
    """Those of the files that the save point lacks which must not be removed, and why."""
    if not newer:
        return {}
    then = Coverage(details, target.skipped, target.included)
    repos = tuple(f"{p}/" for p in now.details["repos"] if p not in details["repos"])
    # Naming a folder asks for its saved files. Only a staged addition goes, with the staged state.
    exact = set(paths)
    added = _staged_additions(space, now) if paths else set()
    staying = {}
    for path in newer:
        if then.status(path) in ("rebuildable", "other worktree") or _is_left_out(then, path):
            staying[path] = "it is not covered by save points"
        elif path.startswith(repos):
            staying[path] = "it is in a newer repository"
        elif paths and path not in exact and path not in added:
            in_the_way = any(folder in differing for folder in folders_above(path))
            if not in_the_way and not any(covers(glob, path) for glob in globs):
                staying[path] = NEWER
    doomed = [path for path in newer if path not in staying]
    return staying | dict.fromkeys(_ignored(space, target, doomed, differing), IGNORED)


def _ignored_behind(
    space: Workspace, then: Coverage, present: Coverage, differing: trees.Differences
) -> dict[str, str]:
    """Files ignored at the time that a reader might expect to go back, or to go."""
    exposed = [path for path in then.ignored if not present.is_ignored(path)]
    found = {path: IGNORED for path in exposed if _is_file(space.repo.root, path)}
    return found | {
        path: f"{IGNORED}, so it goes back only if you name it"
        for path, sides in differing.items()
        if all(sides) and then.is_ignored(path) and not is_log(path)
    }


def _staged_additions(space: Workspace, now: Snapshot) -> set[str]:
    top = now.details["repos"][""]
    committed = trees.entries(space.repo, top["commit"]) if top["staged"] and top["commit"] else {}
    return {path for path, found in top["staged"].items() if found and path not in committed}


def _is_left_out(coverage: Coverage, path: str) -> bool:
    names = (path, *(f"{folder}/" for folder in folders_above(path)))
    return bool(coverage.left_out) and any(name in coverage.left_out for name in names)


def _is_file(root: str, path: str) -> bool:
    full = os.path.join(root, path)
    return os.path.islink(full) or os.path.isfile(full)


def _ignored(
    space: Workspace, target: SavePoint, doomed: list[str], changed: Iterable[str]
) -> set[str]:
    """Ignored by the rules as they are, or as the restore will make them."""
    if not doomed:
        return set()
    ignored = ignored_by(space.repo, doomed, "--no-index")
    if any(path.endswith(".gitignore") for path in changed):
        saved = trees.entries(space.project.store.git, target.tree)
        rules = {p: entry for p, entry in saved.items() if p.rpartition("/")[2] == ".gitignore"}
        with TemporaryDirectory(dir=space.project.home) as folder:
            trees.check_out(space.git(), rules, folder)
            there = Git(folder, space.repo.env | {"GIT_WORK_TREE": folder})
            ignored |= ignored_by(there, doomed, "--no-index")
    return ignored


def _obstacle(root: str, path: str, leaving: set[str]) -> str | None:
    """A file that stays, where `path` needs a folder, or inside a folder where it needs a file."""
    for above in reversed(list(folders_above(path))):
        if _is_file(root, above):
            return None if above in leaving else above
    for folder, folders, files in os.walk(os.path.join(root, path)):
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        for name in (*files, *links):
            inner = os.path.relpath(os.path.join(folder, name), root).replace(os.sep, "/")
            if inner not in leaving:
                return inner
    return None


def modes_of(files: trees.Files, details: dict[str, Any]) -> dict[str, int]:
    return {
        path: details["modes"].get(path, usual_mode(entry.startswith("100755"), details["umask"]))
        for path, entry in files.items()
        if entry.startswith("100")
    }
