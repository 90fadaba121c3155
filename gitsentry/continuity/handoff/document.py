"""A handoff, and the record that stores it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.brain.record import Record
from gitsentry.git.repo import Repo

VERSION = 1


class Handoff(NamedTuple):
    id: str = ""
    time: str = ""
    session: str = ""  # empty when a person wrote it outside any agent session
    reason: str = "manual"  # or context, compaction, session_end, interrupted, unended, breaker
    warning: str = ""  # why gitsentry stopped the session
    branch: str = ""  # empty on a detached HEAD
    worktree: str = ""
    commit: str = ""
    subject: str = ""  # of that commit
    operation: str = ""  # a merge or rebase that was under way
    savepoint: str = ""
    summary: str = ""
    remaining: Sequence[str] = ()
    noted: str = ""  # when the summary and the remaining work were given
    outdated: bool = False  # the session worked on after that
    goal: str = ""
    request: str = ""  # the latest prompt that says something, unless it is the goal
    last_message: str = ""
    commits: Sequence[str] = ()
    uncommitted: Sequence[str] = ()  # at most 50
    uncommitted_count: int = 0
    decisions: Sequence[str] = ()
    failures: Sequence[str] = ()
    test: str = ""
    tasks: Sequence[str] = ()
    effort: int = 0  # the session's tool calls
    related: Sequence[str] = ()  # the records that it quotes
    follows: Sequence[str] = ()  # the handoffs that its writer had been given
    teammate: str = ""  # who wrote it, unless this user did

    @property
    def has_note(self) -> bool:
        return bool(self.summary or self.remaining)

    def record(self, text: str, supersedes: Sequence[str]) -> Record:
        own = ("id", "time", "session", "commit", "teammate")
        data = {name: value for name, value in self._asdict().items() if value and name not in own}
        return Record(
            "handoff",
            text,
            time=self.time,
            session=self.session,
            files=tuple(self.uncommitted),
            commit=self.commit,
            key=self.branch or _detached(self.worktree),
            data={"v": VERSION, **data} | ({"supersedes": supersedes} if supersedes else {}),
        )

    @classmethod
    def of(cls, record: Record) -> "Handoff":
        """Records also arrive by `import`, so a field of the wrong type is left out."""
        if isinstance(version := record.data.get("v"), int) and version > VERSION:
            raise SentryError("a handoff was written by a newer gitsentry", "Upgrade gitsentry.")
        fields: dict[str, Any] = {"summary": record.text} if version is None else {}
        for name, default in cls._field_defaults.items():
            value = record.data.get(name)
            if isinstance(value, list) and default == ():
                fields[name] = tuple(map(str, value))
            elif type(value) is type(default):
                fields[name] = value
        return cls(**fields)._replace(
            id=record.id,
            time=record.time,
            session=record.session,
            commit=record.commit,
            teammate=record.teammate,
        )


def place(repo: Repo, branch: str | None) -> str:
    """The key that handoffs are filed under."""
    return branch or _detached(repo.worktree)


def _detached(worktree: str) -> str:
    return f"detached in {worktree or 'the main worktree'}"  # no branch name holds a space
