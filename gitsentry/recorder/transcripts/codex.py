"""Codex: a rollout of JSON lines for each thread. A fork's starts with a copy of its parent's."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from gitsentry.recorder.model import Usage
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
    Window,
    moment,
    root_of,
    string,
    table,
    tables,
)
from gitsentry.recorder.usage import count

_FAILED = r'(?m)^(?:Exit code:|Process exited with code) -?[1-9]|"exit_code": ?-?[1-9]'
_MAX_NESTING = 32


def live(session: str, transcript: str, agent: str, *, subagents: bool) -> list[Source]:
    return [Source("codex", session, transcript, agent)]


def find(roots: Sequence[str]) -> Iterator[Source]:
    home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    threads: dict[str, Source] = {}
    parents: dict[str, str] = {}
    for folder in ("archived_sessions", "sessions"):  # the active copy wins
        for path in lines.files(home, folder, "**", "*.jsonl"):
            first = next(lines.opening(path), {})
            meta = table(first.get("payload"))
            id, cwd = string(meta.get("id")), string(meta.get("cwd"))
            if id and root_of(cwd, roots):
                threads[id] = Source("codex", id, path, "", cwd, moment(first.get("timestamp")))
                parents[id] = _parent(meta)
    for id, source in threads.items():
        top = id
        for _ in range(_MAX_NESTING):
            top = parents.get(top) or top
        yield source if top == id else source._replace(session=top, agent=id)


def read(source: Source, place: Place, until: int | None = None) -> Iterator[Entry]:
    for entry in lines.read(source.path, place, until):
        kind, payload = entry.get("type"), table(entry.get("payload"))
        time = moment(entry.get("timestamp"))
        if kind == "session_meta":
            _note_thread(payload, place)
        elif kind == "turn_context":
            place["model"] = string(payload.get("model"))
        elif kind == "token_usage_record":
            place["has_records"] = True
            id = string(payload.get("response_id")) or time
            yield _billed(id, time, payload.get("usage"), place, payload.get("model"))
        elif kind == "event_msg":
            yield from _event(payload, time, place)
        elif kind == "response_item":
            yield from _item(payload, time)
        elif kind == "compacted":
            yield Compacted()
        elif kind != "world_state":
            yield Unknown()


def _parent(meta: Json) -> str:
    spawn = table(table(table(meta.get("source")).get("subagent")).get("thread_spawn"))
    return string(meta.get("parent_thread_id") or spawn.get("parent_thread_id"))


def _note_thread(meta: Json, place: Place) -> None:
    """The first is the file's own. Any other came with the copied history."""
    place.setdefault("thread", string(meta.get("id")))
    place.setdefault("branch", string(table(meta.get("git")).get("branch")))
    named = {string(meta.get("id")), string(meta.get("forked_from_id")), _parent(meta)}
    place["ancestors"] = sorted({*place.get("ancestors", ()), *named} - {place["thread"], ""})


def _billed(id: str, time: str, report: Any, place: Place, model: Any = None) -> Response:
    """Two threads can honestly spend the same, so only an ancestor's turn is an original."""
    usage = None
    if isinstance(report, dict):
        read = count(report.get("cached_input_tokens"))
        written = count(report.get("cache_write_input_tokens"))
        sent = max(0, count(report.get("input_tokens")) - read - written)
        usage = Usage(sent, count(report.get("output_tokens")), read, written)
    return Response(
        f"{place.get('thread', '')}/{id}",
        time,
        string(model) or place.get("model", ""),
        usage,
        branch=place.get("branch", ""),
        originals=[f"{thread}/{id}" for thread in place.get("ancestors", ())],
    )


def _event(payload: Json, time: str, place: Place) -> Iterator[Entry]:
    kind, item, info = payload.get("type"), table(payload.get("item")), table(payload.get("info"))
    if window := count((info or payload).get("model_context_window")):
        yield Window(window)
    if kind == "user_message" or item.get("type") == "UserMessage":
        text = string(payload.get("message")) or _text(item.get("content"))
        # An editor puts its open files first.
        yield Heard(time, text, text.rpartition("## My request for Codex:")[2].strip())
    elif kind == "token_count" and info and not place.get("has_records"):
        yield from _running_count(info, time, place)
    elif kind in ("task_complete", "turn_aborted"):  # ends what no usage was reported for
        yield _billed(string(payload.get("turn_id")) or time, time, None, place)


def _running_count(info: Json, time: str, place: Place) -> Iterator[Entry]:
    """Older versions report only this, and repeat it. The running sum names the response."""
    total = {name: count(n) for name, n in table(info.get("total_token_usage")).items()}
    before = place.get("total", {})
    if not total or total != before:
        place["total"] = total
        spent = info.get("last_token_usage") or {k: n - before.get(k, 0) for k, n in total.items()}
        id = f"{total.get('input_tokens')}+{total.get('output_tokens')}" if total else time
        yield _billed(id, time, spent, place)


def _item(payload: Json, time: str) -> Iterator[Entry]:
    kind, id = string(payload.get("type")), string(payload.get("call_id"))
    if kind == "message" and payload.get("role") == "assistant":
        yield Response("", time, text=_text(payload.get("content")))
    elif kind.endswith("_call") and id:
        name = string(payload.get("name")) or "shell"
        yield Response("", time, requests=[Request(id, name, _arguments(payload))])
    elif kind.endswith("_call_output"):
        output = string(payload.get("output")) or _text(payload.get("output"))
        failed = re.search(_FAILED, output[:200].partition("Output:")[0] + output[-80:])
        yield Result(id, time, output, bool(failed))


def _arguments(payload: Json) -> Any:
    given = payload.get("arguments") or payload.get("input") or payload.get("action")
    if "arguments" in payload and isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    if isinstance(words := table(given).get("command"), list) and words:  # bash -lc SCRIPT
        in_shell = len(words) == 3 and words[1] in ("-c", "-lc")
        return table(given) | {"command": " ".join(map(str, words[2:] if in_shell else words))}
    return given


def _text(content: Any) -> str:
    return "\n".join(filter(None, (string(part.get("text")) for part in tables(content))))
