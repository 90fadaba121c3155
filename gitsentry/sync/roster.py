"""The object that says whose brain this is, who may read it, and with which shared key.

Its plaintext is an age identity file, so stock `age -i` takes it as it is.
"""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.brain.entry import canonical
from gitsentry.sync.keys import Key, encrypt, signed_by
from gitsentry.sync.refusals import Forged

FORMAT = 2
OWNER = "owner"  # the first member's name
LIMIT = 16 << 20
MAX_MEMBERS = 500
_CONTEXT = b"gitsentry roster\n"


class Roster(NamedTuple):
    number: int  # counts up with each change
    brain: str  # a random id
    project: dict[str, Any]  # see belonging.py
    owner: str  # the signing key of the only member who may change the roster
    members: dict[str, str]  # age public key -> name
    seen: dict[str, int]  # how far the remote held each chain when this was written
    carried: list[str]  # objects under a retired key that were there before it was retired
    keys: list[Key]  # the shared key, then the retired ones
    v: int = FORMAT  # 1: objects under these keys may have held private records unsealed
    outworn: Sequence[str] = ()  # signing keys of retired keys that new members must not have

    @property
    def name(self) -> str:
        return f"{self.number:09d}.keys.age"

    def sealed(self, owner: Key) -> bytes:
        fields = self._asdict()
        del fields["keys"]
        secrets = "".join(f"{key.secret}\n" for key in self.keys)
        signed = b"# %s\n%s" % (canonical(fields), secrets.encode())
        signature = owner.sign(_CONTEXT + signed).encode()
        return encrypt(b"# %s\n%s" % (signature, signed), self.members)


def newest(names: Iterable[str]) -> str:
    return max((name for name in names if re.fullmatch(r"\d{9}\.keys\.age", name)), default="")


def parse(name: str, plain: bytes) -> Roster:
    """Proves that the owner whom it names wrote it. Whether to trust them is not decided here."""
    try:
        signature, signed = plain.removeprefix(b"# ").split(b"\n", 1)
        described, *secrets = signed.removeprefix(b"# ").splitlines()
        fields = json.loads(described)
        if signed_by(fields["owner"], signature.decode(), _CONTEXT + signed):
            if fields["v"] > FORMAT:
                raise SentryError("the remote was made by a newer gitsentry", "Upgrade gitsentry.")
            fields["keys"] = [Key(secret.decode()) for secret in secrets]
            fields.setdefault("outworn", ())
            roster = Roster._make(fields[field] for field in Roster._fields)
            if roster.name == name and roster.keys:
                return roster
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise Forged(name)
