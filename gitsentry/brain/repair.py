"""Making a damaged ledger whole again without hiding that it was damaged."""

import os
from collections.abc import Iterator

from gitsentry import clock, disk
from gitsentry.brain.branch import Branch
from gitsentry.brain.catalog import Catalog
from gitsentry.brain.entry import Entry, Link, canonical, readable
from gitsentry.brain.ledger import Ledger
from gitsentry.brain.record import Record
from gitsentry.brain.verify import Problem, verify

QUARANTINE = "damaged"


def repair(ledger: Ledger) -> list[Problem]:
    """Cut each chain back to where it verifies, and return what was wrong.

    Readable records past the cut are written again under a new replica with their ids. Edited
    and unreadable lines go to the `damaged` folder. A `repair` record tells what happened.
    """
    problems = verify(ledger).problems
    if not problems:
        return []
    store, journal = ledger.store, ledger.journal
    edited = {(p.replica, p.seq) for p in problems if p.problem == "edited"}
    with store.lock(), journal.lock():
        old = ledger.branch()
        waiting = journal.lines_locked()
        found: dict[tuple[str, int], Entry] = {}
        rejected = []
        for line in (*_branch_lines(old), *waiting):
            entry = next(iter(readable([line])), None)
            if entry is None or (entry.replica, entry.seq) in edited:
                rejected.append(line)
            else:
                found.setdefault((entry.replica, entry.seq), entry)
        if rejected:
            folder = os.path.join(store.home, QUARANTINE)
            os.makedirs(folder, 0o700, exist_ok=True)
            name = clock.iso().replace(":", "") + ".jsonl"
            disk.write_atomic(os.path.join(folder, name), b"\n".join([*rejected, b""]))

        ends: dict[str, Link] = {}
        sound, orphans = [], []
        for _, entry in sorted(found.items()):
            if entry.follows(ends.get(entry.replica, Link())):
                ends[entry.replica] = entry.link
                sound.append(entry)
            elif entry.body is not None:
                orphans.append((entry.clock, entry.id, entry.body))

        latest = max([journal.head()["clock"], *(entry.clock for entry in found.values())])
        replica = journal.start_replica({"clock": latest + len(orphans) + 1})["replica"]
        text = "Repaired the ledger: " + "; ".join(map(summary, problems[:20]))
        note = Record("repair", text, time=clock.iso(), severity="high")
        orphans = [*sorted(orphans, key=lambda o: o[:2]), (0, os.urandom(6).hex(), note.body())]
        link = Link()
        for tick, (_, id, body) in enumerate(orphans, latest + 1):
            sound.append(Entry.after(link, replica, tick, id, body))
            link = sound[-1].link

        rebuilt = ledger.branch()
        rebuilt.tree = None
        rebuilt.merge(sound)
        rebuilt.commit("Repair the ledger")
        journal.rewrite([])
        # The chain just written is complete; what comes next starts one more.
        seen = {name: end.seq for name, end in rebuilt.ends().items()}
        journal.start_replica({"clock": sound[-1].clock, "seen": seen})
    Catalog(ledger).discard()
    return problems


def summary(problem: Problem) -> str:
    if problem.problem == "unreadable":
        return f"unreadable: {problem.detail}"
    which = f"record {problem.id}" if problem.id else "record"
    place = f"replica {problem.replica}, position {problem.seq}"
    return f"{problem.problem}: {which} ({place}): {problem.detail}"


def scrub_quarantine(home: str, erased: set[str]) -> None:
    folder = os.path.join(home, QUARANTINE)
    marks = [b'"id":' + canonical(id) for id in erased]
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        lines = disk.read_bytes(os.path.join(folder, name)).splitlines(keepends=True)
        kept = [line for line in lines if not any(mark in line for mark in marks)]
        if kept != lines:
            disk.write_atomic(os.path.join(folder, name), b"".join(kept))


def _branch_lines(branch: Branch) -> Iterator[bytes]:
    for replica in branch.replicas():
        for path in branch.segments(replica):
            yield from branch.read(path).splitlines()
