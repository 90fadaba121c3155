"""An age identity, and the signing key that is derived from it."""

import hmac
from base64 import b32decode, b32encode
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from typing import BinaryIO

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from gitsentry.base import native
from gitsentry.base.errors import SentryError

pyrage = native.library("encryption", "pyrage")


class Undecryptable(Exception):
    def __init__(self, error: Exception) -> None:
        self.for_others = "no matching keys" in str(error).lower()


class Key:
    def __init__(self, secret: str = "") -> None:
        """A new key, unless `secret` is given. Raises ValueError if that is no age identity."""
        make = pyrage.x25519.Identity
        try:
            self._identity = make.from_str(secret) if secret else make.generate()
        except pyrage.IdentityError:
            raise ValueError("not an age identity") from None
        self.secret = str(self._identity)
        self.public = str(self._identity.to_public())

    @cached_property
    def _signing(self) -> Ed25519PrivateKey:
        return Ed25519PrivateKey.from_private_bytes(self._derive(b"signing"))

    @cached_property
    def signer(self) -> str:
        """The public half of the signing key."""
        return _spelled(self._signing.public_key().public_bytes_raw())

    def sign(self, message: bytes) -> str:
        return _spelled(self._signing.sign(message))

    def tag(self, message: str) -> str:
        """A name that only the holder of this key can compute."""
        return hmac.new(self._derive(b"tag"), message.encode(), sha256).hexdigest()[:32]

    def decrypt(self, sealed: bytes) -> bytes:
        try:
            return bytes(pyrage.decrypt(sealed, [self._identity]))
        except (pyrage.DecryptError, OSError) as error:
            raise Undecryptable(error) from None

    def decrypt_stream(self, source: BinaryIO, out: BinaryIO) -> None:
        pyrage.decrypt_io(source, out, [self._identity])

    def _derive(self, purpose: bytes) -> bytes:
        return HKDF(SHA256(), 32, None, b"gitsentry sync " + purpose).derive(self.secret.encode())


def encrypt(plain: bytes, publics: Iterable[str]) -> bytes:
    return bytes(pyrage.encrypt(plain, list(map(pyrage.x25519.Recipient.from_str, publics))))


def encrypt_stream(source: BinaryIO, out: BinaryIO, publics: Iterable[str]) -> None:
    pyrage.encrypt_io(source, out, list(map(pyrage.x25519.Recipient.from_str, publics)))


def signed_by(signer: str, signature: str, message: bytes) -> bool:
    with suppress(InvalidSignature, ValueError):
        Ed25519PublicKey.from_public_bytes(_raw(signer)).verify(_raw(signature), message)
        return _spelled(_raw(signature)) == signature
    return False


def fingerprint(signer: str) -> str:
    return sha256(signer.encode()).hexdigest()[:32]


def public_key(typed: str) -> str:
    """The error does not quote what was typed: it may be a secret key, given by mistake."""
    try:
        return str(pyrage.x25519.Recipient.from_str(typed.strip().lower()))
    except pyrage.RecipientError:
        raise SentryError(
            "that is not an age public key, which starts with age1",
            "Your teammate gets theirs from `git sentry sync key show`.",
        ) from None


def _spelled(raw: bytes) -> str:
    return b32encode(raw).decode().rstrip("=").lower()


def _raw(spelled: str) -> bytes:
    return b32decode(spelled + "=" * (-len(spelled) % 8), casefold=True)
