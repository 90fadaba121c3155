"""What a name says about its value."""

from functools import lru_cache
from typing import Literal

from gitsentry.detect.rules import vocabulary as words
from gitsentry.detect.source import regex

# password: a person may have chosen it. secret: surely a credential, chosen or generated.
# loose: a credential only if the value is plainly generated.
Role = Literal["password", "secret", "loose"]

_TELLING = words.PASSWORD_NAMES | words.SECRET_NAMES | words.LOOSE_NAMES
_GLUED = r"(.{2,}?)(password|passwd|passphrase|secret|token|key|pwd|pass|pw)"
_FORM_TOKEN = r"(?:[cx]srf\w*|authenticity|antiforgery|form)token$"  # guards a form, opens nothing
_ORDINARY = r"(?:by|com|sur|tres|over|under|multi|low|high|band|render|sub|one|old)pass|.*monkey"


def split(name: str) -> list[str]:
    """`PGPASSWORD`, `pgPassword` and `pg_password` are the same two words."""
    found: list[str] = []
    for word in regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+").findall(name):
        word = word.lower()
        glued = word not in _TELLING and not regex(_ORDINARY).fullmatch(word)
        parts = regex(_GLUED).fullmatch(word) if glued else None
        found += parts.groups() if parts else [word]
    return found


def describes(name: str) -> bool:
    """Whether it names something that goes with a credential: an id, a user, a host."""
    return not words.DESCRIBING_ENDINGS.isdisjoint(split(name)[-1:])


def insists(name: str) -> bool:
    """Whether it calls its value a secret in so many words."""
    return _insists(split(name))


def _insists(parts: list[str]) -> bool:
    return any(part in ("secret", "private") or part in words.PASSWORD_NAMES for part in parts)


@lru_cache(4096)
def role(name: str) -> Role | None:
    parts = split(name)
    if name.isupper() and len(parts) > 1 and parts[-1] in ("salt", "sk"):
        return "secret" if parts[-2] in words.QUALIFIERS else "loose"
    if parts[-1:] == ["seed"] and parts[-2:-1] in (["totp"], ["otp"], ["mfa"], ["wallet"]):
        return "secret"
    if "public key" in " ".join(parts):
        return None
    last = max((n for n, word in enumerate(parts) if word in _TELLING), default=None)
    if last is None or not words.UNREAL_QUALIFIERS.isdisjoint(parts):
        return None
    word, before, after = parts[last], parts[:last], parts[last + 1 :]
    if not words.PUBLIC_QUALIFIERS.isdisjoint(parts) and not _insists(parts):
        return None
    if not words.DIGEST_QUALIFIERS.isdisjoint(parts) and "secret" not in parts:
        return None
    if not words.DESCRIBING_ENDINGS.isdisjoint(after):
        return None
    plain = words.NEUTRAL_ENDINGS.issuperset(after)
    if word in words.PASSWORD_NAMES:
        if word == "pass" and before and before[-1] in words.OTHER_PASSES:
            return None
        return "password" if plain else "secret" if len(word) > 4 else "loose"
    if word in words.SECRET_NAMES:
        return "secret" if plain and word not in ("secrets", "cred") else "loose"
    if before and before[-1] in words.NOT_CREDENTIALS:
        return "loose" if before[-2:-1] in (["secret"], ["private"]) and name.isupper() else None
    if regex(_FORM_TOKEN).search("".join(parts)):
        return None
    if before[-1:] == ["client"] and word == "token":
        return "loose"  # in cloud APIs, it only tells a repeated request from a new one
    if before and before[-1] in words.QUALIFIERS:
        sure = plain or before[-1] in ("api", "secret")
        return "secret" if sure and not word.endswith("s") else "loose"
    if not plain:
        return "loose" if word == "token" else None
    return "secret" if word == "token" and name.isupper() else "loose"
