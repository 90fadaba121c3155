"""Reading a live session's transcripts from where the last hook left off."""

import json

from gitsentry.project import Project
from gitsentry.recorder.tape import Tape
from gitsentry.recorder.transcripts import lines
from gitsentry.recorder.transcripts.entries import Place, Source
from gitsentry.recorder.transcripts.hosts import format_of
from gitsentry.recorder.turns import Turns

LIVE = 0  # the `stop` of the cursor that follows a source's end
BACKLOG = 1 << 20  # about what a hook reads of one file; the rest is left for later
AGENT = "\0"  # in a cursor's name, between a file and the agent whose part of it is meant


def cursor_name(source: Source) -> str:
    """OpenCode keeps every agent's part in one file."""
    shared = source.host == "opencode" and source.agent
    return json.dumps(f"{source.path}{AGENT}{source.agent}" if shared else source.path)


class Cursor:
    """Reads one stretch of a source: up to the byte `stop`, or to its end."""

    def __init__(
        self, project: Project, tape: Tape, source: Source, stop: int = LIVE, savepoint: str = ""
    ) -> None:
        self._project, self._tape, self._source = project, tape, source
        self._stop, self._savepoint = stop, savepoint
        self._key = (tape.id, cursor_name(source), stop)
        query = "SELECT place FROM cursors WHERE session = ? AND path = ? AND stop = ?"
        self._stored = tape.db.execute(query, self._key).get
        self._place: Place = json.loads(self._stored or "{}")
        self._size = lines.size(source.path)
        if not self._place or 0 < self._size < self._place.get("offset", 0):
            self._place = {"offset": 0}  # or rewritten; ids keep its turns from counting twice
        if tape.state.get("continues"):
            self._place["copies"] = True

    def skip_backlog(self) -> bool:
        """Leave all but the end of a long unread stretch to a cursor of its own.

        Only Claude Code's lines can be understood without those before them.
        """
        if self._source.host != "claude" or self._size - self._place["offset"] <= 2 * BACKLOG:
            return False
        with open(self._source.path, "rb") as file:
            file.seek(self._size - BACKLOG)
            if not file.readline(BACKLOG).endswith(b"\n"):
                return False
            resume = file.tell()
        self._write((*self._key[:2], resume))
        self._place |= {"offset": resume}
        return True

    def read(self, most: int | None = None) -> bool:
        """Read whole lines, about `most` bytes of them. Returns whether more are waiting."""
        if self._stop and self._stored is None:
            return False
        place, end = self._place, min(self._size, self._stop or self._size)
        pause = end if most is None else min(end, place["offset"] + most)
        turns = Turns(
            self._project,
            self._tape,
            self._source,
            place,
            self._project.redact,
            savepoint=self._savepoint,
            newest=self._stop == LIVE,
        )
        for entry in format_of(self._source.host).read(self._source, place, pause):
            turns.take(entry)
        turns.save()
        waiting = bool(pause <= place["offset"] < end)
        if self._stop and not waiting:
            query = "DELETE FROM cursors WHERE session = ? AND path = ? AND stop = ?"
            self._tape.db.execute(query, self._key)
        elif json.dumps(place) != self._stored:
            self._write(self._key)
        return waiting

    def start_at(self, place: Place) -> None:
        """For a source that was read up to `place` by other means."""
        if self._stored is None:
            self._place = {"offset": 0} | place
            self._write(self._key)

    def _write(self, key: tuple[str, str, int]) -> None:
        query = "INSERT OR REPLACE INTO cursors VALUES (?, ?, ?, ?)"
        self._tape.db.execute(query, (*key, json.dumps(self._place)))
