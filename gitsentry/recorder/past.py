"""Recording sessions that are over, or that no hook saw, from their transcripts."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple

from gitsentry.base import clock, disk
from gitsentry.base.tools import translate
from gitsentry.detect.redaction import redact
from gitsentry.git.process import nul_split
from gitsentry.project import Project
from gitsentry.recorder import bodies, store
from gitsentry.recorder.activity import DELEGATING
from gitsentry.recorder.following import Cursor, cursor_name
from gitsentry.recorder.model import Call, Prompt
from gitsentry.recorder.settings import BODY_LIMIT
from gitsentry.recorder.tape import Tape, edit
from gitsentry.recorder.tools import MAX_PATHS, OUTPUT_LIMIT
from gitsentry.recorder.transcripts.entries import (
    Entry,
    Heard,
    Place,
    Request,
    Response,
    Result,
    Source,
    Unknown,
    root_of,
    seconds,
)
from gitsentry.recorder.transcripts.hosts import HOSTS, format_of
from gitsentry.recorder.turns import UNSENT, Turns

STRETCH = 2000  # entries in one transaction, which is as long as a hook has to wait
_HOOK_DELAY = 5  # seconds from a prompt's line to its hook, at most
_IDLE = 600  # a longer gap is no work
_OWN_WORKTREE = re.compile(r"^\.claude/worktrees/[^/]+/")

_HAS_PROMPT = "SELECT 1 FROM prompts WHERE session = ? AND time = ?"
_TIMED = (Heard, Response, Result)


class Progress(NamedTuple):
    changed: bool = False
    unknown: int = 0  # lines


def working_trees(project: Project) -> list[str]:
    fields = nul_split(project.repo.run("worktree", "list", "--porcelain", "-z"))
    listed = (field.removeprefix("worktree ") for field in fields if field.startswith("worktree "))
    return list(dict.fromkeys([project.repo.root, *map(os.path.realpath, listed)]))


def find_sessions(roots: Sequence[str]) -> list[list[Source]]:
    """Each session's sources, its main agent's first. A fork comes after what it copied."""
    found: dict[str, list[Source]] = {}
    for source in (source for host in HOSTS for source in format_of(host).find(roots)):
        found.setdefault(source.session, []).append(source)

    def age(source: Source) -> tuple[bool, str, list[int]]:
        return bool(source.agent), source.started, disk.stamp(source.path)[2:]

    return sorted((sorted(own, key=age) for own in found.values()), key=lambda own: age(own[0]))


def record_source(project: Project, source: Source, roots: Sequence[str]) -> Progress:
    """Add what is new in `source` since it was last imported, and was not recorded live."""
    reading = _Reading(project, source, root_of(source.cwd, roots) or source.cwd)
    while edit(project, source.session, reading.stretch):
        pass
    return Progress(reading.changed, reading.unknown)


class _Reading:
    def __init__(self, project: Project, source: Source, root: str) -> None:
        self.changed, self.unknown = False, 0
        self._project, self._source, self._root = project, source, root
        self._limit = project.settings.get(BODY_LIMIT)
        self._redact = partial(redact, rules=project.secret_rules())
        self._note = f"imported {json.dumps(source.session)} {cursor_name(source)}"
        known = store.use(project, lambda db: store.note(db, self._note))
        self._place: Place = known or {"copies": True}
        if 0 < os.path.getsize(source.path) < self._place.get("offset", 0):  # it was rewritten
            self._place = {"copies": True}
        self._entries: Iterator[Entry] = format_of(source.host).read(source, self._place)
        self._requests: dict[str, tuple[Request, str]] = {}
        # These are kept back until a response shows that they are not a fork's copies.
        self._unproven: list[Prompt | Call] = []
        self._calls: dict[str, Call] = {}

    def stretch(self, tape: Tape) -> bool:
        """Returns whether more may follow."""
        source, entries = self._source, list(islice(self._entries, STRETCH))
        self.unknown += sum(isinstance(entry, Unknown) for entry in entries)
        times = [entry.time for entry in entries if isinstance(entry, _TIMED)]
        if tape.is_new and not times:
            return len(entries) == STRETCH
        tape.open(host=source.host, name=source.host, ended=True, transcript=source.path)
        if tape.is_new:
            tape.state.update(started=min(times), last_activity=min(times))
        before, hooked = tape.summary(), _hooked_period(tape)
        turns = Turns(self._project, tape, source, self._place, self._redact, newest=not hooked[1])
        for entry in entries:
            if not hooked[1] or (isinstance(entry, _TIMED) and not _within(entry.time, hooked)):
                self._take(tape, turns, entry)
            elif isinstance(entry, Response):  # only its figures: its text may have been erased
                turns.take(entry._replace(text=""))
        turns.save()
        if done := len(entries) < STRETCH:
            self._keep_unproven(tape)
            place = {name: value for name, value in self._place.items() if name not in UNSENT}
            store.set_note(tape.db, self._note, place)
            Cursor(self._project, tape, source).start_at(place)
        self._save_calls(tape)
        if tape.summary() != before:
            self.changed = True
            _note_times(tape, [] if hooked[1] else times)
        return not done

    def _take(self, tape: Tape, turns: Turns, entry: Entry) -> None:
        is_own = turns.take(entry)
        if isinstance(entry, Result) and entry.id in self._requests:
            self._unproven.append(self._call(*self._requests.pop(entry.id), entry))
        elif isinstance(entry, Heard) and entry.prompt and not self._source.agent:
            text = bodies.keep(entry.prompt, self._limit, self._redact)
            self._unproven.append(Prompt(entry.time, text))
        elif isinstance(entry, Response) and not is_own:
            self._requests.clear()
            self._unproven.clear()
        elif isinstance(entry, Response):
            agent = entry.agent or self._source.agent
            for request in entry.requests:
                self._requests[request.id] = request, agent
            if entry.branch and "clock" not in tape.state:
                tape.state["branch"] = entry.branch
            if entry.id and self._unproven:
                self._keep_unproven(tape)

    def _keep_unproven(self, tape: Tape) -> None:
        for item in self._unproven:
            if isinstance(item, Call):
                self._calls.setdefault(item.id, item)
            elif not tape.db.execute(_HAS_PROMPT, (tape.id, item.time)).get:
                tape.put_prompt(item)
        self._unproven.clear()

    def _save_calls(self, tape: Tape) -> None:
        has_past = tape.state.get("calls")
        tape.add_calls([c for c in self._calls.values() if not (has_past and tape.has_call(c.id))])
        self._calls.clear()

    def _call(self, request: Request, agent: str, result: Result) -> Call:
        """Of what a tool printed, only a failure, a commit and a subagent's report are kept."""
        tool = translate(request.name, request.input, self._source.cwd or self._root)
        named = dict.fromkeys((*(edit.path for edit in tool.edits), *tool.reads))
        paths = tuple(map(self._relative, islice(named, MAX_PATHS)))
        telling = result.failed or " commit" in tool.command or tool.name in DELEGATING
        given = "" if tool.command or paths else bodies.flatten(tool.input)
        output = bodies.flatten(result.output) if telling else ""
        return Call(
            request.id,
            result.time,
            tool.name,
            tool.kind,
            agent,
            result.failed,
            paths=paths,
            command=bodies.keep(tool.command, self._limit, self._redact),
            input=bodies.keep(given, min(self._limit, OUTPUT_LIMIT), self._redact),
            output=bodies.keep_end(output, min(self._limit, OUTPUT_LIMIT), self._redact),
        )

    def _relative(self, path: str) -> str:
        path, prefix = os.path.normpath(path), os.path.join(self._root, "")
        if not path.startswith(prefix):  # or it is spelt through a link
            return self._project.repo.relative(path) or path
        return _OWN_WORKTREE.sub("", path[len(prefix) :].replace(os.sep, "/"))


def _within(time: str, period: tuple[str, str]) -> bool:
    return period[0] <= time <= period[1]


def _hooked_period(tape: Tape) -> tuple[str, str]:
    """From when to when hooks recorded the session."""
    if "clock" not in tape.state:
        return "", ""
    first = clock.epoch(tape.state.get("hooked", tape.state["started"]))
    return clock.iso(first - _HOOK_DELAY), clock.iso(tape.state["clock"] + _HOOK_DELAY)


def _note_times(tape: Tape, times: list[str]) -> None:
    state = tape.state
    state["imported"] = clock.iso()
    if fresh := sorted(time for time in times if time > state["last_activity"]):
        moments = list(map(seconds, [state["last_activity"], *fresh]))
        gaps = (later - earlier for earlier, later in pairwise(moments))
        tape.add("active_seconds", sum(gap for gap in gaps if gap < _IDLE))
        state["last_activity"] = fresh[-1]
