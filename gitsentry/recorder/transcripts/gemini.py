"""Gemini CLI: a file of JSON lines for each chat. A message is written again when it changes."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any

from gitsentry.base import disk
from gitsentry.recorder.model import Usage
from gitsentry.recorder.transcripts import lines
from gitsentry.recorder.transcripts.entries import (
    Entry,
    Heard,
    Json,
    Place,
    Request,
    Response,
    Result,
    Source,
    Unknown,
    Window,
    moment,
    root_of,
    string,
    table,
    tables,
)
from gitsentry.recorder.usage import count

WINDOW = 1 << 20  # of every Gemini model that the client offers
_ADDED = r"(?s)<(hook_context|session_context|state_snapshot)>.*?(?:</\1>|\Z)"
_ENDED = ("success", "error", "cancelled")


def live(session: str, transcript: str, agent: str, *, subagents: bool) -> list[Source]:
    main = Source("gemini", session, transcript)
    return [main, *_subagent_sources(main)] if subagents else [main]


def find(roots: Sequence[str]) -> Iterator[Source]:
    home = os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")
    listed = table(_document(os.path.join(home, "projects.json")).get("projects"))
    # Older versions name the folder by a hash of the path.
    paths = {sha256(os.fsencode(root)).hexdigest(): root for root in roots}
    paths |= {string(slug): path for path, slug in listed.items()}
    for folder in lines.files(home, "tmp", "*"):
        marker = os.path.join(folder, ".project_root")
        cwd = os.fsdecode(disk.read_bytes(marker)).strip() if os.path.isfile(marker) else ""
        cwd = cwd or paths.get(os.path.basename(folder), "")
        for path in lines.files(folder, "chats", "*.json*") if root_of(cwd, roots) else ():
            head = _document(path) if path.endswith(".json") else next(lines.opening(path), {})
            if session := string(head.get("sessionId")):
                source = Source("gemini", session, path, "", cwd, moment(head.get("startTime")))
                yield source
                yield from _subagent_sources(source)


def read(source: Source, place: Place, until: int | None = None) -> Iterator[Entry]:
    entries = lines.read(source.path, place, until)
    if source.path.endswith(".json"):  # older versions rewrite one document
        unread = place.get("offset") != lines.size(source.path)
        place["offset"] = lines.size(source.path)
        entries = iter([_document(source.path)] if unread else [])
    for entry in entries:
        if "type" in entry:
            yield from _message(entry)
        elif entry.keys() & {
            "sessionId",
            "$set",
            "$rewindTo",
        }:  # what is rewound was still paid for
            for message in tables(table(entry.get("$set", entry)).get("messages")):
                yield from _message(message)
        else:
            yield Unknown()


def _message(message: Json) -> Iterator[Entry]:
    kind, time = message.get("type"), moment(message.get("timestamp"))
    text, model = _text(message.get("content")), string(message.get("model"))
    if kind == "user":
        typed = re.sub(_ADDED, "", _text(message.get("displayContent")) or text)
        yield Heard(time, text, typed.partition("--- Content from referenced files")[0].strip())
    elif kind == "gemini":
        calls = tables(message.get("toolCalls"))
        requests = [
            Request(string(c.get("id")), string(c.get("name")), c.get("args")) for c in calls
        ]
        id = string(message.get("id")) or time
        usage = _usage(table(message.get("tokens")))
        yield Response(id, time, model, usage, text, requests)
        yield from (_result(call, time) for call in calls if call.get("status") in _ENDED)
        if model.startswith("gemini-"):
            yield Window(WINDOW)
    elif kind not in ("info", "warning", "error"):
        yield Unknown()


def _usage(tokens: Json) -> Usage:
    """`input` holds the cached tokens. Thoughts are billed as output, and tool prompts as input."""
    cached = count(tokens.get("cached"))
    sent = max(0, count(tokens.get("input")) - cached) + count(tokens.get("tool"))
    return Usage(sent, count(tokens.get("output")) + count(tokens.get("thoughts")), cached)


def _result(call: Json, time: str) -> Result:
    answers = (table(part.get("functionResponse")) for part in tables(call.get("result")))
    output = "\n".join(string(text) for a in answers for text in table(a.get("response")).values())
    failed = call["status"] != "success" or bool(re.search(r"\nExit Code: [1-9]", output[-300:]))
    return Result(string(call.get("id")), moment(call.get("timestamp") or time), output, failed)


def _text(content: Any) -> str:
    parts = (string(part.get("text")) for part in tables(content) if not part.get("thought"))
    return string(content) or "\n".join(filter(None, parts))


def _document(path: str) -> Json:
    try:
        return table(json.loads(disk.read_bytes(path))) if lines.size(path) < lines.MAX_LINE else {}
    except (ValueError, RecursionError, OSError):
        return {}


def _subagent_sources(main: Source) -> list[Source]:
    folder = os.path.join(os.path.dirname(main.path), os.path.basename(main.session))
    return [
        main._replace(path=path, agent=os.path.basename(path).removesuffix(".jsonl"))
        for path in (lines.files(folder, "**", "*.jsonl") if os.path.isdir(folder) else ())
    ]
