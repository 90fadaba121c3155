"""The projects and commits that effects would hit."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from gitsentry.base.errors import NotARepository
from gitsentry.base.paths import real
from gitsentry.git.repo import Repo
from gitsentry.guard.effects.effect import STASHES, Effect
from gitsentry.guard.effects.places import within, work_tree
from gitsentry.guard.safety import stranded
from gitsentry.guard.settings import THRESHOLD
from gitsentry.project import Project


def projects(home: Project, folders: Iterable[str]) -> dict[str, Project]:
    """Each folder's project. Folders in no working tree are left out."""
    found, by_tree = {}, {home.repo.root: home}
    for folder in folders:
        inside = within(folder, home.repo.root)
        if tree := work_tree(real(folder)) or (home.repo.root if inside else None):
            with suppress(NotARepository):
                if tree not in by_tree:
                    other = Project.covering(tree, lenient=True)
                    by_tree[tree] = by_tree.setdefault(other.repo.root, other)
                found[folder] = by_tree[tree]
    return found


def repo_at(project: Project, folder: str) -> Repo:
    """The project's own repository, or the nested one that holds `folder`."""
    tree = work_tree(real(folder))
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
    moving = [_ref(repo, name) for name in {n for each in together for n in each.revisions}]
    return stranded(repo, commits(repo, effect.revisions), moving, commits(repo, effect.staying))


def _ref(repo: Repo, name: str) -> str:
    if name.startswith(("refs/", "-")) or name == STASHES:
        return name
    return repo.text("rev-parse", "-q", "--verify", "--symbolic-full-name", name, ok=(0, 1, 128))
