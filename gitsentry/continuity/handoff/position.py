"""Where the repository stood when a session left it, and what has happened to it since."""

import os
from collections.abc import Iterator

from gitsentry.base import clock
from gitsentry.base.errors import SentryError
from gitsentry.base.text import one_line, plural, some
from gitsentry.continuity.handoff.document import Handoff
from gitsentry.git.process import nul_split
from gitsentry.git.repo import Repo
from gitsentry.git.status import Status, status
from gitsentry.project import Project
from gitsentry.savepoints.points import find

MOST_COMMITS = 10
_LOG = ("log", "--no-show-signature", "--no-color", "--ignore-missing")


def subject(repo: Repo, commit: str) -> str:
    return repo.text(*_LOG, "-1", "--format=%s", commit, "--") if commit else ""


def commits_made(project: Project, tip: str, start: str, since: str, until: str = "") -> list[str]:
    """Oldest first. `start` was HEAD at the time `since`."""
    span = [f"--since={int(clock.epoch(since))} +0000"]
    span += [f"--until={int(clock.epoch(until)) + 1} +0000"] if until else []
    options = (f"-{MOST_COMMITS}", "--first-parent", "--reverse", "--format=%h %s", *span)
    revisions = (tip, f"^{start}", "--") if start else (tip, "--")
    listing = project.repo.text(*_LOG, *options, *revisions) if tip else ""
    made = (line.partition(" ") for line in listing.splitlines())
    return [commit_line(id, project.redact(subject)) for id, _, subject in made]


def commit_line(id: str, subject: str) -> str:
    return one_line(f"{id} {subject}", 100)


def left_behind(repo: Repo, when: str) -> Status:
    """The status now, or if the branch was switched after `when`, that of the branch it left."""
    now = status(repo)
    options = ("-g", "-200", "--date=unix", "--format=%gd %gs", "HEAD", "--")
    for entry in reversed(repo.text(*_LOG, *options).splitlines() if now.commit else []):
        selector, _, action = entry.partition(" ")
        later = int(selector.partition("{")[2].rstrip("}")) > clock.epoch(when)
        if later and action.startswith("checkout: moving from "):
            branch = action.split()[3]
            if branch != now.branch and (tip := repo.resolve(f"refs/heads/{branch}")):
                return Status(tip, branch, None, 0, 0, None, [], [], [], [])
            break
    return now


def touched_after(repo: Repo, paths: list[str], when: str) -> list[str]:
    """A deleted file has no time of its own, so its folder's counts."""
    limit = clock.epoch(when)

    def time_of(path: str) -> float:
        while not os.path.lexists(path):
            path = os.path.dirname(path)
        return os.lstat(path).st_mtime

    return [path for path in paths if time_of(os.path.join(repo.root, path)) > limit]


def committed_since(repo: Repo, commit: str) -> set[str]:
    """The files that differ between it and HEAD; none, if this clone lacks either."""
    head, then = repo.head().commit, repo.resolve(f"{commit}^{{commit}}") if commit else None
    if not head or head == then or (commit and not then):
        return set()
    names = ("-r", "-z", "--name-only")
    listing = ("diff-tree", *names, then) if then else ("ls-tree", *names)
    return set(nul_split(repo.run(*listing, head)))


def since(project: Project, handoff: Handoff, now: Status) -> str:
    return "; ".join(_differences(project, handoff, now))


def _differences(project: Project, handoff: Handoff, now: Status) -> Iterator[str]:
    repo, committed = project.repo, set[str]()
    if handoff.commit != (now.commit or ""):
        then = repo.resolve(f"{handoff.commit}^{{commit}}") if handoff.commit else None
        if handoff.commit and not then:
            yield "that commit is not in this clone, so pull first"
        elif now.commit:
            yield from _history(project, then, now.commit)
            committed = committed_since(repo, handoff.commit)
    changed, before = now.changed, set(handoff.uncommitted)
    if lost := sorted(before - {*changed} - committed):
        hint = _way_back(project, handoff)
        yield f"the uncommitted changes to {some(lost, 3)} are not here{hint}"
    there = [path for path in changed if os.path.lexists(os.path.join(repo.root, path))]
    new = set(changed) - before if handoff.uncommitted_count == len(before) else set()
    if edited := sorted(new | {*touched_after(repo, there, handoff.time)}):
        yield f"changed: {some(edited, 4)}"


def _history(project: Project, then: str | None, head: str) -> Iterator[str]:
    repo = project.repo
    if then and (dropped := int(repo.text("rev-list", "--count", f"{head}..{then}"))):
        yield f"{plural(dropped, 'commit')} left the branch (reset, amended, rebased or not pulled)"
    span = f"{then}..{head}" if then else head
    if count := int(repo.text("rev-list", "--count", span, "--")):
        newest = project.redact(repo.text(*_LOG, "-2", "--format=%s", span, "--")).splitlines()
        named = ", ".join(f'"{one_line(line, 50)}"' for line in newest)
        named += ", …" if count > 2 else ""
        yield f"{plural(count, 'new commit')} ({named})"


def _way_back(project: Project, handoff: Handoff) -> str:
    try:
        return f" (`git sentry diff {find(project, handoff.savepoint).id}` shows them)"
    except SentryError:
        return ""
