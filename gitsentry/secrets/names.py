"""What a name says about its value."""

from functools import lru_cache
from typing import Literal

from gitsentry.secrets.rules import vocabulary as words
from gitsentry.secrets.source import regex

# password: a person may have chosen it. secret: surely a credential, chosen or generated.
# loose: a credential only if the value is plainly generated.
Role = Literal["password", "secret", "loose"]

_TELLING = words.PASSWORD_NAMES | words.SECRET_NAMES | words.LOOSE_NAMES
_GLUED = r"(.{2,}?)(password|passwd|passphrase|secret|token|key|pwd|pass|pw)"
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


@lru_cache(4096)
def role(name: str) -> Role | None:
    parts = split(name)
    last = max((n for n, word in enumerate(parts) if word in _TELLING), default=None)
    if last is None or not words.PUBLIC_QUALIFIERS.isdisjoint(parts):
        return None
    word, before, after = parts[last], parts[:last], parts[last + 1 :]
    if not words.DESCRIBING_ENDINGS.isdisjoint(after):
        return None
    plain = words.NEUTRAL_ENDINGS.issuperset(after)
    if word in words.PASSWORD_NAMES:
        if before[-1:] in (["proxy"], ["fastcgi"], ["uwsgi"], ["render"]) and word == "pass":
            return "secret"
        return "password" if plain else "secret" if len(word) > 4 else "loose"
    if word in words.SECRET_NAMES:
        return "secret" if plain else "loose"
    if before and before[-1] in words.NOT_CREDENTIALS:
        return None
    if before and before[-1] in words.QUALIFIERS:
        return "secret" if plain or before[-1] in ("api", "secret") else "loose"
    if not plain:
        return "loose" if word == "token" else None
    return "secret" if before and word == "token" and name.isupper() else "loose"
