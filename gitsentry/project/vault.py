"""The values of a project's named secrets: in the OS keychain, or else in encrypted files.

The repository holds only an index. Each value is stored under a random id and never changes,
so replacing one is a single write of the index, and a process may remember what it has read.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.base.state import State
from gitsentry.detect.exact import telling_parts
from gitsentry.detect.source import Known

Place = Literal["keychain", "file"]
_SERVICE = "gitsentry"
_RETRY_SECONDS = 60  # a locked keychain may ask for its password each time


class Entry(NamedTuple):
    id: str
    place: Place
    allowed: bool = False  # an agent may run commands with it


class Vault:
    def __init__(self, home: str, user_folder: Callable[[], str]) -> None:
        self._index = State(os.path.join(home, "named-secrets.json"))
        self._user_folder = user_folder
        self._read: dict[str, str] = {}
        self._failed: dict[str, float] = {}

    def entries(self) -> dict[str, Entry]:
        return {name: Entry(*fields) for name, fields in self._index.read().items()}

    def known(self) -> list[Known]:
        """What to look for in text: the values that can be read now, unless any text has them."""
        found: list[Known] = []
        for name, entry in self.entries().items():
            if time.time() - self._failed.get(entry.id, 0) > _RETRY_SECONDS:
                try:
                    value = self.value(name, entry)
                except SentryError:
                    self._failed[entry.id] = time.time()
                else:
                    found += (Known(name, part) for part in telling_parts(value))
        return found

    def value(self, name: str, entry: Entry) -> str:
        if entry.id not in self._read:
            in_file = entry.place == "file"
            value = self._from_file(entry.id) if in_file else _from_keychain(name, entry.id)
            if value is None:
                place = self._file(entry.id) if in_file else "the OS keychain, which may be locked"
                remedy = f"`git sentry secret set {name}` stores it anew."
                raise SentryError(f"{name} cannot be read from {place}", remedy)
            self._read[entry.id] = value
        return self._read[entry.id]

    def store(self, name: str, value: str) -> Entry:
        """A name that was allowed stays allowed."""
        id = os.urandom(8).hex()
        place: Place = "keychain" if _to_keychain(name, id, value) else self._to_file(id, value)
        with self._index.edit(durable=True) as index:
            old = Entry(*index[name]) if name in index else None
            entry = index[name] = Entry(id, place, bool(old and old.allowed))
        if old:
            self._destroy(name, old)
        return entry

    def allow(self, name: str, allowed: bool) -> None:
        with self._index.edit(durable=True) as index:
            index[name] = Entry(*index[name])._replace(allowed=allowed)

    def remove(self, name: str) -> bool:
        with self._index.edit(durable=True) as index:
            fields = index.pop(name, None)
        if fields:
            self._destroy(name, Entry(*fields))
        return bool(fields)

    def _destroy(self, name: str, entry: Entry) -> None:
        self._read.pop(entry.id, None)
        if entry.place == "file":
            disk.remove(self._file(entry.id))
            return
        import keyring

        with suppress(Exception):  # each backend has errors of its own
            keyring.delete_password(_SERVICE, f"{name} {entry.id}")

    def _file(self, id: str) -> str:
        return os.path.join(self._user_folder(), "secrets", f"{id}.age")

    def _key_file(self) -> str:
        return os.path.join(self._user_folder(), "secrets.key")

    def _to_file(self, id: str, value: str) -> Place:
        import pyrage

        os.makedirs(self._user_folder(), 0o700, exist_ok=True)
        os.makedirs(os.path.dirname(self._file(id)), 0o700, exist_ok=True)
        with disk.locked(self._key_file() + ".lock"):
            if not disk.read_bytes(self._key_file()):
                made = pyrage.x25519.Identity.generate()
                disk.write_atomic(self._key_file(), f"{made}\n".encode())
        try:
            key = pyrage.x25519.Identity.from_str(disk.read_text(self._key_file()).strip())
        except pyrage.IdentityError:
            remedy = "Restore it, or delete it and set each secret again."
            raise SentryError(f"{self._key_file()} is damaged", remedy) from None
        disk.write_atomic(self._file(id), pyrage.encrypt(value.encode(), [key.to_public()]))
        return "file"

    def _from_file(self, id: str) -> str | None:
        import pyrage

        with suppress(OSError, pyrage.IdentityError, pyrage.DecryptError):
            key = pyrage.x25519.Identity.from_str(disk.read_text(self._key_file()).strip())
            return str(pyrage.decrypt(disk.read_bytes(self._file(id)), [key]).decode())
        return None


def _from_keychain(name: str, id: str) -> str | None:
    import keyring

    with suppress(Exception):
        return keyring.get_password(_SERVICE, f"{name} {id}")
    return None


def _to_keychain(name: str, id: str, value: str) -> bool:
    import keyring

    with suppress(Exception):
        keyring.set_password(_SERVICE, f"{name} {id}", value)
    return _from_keychain(name, id) == value  # the null backend forgets in silence
