"""Checking every chain, and naming the records that were edited, dropped or reordered."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from gitsentry.brain.entry import Damaged, Entry, Link
from gitsentry.brain.ledger import Ledger


class Problem(NamedTuple):
    problem: Literal["edited", "dropped", "reordered", "unreadable"]
    replica: str
    seq: int
    id: str  # empty when the record is gone
    detail: str

    def summary(self) -> str:
        if self.problem == "unreadable":
            return f"unreadable: {self.detail}"
        which = f"record {self.id}" if self.id else "record"
        return (
            f"{self.problem}: {which} (replica {self.replica}, position {self.seq}): {self.detail}"
        )


class Report(NamedTuple):
    ok: bool
    records: int
    replicas: int
    problems: list[Problem]


class Chain:
    """One replica's entries, checked as they come."""

    def __init__(self, replica: str) -> None:
        self.replica = replica
        self.problems: list[Problem] = []
        self.count = 0
        self.end = Link()
        self._last_id = ""
        self._gaps: list[tuple[range, str]] = []
        self._late: set[int] = set()

    def add(self, entry: Entry) -> None:
        self.count += 1
        if entry.seq <= self.end.seq:
            self._late.add(entry.seq)
            self._note("reordered", entry, f"it stands after record {self._last_id}")
            return
        if entry.seq > self.end.seq + 1:
            self._gaps.append((range(self.end.seq + 1, entry.seq), f"before record {entry.id}"))
        elif not entry.follows(self.end):
            self._note("edited", entry, "its content does not match its hash")
        self.end, self._last_id = entry.link, entry.id

    def close(self, expected: int) -> list[Problem]:
        tail = f"after record {self._last_id}" if self._last_id else "at the start"
        for gap, where in [*self._gaps, (range(self.end.seq + 1, expected + 1), tail)]:
            if missing := len(gap) - sum(seq in gap for seq in self._late):
                first = next(seq for seq in gap if seq not in self._late)
                detail = f"{missing} missing {where}"
                self.problems.append(Problem("dropped", self.replica, first, "", detail))
        return self.problems

    def _note(self, problem: Literal["edited", "reordered"], entry: Entry, detail: str) -> None:
        self.problems.append(Problem(problem, self.replica, entry.seq, entry.id, detail))


def verify(ledger: Ledger) -> Report:
    if not ledger.store.exists:
        return Report(True, 0, 0, [])
    problems: list[Problem] = []
    chains: dict[str, Chain] = {}
    erased: set[str] = set()
    bodiless: list[Entry] = []

    def parsed(lines: Iterable[bytes], place: str) -> Iterator[Entry]:
        for number, line in enumerate(lines, 1):
            try:
                yield Entry.parse(line)
            except ValueError:
                problems.append(Problem("unreadable", "", 0, "", f"line {number} of {place}"))

    def check(entry: Entry) -> None:
        if entry.replica not in chains:
            chains[entry.replica] = Chain(entry.replica)
        chains[entry.replica].add(entry)
        erased.update(entry.erases())
        if entry.blank:
            bodiless.append(entry)

    with ledger.journal.lock():
        waiting = ledger.journal.lines_locked()
        head = ledger.journal.head()
    try:
        branch = ledger.branch()  # after the journal, so that a fold in between hides nothing
        for replica in branch.replicas():
            for path in branch.segments(replica):
                for entry in parsed(branch.read(path).splitlines(), f"brain:{path}"):
                    check(entry)
    except Damaged as error:
        problems.append(Problem("unreadable", "", 0, "", error.cause))
    folded = {replica: chain.end.seq for replica, chain in chains.items()}
    for entry in parsed(waiting, "the journal"):
        if entry.seq > folded.get(entry.replica, 0):  # a killed fold leaves lines in both
            check(entry)

    expected = head["seen"] | ({head["replica"]: head["seq"]} if head["seq"] else {})
    for replica in sorted(chains.keys() | expected.keys()):
        problems += chains.get(replica, Chain(replica)).close(expected.get(replica, 0))
    problems += [
        Problem("edited", e.replica, e.seq, e.id, "its body is gone, and no record erased it")
        for e in bodiless
        if e.id not in erased
    ]
    return Report(not problems, sum(c.count for c in chains.values()), len(chains), problems)
