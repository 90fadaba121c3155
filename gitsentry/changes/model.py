"""A change, and the tool call that may have caused it."""

from typing import Any, Literal, NamedTuple

Cause = Literal["call", "person", "restore", "unknown"]
# How new lines got into a file. Only the first two make their cause their author.
Manner = Literal[
    "typed",  # the call spelt them out
    "generated",  # a program that the call ran wrote them
    "moved",  # copied, downloaded or formatted
    "fetched",  # git or a restore put them there
    "manual",  # no call was running
]
AUTHORED: tuple[Manner, ...] = ("typed", "generated")
TAKEN_BACK = "taken-back"  # a session's state: the reverts that it has not been told of


class Step(NamedTuple):
    """Which agent did something, and when. It holds no text, so the team may see it."""

    session: str
    host: str = ""
    model: str = ""
    prompt: str = ""  # an id; empty if calls of several prompts overlapped
    call: str = ""  # the host's id; empty if several calls overlapped
    agent: str = ""  # a subagent's id
    tool: str = ""
    time: str = ""
    change: str = ""


class FileChange(NamedTuple):
    path: str
    old: str  # "mode blob", or empty for no file. See `blobs.Blobs` for the names of blobs.
    new: str
    was: str = ""  # its name before a rename
    manner: Manner = "manual"
    ignored: bool = False

    @property
    def old_path(self) -> str:
        return self.was or self.path

    @property
    def old_blob(self) -> str:
        return self.old.partition(" ")[2]

    @property
    def new_blob(self) -> str:
        return self.new.partition(" ")[2]

    @property
    def status(self) -> str:
        if self.was:
            return "renamed"
        return "added" if not self.old else "modified" if self.new else "deleted"


class Change(NamedTuple):
    """What one cause changed between two neighbouring save points."""

    id: str
    time: str
    worktree: str
    before: str  # save points
    after: str
    since: int  # their `order`
    until: int
    head: str  # the commit that was checked out before
    new_head: str
    cause: Cause
    files: tuple[FileChange, ...]
    step: Step | None = None
    suspects: tuple[str, ...] = ()  # if it is uncertain: the sessions that were at work
    restored: str = ""  # what a restore did, as in "reverting 3f9c"

    @property
    def session(self) -> str:
        return self.step.session if self.step else ""

    @property
    def paths(self) -> list[str]:
        return sorted({name for file in self.files for name in (file.was, file.path) if name})

    def as_json(self) -> dict[str, Any]:
        step = self.step or Step("")
        names = ("session", "prompt", "call", "host", "model", "agent", "tool")
        return {
            "id": self.id,
            "time": self.time,
            "cause": self.cause,
            **{name: getattr(step, name) or None for name in names},
            "files": self.paths,
            "uncertain": self.cause == "unknown" or bool(self.suspects),
            "suspects": list(self.suspects),
            "before": self.before,
            "after": self.after,
            "worktree": self.worktree,
        }
