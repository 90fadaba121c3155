"""Chains that two machines both continued, as after a disk image was cloned or restored.

The longest line on the remote keeps the chain's name. Each other line becomes a chain of its
own, with the same ids, clocks and bodies, and a name on which every machine agrees.
"""

from collections.abc import Container
from hashlib import sha256
from itertools import chain, takewhile
from typing import NamedTuple

from gitsentry.brain.entry import Entry, Link
from gitsentry.project import Project
from gitsentry.sync.bundle import Span, linked
from gitsentry.sync.remote import Remote


class Untangled(NamedTuple):
    losers: set[Span]  # stretches on the remote that are not part of the chain
    rescued: list[Entry]  # their entries, in chains of their own


def untangle(project: Project, remote: Remote, replica: str) -> Untangled:
    """Bring the local chain into line with the remote, and say what to do with the rest."""
    nodes: dict[str, tuple[str, Entry]] = {}
    spans: list[Span] = []
    for name, summary in remote.bundles.items():
        if any(span.replica == replica for span in summary.spans):
            for run in remote.runs(name):
                if run.span.replica == replica:
                    spans.append(run.span)
                    nodes |= {entry.hash: (previous, entry) for previous, entry in linked(run)}

    def line(tip: str) -> list[Entry]:
        found = []
        while tip in nodes:
            tip, entry = nodes[tip]
            found.append(entry)
        return found[::-1]

    lines = [line(tip) for tip in sorted(nodes.keys() - {parent for parent, _ in nodes.values()})]
    winner = max((found for found in lines if found[0].seq == 1), key=len, default=[])
    kept = {entry.hash for entry in winner}
    local = list(project.ledger.branch().entries(replica))
    common = len(list(takewhile(lambda entry: entry.hash in kept, local)))
    if common < min(len(local), len(winner)):
        _move_aside(project, replica, local[:common], renamed(local[common:]))
    else:
        kept.update(entry.hash for entry in local)
    others = ([entry for entry in found if entry.hash not in kept] for found in lines)
    return Untangled(
        {span for span in spans if span.last_hash not in kept},
        [entry for other in others if other for entry in renamed(other)],
    )


def renamed(line: list[Entry]) -> list[Entry]:
    """Named after its last entry, so the new chain can never grow or fork in its turn."""
    replica = sha256(f"fork {line[-1].hash}".encode()).hexdigest()[:16]
    moved, link = [], Link()
    for entry in line:
        entry = entry._replace(replica=replica, seq=link.seq + 1)
        moved.append(entry._replace(hash=entry.hash_after(link.hash)))
        link = moved[-1].link
    return moved


def stop_writing(project: Project, replicas: Container[str]) -> bool:
    """Go on under a new name if this machine's own chain is among these."""
    journal = project.ledger.journal
    with journal.lock():
        head = journal.head(b"".join(journal.lines_locked()[-1:]))
        if head["replica"] not in replicas:
            return False
        journal.start_replica(head)
    project.ledger.fold()
    return True


def _move_aside(project: Project, replica: str, stays: list[Entry], moved: list[Entry]) -> None:
    ledger = project.ledger
    with ledger.store.lock():
        old, new = ledger.branch(), ledger.branch()
        new.tree = None
        others = (old.entries(name) for name in old.replicas() if name != replica)
        new.merge(chain(stays, moved, chain.from_iterable(others)))
        with ledger.journal.lock():
            head = ledger.journal.head(b"".join(ledger.journal.lines_locked()[-1:]))
            head["seen"].pop(replica, None)  # or `verify` would miss the records that moved
            ledger.journal.start_replica(head)
        project.catalog.discard()
        new.commit("Give a forked chain its own name")
    project.catalog.discard()
