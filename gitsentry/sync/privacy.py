"""Sealing private records to their writer's key, and knowing who that is.

A sealed record is an age file inside a line of a bundle. Teammates store and pass it on unread.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

from gitsentry.base.text import one_line
from gitsentry.brain.entry import Entry, canonical
from gitsentry.brain.kinds import team_part
from gitsentry.brain.writers import Writer, known_writers, writers_state
from gitsentry.config.general import SHARE_SESSIONS
from gitsentry.project import Project
from gitsentry.sync import keystore
from gitsentry.sync.keys import Key, Undecryptable, encrypt
from gitsentry.sync.remote import Remote
from gitsentry.sync.roster import OWNER

UNNAMED = Writer("", "an unnamed member", False)
MAX_NAME = 60


class Privacy:
    """Make one after each `admit`, since it goes by what the remote says then."""

    def __init__(self, project: Project, remote: Remote) -> None:
        self._project = project
        self._remote = remote
        self._writers = known_writers(project.home)
        self._locked = project.state("sealed-to")  # keys for which the ledger has sealed records
        self._locked_to = set(self._locked.read())
        self._opted_in = project.settings.get(SHARE_SESSIONS)

    def learn(self) -> None:
        """Take in the remote's claims of who writes which chain, and offer it those known here."""
        remote, found = self._remote, dict(self._writers)
        for replica, (key, name) in remote.told_writers().items():
            if not found.get(replica, UNNAMED).mine:
                found[replica] = Writer(key, self._name(key, name), bool(self._key([key])))
        if remote.has_had_team:
            found = dict.fromkeys(remote.coverage(), UNNAMED) | found
        self._keep(found)
        with self._project.ledger.journal.lock():
            own = self._project.ledger.journal.head()["replica"]
        self._keep(found | {own: self._me})

    def inherit(self, replica: str, forks: Collection[str]) -> None:
        self._keep(dict.fromkeys(forks, self._writers.get(replica, self._me)) | self._writers)

    def seal(self, entry: Entry) -> Entry:
        """The entry as it is uploaded."""
        if entry.replica not in self._writers:
            self._keep(self._writers | {entry.replica: self._me})
        if self._opted_in and self._writers[entry.replica].mine:
            return entry
        return self._sealed(entry, [self._remote.key.public])

    def seal_old(self, entry: Entry) -> Entry:
        """An entry of a format 1 bundle. If its writer is unknown, any member may be."""
        if self._writers.get(entry.replica) == UNNAMED:
            return self._sealed(entry, self._remote.roster.members)
        return self.seal(entry)

    def open(self, entry: Entry) -> Entry:
        """With its body, if one of this user's keys opens it."""
        if not entry.withheld or not (readers := entry.withheld.get("to")):
            return entry
        if key := self._key(readers):
            with suppress(Undecryptable, ValueError):
                salt, body = json.loads(key.decrypt(b64decode(entry.withheld["age"])))
                opened = entry._replace(salt=salt, body=body, withheld=None)
                if Entry.is_body(body) and opened.digest == entry.digest:
                    return opened
        elif not self._locked_to.issuperset(readers):
            self._note_locked(self._locked_to | set(readers))
        return entry

    def open_stored(self) -> bool:
        """Open what arrived before its key did. Returns whether there was any."""
        if not (gained := {public for public in self._locked_to if self._key([public])}):
            return False
        with self._project.store.lock():
            branch = self._project.ledger.branch()
            if branch.reveal(self.open):
                branch.commit("Open sealed records")
        self._project.catalog.discard()
        self._note_locked(self._locked_to - gained)
        return True

    def _sealed(self, entry: Entry, otherwise: Collection[str]) -> Entry:
        if entry.body is None or (part := team_part(entry.body)) == entry.body:
            return entry
        writer = self._writers[entry.replica]
        readers = sorted([writer.key] if writer.key and not writer.mine else otherwise)
        sealed = b64encode(encrypt(canonical([entry.salt, entry.body]), readers)).decode()
        return entry.withholding(part, to=readers, age=sealed)

    def _keep(self, writers: dict[str, Writer]) -> None:
        if writers != self._writers:
            writers_state(self._project.home).write(dict(writers), durable=True)
        self._writers = writers
        self._remote.writers = {
            replica: [self._me.key, self._me.name] if writer.mine else [writer.key, writer.name]
            for replica, writer in writers.items()
            if writer.key
        }

    def _note_locked(self, publics: set[str]) -> None:
        self._locked.write(dict.fromkeys(sorted(publics), True), durable=True)
        self._locked_to = publics

    def _name(self, key: str, claimed: str) -> str:
        """The name that the owner gave them counts before their own."""
        given = self._remote.roster.members.get(key, "")
        name = (claimed or given) if given == OWNER else (given or claimed)
        return one_line(name, MAX_NAME) or key[:12]

    def _key(self, publics: Collection[str]) -> Key | None:
        if self._remote.key.public in publics:
            return self._remote.key
        return next((key for key in self._held if key.public in publics), None)

    @cached_property
    def _held(self) -> list[Key]:
        """Asked for only in a team, since the keychain is slow."""
        return [held.key for held in keystore.held(self._project)]

    @cached_property
    def _me(self) -> Writer:
        public = self._remote.key.public
        named = (w for w in self._writers.values() if w.mine and w.key == public and w.name)
        return next(named, None) or Writer(public, self._project.user_name(), True)
