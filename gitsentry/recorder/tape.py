"""Writing to one session. Its running totals are kept with it, so no write reads its past."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar

import apsw

from gitsentry.base import clock
from gitsentry.project import Project
from gitsentry.recorder import store
from gitsentry.recorder.model import TOKENS, Call, Prompt, Summary, Turn, summarise

T = TypeVar("T")
MAX_NESTING = 32
SECOND = 19  # sessions are indexed by this much of a time, so that most writes leave the index be
_SUMS = ("turns", *TOKENS, "cost", "unpriced_turns")
_TOKENS_OF = attrgetter(*TOKENS)
_SPEND = f"""
INSERT INTO spend VALUES (?, ?, ?, ?, {", ".join("?" * len(_SUMS))})
ON CONFLICT DO UPDATE SET {", ".join(f"{name} = {name} + excluded.{name}" for name in _SUMS)}
"""
# The state that was saved last, by its text: a program's next write need not parse it again.
_parsed: dict[str, dict[str, Any]] = {}


def edit(project: Project, session: str, work: Callable[["Tape"], T]) -> T:
    """Run `work` on a session, all or nothing, while every other writer waits."""

    def run(db: apsw.Connection) -> T:
        tape = Tape(db, store.storable(session))
        result = work(tape)
        tape.save()
        return result

    return store.change(project, run)


class Tape:
    def __init__(self, db: apsw.Connection, session: str) -> None:
        self.db = db
        self.id = session
        self._stored = db.execute("SELECT state FROM sessions WHERE id = ?", (session,)).get
        self.is_new = self._stored is None
        text = self._stored or "{}"
        self.state: dict[str, Any] = _parsed.pop(text) if text in _parsed else json.loads(text)
        self._last = self.state.get("last_activity", "")[:SECOND]
        self._parent: Tape | None = None

    def open(self, **facts: Any) -> None:
        """Start the session, if this is the first that is heard of it."""
        if not self.state:
            now = clock.iso()
            self.state = {"id": self.id, "started": now, "last_activity": now, **facts}

    def touch(self, *, waited: bool = False) -> None:
        """Note activity. The time since the last counts as work, unless it was a wait."""
        now = time.time()
        if not waited:
            self.add("active_seconds", max(0.0, now - self.state.get("clock", now)))
        self.state.update(clock=now, last_activity=clock.iso(now), filed=False)

    def add(self, name: str, amount: float = 1) -> None:
        self.state[name] = self.state.get(name, 0) + amount

    def summary(self) -> Summary:
        return summarise(self.state)

    def ancestors(self) -> Iterator["Tape"]:
        tape = self
        for _ in range(MAX_NESTING):
            if not (parent := tape.state.get("parent")):
                return
            tape._parent = tape._parent or Tape(self.db, parent)
            if (tape := tape._parent).is_new:
                return
            yield tape

    def turn(self, id: str) -> Turn | None:
        query = "SELECT facts, body FROM turns WHERE id = ? AND session = ?"
        row = self.db.execute(query, (store.storable(id), self.id)).fetchone()
        return store.unpack(Turn, *row) if row else None

    def add_turns(self, turns: Sequence[Turn]) -> None:
        rows = [(self.id, store.storable(turn.id), turn.time, *store.pack(turn)) for turn in turns]
        query = "INSERT INTO turns (session, id, time, facts, body) VALUES (?, ?, ?, ?, ?)"
        self.db.executemany(query, rows)
        for _, run in groupby(turns, lambda t: (t.time[:10], t.model, t.branch, t.cost is None)):
            alike = list(run)
            self._count(alike[0], list(map(sum, zip(*map(_sums, alike), strict=True))))

    def put_turn(self, turn: Turn, old: Turn | None = None) -> None:
        """Add a turn, or a later version of `old`, which has the same time and branch."""
        if old is None:
            self.add_turns([turn])
            return
        key, packed = (self.id, store.storable(turn.id)), store.pack(turn)
        query = "UPDATE turns SET facts = ?, body = ? WHERE session = ? AND id = ?"
        self.db.execute(query, (*packed, *key))
        if old.model == turn.model:
            self._count(turn, [new - was for new, was in zip(_sums(turn), _sums(old), strict=True)])
        else:
            self._count(old, [-amount for amount in _sums(old)])
            self._count(turn, _sums(turn))

    def has_call(self, id: str) -> bool:
        query = "SELECT 1 FROM calls WHERE session = ? AND id = ? LIMIT 1"
        return bool(self.db.execute(query, (self.id, store.storable(id))).get)

    def put_call(self, call: Call, attempt: tuple[Any, ...]) -> None:
        """`attempt` is what the breaker compares calls by."""
        self.add_calls([call], json.dumps(attempt))
        self.state["last_call"] = self.db.last_insert_rowid()

    def add_calls(self, calls: Sequence[Call], attempt: str | None = None) -> None:
        rows = [
            (
                self.id,
                store.storable(c.id),
                c.time,
                *store.pack(c),
                store.storable(c.agent),
                attempt,
            )
            for c in calls
        ]
        self.db.executemany("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", rows)
        self.add("calls", len(calls))
        self.add("failed_calls", sum(call.failed for call in calls))

    def attempts(self, agent: str, most: int) -> list[list[Any]]:
        """An agent's latest calls since the slate was cleared, oldest first."""
        query = """SELECT attempt FROM calls WHERE session = ? AND n > ? AND agent = ?
        AND attempt IS NOT NULL ORDER BY n DESC LIMIT ?"""
        values = (self.id, self.state.get("slate", 0), store.storable(agent), most)
        return [json.loads(text) for (text,) in self.db.execute(query, values)][::-1]

    def clear_slate(self) -> None:
        self.state["slate"] = self.state.get("last_call", 0)

    def put_prompt(self, prompt: Prompt) -> None:
        values = (self.id, prompt.time, *store.pack(prompt))
        self.db.execute("INSERT INTO prompts VALUES (NULL, ?, ?, ?, ?)", values)
        self.add("prompts")

    def answer_prompt(self, text: str) -> None:
        query = """UPDATE prompts SET body = json_set(body, '$.output', ?)
        WHERE n = (SELECT max(n) FROM prompts WHERE session = ?)"""
        self.db.execute(query, (store.storable(text), self.id))

    def month_cost(self, month: str, name: str = "") -> float:
        """Of every session in the store, or of those of one agent."""
        query = """SELECT total(cost) FROM spend
        WHERE day > ?1 AND day < ?1 || '-99' AND ?2 IN ('', name)"""
        return float(self.db.execute(query, (month, name)).get)

    def save(self) -> None:
        if self.state and (text := json.dumps(self.state)) != self._stored:
            if (last := self.state["last_activity"][:SECOND]) == self._last:
                self.db.execute("UPDATE sessions SET state = ? WHERE id = ?", (text, self.id))
            else:
                query = "INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)"
                self.db.execute(query, (self.id, last, text))
            _parsed.clear()
            _parsed[text] = self.state
        if self._parent:
            self._parent.save()

    def _count(self, turn: Turn, amounts: list[float]) -> None:
        if not any(amounts):
            return
        for name, amount in zip(_SUMS, amounts, strict=True):
            self.add(name, amount)
        self.state["filed"] = False
        if turn.cost is None and turn.model not in self.state.setdefault("unpriced_models", []):
            self.state["unpriced_models"].append(turn.model)
        labels = map(store.storable, (turn.model, turn.branch, self.state.get("name", "")))
        self.db.execute(_SPEND, (turn.time[:10], *labels, *amounts))
        turns, *tokens, cost, _ = amounts
        for ancestor in self.ancestors():
            ancestor.add("child_turns", turns)
            ancestor.add("child_tokens", sum(tokens))
            ancestor.add("child_cost", cost)


def _sums(turn: Turn) -> list[float]:
    return [1, *_TOKENS_OF(turn), turn.cost or 0.0, int(turn.cost is None)]
