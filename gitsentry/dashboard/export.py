"""The dashboard as one read-only file: the same page, with its answers inside it."""

import os
import re
import secrets
from base64 import b64encode
from contextlib import suppress
from typing import Any, NamedTuple

from gitsentry.base import clock, disk
from gitsentry.base.errors import Refused, SentryError
from gitsentry.base.plain import plain
from gitsentry.base.text import plural
from gitsentry.brain.kinds import KNOWLEDGE_KINDS
from gitsentry.dashboard.page import STATIC, as_json, asset, policy
from gitsentry.dashboard.queries import EVENT_KINDS, QUERIES
from gitsentry.memory.facts import current
from gitsentry.project import Project

MAX_EVENTS = 5000
MAX_MEMORIES = 300
MAX_REPLAYS = 10
MAX_TURNS = 200  # of one session
MAX_DIFFS = 100  # for the timeline, and as many for the replays
MAX_DIFF_BYTES = 20 << 20
PERIODS = (7, 30, 90)
_MARK = '<meta name="generator" content="gitsentry">'


class Exported(NamedTuple):
    path: str
    bytes: int
    left_out: list[str]


def export(project: Project, path: str) -> Exported:
    """Replaces an earlier export, but no other file."""
    _check_target(path)
    snapshot = _Snapshot(project)
    page = _page(snapshot.gather()).encode()
    disk.write_atomic(path, page)
    return Exported(path, len(page), snapshot.left_out)


def _check_target(path: str) -> None:
    if not path:
        raise SentryError("the export needs a file name")
    if not os.path.isdir(folder := os.path.dirname(path) or "."):
        raise SentryError(f"there is no folder {folder}")
    if not os.path.lexists(path):
        return
    if os.path.isfile(path) and not os.path.islink(path):
        with open(path, "rb") as file:
            if not (start := file.read(500)) or _MARK.encode() in start:
                return
    raise Refused(f"{path} exists and is not an exported dashboard", "Choose another name.")


class _Snapshot:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._answers: list[tuple[str, dict[str, Any], Any]] = []
        self._diff_bytes = 0
        self.left_out: list[str] = []

    def gather(self) -> dict[str, Any]:
        for name in ("summary", "health", "checks", "panels", "proposals"):
            self._ask(name)
        for days in PERIODS:
            self._ask("cost", days=days)
        events = self._project.catalog.find(kinds=EVENT_KINDS, limit=MAX_EVENTS + 1)
        if len(events) > MAX_EVENTS:
            self.left_out.append(f"events before the newest {MAX_EVENTS:,}")
        saved = [str(event.data.get("id")) for event in events if event.kind == "savepoint"]
        self._diffs(saved, "previous", "save point")
        self._sessions()
        found = self._project.catalog.find(kinds=KNOWLEDGE_KINDS, limit=MAX_MEMORIES + 1)
        if len(found) > MAX_MEMORIES:
            self.left_out.append(f"memories before the newest {MAX_MEMORIES:,}")
        memories = current(self._project, found[:MAX_MEMORIES])
        earlier: set[str] = set()
        for record in memories:
            history = self._ask("record", id=record.id)["history"]
            earlier.update(v["record"]["id"] for v in history if v["standing"] == "superseded")
        for id in sorted(earlier)[:MAX_MEMORIES]:
            self._ask("record", id=id)
        return {
            "time": clock.iso(),
            "left_out": self.left_out,
            "events": events[:MAX_EVENTS],
            "memories": memories,
            "answers": self._answers,
        }

    def _ask(self, name: str, **fields: object) -> Any:
        answer = plain(QUERIES[name](self._project, **fields))
        self._answers.append((name, fields, answer))
        return answer

    def _sessions(self) -> None:
        listed = self._ask("sessions", offset=0)
        if len(listed["items"]) > MAX_REPLAYS:
            self.left_out.append(f"replays of sessions before the newest {MAX_REPLAYS}")
        if listed["next"]:
            self.left_out.append(f"sessions before the newest {listed['next']}")
            listed["next"] = 0
        saved: list[str] = []
        cut = 0
        for session in listed["items"][:MAX_REPLAYS]:
            offset = 0
            while offset < MAX_TURNS:
                page = self._ask("replay", id=session["id"], offset=offset)
                calls = [*(c for turn in page["turns"] for c in turn["calls"]), *page["calls"]]
                saved += (call["savepoint"] for call in calls if call["changes"])
                if not (offset := page["next"]):
                    break
            cut += bool(offset)
        if cut:
            self.left_out.append(f"turns after the first {MAX_TURNS} of {plural(cut, 'session')}")
        self._diffs(saved, "next", "tool call")

    def _diffs(self, ids: list[str], against: str, noun: str) -> None:
        ids, partial = list(dict.fromkeys(ids)), 0
        for done, id in enumerate(ids):
            if done == MAX_DIFFS or self._diff_bytes >= MAX_DIFF_BYTES:
                self.left_out.append(f"the diffs of {plural(len(ids) - done, f'older {noun}')}")
                break
            with suppress(SentryError):  # it has expired
                found = self._ask("diff", id=id, against=against)
                self._diff_bytes += len(as_json(found))
                partial += any(file["lines"] is None for file in found["files"])
        if partial:
            self.left_out.append(f"some files in the large diffs of {plural(partial, noun)}")


def _page(snapshot: dict[str, Any]) -> str:
    """An import map gives each script a data URL, so they run here as they do when served."""
    nonce = secrets.token_urlsafe(18)
    modules = {}
    for file in STATIC.glob("*.js"):
        source = re.sub(r'\bfrom "\./', 'from "', asset(file.name))
        modules[file.name] = f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"
    before, links, after = re.split(r"<!-- /?files -->", asset("index.html"))
    styles = "".join(map(asset, re.findall(r"\w+\.css", links)))
    own = f"'nonce-{nonce}'"
    head = (
        _MARK,
        f'<meta http-equiv="Content-Security-Policy" content="{policy(own)}">',
        f'<style nonce="{nonce}">{styles}</style>',
        f'<script type="importmap" nonce="{nonce}">{as_json({"imports": modules})}</script>',
        f'<script type="module" nonce="{nonce}">import "main.js";</script>',
        f'<script type="application/json" id="snapshot">{as_json(snapshot)}</script>',
    )
    return before + "\n".join(head) + after
