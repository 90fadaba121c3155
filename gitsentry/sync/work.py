"""The objects that carry save points. They can be large, so they are streamed through files."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from gitsentry.base import disk
from gitsentry.sync.keys import encrypt_stream
from gitsentry.sync.refusals import Tampered
from gitsentry.sync.remote import Remote

WORK = ".work.age"
LIMIT = 4 << 30


def names(remote: Remote) -> list[str]:
    return sorted(name for name in remote.listing if name.endswith(WORK))


def send(remote: Remote, plain: BinaryIO) -> str:
    with open(path := remote.spooled("outgoing"), "wb") as out:
        encrypt_stream(plain, out, remote.recipients)
    return remote.send_signed(path, WORK)


@contextmanager
def opened(remote: Remote, name: str) -> Iterator[BinaryIO | None]:
    """The verified plaintext; None if it was written under a key that was already retired."""
    sealed = remote.fetch(name, LIMIT)
    if (key := remote.signer_of(name, sealed)) is None and not remote.is_outworn(name, LIMIT):
        raise Tampered(name)
    if not key or (key is not remote.roster.keys[0] and name not in remote.roster.carried):
        yield None
        return
    with open(sealed, "rb") as source, open(remote.spooled("plain"), "w+b") as plain:
        key.decrypt_stream(source, plain)
        plain.seek(0)
        yield plain
    disk.remove(sealed)


def upkeep(remote: Remote, *, repair: bool) -> None:
    """Move objects to the new key after a rotation. A repair deletes those that are not sound."""
    for name in names(remote):
        if repair and remote.signer_of(name, remote.fetch(name, LIMIT)) is None:
            remote.delete([name], purge=True)
        elif name in remote.roster.carried:
            with opened(remote, name) as plain:
                assert plain
                send(remote, plain)
            remote.delete([name], purge=True)
