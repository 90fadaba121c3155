"""The secrets that the index, a push or a range of commits adds.

A secret counts as added unless the file held it before, or a file that the same change deletes.
"""

from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import chain, islice

from gitsentry.base.errors import SentryError
from gitsentry.detect.content import Secret, secrets_in
from gitsentry.git import changes as git
from gitsentry.git.changes import Change, Objects
from gitsentry.project import Project
from gitsentry.secrets.findings import MESSAGE, Finding, Policy

_MOST_REMEMBERED = 500_000  # secrets of one earlier version
_LONGEST_MESSAGE = 16 << 20


class _Reader:
    def __init__(self, project: Project, objects: Objects) -> None:
        self.repo = project.repo
        self.policy = Policy(project)
        self.objects = objects

    def secrets(self, blob: str, path: str) -> Iterator[Secret]:
        self.objects.open(blob)
        if self.objects.size > git.LARGEST_POINTER:
            yield from secrets_in(self.objects.read, path, self.policy.rules)
            return
        data = self.objects.read(git.LARGEST_POINTER)
        yield from secrets_in(BytesIO(data).read, path, self.policy.rules)
        if stored := git.lfs_file(self.repo, data):
            with open(stored, "rb") as file:
                yield from secrets_in(file.read, path, self.policy.rules)

    def known(self, blobs: Iterable[str], path: str) -> set[int]:
        found = chain.from_iterable(self.secrets(blob, path) for blob in blobs)
        return {hash(secret.value) for secret in islice(found, _MOST_REMEMBERED)}

    def added(
        self, changes: list[Change], commit: str = "", merged: Sequence[str] = ()
    ) -> list[Finding]:
        """`merged` are heads on their way in: what a remote has of them is not new."""
        deleted = {blob for change in changes if not change.blob for blob in change.earlier}
        moved: set[int] | None = None
        bases: list[str] | None = None
        findings = []
        for path, blob, earlier in changes:
            if not blob or blob in earlier or not next(self.secrets(blob, path), None):
                continue
            if moved is None or bases is None:
                moved, bases = set(), git.published_bases(self.repo, merged)
                for gone in changes if deleted else ():
                    moved |= set() if gone.blob else self.known(gone.earlier, gone.path)
            theirs = filter(None, (self.repo.resolve(f"{base}:{path}") for base in bases))
            old = self.known({*earlier, *theirs}, path)
            new = (s for s in self.secrets(blob, path) if hash(s.value) not in old)
            new = (s for s in new if hash(s.value) not in moved)
            findings += self.policy.judge(new, path, commit)
        return findings

    def message(self, id: str) -> list[Finding]:
        """Of the commit or tag that was just opened."""
        text = self.objects.read(_LONGEST_MESSAGE).partition(b"\n\n")[2]
        return self.policy.scan(BytesIO(text).read, "", MESSAGE, id)

    def commits(self, revisions: Sequence[str]) -> list[Finding]:
        findings = []
        for commit in git.commits(self.repo, revisions):
            self.objects.open(commit.id)
            findings += self.message(commit.id) + self.added(commit.changes, commit.id)
        return findings


def in_index(project: Project) -> list[Finding]:
    with Objects(project.repo) as objects:
        changes = git.staged_changes(project.repo)
        return _Reader(project, objects).added(changes, merged=git.merge_heads(project.repo))


def in_history(project: Project, revisions: str) -> list[Finding]:
    named = revisions.split()
    if option := next((word for word in named if word.startswith("-")), None):
        raise SentryError(f"{option} is not a revision", "Give a range such as main..HEAD.")
    with Objects(project.repo) as objects:
        return _Reader(project, objects).commits(named or ["--all"])


def in_push(project: Project, remote: str, updates: str) -> list[Finding]:
    """`updates` is what git gives pre-push: local ref, its id, remote ref, its id, a line each."""
    pairs = [line.split()[-3::2] for line in updates.splitlines() if line.strip()]
    tips = dict.fromkeys(ours for ours, _ in pairs if ours.strip("0"))
    if not tips:
        return []
    findings = []
    with Objects(project.repo) as objects:
        reader = _Reader(project, objects)
        for tip in tips:
            kind = objects.open(tip)
            if kind == "tag":
                findings += reader.message(tip)
            elif kind == "blob":
                findings += reader.added([Change(tip, tip, ())])
        theirs = {id for _, id in pairs if id.strip("0")}
        known = ("--ignore-missing", *tips, "--not", *theirs, f"--remotes={remote}/*")
        return findings + reader.commits(known)
