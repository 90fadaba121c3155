"""Noticing that the branch and the remote are as the last sync left them.

Then all that is new lies in the journal, and sync need not open the branch, which is half its time.
"""

from hashlib import sha256
from typing import NamedTuple

from gitsentry.base.state import State
from gitsentry.brain.entry import Entry, Link, canonical
from gitsentry.project import Project
from gitsentry.sync.remote import Remote


class Appended(NamedTuple):
    entries: list[tuple[str, Entry]]  # each with the hash of the one before it
    erased: set[str]
    tip: str | None


def note_level(project: Project, remote: Remote, tip: str | None, erased: set[str]) -> None:
    """The remote holds all of the branch at `tip`, and the ledger all of the remote."""
    level = {"digest": _digest(remote, tip), "erased": sorted(erased)}
    _state(project).write(level)


def appended_since(project: Project, remote: Remote) -> Appended | None:
    """The journal's unsent entries; None if anything else has happened."""
    lines = project.ledger.journal.lines()  # first, so that a fold in between changes the tip
    tip, level = project.store.brain_tip(), _state(project).read()
    if level.get("digest") != _digest(remote, tip):
        return None
    spans = sorted(
        (span for summary in remote.bundles.values() for span in summary.spans),
        key=lambda span: span.last,
    )
    ends = {span.replica: Link(span.last, span.last_hash) for span in spans}
    found = Appended([], set(level["erased"]), tip)
    for line in lines:
        try:
            entry = Entry.parse(line)
        except ValueError:
            return None
        end = ends.get(entry.replica, Link())
        if entry.seq > end.seq:
            if entry.erases() or entry.id in found.erased or not entry.follows(end):
                return None
            found.entries.append((end.hash, entry))
            ends[entry.replica] = entry.link
        elif entry.seq == end.seq and entry.hash != end.hash:
            return None
    return found


def _digest(remote: Remote, tip: str | None) -> str:
    return sha256(canonical([tip, remote.roster.brain, sorted(remote.bundles)])).hexdigest()


def _state(project: Project) -> State:
    return State(project.path("sync", "level.json"))
