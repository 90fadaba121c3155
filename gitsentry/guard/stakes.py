"""The files that a call would delete or replace, as the tree is now, and those that are not held.

Names are from the project's root. A folder's name stands for all that is in it.
"""

import codecs
import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.text import some
from gitsentry.git.process import Git, nul_split
from gitsentry.git.repo import Repo, ignored_by
from gitsentry.guard.effects.effect import Effect
from gitsentry.guard.effects.places import is_glob, within
from gitsentry.guard.exposure import commits, repo_at
from gitsentry.project import Project
from gitsentry.savepoints.coverage import Coverage

MAX_WALK = 200_000  # files looked at for one pattern; past that, its whole folder is at stake
_DIFF = ("diff", "--name-only", "-z", "--no-renames", "--no-relative", "--ignore-submodules")
_MAY_FAIL = (0, 1, 128, 129)  # on arguments that the call itself will be refused for
_RULES = ":(top,glob)**/.gitignore"


class Stakes(NamedTuple):
    names: dict[Effect, list[str]]  # without what can be rebuilt
    not_held: dict[str, str]  # name -> why
    problems: list[str]  # losses to ask about


def stakes(
    project: Project, effects: Sequence[Effect], coverage: Coverage, wanted: Sequence[Effect] = ()
) -> Stakes:
    """Has the names for each effect in `wanted`. The others matter only if a loss is possible."""
    exposed = coverage.left_out or len(coverage.repos) > 1
    names: dict[Effect, list[str]] = {}
    not_held: dict[str, str] = {}
    repositories: list[str] = []
    for effect in effects if exposed else wanted:
        found = map(project.repo.relative, _paths(project, effect, effects, coverage))
        names[effect] = [
            name
            for name in dict.fromkeys(found)
            if name is not None and coverage.status(name) in ("held", "not held")
        ]
        for name in names[effect]:
            not_held |= _not_held(project, effect, name, coverage)
            if effect.hits in ("everything", "worktree", "untracked") and not effect.possible:
                repositories += (r for r in coverage.repos if r and (not name or within(r, name)))
    problems = [
        f"deletes the repository {name}, which has history that no save point holds"
        for name in sorted(set(repositories))
        if _has_more(os.path.join(project.repo.root, name))
    ]
    if lost := _uncommitted(project, list(not_held)):
        listed = some([f"{name} ({not_held[name]})" for name in lost])
        problems.append(f"would lose {listed}, which no save point holds")
    return Stakes(names, not_held, problems)


def _not_held(project: Project, effect: Effect, name: str, coverage: Coverage) -> dict[str, str]:
    found = coverage.not_held(name)
    if effect.hits != "copies":
        return found
    return {
        inner: why
        for inner, why in found.items()
        if within(name, inner)
        or os.path.lexists(os.path.join(effect.source, os.path.relpath(inner, name or ".")))
    }


def _uncommitted(project: Project, names: list[str]) -> list[str]:
    """A file that is as it was committed comes back from git."""
    if not names:
        return []
    repo = project.repo
    # `H` is a tracked file that git looks at: a change to one marked otherwise would go unseen.
    tracked = {row[2:] for row in nul_split(repo.run("ls-files", "-zv")) if row[0] == "H"}
    if safe := tracked.intersection(names) if repo.resolve("HEAD") else None:
        safe -= set(nul_split(repo.run(*_DIFF, "HEAD", "--")))
    return [name for name in names if name not in (safe or ())]


def _has_more(folder: str) -> bool:
    """More than the commits, refs and stashes that a save point holds of a nested repository."""
    git_dir = os.path.join(folder, ".git")
    if not os.path.isdir(git_dir):  # a submodule's history is kept elsewhere
        return False
    if any(os.path.isdir(os.path.join(git_dir, name)) for name in ("sentry", "worktrees")):
        return True
    if not any(os.path.isdir(os.path.join(git_dir, name)) for name in ("lfs/objects", "annex")):
        return False
    return bool(Git(folder).text("rev-list", "-1", "--all", "--not", "--remotes", ok=_MAY_FAIL))


def _paths(
    project: Project, effect: Effect, together: Sequence[Effect], coverage: Coverage
) -> Iterator[str]:
    """Absolute, and only what exists."""
    if effect.hits == "worktree" and effect.arguments:
        cleaned = _dry_run(effect._replace(folder=effect.source))
        yield from (root for root in effect.paths if any(within(root, p) for p in cleaned))
    elif effect.hits in ("everything", "worktree", "files", "copies"):
        for pattern in effect.paths:
            found = _matches(project, pattern, coverage)
            yield from (p for p in found if effect.hits != "files" or not os.path.isdir(p))
    elif effect.hits not in ("", "index") and os.path.isdir(effect.folder):
        repo = repo_at(project, effect.folder)
        if effect.hits == "untracked":
            yield from _cleaned(repo, effect, together)
        else:
            paths = (os.path.join(repo.root, name) for name in _checked_out(repo, effect))
            yield from filter(os.path.lexists, paths)


def _matches(project: Project, pattern: str, coverage: Coverage) -> Iterator[str]:
    if not is_glob(pattern):
        yield from filter(os.path.lexists, [os.path.normpath(pattern)])
        return
    from glob import iglob

    start, deep, rest = pattern.partition(f"{os.sep}**")
    for top in map(os.path.normpath, iglob(start)):
        if not deep:
            yield top
            continue
        ending, seen = f"*{rest}", 0
        for folder, folders, files in os.walk(top):
            if (seen := seen + len(files) + 1) > MAX_WALK:
                yield top
                break
            inner = (os.path.join(folder, name) for name in (*folders, *files) if name != ".git")
            hit = {path for path in inner if fnmatchcase(path[len(top) :], ending)}
            yield from sorted(hit)
            folders[:] = [
                name
                for name in folders
                if name != ".git"
                and (path := os.path.join(folder, name)) not in hit
                and coverage.status(project.repo.relative(path) or "") != "rebuildable"
            ]


def _source(repo: Repo, effect: Effect) -> list[str]:
    """The commit that files are taken from. `checkout NAME` also finds a remote's branch."""
    names = [effect.source, f"origin/{effect.source}"]
    if effect.hits == "uncommitted":  # that is lost even if the commit is not known yet
        names.append("HEAD")
    for name in names if effect.source else ():
        if found := commits(repo, [name]):
            return found[:1]
    return []


def _checked_out(repo: Repo, effect: Effect) -> list[str]:
    """What git would remove or write over, from the root of `repo`."""

    def listed(*command: str) -> list[str]:
        return nul_split(Git(effect.folder).run(*command, "--", *effect.arguments, ok=_MAY_FAIL))

    source = _source(repo, effect)
    if effect.hits == "tracked" or (effect.source and not source):  # or there is no commit yet
        return listed("ls-files", "-z", "--full-name") if effect.hits != "ignored" else []
    if effect.hits == "ignored":  # git refuses to write over any other untracked file
        arriving = listed(*_DIFF, "--cached", "--diff-filter=D", *source)
        present = [name for name in arriving if os.path.lexists(os.path.join(repo.root, name))]
        return sorted(ignored_by(repo, present, "--no-index"))
    staged = listed(*_DIFF, "--cached", *source) if source else []
    return [*listed(*_DIFF, *source), *staged]


def _cleaned(repo: Repo, effect: Effect, together: Sequence[Effect]) -> Iterator[str]:
    """Git is asked, since what it removes is not always what the arguments name."""
    found = _dry_run(effect)
    options = effect.arguments[: effect.arguments.index("--")]
    if not {"-x", "-X"} & set(options) and (rules := _later_rules(repo, together)) is not None:
        now = _dry_run(effect, "-x")
        names = {f"{repo.relative(p)}{'/' if os.path.isdir(p) else ''}": p for p in now}
        still = _ignored_under(repo, rules, list(names))
        found += (path for name, path in names.items() if name not in still)
    yield from found
    if any(each.hits == "index" for each in together):  # files that were added are untracked again
        pathspec = effect.arguments[len(options) + 1 :] or (".",)
        added = (*_DIFF, "--cached", "--diff-filter=A", "--", *pathspec)
        listing = nul_split(Git(effect.folder).run(*added, ok=_MAY_FAIL))
        yield from (os.path.join(repo.root, name) for name in listing)


def _dry_run(effect: Effect, *options: str) -> list[str]:
    command = ("-c", "core.quotePath=true", "clean", "-n", *options, *effect.arguments)
    lines = Git(effect.folder, {"LC_ALL": "C"}).run(*command, ok=_MAY_FAIL).splitlines()
    said = b"Would remove "
    quoted = (line.removeprefix(said).strip(b'"') for line in lines if line.startswith(said))
    names = (codecs.decode(name, "unicode_escape").encode("latin-1") for name in quoted)
    return [os.path.normpath(os.path.join(effect.folder, os.fsdecode(name))) for name in names]


def _later_rules(repo: Repo, together: Sequence[Effect]) -> dict[str, bytes] | None:
    """Each `.gitignore` as the rest of the call leaves it; None if it changes none."""
    changed: dict[str, bytes] = {}
    for effect in together:
        if effect.hits in ("everything", "files"):
            names = (repo.relative(p) for p in effect.paths if p.endswith(".gitignore"))
            changed |= dict.fromkeys(filter(None, names), b"")
        elif effect.hits in ("uncommitted", "ignored"):
            if not (source := _source(repo, effect)) and effect.source:
                continue
            for name in nul_split(repo.run(*_DIFF, *source, "--", _RULES)):
                changed[name] = repo.run(
                    "cat-file", "blob", f"{''.join(source)}:{name}", ok=(0, 128)
                )
    if not changed:
        return None
    present = nul_split(repo.run("ls-files", "-zco", "--", _RULES))
    return {name: disk.read_bytes(os.path.join(repo.root, name)) for name in present} | changed


def _ignored_under(repo: Repo, rules: dict[str, bytes], names: list[str]) -> set[str]:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        for name, content in rules.items():
            os.makedirs(os.path.join(folder, os.path.dirname(name)), exist_ok=True)
            disk.write_atomic(os.path.join(folder, name), content, durable=False)
        return ignored_by(Git(folder, repo.env | {"GIT_WORK_TREE": folder}), names, "--no-index")
