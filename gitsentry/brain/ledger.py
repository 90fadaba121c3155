"""Writing and reading records, wherever they are at the moment."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from gitsentry.base import clock, disk
from gitsentry.base.errors import SentryError
from gitsentry.base.scrub import Redact, scrub
from gitsentry.brain.entry import MAX_LINE, Damaged, Entry, canonical, readable
from gitsentry.brain.journal import Journal
from gitsentry.brain.quarantine import scrub_quarantine
from gitsentry.brain.record import Record
from gitsentry.brain.store import Store

if TYPE_CHECKING:
    from gitsentry.brain.branch import Branch

FOLD_BYTES = 128 << 10
MAX_DEPTH = 32
MAX_ID = 200


class Ledger:
    def __init__(
        self,
        store: Store,
        redact: Redact,
        when_full: Callable[[], None],
        when_purged: Callable[[], object] = lambda: None,
    ) -> None:
        self._when_purged = when_purged
        self.store = store
        self.journal = Journal(store.home)
        self._redact = redact
        self._when_full = when_full
        self._purge_due = os.path.join(store.home, "purge-due")

    def append(self, record: Record, *, clean: bool = False) -> Record:
        """Redact and store a record. Once this returns, it survives a crash.

        `clean` says that all of its text is gitsentry's own or already redacted, which saves
        a hook from loading the scanner.
        """
        entries, written = self._store([record], clean)
        if written.start // FOLD_BYTES != written.stop // FOLD_BYTES:
            self._when_full()
        return entries[0].record()

    def extend(self, records: Iterable[Record], *, clean: bool = False) -> list[Record]:
        """Redact and store many records with one fsync, and fold if that fills the journal."""
        if not (drafts := list(records)):
            return []
        entries, written = self._store(drafts, clean)
        if written.stop >= FOLD_BYTES:
            self.fold()
        return [entry.record() for entry in entries]

    def branch(self) -> "Branch":
        from gitsentry.brain.branch import Branch

        return Branch(self.store)

    def entries(self, after: Mapping[str, int] = {}) -> Iterator[Entry]:
        """Every entry past the given position in its replica's chain, each chain in order."""
        waiting = self.journal.lines()  # first, so that a fold in between hides nothing
        reached = dict(after)
        if self.store.brain_tip():
            branch = self.branch()
            for replica in branch.replicas():
                for entry in branch.entries(replica, after.get(replica, 0)):
                    reached[replica] = entry.seq
                    yield entry
        yield from (e for e in readable(waiting) if e.seq > reached.get(e.replica, 0))

    def fold(self) -> int:
        """Move the journal onto the branch. Returns how many records moved."""
        return self.absorb(())

    def absorb(self, foreign: Iterable[Entry]) -> int:
        """Fold, and add other replicas' entries, in one commit: all of them or none.

        Erasures among them are carried out. Returns how many records the branch gained.
        """
        with self.store.lock():
            lines = self.journal.lines()
            try:
                own = [Entry.parse(line) for line in lines]
            except ValueError:
                raise Damaged(
                    "the journal holds a damaged line", "Run `git sentry doctor --fix`."
                ) from None
            branch = self.branch()
            folded, own_clock = branch.merge(own)
            received, their_clock = branch.merge(foreign)
            if branch.lost_bodies:
                self.owe_purge()
            if added := folded + received:
                if received:  # so that nothing written from now on sorts before them
                    self.journal.settle(0, {}, their_clock)
                branch.commit(f"Add {added} record{'s' * (added > 1)}")
            if added or lines:
                seen = {replica: link.seq for replica, link in branch.ends().items()}
                self.journal.settle(len(lines), seen, own_clock)
        if os.path.exists(self._purge_due):
            self._purge()
        return added

    def erase(self, ids: Iterable[str], *, author: str = "") -> Record:
        """Remove these records' bodies from the journal, the branch, its history and the catalog.

        The chain still verifies. Indexes built on the catalog see the `erasure` record.
        """
        named = sorted(set(ids))
        text = f"Erased {len(named)} record{'s' * (len(named) > 1)}"
        order = Record("erasure", text, author=author, data={"ids": named})
        stored = self._store([order], clean=True)[0][0].record()
        self.fold()
        return stored

    def owe_purge(self) -> None:
        """Have the next fold prune the store, which holds erased text that no ref reaches."""
        disk.write_atomic(self._purge_due, b"")

    def _purge(self) -> None:
        """Drop every other copy of erased bodies. If this is killed, the next fold does it."""
        due = disk.stamp(self._purge_due)
        self.store.collect()
        scrub_quarantine(self.store.home, self.branch().erased)
        for name in os.listdir(self.store.home):
            if name.startswith("journal.jsonl.") and name.endswith(".tmp"):
                with self.journal.lock():
                    disk.remove(os.path.join(self.store.home, name))
        self._when_purged()
        if disk.stamp(self._purge_due) == due:
            disk.remove(self._purge_due)

    def _store(self, records: list[Record], clean: bool) -> tuple[list[Entry], range]:
        bodies = [self._prepare(record, clean) for record in records]
        self.store.ensure()
        return self.journal.append(bodies)

    def _prepare(self, record: Record, clean: bool) -> tuple[str, dict[str, Any]]:
        if len(record.text) > MAX_LINE:
            raise SentryError("a record is larger than the limit of 1 MB", "Split it.")
        if len(record.id) > MAX_ID:
            raise SentryError(f"a record's id is longer than the limit of {MAX_ID} characters")
        redact = str if clean else self._redact
        body = record.body()
        own = {"time": body.pop("time", None) or clock.iso()}
        try:
            fields = {name: scrub(value, redact, MAX_DEPTH) for name, value in body.items()}
            body = json.loads(canonical(fields | own))
        except (TypeError, ValueError) as error:
            raise SentryError(f"a record can hold only JSON values: {error}") from None
        if not Entry.is_body(body):
            raise SentryError("a record's files and tags are lists of text; its other fields, text")
        if record.id and redact(record.id) != record.id:
            raise SentryError("a record's id looks like a secret", "Give it another id.")
        return record.id or os.urandom(6).hex(), body
