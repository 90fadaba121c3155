"""The repository's own history: a record for each commit that is not a merge."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from gitsentry.base import clock
from gitsentry.base.errors import SentryError
from gitsentry.brain.record import Record
from gitsentry.git.process import nul_split
from gitsentry.git.repo import Repo
from gitsentry.memory.classify import cause_of, classified
from gitsentry.memory.commit_text import tells_of_trouble

BATCH = 2000
MAX_FILES = 50
MAX_MESSAGE = 20_000
_TRAILER = re.compile(r"(?im)^(?:[a-z-]+-by|change-id|cc):.*\n?")
_REPAIR = re.compile(r"(?i)\W*(revert|hotfix|bugfix|fix)(?:e[sd])?\b")


def read_git_log(repo: Repo, revisions: str, limit: int | None) -> Iterator[tuple[str, Record]]:
    if revisions.startswith("-"):
        raise SentryError(f"{revisions!r} is not a revision or a range")
    if revisions == "HEAD" and not repo.resolve("HEAD"):
        return
    count = f"--max-count={-1 if limit is None else limit}"
    listed = repo.run("rev-list", "--no-merges", "--reverse", count, revisions, "--")
    for record in read_commits(repo, listed.decode().split()):
        yield f"commit {record.commit[:12]}", record


def commit_id(commit: str) -> str:
    """Of its record."""
    return f"git-{commit[:16]}"


def read_commits(repo: Repo, names: Iterable[str]) -> Iterator[Record]:
    commits = iter(names)
    while batch := "".join(f"{name}\n" for name in islice(commits, BATCH)).encode():
        # A path is never empty, so an empty field marks where the next commit starts.
        output = repo.run(
            *("diff-tree", "--stdin", "--root", "--always", "-r", "-z", "--name-only"),
            *("--encoding=UTF-8", "--format=%x00%H%x00%at%x00%aN%x00%B"),
            input=batch,
        )
        fields = iter(nul_split(output)[1:])
        for commit in fields:
            seconds, author, message = islice(fields, 3)
            files = list(iter(lambda: next(fields, ""), ""))  # noqa: B023
            files[:1] = [name.removeprefix("\n") for name in files[:1]]
            yield _record(commit, seconds, author, message, files)


def _record(commit: str, seconds: str, author: str, message: str, files: list[str]) -> Record:
    text = _TRAILER.sub("", message).strip() or "(no message)"
    if len(text) > MAX_MESSAGE:  # at a line end, so that no secret is cut in two
        text = text[:MAX_MESSAGE].rpartition("\n")[0] or "(a very long message)"
    repair = _REPAIR.match(text)
    # Most reverts are a change of mind. One that names what went wrong is an incident.
    reverts = repair and repair[1].lower() in ("revert", "hotfix") and tells_of_trouble(text)
    cause = repair and cause_of(text)
    record = Record(
        "incident" if reverts else "commit",
        text,
        id=commit_id(commit),
        time=clock.iso(int(seconds or 0)),
        author=author,
        severity="low" if reverts else "",
        files=tuple(files[:MAX_FILES]),
        tags=("fix",) if repair else (),
        commit=commit,
        data={"cause": cause} if cause else {},
    )
    return classified(record)
