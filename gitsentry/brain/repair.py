"""Making a damaged ledger whole again without hiding that it was damaged."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import pygit2

from gitsentry.base import clock, disk
from gitsentry.brain.branch import Branch
from gitsentry.brain.catalog import Catalog
from gitsentry.brain.entry import Entry, Link, readable
from gitsentry.brain.ledger import Ledger
from gitsentry.brain.quarantine import QUARANTINE, scrub_quarantine
from gitsentry.brain.record import Record
from gitsentry.brain.store import Store
from gitsentry.brain.verify import Problem, verify

Versions = dict[tuple[str, int], list[Entry]]  # each (replica, position) as found anywhere


def repair(ledger: Ledger) -> list[Problem]:
    """Rebuild the branch from every copy of the records that survives; return what was wrong.

    A chain is kept as far as it verifies. Readable records past a gap are written again, with
    their ids, under a new replica. Edited and unreadable lines go to the `damaged` folder, and a
    `repair` record tells what happened.
    """
    problems = verify(ledger).problems
    if not problems:
        return []
    store, journal = ledger.store, ledger.journal
    with store.lock(), journal.lock():
        waiting = journal.lines_locked()
        lines = dict.fromkeys([*_lines_in_any_tree(store), *waiting])
        versions: Versions = defaultdict(list)
        for entry in readable(lines):
            versions[entry.replica, entry.seq].append(entry)
        sound, stranded = _sort_out(versions)
        kept = {entry.line() for entry in (*sound, *stranded)}
        _quarantine(store.home, [line for line in lines if line + b"\n" not in kept], sound)

        text = "Repaired the ledger: " + "; ".join(p.summary() for p in problems[:20])
        note = Record("repair", text, time=clock.iso(), severity="high")
        bodies = [(e.id, e.body) for e in sorted(stranded, key=lambda e: e.clock) if e.body]
        latest = max([journal.head()["clock"], *(entry.clock for entry in (*sound, *stranded))])
        replica, link = os.urandom(8).hex(), Link()
        for id, body in [*bodies, (os.urandom(6).hex(), note.body())]:
            sound.append(Entry.after(link, replica, latest + link.seq + 1, id, body))
            link = sound[-1].link

        rebuilt = Branch(store, empty=True)
        rebuilt.merge(sound)
        rebuilt.commit("Repair the ledger")
        seen = {name: end.seq for name, end in rebuilt.ends().items()}
        # Other machines may hold the part of the old chain that was cut, so it is not extended.
        journal.start_replica({"clock": sound[-1].clock, "seen": seen})
        journal.rewrite([])
    Catalog(ledger).discard()
    return problems


def _sort_out(versions: Versions) -> tuple[list[Entry], list[Entry]]:
    """The entries that form unbroken chains, and those past a break that show no tampering."""
    erased = {id for found in versions.values() for entry in found for id in entry.erases()}
    ends: dict[str, Link] = {}
    sound, stranded = [], []
    for (replica, seq), found in sorted(versions.items()):
        found = [entry for entry in found if not entry.blank or entry.id in erased]
        end, before = ends.get(replica, Link()), versions.get((replica, seq - 1), [])
        if good := [entry for entry in found if entry.follows(end)]:
            ends[replica] = good[0].link
            sound.append(good[0])
        elif before or seq == 1:
            stranded += [e for e in found if any(e.follows(b.link) for b in before)][:1]
        else:  # its predecessor is gone, so nothing can be checked
            stranded += found[:1]
    return sound, stranded


def _quarantine(home: str, lines: list[bytes], sound: list[Entry]) -> None:
    if lines:
        folder = os.path.join(home, QUARANTINE)
        os.makedirs(folder, 0o700, exist_ok=True)
        name = clock.iso().replace(":", "") + ".jsonl"
        disk.write_atomic(os.path.join(folder, name), b"\n".join([*lines, b""]))
        scrub_quarantine(home, [id for entry in sound for id in entry.erases()])


def _lines_in_any_tree(store: Store) -> Iterator[bytes]:
    """Older commits of the branch, and trees that no ref reaches, may hold what the tip lost."""
    repository = Branch(store, empty=True).repository
    seen: set[pygit2.Oid] = set()
    roots: list[pygit2.Tree] = []
    saved: set[pygit2.Oid] = set()
    for oid in repository.odb:
        try:
            found = repository[oid]
        except (KeyError, ValueError, OSError, pygit2.GitError):
            # Git would go on taking the broken file for the object, and never write it again.
            disk.remove(os.path.join(store.path, "objects", str(oid)[:2], str(oid)[2:]))
            continue
        if isinstance(found, pygit2.Commit) and '{"v": ' in found.message:
            saved.add(found.tree_id)  # a save point of a project that holds such files itself
        elif isinstance(found, pygit2.Tree) and "records" in found and len(found) <= 2:
            roots.append(found)
    folders: list[pygit2.Object] = [root["records"] for root in roots if root.id not in saved]
    for folder in folders:
        with suppress(KeyError, ValueError, OSError, pygit2.GitError):
            if isinstance(folder, pygit2.Tree):
                folders += [child for child in folder if child.id not in seen]
                seen.update(child.id for child in folder)
            elif isinstance(folder, pygit2.Blob):
                yield from folder.data.splitlines()
