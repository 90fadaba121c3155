"""The objects of one brain on a transport, none of which is used before it is verified."""

import json
import os
import shutil
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from hashlib import file_digest, sha256
from typing import Any, NamedTuple

from gitsentry.base import disk
from gitsentry.base.state import State
from gitsentry.brain.entry import Damaged
from gitsentry.sync import bundle
from gitsentry.sync.bundle import Draft, Run, Span
from gitsentry.sync.keys import Key, Undecryptable, encrypt, signed_by
from gitsentry.sync.refusals import REPAIR, Forged, OtherProject, Tampered
from gitsentry.sync.roster import Roster
from gitsentry.sync.transports.contract import Stat, Transport

BUNDLE = ".bundle.age"
MAX_SEEN = 100  # chains that a bundle vouches for besides its own
Progress = Callable[[str, int, int], None]  # what is being done, how much of it, out of how much
Writers = dict[str, list[str]]  # replica -> its writer's public key and name


class Summary(NamedTuple):
    """What a verified bundle holds. It is kept, so that no bundle is downloaded twice."""

    stat: Stat
    signer: str
    size: int  # bytes of records
    blanks: int  # entries without a body
    spans: list[Span]
    seen: dict[str, int]  # how far the remote held these chains once this bundle was on it
    cut: list[str]  # chains that forked or lost a part, for which `seen` no longer binds
    roots: list[str]
    replaces: list[str]
    v: int = 1  # in format 1, private records are not sealed
    writers: Writers = {}  # noqa: RUF012
    clean_of: str = ""  # digest of the last set of erased ids that it was checked against


def coverage(spans: Iterable[Span]) -> dict[str, int]:
    """How far each chain is held without a gap."""
    reached: dict[str, int] = {}
    for span in sorted(spans):
        if span.after <= reached.get(span.replica, 0) < span.last:
            reached[span.replica] = span.last
    return reached


class Remote:
    """`folder` is this object's own, for summaries and for ciphertext in transit."""

    def __init__(self, transport: Transport, folder: str, progress: Progress) -> None:
        self.transport = transport
        self.progress = progress
        self.uploaded = self.downloaded = 0
        self.listing: dict[str, Stat] = {}
        self.bundles: dict[str, Summary] = {}  # those that count
        self.void: set[str] = set()  # written under a key that was already retired
        self.cut: set[str] = set()
        self.roots: list[str] = []
        self.writers: Writers = {}  # what this machine knows, for the next bundle to tell
        self.roster: Roster
        self.key: Key  # this user's
        self._summaries = State(os.path.join(folder, "bundles.json"))
        self._ids = os.path.join(folder, "ids")
        self._spool = os.path.join(folder, "spool")
        self._known: dict[str, Summary] = {}
        with suppress(KeyError, TypeError):
            self._known = {name: _summary(row) for name, row in self._summaries.read().items()}
        shutil.rmtree(self._spool, ignore_errors=True)
        for path in (self._ids, self._spool):
            os.makedirs(path, 0o700, exist_ok=True)

    def close(self) -> None:
        shutil.rmtree(self._spool, ignore_errors=True)
        self._summaries.write({name: row._asdict() for name, row in self._known.items()})
        for name in set(os.listdir(self._ids)) - {_short(name) for name in self._known}:
            disk.remove(os.path.join(self._ids, name))

    def survey(self, *, tolerant: bool = False) -> list[str]:
        """Verify each bundle of `listing` that is new or changed.

        The first bad one is refused; when `tolerant`, the names of all of them are returned.
        """
        names = [name for name in self.listing if name.endswith(BUNDLE)]
        signers = [key.signer for key in self.roster.keys]
        known, self._known = self._known, {}
        for name in known.keys() & names:
            summary, stat = known[name], self.listing[name]
            just_sent = summary.stat == (stat.size, "")
            if summary.signer in signers and (just_sent or summary.stat == stat):
                self._known[name] = summary._replace(stat=stat)
        bad, outworn = [], set()
        unknown = [name for name in names if name not in self._known]
        done, total = 0, sum(self.listing[name].size for name in unknown)
        for name in unknown:
            self.progress("Downloading", done, total)
            done += self.listing[name].size
            try:
                disk.remove(self.spooled(name))
                if self.is_outworn(name):
                    outworn.add(name)
                else:
                    self._inspect(name)
            except (Tampered, Forged, OtherProject):
                if not tolerant:
                    raise
                bad.append(name)
        self.bundles = {
            name: summary
            for name, summary in self._known.items()
            if summary.signer == signers[0] or name in self.roster.carried
        }
        self.void = (self._known.keys() - self.bundles.keys()) | outworn
        self.cut = {replica for summary in self.bundles.values() for replica in summary.cut}
        self.roots = self.told_roots()
        return bad

    def told_roots(self) -> list[str]:
        """A brain that began before its project's first commit learns of that from a bundle."""
        told = [self.roster.project.get("roots", []), *(s.roots for s in self.bundles.values())]
        return sorted({root for roots in told for root in roots})

    def told_writers(self, without: Collection[str] = ()) -> Writers:
        told = (s.writers for name, s in sorted(self.bundles.items()) if name not in without)
        return {replica: writer for writers in told for replica, writer in writers.items()}

    @property
    def has_had_team(self) -> bool:
        return len(self.roster.members) > 1 or any(n.endswith(".trust.age") for n in self.listing)

    def coverage(self, without: Collection[Span] = ()) -> dict[str, int]:
        return coverage(s for b in self.bundles.values() for s in b.spans if s not in without)

    def missing(self, remembered: dict[str, int]) -> dict[str, int]:
        """Chains that the remote once held further than it does, and how far that was."""
        held = self.coverage()
        short: dict[str, int] = {}
        for seen in (remembered, self.roster.seen, *(s.seen for s in self.bundles.values())):
            for replica, seq in seen.items():
                if seq > short.get(replica, held.get(replica, 0)) and replica not in self.cut:
                    short[replica] = seq
        return short

    def runs(self, name: str) -> list[Run]:
        return self._open(name)[2]

    def holds_any(self, name: str, ids: set[str], digest: str) -> bool:
        """Whether the bundle has the body of one of these records. `digest` stands for them."""
        if not ids or self.bundles[name].clean_of == digest:
            return False
        try:
            bodies = json.loads(disk.read_bytes(os.path.join(self._ids, _short(name))))
        except ValueError:
            bodies = self._inspect(name).bodies
        if not ids.isdisjoint(bodies):
            return True
        self.bundles[name] = self._known[name] = self._known[name]._replace(clean_of=digest)
        return False

    def add(self, draft: Draft, replaces: Collection[str] = ()) -> None:
        spans = [run.span for run in draft.runs]
        held = coverage([*spans, *(s for b in self.bundles.values() for s in b.spans)])
        longest = sorted(held, key=held.__getitem__)[-MAX_SEEN:]
        told = self.told_writers(without=replaces).keys() - {span.replica for span in spans}
        writers = self.told_writers() | self.writers
        manifest = {
            "v": bundle.FORMAT,
            "writers": {r: who for r, who in writers.items() if r in held and r not in told},
            "brain": self.roster.brain,
            "seen": {r: held[r] for r in {*longest, *(s.replica for s in spans)} & held.keys()},
            "cut": sorted(self.cut),
            "roots": self.roots,
            "replaces": sorted(replaces),
        }
        path = self.spooled("outgoing")
        with open(path, "wb") as out:
            out.write(encrypt(bundle.write(manifest, draft.runs), self.recipients))
        name = self.send_signed(path, BUNDLE)
        self._note(name, self.roster.keys[0], manifest, draft)
        self.bundles[name] = self._known[name]

    @property
    def recipients(self) -> list[str]:
        """With the writer's own key, a lone user's objects open even without the roster."""
        return [self.roster.keys[0].public, self.key.public]

    def send_signed(self, path: str, suffix: str) -> str:
        """An object's name is its signature, which leaves its content a plain age file."""
        name = self.roster.keys[0].sign(_statement(path, suffix)) + suffix
        self._send(name, path)
        os.replace(path, self.spooled(name))
        return name

    def send(self, name: str, data: bytes) -> None:
        disk.write_atomic(path := self.spooled("outgoing"), data, durable=False)
        self._send(name, path)

    def fetch(self, name: str, limit: int) -> str:
        """The path of a local copy."""
        if not os.path.exists(path := self.spooled(name)):
            if self.listing[name].size > limit:
                raise Tampered(name)
            self.transport.download(name, partial := self.spooled("incoming"))
            os.replace(partial, path)
            self.downloaded += os.path.getsize(path)
        return path

    def signer_of(self, name: str, path: str) -> Key | None:
        signature, dot, suffix = name.partition(".")
        statement = _statement(path, dot + suffix)
        return next(
            (k for k in self.roster.keys if signed_by(k.signer, signature, statement)), None
        )

    def is_outworn(self, name: str, limit: int = bundle.LIMIT) -> bool:
        """Whether it was written under a retired key of which only the signing half is left."""
        if not self.roster.outworn:
            return False
        signature, dot, suffix = name.partition(".")
        statement = _statement(self.fetch(name, limit), dot + suffix)
        return any(signed_by(signer, signature, statement) for signer in self.roster.outworn)

    def delete(self, names: Collection[str], *, purge: bool) -> None:
        if names:
            self.transport.delete(names, purge=purge)
        for name in names:
            for table in (self.bundles, self._known, self.listing):
                table.pop(name, None)
            disk.remove(self.spooled(name))

    def spooled(self, name: str) -> str:
        return os.path.join(self._spool, _short(name))

    def _send(self, name: str, path: str) -> None:
        self.transport.upload(name, path)
        self.listing[name] = Stat(os.path.getsize(path), "")
        self.uploaded += self.listing[name].size

    def _open(self, name: str) -> tuple[Key, dict[str, Any], list[Run]]:
        path = self.fetch(name, bundle.LIMIT)
        if (key := self.signer_of(name, path)) is None:
            raise self._diagnosis(name, disk.read_bytes(path))
        try:
            return key, *bundle.read(key.decrypt(disk.read_bytes(path)))
        except (Undecryptable, ValueError):
            raise Forged(name) from None

    def _inspect(self, name: str) -> Draft:
        key, manifest, runs = self._open(name)
        draft = Draft()
        try:
            for run in runs:
                for previous, entry in bundle.linked(run):
                    draft.add(previous, entry)
            self._note(name, key, manifest, draft)
        except (Damaged, ValueError, KeyError):
            raise Forged(name) from None
        return draft

    def _note(self, name: str, key: Key, manifest: dict[str, Any], draft: Draft) -> None:
        ids = json.dumps(draft.bodies).encode()
        disk.write_atomic(os.path.join(self._ids, _short(name)), ids, durable=False)
        told = (manifest[field] for field in ("seen", "cut", "roots", "replaces", "v"))
        spans = [run.span for run in draft.runs]
        summary = Summary(self.listing[name], key.signer, draft.size, draft.blanks, spans, *told)
        self._known[name] = summary._replace(writers=manifest.get("writers", {}))

    def _diagnosis(self, name: str, sealed: bytes) -> Exception:
        """Names what is wrong with a bundle whose signature does not hold."""
        for key in (self.key, *self.roster.keys):
            try:
                plain = key.decrypt(sealed)
            except Undecryptable as error:
                if error.for_others:
                    continue
                return Tampered(name)
            with suppress(ValueError, KeyError):
                if bundle.read(plain)[0]["brain"] != self.roster.brain:
                    return OtherProject(f"{name} is forged, or was copied from one", REPAIR)
            break
        return Forged(name)


def _statement(path: str, suffix: str) -> bytes:
    with open(path, "rb") as file:
        return f"gitsentry {suffix}\n{file_digest(file, 'sha256').hexdigest()}".encode()


def _short(name: str) -> str:
    """Local paths must stay under Windows' limit."""
    return sha256(name.encode()).hexdigest()[:32]


def _summary(row: dict[str, Any]) -> Summary:
    return Summary(**row)._replace(stat=Stat(*row["stat"]), spans=[Span(*s) for s in row["spans"]])
