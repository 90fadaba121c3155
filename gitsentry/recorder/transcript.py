"""Claude Code's transcripts, read from where the last hook left off."""

import json
import os
import re
from typing import Any

from gitsentry.base import clock
from gitsentry.project import Project
from gitsentry.recorder import bodies, store
from gitsentry.recorder.model import Turn
from gitsentry.recorder.prices import price
from gitsentry.recorder.settings import BODY_LIMIT, PRICES
from gitsentry.recorder.tape import Tape
from gitsentry.recorder.usage import field, read_usage, text_field

LIVE = 0  # the `stop` of the cursor that follows a file's end
BACKLOG = 1 << 20  # what a hook reads of one file; anything before that is left for later
MAX_LINE = 64 << 20
_WANTED = rb'"type": ?"(?:assistant|user|system)"'


def subagent_file(transcript: str, agent: str) -> str:
    return os.path.join(_subagent_folder(transcript), f"agent-{os.path.basename(agent)}.jsonl")


def subagent_files(transcript: str) -> list[str]:
    return [
        os.path.join(folder, name)
        for folder, _, names in os.walk(_subagent_folder(transcript))
        for name in sorted(names)
        if name.endswith(".jsonl")
    ]


def _subagent_folder(transcript: str) -> str:
    return os.path.join(transcript.removesuffix(".jsonl"), "subagents")


class Reader:
    """Reads one stretch of a file: up to `stop`, or to its end."""

    def __init__(
        self, project: Project, tape: Tape, path: str, stop: int = LIVE, savepoint: str = ""
    ) -> None:
        self._tape, self._path, self._stop, self._savepoint = tape, path, stop, savepoint
        self._settings, self._redact = project.settings, project.redact
        self._key = (tape.id, json.dumps(path), stop)
        query = "SELECT place FROM cursors WHERE session = ? AND path = ? AND stop = ?"
        stored = tape.db.execute(query, self._key).get
        self._done = stop != LIVE and stored is None
        self._place: dict[str, Any] = json.loads(stored or '{"offset": 0}')
        is_main = path == tape.state.get("transcript")
        name = os.path.basename(path).removesuffix(".jsonl").removeprefix("agent-")
        self._agent = "" if is_main else name

    def skip_backlog(self) -> bool:
        """Leave all but the end of a long unread stretch to a cursor of its own."""
        size = self._size()
        if size - self._place["offset"] <= 2 * BACKLOG:
            return False
        with open(self._path, "rb") as file:
            file.seek(size - BACKLOG)
            if not file.readline(BACKLOG).endswith(b"\n"):
                return False
            resume = file.tell()
        self._write((*self._key[:2], resume))
        self._place = {"offset": resume}
        self._write(self._key)
        return True

    def read(self, most: int | None = None) -> bool:
        """Read whole lines, about `most` bytes of them. Returns whether more are waiting."""
        if self._done:
            return False
        size = self._size()
        start = offset = self._place["offset"]
        end = min(size, self._stop or size)
        pause = end if most is None else min(end, start + most)
        if offset < end:
            wanted = re.compile(_WANTED).search
            with open(self._path, "rb") as file:
                file.seek(offset)
                while offset < pause and (line := file.readline(MAX_LINE)):
                    entry = _parse(line) if wanted(line) else {}
                    if not line.endswith(b"\n") and not entry and len(line) < MAX_LINE:
                        end = offset  # the client is still writing it
                        break
                    offset += len(line)
                    self._take(entry)
        self._place["offset"] = offset
        if self._stop and offset >= end:
            query = "DELETE FROM cursors WHERE session = ? AND path = ? AND stop = ?"
            self._tape.db.execute(query, self._key)
        elif offset != start:
            self._write(self._key)
        return bool(offset < end)

    def _size(self) -> int:
        size = os.path.getsize(self._path) if os.path.isfile(self._path) else 0
        if 0 < size < self._place["offset"]:  # rewritten; ids keep its turns from counting twice
            self._place = {"offset": 0}
        return size

    def _write(self, key: tuple[str, str, int]) -> None:
        query = "INSERT OR REPLACE INTO cursors VALUES (?, ?, ?, ?)"
        self._tape.db.execute(query, (*key, json.dumps(self._place)))

    def _take(self, entry: dict[str, Any]) -> None:
        kind = entry.get("type")
        if kind == "assistant" and isinstance(entry.get("message"), dict):
            self._response(entry, entry["message"])
        elif kind == "user":
            self._place["asked"] = _time(entry)
            if said := _text(field(entry, "message", "content")):
                limit = self._settings.get(BODY_LIMIT)
                said = f"{self._place.get('input', '')}\n{said}".strip()
                self._place["input"] = bodies.keep(said, limit, self._redact)
        elif entry.get("subtype") == "compact_boundary" and not self._agent_of(entry):
            self._tape.add("boundaries")
            if self._stop == LIVE:
                left = field(entry, "compactMetadata", "postTokens")
                self._tape.state["context_tokens"] = left if isinstance(left, int) else 0

    def _response(self, entry: dict[str, Any], message: dict[str, Any]) -> None:
        """Each block of a message is a line of its own, and the last has the full usage."""
        tape, model = self._tape, text_field(message, "model")
        id = text_field(message, "id") or text_field(entry, "uuid")
        if not id or model == "<synthetic>":  # the client's own words
            return
        usage, time = read_usage(message.get("usage") or {}), _time(entry)
        if self._stop == LIVE and not self._agent_of(entry):
            tape.state.update(model=model, context_tokens=usage.context)
        said, old = self._place.pop("input", ""), tape.turn(id)
        if old is None and self._inherited(id):
            return
        turn = old or Turn(
            id,
            time,
            model,
            self._agent_of(entry),
            branch=text_field(entry, "gitBranch") or tape.state.get("branch", ""),
            savepoint=self._savepoint,
            input=said,
        )
        if usage.output_tokens >= turn.output_tokens:  # a copy in another file may be older
            cost = price(tape.db, model, usage, turn.time, self._settings.get(PRICES))
            turn = turn.using(usage, cost=cost)
        if old is None:
            self._place["since"] = [id, self._place.get("asked")]
        waited_for, asked = self._place.get("since", ("", None))
        if waited_for == id and asked:
            waited = max(0.0, clock.epoch(time) - clock.epoch(asked))
            turn = turn._replace(latency_ms=round(waited * 1000, 1))
        tape.put_turn(self._with_content(turn, message.get("content")), old)

    def _with_content(self, turn: Turn, content: Any) -> Turn:
        limit = self._settings.get(BODY_LIMIT)
        if (said := bodies.keep(_text(content), limit, self._redact)) not in turn.output:
            both = (
                bodies.keep(f"{turn.output}\n{said}", limit, self._redact) if turn.output else said
            )
            turn = turn._replace(output=both)
        asked = [
            {"id": text_field(block, "id"), "name": text_field(block, "name")}
            for block in (content if isinstance(content, list) else ())
            if field(block, "type") == "tool_use"
        ]
        return turn._replace(tools=(*turn.tools, *(t for t in asked if t not in turn.tools)))

    def _inherited(self, id: str) -> bool:
        """A fork's transcript starts with a copy of turns that were paid for once."""
        if not self._tape.state.get("continues"):
            return False
        query = "SELECT 1 FROM turns WHERE id = ? LIMIT 1"
        return bool(self._tape.db.execute(query, (store.storable(id),)).get)

    def _agent_of(self, entry: dict[str, Any]) -> str:
        if self._agent or not entry.get("isSidechain"):
            return self._agent
        return text_field(entry, "agentId") or "subagent"


def _parse(line: bytes) -> dict[str, Any]:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return entry if isinstance(entry, dict) else {}


def _time(entry: dict[str, Any]) -> str:
    try:
        return clock.iso(clock.epoch(text_field(entry, "timestamp")))
    except ValueError:
        return clock.iso()


def _text(content: Any) -> str:
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    return "\n".join(text_field(b, "text") for b in content if field(b, "type") == "text")
