"""Claude Code: a file of JSON lines for each session, in a folder for each working directory."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, TypedDict

from gitsentry.recorder.transcripts import lines
from gitsentry.recorder.transcripts.entries import (
    Compacted,
    Entry,
    Heard,
    Json,
    Place,
    Request,
    Response,
    Result,
    Source,
    Unknown,
    moment,
    root_of,
    string,
    table,
    tables,
)
from gitsentry.recorder.usage import count, read_usage

_MAX_FOLDER_NAME = 200  # a longer one is cut, and ends in a hash
_ROUTINE = frozenset(
    """agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route
    api-request-shape atis-latch attachment attribution-snapshot bridge-session call-started
    cost-state custom-title file-history-snapshot last-prompt mode permission-mode pr-link progress
    queue-operation summary system tag tools-used worktree-state""".split()
)
# The client writes these in the person's name.
_NOT_TYPED = ("<local-command-", "<task-notification>", "<bash-", "[Request interrupted")
_ADDED = r"(?s)<(system-reminder|ide_opened_file|ide_selection)>.*?(?:</\1>|\Z)"
_OWN_COMMAND = r"/(?:clear|compact|config|context|cost|exit|help|login|mcp|model|resume|status)\b"


class _Progress(TypedDict, total=False):
    type: Any
    agentId: Any
    message: Any


class _Line(TypedDict, total=False):
    """Most of a transcript's bytes are in other fields."""

    type: Any
    subtype: Any
    uuid: Any
    timestamp: Any
    gitBranch: Any
    agentId: Any
    isSidechain: Any
    isMeta: Any
    isCompactSummary: Any
    message: Any
    attachment: Any
    compactMetadata: Any
    data: _Progress


def live(session: str, transcript: str, agent: str, *, subagents: bool) -> list[Source]:
    main = Source("claude", session, transcript)
    if agent:
        name = f"agent-{os.path.basename(agent)}.jsonl"
        return [main, main._replace(path=os.path.join(_subagents(transcript), name), agent=agent)]
    return [main, *_subagent_sources(main)] if subagents else [main]


def find(roots: Sequence[str]) -> Iterator[Source]:
    for folder, root in _folders(roots):
        for path in lines.files(folder, "*.jsonl"):
            first = next((entry for entry in lines.opening(path) if string(entry.get("cwd"))), {})
            cwd = string(first.get("cwd"))
            # Several paths share a folder's name. A project that was moved has its folder renamed.
            moved = root and _folder_name(cwd) != _folder_name(root)
            if not (root_of(cwd, roots) or moved):
                continue
            name = os.path.basename(path).removesuffix(".jsonl")
            source = Source("claude", name, path, "", cwd, moment(first.get("timestamp")))
            if name.startswith("agent-"):  # where subagents were kept before they had a folder
                session = string(first.get("sessionId")) or name
                source = source._replace(session=session, agent=name.removeprefix("agent-"))
            yield source
            yield from _subagent_sources(source)


def notes(roots: Sequence[str]) -> list[str]:
    """The Markdown files of its own memory."""
    own = (folder for folder, root in _folders(roots) if root)
    return [path for folder in own for path in lines.files(folder, "memory", "*.md")]


def read(source: Source, place: Place, until: int | None = None) -> Iterator[Entry]:
    for entry in lines.read(source.path, place, until, _Line):
        kind, agent = entry.get("type"), source.agent
        if kind == "progress":
            if (data := table(entry.get("data"))).get("type") != "agent_progress":
                continue
            # A subagent's line, repeated here. Often its own file is gone.
            agent, entry = string(data.get("agentId")) or "subagent", table(data.get("message"))
            kind = entry.get("type", kind)
        elif entry.get("isSidechain") and not agent:
            agent = string(entry.get("agentId")) or "subagent"
        if kind == "assistant":
            yield from _response(entry, agent, bool(place.get("copies")))
        elif kind == "user":
            yield from _input(entry, agent, own=agent == source.agent)
        elif entry.get("subtype") == "compact_boundary" and not agent:
            yield Compacted(count(table(entry.get("compactMetadata")).get("postTokens")))
        elif (queued := table(entry.get("attachment"))).get("commandMode") == "prompt":
            text = _text(queued.get("prompt"))  # typed while the agent was at work
            yield Heard(moment(entry.get("timestamp")), text, "" if agent else _typed(text))
        elif string(kind) not in _ROUTINE:
            yield Unknown()


def _response(entry: Json, agent: str, copies: bool) -> Iterator[Entry]:
    """Each block of a message is a line of its own, and the last has the full usage."""
    message = table(entry.get("message"))
    id, model = string(message.get("id") or entry.get("uuid")), string(message.get("model"))
    if not id or not message:
        yield Unknown()
    elif model != "<synthetic>":  # the client's own words
        content, texts, requests = message.get("content"), [], []
        for block in tables(content):
            if block.get("type") == "text":
                texts.append(string(block.get("text")))
            elif block.get("type") == "tool_use":
                name, given = string(block.get("name")), block.get("input")
                requests.append(Request(string(block.get("id")), name, given))
                if name == "ExitPlanMode":
                    texts.append(string(table(given).get("plan")))
        yield Response(
            id,
            moment(entry.get("timestamp")),
            model,
            read_usage(table(message.get("usage"))),
            "\n".join(texts) or string(content),
            requests,
            agent,
            string(entry.get("gitBranch")),
            (id,) if copies else (),
        )


def _input(entry: Json, agent: str, *, own: bool) -> Iterator[Entry]:
    content, time = table(entry.get("message")).get("content"), moment(entry.get("timestamp"))
    results = [block for block in tables(content) if block.get("type") == "tool_result"]
    for block in results:
        id = string(block.get("tool_use_id"))
        yield Result(id, time, block.get("content"), bool(block.get("is_error")))
    if own:
        text = _text(content)
        added = agent or results or entry.get("isMeta") or entry.get("isCompactSummary")
        yield Heard(time, text, "" if added else _typed(text))


def _typed(text: str) -> str:
    if text.startswith(_NOT_TYPED):
        return ""
    if text.startswith("<command-"):
        parts = dict(re.findall(r"<command-(name|args)>([^<]*)", text))
        command = f"{parts.get('name', '')} {parts.get('args', '')}".strip()
        return "" if re.match(_OWN_COMMAND, command) else command
    return re.sub(_ADDED, "", text).strip()


def _text(content: object) -> str:
    if not isinstance(content, list):
        return string(content)
    return "\n".join([string(b.get("text")) for b in tables(content) if b.get("type") == "text"])


def _folders(roots: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Those that may hold the sessions of `roots`, each with the root that it is named after."""
    names = {_folder_name(root): root for root in roots}
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    for home in [chosen] if chosen else map(os.path.expanduser, ("~/.claude", "~/.config/claude")):
        for folder in lines.files(home, "projects", "*"):
            if (name := os.path.basename(folder)).startswith(tuple(names)):
                yield folder, names.get(name, "")


def _folder_name(cwd: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", cwd)[:_MAX_FOLDER_NAME]


def _subagents(transcript: str) -> str:
    return os.path.join(transcript.removesuffix(".jsonl"), "subagents")


def _subagent_sources(main: Source) -> list[Source]:
    return [
        main._replace(path=os.path.join(folder, name), agent=name[:-6].removeprefix("agent-"))
        for folder, _, names in os.walk(_subagents(main.path))
        for name in sorted(names)
        if name.endswith(".jsonl")
    ]
