"""Adding to the ledger what the remote has and it lacks."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.brain.branch import Branch, segment_path
from gitsentry.brain.entry import Damaged, Entry, Link, readable
from gitsentry.brain.record import Record
from gitsentry.project import Project
from gitsentry.sync import bundle
from gitsentry.sync.bundle import Span
from gitsentry.sync.forks import stop_writing, untangle
from gitsentry.sync.privacy import Privacy
from gitsentry.sync.remote import Progress, Remote

# Is given the records that a pull erased: they may be quoted here, where no other machine knows.
FollowUp = Callable[[Project, list[Record]], object]
_INDEX_DUE = "sync-index-due"


class Pulled(NamedTuple):
    records: int
    losers: set[Span]  # see forks.py
    waiting: bool  # some records stay on the remote until their writer finishes its upload


class _Fork(Exception):
    def __init__(self, replica: str) -> None:
        self.replica = replica


def pull(project: Project, remote: Remote, privacy: Privacy, follow_up: FollowUp) -> Pulled:
    """All of it or nothing. The store's lock is never held while the network is in use."""
    project.ledger.fold()
    stop_writing(project, remote.cut)
    forked: set[str] = set()
    losers: set[Span] = set()
    rescued: list[Entry] = []
    added = 0
    while True:
        try:
            gained, waiting = _absorb(project, remote, privacy, losers, rescued, follow_up)
            added += gained
            if not gained:  # a second pass compares overlapping bundles with what was merged
                return Pulled(added, losers, waiting)
        except _Fork as fork:
            if fork.replica in forked:
                raise Damaged(
                    f"the chain of replica {fork.replica} does not fit the remote's",
                    "Run `git sentry doctor --fix`.",
                ) from None
            forked.add(fork.replica)
            stop_writing(project, [fork.replica])
            before = set(project.ledger.branch().replicas())
            untangled = untangle(project, remote, fork.replica)
            moved = set(project.ledger.branch().replicas()) - before
            privacy.inherit(fork.replica, moved | {entry.replica for entry in untangled.rescued})
            losers |= untangled.losers
            rescued += untangled.rescued


def privacy_of(project: Project, remote: Remote) -> Privacy:
    """Learn who wrote what, and open the records whose key has come since they did."""
    privacy = Privacy(project, remote)
    privacy.learn()
    if privacy.open_stored():
        disk.write_atomic(project.path(_INDEX_DUE), b"")
    return privacy


def refresh_index(project: Project, progress: Progress) -> None:
    """After a pull, even one that was killed, so that erased text leaves the index too."""
    if os.path.exists(due := project.path(_INDEX_DUE)):
        from gitsentry.memory.index.refresh import refresh  # loads numpy

        progress("Indexing", 0, 0)
        refresh(project)
        disk.remove(due)


def hash_at(branch: Branch, replica: str, seq: int) -> str:
    """Empty if the branch has no such entry."""
    if seq == 0:
        return ""
    mark = f'"replica":"{replica}","seq":{seq},'.encode()
    lines = branch.read(segment_path(replica, seq)).splitlines()
    return next((e.hash for e in readable(x for x in lines if mark in x) if e.seq == seq), "")


def _absorb(
    project: Project,
    remote: Remote,
    privacy: Privacy,
    losers: set[Span],
    rescued: list[Entry],
    follow_up: FollowUp,
) -> tuple[int, bool]:
    wanted = {name: set(summary.spans) - losers for name, summary in remote.bundles.items()}
    spans = set().union(*wanted.values())
    branch = project.ledger.branch()
    ends = branch.ends()
    news = {span for span in spans if span.last > ends.get(span.replica, Link()).seq}
    if stop_writing(project, {span.replica for span in news}):  # we were restored from a backup
        return _absorb(project, remote, privacy, losers, rescued, follow_up)
    _compare(branch, spans - news)
    if not news and not rescued:
        return 0, False
    wanted = {name: found & news for name, found in wanted.items() if found & news}
    for done, name in enumerate(wanted):
        remote.progress("Downloading", done, len(wanted))
        remote.fetch(name, bundle.LIMIT)

    def incoming() -> Iterator[Entry]:
        return chain(_in_order(remote, wanted, ends), rescued)

    stops: dict[str, int] = {}
    if rescued or any(remote.bundles[name].blanks for name in wanted):
        stops = _stops(incoming(), branch.erased)
    project.ledger.fold()  # first, so that `absorb` counts only what came
    disk.write_atomic(project.path(_INDEX_DUE), b"")
    doomed: list[Record] = []

    def taken() -> Iterator[Entry]:
        for entry in incoming():
            if entry.seq < stops.get(entry.replica, entry.seq + 1):
                if ids := entry.erases():
                    doomed.extend(project.catalog.get_many(ids).values())
                yield privacy.open(entry)

    added = project.ledger.absorb(taken())
    if erased := [record for record in doomed if not record.erased]:
        follow_up(project, erased)
    return added, bool(stops)


def _compare(branch: Branch, spans: set[Span]) -> None:
    """Raises _Fork unless the branch has these very entries. A span vouches for those before it."""
    ours = set()
    for span in sorted(spans, reverse=True):
        if span.last_hash not in ours and hash_at(branch, span.replica, span.last) not in (
            span.last_hash,
            "",  # damaged here, which `verify` reports
        ):
            raise _Fork(span.replica)
        ours.add(span.after_hash)


def _in_order(
    remote: Remote, wanted: dict[str, set[Span]], ends: dict[str, Link]
) -> Iterator[Entry]:
    """The entries past `ends`, each chain in order, with one bundle in memory at a time."""
    ends = dict(ends)
    left = {name: set(spans) for name, spans in wanted.items()}

    def is_next(span: Span) -> bool:
        return span.after <= ends.get(span.replica, Link()).seq

    while name := next((n for n, spans in left.items() if any(map(is_next, spans))), ""):
        remote.progress("Merging", sum(not spans for spans in left.values()), len(left))
        for run in remote.runs(name):
            span = run.span
            if span in left[name] and is_next(span):
                left[name].remove(span)
                end = ends.get(span.replica, Link())
                if span.last < end.seq:
                    continue  # compared with the ledger once this is merged
                theirs = span.after_hash
                if end.seq > span.after:
                    theirs = next(run.entries(end.seq - 1)).hash
                if theirs != end.hash:
                    raise _Fork(span.replica)
                yield from run.entries(end.seq)
                ends[span.replica] = Link(span.last, span.last_hash)
    for span in chain.from_iterable(left.values()):  # what it continues is gone
        raise _Fork(span.replica)


def _stops(entries: Iterable[Entry], erased: set[str]) -> dict[str, int]:
    """Where to stop in each chain so as to take no blank entry without the erasure behind it.

    An upload that was cut short can leave the first on the remote without the second.
    """
    blanks, orders = [], []
    for entry in entries:
        if entry.blank and entry.id not in erased:
            blanks.append((entry.replica, entry.seq, entry.id))
        elif ids := entry.erases():
            orders.append((entry.replica, entry.seq, ids))
    stops: dict[str, int] = {}
    while True:
        ordered = {id for r, seq, ids in orders if seq < stops.get(r, seq + 1) for id in ids}
        early = [(r, s) for r, s, id in blanks if id not in ordered and s < stops.get(r, s + 1)]
        if not early:
            return stops
        stops |= dict(sorted(early, reverse=True))
