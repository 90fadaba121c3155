"""The orphan `brain` branch. Importing pygit2 is slow, so hooks do not come here."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import groupby

import pygit2
from pygit2.enums import FileMode

from gitsentry.base.errors import SentryError
from gitsentry.brain.entry import Damaged, Entry, Link, canonical, readable
from gitsentry.brain.store import BRAIN_REF, Store
from gitsentry.git.library import open_bare

SEGMENT = 250  # records a file
SHELF = 50_000  # records a folder
_ERASED = "erased.jsonl"
_WITHHELD = b',"withheld":{'

pygit2.settings.enable_fsync_gitdir(True)


def segment_path(replica: str, seq: int) -> str:
    """A record's place follows from its position alone, so replicas build the same trees."""
    first = (seq - 1) // SEGMENT * SEGMENT
    return f"records/{replica}/{first // SHELF:04d}/{first + 1:09d}.jsonl"


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except (KeyError, ValueError, OSError, pygit2.GitError):
        cause = f"the brain branch is damaged: {what} cannot be read"
        raise Damaged(cause, "Run `git sentry doctor --fix`.") from None


class Branch:
    """The branch as it is now, plus the changes made through this object until `commit`."""

    def __init__(self, store: Store, *, empty: bool = False) -> None:
        store.ensure()
        self._store = store
        self.repository = open_bare(store.path)
        self.tip = None if empty else store.brain_tip()
        self.tree: pygit2.Tree | None = None
        if self.tip:
            with _reading("its last commit"):
                self.tree = self.repository[self.tip].peel(pygit2.Tree)
        self.lost_bodies = False  # a committed body was erased, so history must go too

    def replicas(self) -> list[str]:
        return [child.name or "" for child in self._children("records")]

    def segments(self, replica: str, after: int = 0) -> Iterator[str]:
        """Paths of the files that hold the records after position `after`, in order."""
        first = segment_path(replica, after + 1)
        for shelf in self._children(f"records/{replica}"):
            folder = f"records/{replica}/{shelf.name}"
            if folder >= first[: len(folder)]:
                paths = (f"{folder}/{child.name}" for child in self._children(folder))
                yield from (path for path in paths if path >= first)

    def files(self) -> Iterator[str]:
        yield from [_ERASED] if self.erased else []
        for replica in self.replicas():
            yield from self.segments(replica)

    def read(self, path: str) -> bytes:
        with _reading(path):
            if self.tree is None or path not in self.tree:
                return b""
            return self.tree[path].peel(pygit2.Blob).data

    def entries(self, replica: str, after: int = 0) -> Iterator[Entry]:
        for path in self.segments(replica, after):
            yield from (e for e in readable(self.read(path).splitlines()) if e.seq > after)

    def end(self, replica: str) -> Link:
        path = f"records/{replica}"
        while children := self._children(path):
            path += f"/{children[-1].name}"
        return next((e.link for e in readable(reversed(self.read(path).splitlines()))), Link())

    def ends(self) -> dict[str, Link]:
        return {replica: self.end(replica) for replica in self.replicas()}

    @cached_property
    def erased(self) -> set[str]:
        """Ids that an erasure record names; kept in one file so that no merge reads them all."""
        return {json.loads(line) for line in self.read(_ERASED).splitlines()}

    def merge(self, entries: Iterable[Entry]) -> tuple[int, int]:
        """Add the entries that are new. Returns how many, and the highest clock among them.

        Each replica's entries must come in order. Raises Damaged unless they extend its chain.
        """
        added, clock = 0, 0
        doomed: set[str] = set()
        bodiless: set[str] = set()
        for path, run in groupby(entries, lambda entry: segment_path(entry.replica, entry.seq)):
            batch = list(run)
            link = self.end(batch[0].replica)
            stored = self.read(path)
            known = {e.seq: e.hash for e in readable(stored.splitlines())}
            lines = []
            for entry in batch:
                if known.get(entry.seq) == entry.hash:
                    continue
                if not entry.follows(link):
                    raise Damaged(
                        f"record {entry.id} does not continue the chain of replica "
                        f"{entry.replica} at position {link.seq + 1}",
                        "Run `git sentry verify`.",
                    )
                link, clock, known[entry.seq] = entry.link, max(clock, entry.clock), entry.hash
                doomed.update(entry.erases())
                if entry.blank:
                    bodiless.add(entry.id)
                hidden = entry.id in self.erased and not entry.erases()
                lines.append((entry.without_body() if hidden else entry).line())
            if lines:
                self._write({path: stored + b"".join(lines)})
                added += len(lines)
        if doomed := doomed - self.erased:
            self._erase(doomed)
        if unordered := bodiless - self.erased:
            raise Damaged(f"record {min(unordered)} has lost its body, and no record erased it")
        return added, clock

    def reveal(self, opened: Callable[[Entry], Entry]) -> bool:
        """Give withheld entries the bodies that `opened` finds. Returns whether any changed."""
        files = {}
        for path in self.files():
            stored = self.read(path)
            lines = stored.splitlines(keepends=True)
            now = b"".join(opened(Entry.parse(x)).line() if _WITHHELD in x else x for x in lines)
            if now != stored:
                files[path] = now
        self._write(files)
        return bool(files)

    def commit(self, message: str) -> None:
        """Call it under the store's lock."""
        assert self.tree is not None
        who = pygit2.Signature("gitsentry", "gitsentry@localhost")
        parents = [pygit2.Oid(hex=self.tip)] if self.tip and not self.lost_bodies else []
        try:
            commit = self.repository.create_commit(None, who, who, message, self.tree.id, parents)
        except pygit2.GitError as error:
            raise SentryError(f"the brain branch could not be written: {error}") from None
        self.tip = str(commit)
        self._store.write_ref(BRAIN_REF, self.tip)

    def _erase(self, ids: set[str]) -> None:
        self.erased |= ids
        files = {_ERASED: b"".join(canonical(id) + b"\n" for id in sorted(self.erased))}
        marks = {canonical(id) for id in ids}
        for replica in self.replicas():
            for path in self.segments(replica):
                lines = self.read(path).splitlines(keepends=True)
                for number, line in enumerate(lines):
                    if line.partition(b',"replica":"')[0].partition(b',"id":')[2] in marks:
                        entry = Entry.parse(line)
                        if not entry.blank and not entry.erases():
                            lines[number] = entry.without_body().line()
                            files[path] = b"".join(lines)
                            self.lost_bodies = True
        self._write(files)

    def _children(self, path: str) -> list[pygit2.Object]:
        with _reading(path):
            found = self.tree[path] if self.tree is not None and path in self.tree else None
            return list(found) if isinstance(found, pygit2.Tree) else []

    def _write(self, files: Mapping[str, bytes]) -> None:
        try:
            for path, data in files.items():
                self.tree = self._put(self.tree, path, self.repository.create_blob(data))
        except pygit2.GitError as error:
            raise SentryError(f"the brain branch could not be written: {error}") from None

    def _put(self, tree: pygit2.Tree | None, path: str, blob: pygit2.Oid) -> pygit2.Tree:
        name, _, rest = path.partition("/")
        builder = self.repository.TreeBuilder(*([] if tree is None else [tree]))
        if rest:
            below = tree[name].peel(pygit2.Tree) if tree is not None and name in tree else None
            builder.insert(name, self._put(below, rest, blob).id, FileMode.TREE)
        else:
            builder.insert(name, blob, FileMode.BLOB)
        return self.repository[builder.write()].peel(pygit2.Tree)
