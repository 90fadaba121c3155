"""What is at stake now: the ignored files, commits and repositories that effects would hit."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

from gitsentry.errors import NotARepository
from gitsentry.git.repo import Repo, ignored_by
from gitsentry.guard.effects.effect import STASHES, Effect
from gitsentry.guard.effects.places import disposable, is_glob, within, work_tree
from gitsentry.guard.settings import THRESHOLD
from gitsentry.project import Project
from gitsentry.text import some

MAX_WALK = 200_000  # files looked at under the paths of one command
MAX_IGNORED = 10_000  # ignored files that are saved for one command


class Exposure(NamedTuple):
    include: tuple[str, ...]  # ignored paths to save, from the root
    problems: tuple[str, ...]  # losses that no save point would cover


def projects(home: Project, folders: Iterable[str]) -> dict[str, Project]:
    """Each folder's project. Folders in no working tree are left out."""
    found, by_tree = {}, {home.repo.root: home}
    for folder in folders:
        inside = within(folder, home.repo.root)
        if tree := work_tree(os.path.realpath(folder)) or (home.repo.root if inside else None):
            with suppress(NotARepository):
                if tree not in by_tree:
                    other = Project.covering(tree, lenient=True)
                    by_tree[tree] = by_tree.setdefault(other.repo.root, other)
                found[folder] = by_tree[tree]
    return found


def repo_at(project: Project, folder: str) -> Repo:
    """The project's own repository, or the nested one that holds `folder`."""
    tree = work_tree(os.path.realpath(folder))
    return project.repo if tree in (None, project.repo.root) else Repo.discover(tree)


def commits(repo: Repo, revisions: Iterable[str]) -> list[str]:
    """The commits that these revisions name now."""
    found: list[str] = []
    for name in dict.fromkeys(revisions):
        if name == STASHES:
            found += repo.text("rev-list", "-g", "--ignore-missing", "refs/stash", "--").split()
        elif "*" in name:
            layout = "--format=%(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end)"
            found += repo.text("for-each-ref", layout, "--", name.removesuffix("/*")).split()
        else:
            revision = ("-q", "--verify", "--end-of-options", name + "^{commit}")
            found += repo.text("rev-parse", *revision, ok=(0, 1, 128)).split()
    return list(dict.fromkeys(found))


def to_pin(project: Project, effect: Effect, together: Sequence[Effect]) -> list[str]:
    """The commits only a safety branch would hold after `effect` and the rest of its call."""
    if not effect.revisions:
        return []
    repo = repo_at(project, effect.folder)
    # A save point cannot keep a nested repository's other commits, so a branch has to.
    nested = repo is not project.repo and effect.destructive
    if effect.score < project.settings.get(THRESHOLD) and not nested:
        return []
    if effect.staying == effect.revisions:
        return []
    from gitsentry.guard.safety import stranded

    moving = [_ref(repo, name) for name in {n for each in together for n in each.revisions}]
    return stranded(repo, commits(repo, effect.revisions), moving, commits(repo, effect.staying))


def _ref(repo: Repo, name: str) -> str:
    if name.startswith(("refs/", "-")) or name == STASHES:
        return name
    return repo.text("rev-parse", "-q", "--verify", "--symbolic-full-name", name, ok=(0, 1, 128))


def targets(effect: Effect) -> Iterator[str]:
    """The files and folders that exist now under the effect's paths."""
    for path in effect.paths:
        if not is_glob(path):
            yield from [os.path.normpath(path)] if os.path.lexists(path) else []
        else:
            from glob import iglob

            yield from map(os.path.normpath, iglob(path.partition(f"{os.sep}**")[0]))


def _selects(effect: Effect, path: str) -> bool:
    for pattern in map(os.path.normpath, effect.paths or (effect.folder,)):
        loose = pattern.replace(f"**{os.sep}", "*")
        if (
            within(path, pattern)
            or fnmatchcase(path, loose)
            or fnmatchcase(path, f"{loose}{os.sep}*")
        ):
            return True
    return False


def exposure(project: Project, effects: Sequence[Effect]) -> Exposure:
    root = project.repo.root
    files: dict[str, list[str]] = {}  # by the working tree whose ignore rules apply
    problems = []
    for effect in effects:
        if "ignored" not in effect.hits and "repositories" not in effect.hits:
            continue
        for target in targets(effect):
            tree = work_tree(target if os.path.isdir(target) else os.path.dirname(target)) or root
            for count, path in enumerate(
                _walk(target, root, effect.destructive or effect.possible)
            ):
                if count > MAX_WALK:
                    problems.append(f"reaches more than {MAX_WALK:,} files, too many to check")
                    break
                if not _selects(effect, path) or path == os.path.join(root, ".git"):
                    continue
                if os.path.basename(path) != ".git":
                    files.setdefault(tree, []).extend([path] * ("ignored" in effect.hits))
                elif "repositories" in effect.hits and (
                    os.path.isdir(path) or "tracked" in effect.hits
                ):
                    name = os.path.relpath(os.path.dirname(path), root)
                    problems.append(f"deletes the repository {name}, whose history is not saved")
    ignored = [name for tree, paths in files.items() for name in _ignored(project, tree, paths)]
    if len(ignored) > MAX_IGNORED:
        problems.append(f"deletes {len(ignored):,} ignored files, too many to save")
        ignored = []
    certain = any(effect.destructive for effect in effects)
    return Exposure(tuple(ignored), tuple(dict.fromkeys(problems)) if certain else ())


def _walk(target: str, root: str, deep: bool) -> Iterator[str]:
    """Files and `.git` entries, leaving out what tools would make again."""
    if os.path.islink(target) or not os.path.isdir(target):
        yield target
        return
    for folder, folders, names in os.walk(target) if deep else ():
        if ".git" in (*folders, *names):
            yield os.path.join(folder, ".git")
            if folder != target:
                folders.clear()
                continue
        prefix = os.path.join(folder[len(root) + 1 :], "")
        folders[:] = [n for n in folders if n != ".git" and not disposable(prefix + n)]
        yield from (
            os.path.join(folder, n)
            for n in names
            if n != ".git" and not disposable(n, in_project=False)
        )


def _ignored(project: Project, tree: str, paths: list[str]) -> Iterator[str]:
    repo = repo_at(project, tree)
    names = [path[len(repo.root) + 1 :].replace(os.sep, "/") for path in dict.fromkeys(paths)]
    prefix = project.repo.relative(repo.root)
    # With the index, git scans all of it for each name; and a tracked file is saved either way.
    for name in sorted(ignored_by(repo, [name for name in names if name], "--no-index")):
        yield f"{prefix}/{name}" if prefix else name


def uncovered(
    project: Project, effects: Sequence[Effect], skipped: Sequence[str], include: Sequence[str]
) -> list[str]:
    """The loss of files that the save point had to leave out."""
    at_stake = [e for e in effects if e.destructive and e.hits]
    if not skipped or not at_stake:
        return []
    from gitsentry.git.status import status

    now = status(project.repo)
    kinds = {
        "tracked": [*now.modified, *now.staged, *now.conflicted],
        "untracked": now.untracked,
        "ignored": include,
    }
    lost = []
    for name in skipped:
        path = os.path.normpath(os.path.join(project.repo.root, name))
        found = {
            kind
            for kind, names in kinds.items()
            if any(within(name, n) or within(n, name) for n in names)
        }
        if not disposable(name) and any(
            (found & set(effect.hits) or name.endswith("/"))
            and (_selects(effect, path) or any(within(p, path) for p in effect.paths))
            for effect in at_stake
        ):
            lost.append(name)
    return [f"would lose {some(lost)}, which save points do not cover"] if lost else []
