"""`git sentry hook HOST`: a payload on stdin, the host's kind of answer on stdout."""

import json
import os
import sys
from collections.abc import Container, Iterator
from contextlib import contextmanager
from typing import Protocol

from gitsentry.base.events import Answer, Event
from gitsentry.base.tools import Json
from gitsentry.hosts import claude, codex, copilot, cursor, gemini, opencode, relay, repair
from gitsentry.hosts.pipeline import answer_agent, project_of
from gitsentry.project import Project, residence, safe_description

MAX_PAYLOAD = 64 << 20
PROBE_EVENT = "GitsentryProbe"


class Adapter(Protocol):
    @property
    def CAN_ASK(self) -> bool: ...
    @property
    def TAKES_CONTEXT(self) -> Container[str]: ...
    def read(self, payload: Json) -> Event | None: ...
    def write(self, payload: Json, answer: Answer) -> Json: ...


ADAPTERS: dict[str, Adapter] = {
    "claude": claude,
    "codex": codex,
    "gemini": gemini,
    "cursor": cursor,
    "copilot": copilot,
    "opencode": opencode,
    "vscode": copilot,
}


def run(host: str, args: list[str]) -> int:
    """Never exits 2, which hosts read as a refusal."""
    if host not in ADAPTERS:
        print(f"gitsentry: unknown host {host!r}; use {', '.join(ADAPTERS)}", file=sys.stderr)
        return 1
    origin = args[1] if len(args) == 2 and args[0] == "--from" else ""
    payload, answer = {}, Answer()
    with _reporting(answer):
        raw = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
        if len(raw) > MAX_PAYLOAD:
            raise ValueError("the hook's input is larger than the limit of 64 MB")
        payload = dict(json.loads(raw))
        payload["hook_event_name"] = str(payload.get("hook_event_name"))
    if payload.get("hook_event_name") == PROBE_EVENT:
        print(PROBE_EVENT)
        return 0
    adapter = ADAPTERS[_caller(host, payload)]
    with _reporting(answer):
        if event := adapter.read(payload):
            answer = _answer(adapter, event, host, origin)
    if reply := adapter.write(payload, answer):
        print(json.dumps(reply))
    return 0


def _caller(host: str, payload: Json) -> str:
    """Cursor, Copilot CLI and VS Code also run the hooks in Claude's files."""
    if "cursor_version" in payload:
        return "cursor"
    return "copilot" if host == "claude" and "timestamp" in payload else host


@contextmanager
def _reporting(answer: Answer, project: Project | None = None) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if os.environ.get("GITSENTRY_DEBUG"):
            raise
        answer.tell_both(f"gitsentry: the hook failed: {safe_description(error, project)}")


def _is_unclaimed_home(project: Project) -> bool:
    """A home folder under git is too large to save unless `init` was run there."""
    home = os.path.realpath(os.path.expanduser("~"))
    return project.repo.root == home and not project.store.exists


def _answer(adapter: Adapter, event: Event, host: str, origin: str) -> Answer:
    project = project_of(event)
    if project is None or (origin in ("global", "plugin") and _is_unclaimed_home(project)):
        return Answer()
    upkeep = Answer()
    with _reporting(upkeep, project):
        if origin and not relay.takes_turn(project, event, f"{host} {origin}"):
            return upkeep
    with _reporting(upkeep, project):
        upkeep.notices += _repair(project, event)
    answer = answer_agent(event, project)
    if event.kind != "session_end":
        with _reporting(upkeep, project):
            residence.start(project)
    answer.context += upkeep.context
    answer.notices += upkeep.notices
    if not adapter.CAN_ASK and event.kind == "before_tool" and event.tool:
        if answer.decision == "ask" or "approve" in event.tool.command:
            with _reporting(answer, project):
                from gitsentry.hosts.approvals import settle

                settle(project, event, event.tool, answer)
        if answer.decision == "ask":  # the host would run the call
            answer.deny("\n".join(answer.reasons))
    if event.host != "claude":
        with _reporting(answer, project):
            relay.carry_context(project, event, answer, event.kind in adapter.TAKES_CONTEXT)
    return answer


def _repair(project: Project, event: Event) -> list[str]:
    """Only at the moments that matter, since most hooks have no time to spare."""
    words = event.tool.command.split() if event.tool else []
    if event.kind == "after_tool" and "clean" in words:
        return repair.repair_agent_files(project)
    if event.kind in ("session_start", "turn_end") or {"commit", "push"} & set(words):
        return repair.repair_git_hooks(project)
    return []
