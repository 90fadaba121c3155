"""What a hook is told and what it answers, in terms that belong to no host."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

EventKind = Literal[
    "session_start",
    "prompt",  # typed by the person; a host's own notifications are not prompts
    "notification",  # what the host tells the model of a background task
    "before_tool",
    "after_tool",  # one call ended, well or badly
    "after_batch",  # once per model turn, with every call of it, refused ones included
    "turn_end",
    "subagent_end",
    "before_compact",
    "session_end",
]
ToolKind = Literal[
    "shell",
    "write",  # creates, changes or deletes the files in `edits`
    "read",  # known to change no file
    "other",  # unknown, so it may change anything
]


class Edit(NamedTuple):
    path: str  # absolute
    new: str = ""  # the text that is written
    old: str | None = None  # the text it replaces; None when the whole file is written
    deletes: bool = False


class Tool(NamedTuple):
    kind: ToolKind
    name: str  # the host's name for it
    id: str = ""
    input: Mapping[str, Any] = {}
    command: str = ""
    dialect: Literal["posix", "powershell"] = "posix"
    edits: tuple[Edit, ...] = ()
    reads: tuple[str, ...] = ()  # absolute paths
    output: Any = None  # after the call: any JSON value, in the host's own shape
    failed: bool = False
    duration_ms: float | None = None


class Event(NamedTuple):
    kind: EventKind
    host: str
    session: str
    cwd: str
    project_dir: str = ""  # where the session started, if the host says
    agent: str = ""  # a subagent's id
    agent_type: str = ""
    transcript: str = ""
    agent_transcript: str = ""
    model: str = ""
    window: int | None = None  # the model's context window in tokens, if the host says
    source: str = ""  # why a session starts (startup, resume, compact, clear), compacts or ends
    text: str = ""  # the prompt, or the agent's last message at the end of a turn
    attached: tuple[str, ...] = ()  # files that go with the prompt without being named in it
    tool: Tool | None = None
    batch: tuple[Tool, ...] = ()
    prompt_id: str = ""  # the host's own
    jobs: int | None = None  # those still running in the background, if the host says


class GitHook(NamedTuple):
    name: str  # as git spells it: pre-commit
    args: tuple[str, ...] = ()
    stdin: str = ""


class Answer:
    """Collects what the steps of one hook have to say. It can only get stricter."""

    def __init__(self) -> None:
        self.decision: Literal["ask", "deny"] | None = None
        self.reasons: list[str] = []
        self.context: list[str] = []  # for the model, worded as facts
        self.notices: list[str] = []  # for the person
        self.stop_reason = ""
        self.output: Any = None  # replaces the tool's output, in the same shape

    def ask(self, reason: str) -> None:
        if self.decision != "deny":
            self.decision = "ask"
            self.reasons.append(reason)

    def deny(self, reason: str) -> None:
        if self.decision != "deny":
            self.decision, self.reasons = "deny", []
        self.reasons.append(reason)

    def stop(self, reason: str) -> None:
        """Refuse the call and end the agent's turn."""
        self.deny(reason)
        self.stop_reason = reason

    def tell_both(self, text: str) -> None:
        self.context.append(text)
        self.notices.append(text)
