"""The dashboard as one read-only file: the same page, with its answers inside it."""

import os
import re
import secrets
from base64 import b64encode
from contextlib import suppress
from typing import Any, NamedTuple, get_args

from gitsentry.base import clock, disk
from gitsentry.base.errors import Refused, SentryError
from gitsentry.base.plain import plain
from gitsentry.base.text import plural
from gitsentry.dashboard.page import STATIC, as_json, asset, policy
from gitsentry.dashboard.queries import QUERIES, Json
from gitsentry.dashboard.withheld import Withheld
from gitsentry.ops.memories import memories
from gitsentry.ops.sessions import Period, titled
from gitsentry.ops.timeline import event, timeline
from gitsentry.project import Project
from gitsentry.recorder import read

MAX_EVENTS = 5000
MAX_MEMORIES = 300
MAX_SESSIONS = 20
MAX_TURNS = 200  # of one session
MAX_DIFFS = 100  # for the timeline, and as many for the replays
MAX_DIFF_BYTES = 20 << 20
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
        self._project, self._withheld = project, Withheld(project)
        self._answers: dict[str, tuple[str, Json, Any]] = {}
        self._diff_bytes = 0
        self.left_out: list[str] = []

    def gather(self) -> Json:
        for name in ("summary", "health", "checks", "panels", "proposals"):
            self._ask(name)
        for period in get_args(Period):
            self._ask("cost", period=period)
        lists = {
            "sessions": self._sessions(),
            "events": self._events(),
            "memories": self._memories(),
        }
        without = self._withheld.without
        answers = [(name, fields, without(a)) for name, fields, a in self._answers.values()]
        about: Json = {"time": clock.iso(), "left_out": self.left_out, "answers": answers}
        return {**about, **without(lists)}

    def _ask(self, name: str, **fields: object) -> Any:
        if (key := as_json([name, fields])) not in self._answers:
            self._answers[key] = name, fields, plain(QUERIES[name](self._project, **fields))
        return self._answers[key][2]

    def _events(self) -> list[Json]:
        items, more = timeline(self._project, limit=MAX_EVENTS)
        if more or len(items) > MAX_EVENTS:
            self.left_out.append(f"events before the newest {MAX_EVENTS:,}")
        rows = [row for row in plain(items[:MAX_EVENTS]) if not self._only_ignored(row)]
        wanted = {row["id"]: request for row in rows if (request := _diff_of(row))}
        self._diffs(list(wanted.values()), "event")
        explained = set(list(wanted)[:MAX_DIFFS])
        return [plain(event(self._project, r["id"])) if r["id"] in explained else r for r in rows]

    def _only_ignored(self, row: Json) -> bool:
        return row["kind"] == "change" and all(map(self._withheld.is_ignored, row["files"]))

    def _memories(self) -> list[Json]:
        found = memories(self._project, limit=MAX_MEMORIES)
        if found.next:
            self.left_out.append(f"memories before the newest {MAX_MEMORIES:,}")
        earlier: set[str] = set()
        for record in found.items:
            earlier.update(version["record"]["id"] for version in self._history(record["id"]))
        for id in sorted(earlier - {record["id"] for record in found.items})[:MAX_MEMORIES]:
            self._history(id)
        return list(plain(found.items))

    def _history(self, id: str) -> list[Json]:
        shown = self._ask("record", id=id)
        history = [version for version in shown["history"] if version["standing"] != "forgotten"]
        shown["history"] = history
        return history

    def _sessions(self) -> list[Json]:
        found = plain(titled(self._project, limit=MAX_SESSIONS + 1))
        if len(found) > MAX_SESSIONS:
            self.left_out.append(f"sessions before the newest {MAX_SESSIONS}")
        calls: list[Json] = []
        cut = 0
        for session in (found := found[:MAX_SESSIONS]):
            session["asked"] = [p.text for p in read.prompts(self._project, session["id"])]
            page = self._replay(session["id"], 0, calls)
            while 0 < page["next"] < MAX_TURNS:
                page = self._replay(session["id"], page["next"], calls)
            cut += bool(page["next"])
            page["next"] = 0
        if cut:
            self.left_out.append(f"turns after the first {MAX_TURNS} of {plural(cut, 'session')}")
        self._withheld.add_paths(path for call in calls for path in call["paths"])
        steps = [{"id": id, "against": "change"} for call in calls for id in call["steps"]]
        self._diffs(steps, "tool call")
        return list(found)

    def _replay(self, id: str, offset: int, calls: list[Json]) -> Json:
        """Without what tools answered: nothing tells whether that came from an ignored file."""
        page: Json = self._ask("replay", id=id, offset=offset)
        for turn in page["turns"]:
            turn["input"] = ""
        for call in (*(call for turn in page["turns"] for call in turn["calls"]), *page["calls"]):
            call["output"] = ""
            calls.append(call)
        return page

    def _diffs(self, requests: list[Json], noun: str) -> None:
        partial = 0
        for done, request in enumerate(requests):
            if done == MAX_DIFFS or self._diff_bytes >= MAX_DIFF_BYTES:
                self.left_out.append(
                    f"the diffs of {plural(len(requests) - done, f'older {noun}')}"
                )
                break
            with suppress(SentryError):  # it has expired
                found = self._ask("diff", **request)
                shown = [f for f in found["files"] if not self._withheld.is_ignored(f["path"])]
                found["total"] -= len(found["files"]) - len(shown)
                found["files"] = shown
                self._diff_bytes += len(as_json(found))
                partial += any(file["lines"] is None for file in shown)
        if partial:
            self.left_out.append(f"some files in the large diffs of {plural(partial, noun)}")


def _diff_of(row: Json) -> Json | None:
    """The request that the row's details make."""
    if row["kind"] == "change":
        return {"id": row["change"]["id"], "against": "change"}
    field, against = {"savepoint": ("id", "previous"), "restore": ("before", "next")}.get(
        row["kind"], ("", "")
    )
    return {"id": str(row.get("data", {}).get(field)), "against": against} if field else None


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
