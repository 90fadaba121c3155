"""Uploading what the remote lacks, and rewriting bundles that are small, stale or erased from.

A bundle is deleted only once a newer one holds all of its entries. So whatever writers do
beside each other, and wherever one is killed, the remote loses nothing.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from hashlib import sha256

from gitsentry.brain.branch import Branch
from gitsentry.brain.entry import Damaged, Entry, canonical
from gitsentry.sync import bundle, roster
from gitsentry.sync.bundle import Draft, Span
from gitsentry.sync.privacy import Privacy
from gitsentry.sync.pull import hash_at
from gitsentry.sync.remote import Remote, Summary
from gitsentry.sync.transports.contract import Raced

MAX_SMALL = 24  # bundles under half full that the remote may hold
MERGED = 16  # how many of the smallest become one; the others have had their turn
Seal = Callable[[Entry], Entry]


def push(branch: Branch, remote: Remote, seal: Seal, losers: Collection[Span] = ()) -> int:
    """Send what the branch has and the remote lacks. Returns how many records that was."""
    remote.cut |= {span.replica for span in losers}
    held = remote.coverage(without=losers)
    ahead = {r: end.seq - held.get(r, 0) for r, end in branch.ends().items()}
    starts = {replica: held.get(replica, 0) for replica, count in ahead.items() if count > 0}
    return send(remote, seal, _linked(branch, starts), sum(map(ahead.__getitem__, starts)))


def send(remote: Remote, seal: Seal, entries: Iterable[tuple[str, Entry]], total: int) -> int:
    """Each entry comes with the hash of the one before it."""
    draft, sent = Draft(), 0
    for previous, entry in entries:
        if draft.size >= bundle.FULL:
            remote.progress("Uploading", sent, total)
            remote.add(draft)
            draft = Draft()
        draft.add(previous, seal(entry))
        sent += 1
    if draft.runs or _has_news(remote):
        remote.add(draft)
    return sent


def tidy(remote: Remote, privacy: Privacy, erased: set[str], losers: Collection[Span]) -> None:
    """Call it after `push`, so that the remote has every erasure and every rescued entry."""
    replaced = {name for summary in remote.bundles.values() for name in summary.replaces}
    old_rosters = {n for n in remote.listing if n.endswith(".keys.age") and n < remote.roster.name}
    _retire(remote, (replaced & remote.bundles.keys()) | remote.void | old_rosters, purge=True)

    digest = sha256(canonical(sorted(erased))).hexdigest()[:16]
    unfit = {
        name
        for name, summary in list(remote.bundles.items())
        if summary.signer != remote.roster.keys[0].signer
        or summary.v < bundle.FORMAT
        or any(span in losers for span in summary.spans)
        or remote.holds_any(name, erased, digest)
    }
    _rewrite(remote, unfit, erased, losers, privacy.seal_old)
    _retire(remote, unfit, purge=True)


def compact(remote: Remote, privacy: Privacy, erased: set[str]) -> None:
    """Call it after `tidy`. Raises Raced when another writer is at it too."""
    while crowd := crowded(remote.bundles):
        _rewrite(remote, crowd, erased, (), privacy.seal_old)
        _retire(remote, crowd, purge=False)


def crowded(bundles: dict[str, Summary]) -> set[str]:
    """The bundles to merge next: copies that two writers made, or else the smallest."""
    alike: dict[tuple[Span, ...], set[str]] = {}
    for name, summary in bundles.items():
        alike.setdefault(tuple(summary.spans), set()).add(name)
    if twins := next((names for names in alike.values() if len(names) > 1), None):
        return twins
    small = sorted((s.size, name) for name, s in bundles.items() if s.size < bundle.FULL // 2)
    return {name for _, name in small[:MERGED]} if len(small) > MAX_SMALL else set()


def _linked(branch: Branch, starts: dict[str, int]) -> Iterator[tuple[str, Entry]]:
    for replica, start in starts.items():
        previous = hash_at(branch, replica, start)
        for entry in branch.entries(replica, start):
            if entry.blank and entry.id not in branch.erased:
                raise Damaged(f"record {entry.id} lost its body", "Run `git sentry doctor --fix`.")
            yield previous, entry
            previous = entry.hash


def _has_news(remote: Remote) -> bool:
    """Whether a manifest has something to tell even without a record."""
    cut = {replica for summary in remote.bundles.values() for replica in summary.cut}
    unclaimed = (remote.writers.keys() & remote.coverage().keys()) - remote.told_writers().keys()
    return bool(remote.cut - cut or unclaimed) or remote.roots != remote.told_roots()


def _rewrite(
    remote: Remote, names: set[str], erased: set[str], losers: Collection[Span], seal_old: Seal
) -> None:
    """Built from the bundles themselves, so it holds all they did whatever this ledger has."""
    groups = list(_groups({name: remote.bundles[name] for name in names}))
    for done, group in enumerate(groups):
        remote.progress("Rewriting", done, len(groups))
        found: dict[tuple[str, int], tuple[str, Entry]] = {}
        for name, run in ((n, r) for n in group for r in remote.runs(n) if r.span not in losers):
            for previous, entry in bundle.linked(run):
                place = (entry.replica, entry.seq)
                if entry.id in erased and not entry.erases():
                    entry = entry.without_body()
                elif remote.bundles[name].v < bundle.FORMAT:
                    entry = seal_old(entry)
                if place not in found or entry.blank or found[place][1].body is not None:
                    found[place] = previous, entry
        draft = Draft()
        for place in sorted(found):
            draft.add(*found[place])
        remote.add(draft, replaces=group)


def _groups(bundles: dict[str, Summary]) -> Iterator[list[str]]:
    group: list[str] = []
    size, last = 0, None
    for name, summary in sorted(bundles.items(), key=lambda item: item[1].spans):
        if summary.spans != last:
            if group and size + summary.size > bundle.FULL:
                yield group
                group, size = [], 0
            size, last = size + summary.size, summary.spans
        group.append(name)
    if group:
        yield group


def _retire(remote: Remote, names: set[str], *, purge: bool) -> None:
    # After a rotation, what was just written under the old key would not count.
    if names and roster.newest(remote.transport.list()) != remote.roster.name:
        raise Raced(remote.roster.name)
    remote.delete(names, purge=purge)
