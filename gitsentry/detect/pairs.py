"""Whether a name and its value make a secret, whatever syntax joined them."""

import re

from gitsentry.detect import names, public, values
from gitsentry.detect.rules import shape
from gitsentry.detect.rules.named import NAMED
from gitsentry.detect.source import Source, regex

_SHORTEST = {"password": 5, "secret": 8, "loose": 16}
_KEPT_ELSEWHERE = ("existing", "pull", "tls")  # before `secret`, these name a Kubernetes Secret
_FILE_NAME = r"\.(?:[cm]?[jt]sx?|s?css|html?|py|rb|php|go|rs|java|[ch]|md|svg|png|map|json|ya?ml)$"
_NEAR_PUBLIC = r"public|pubkey|cache|finger|checksum|digest|gpg|apt_key|keyserver|<\w+ [^<>]*$"
_NEAR_SECRET = r"api|secret|auth|crypt|aes|sign|cred|cipher|token|username|login|[?&]key=$"


def classify(source: Source, name: str, value: str, offset: int, *, wordy: bool) -> str | None:
    """The rule that `name` = `value` breaks. `wordy` lets plain words count as a password."""
    role = names.role(name)
    if not role or len(value) < _SHORTEST[role] or values.is_made_up(value):
        return None
    if role == "secret" and regex(r"(?:\\x[0-9a-f]{2}.{0,6}?){5}").search(value[:200]):
        spelt_bytes = len(set(value)) > 16 and not source.is_illustration(offset)
        return "generic-secret" if spelt_bytes else None
    least = 16 if role == "loose" else 12
    generated = values.is_generated(value, least) or values.is_scrambled(value)
    if not generated and not _may_be_chosen(source, role, name, value, offset, wordy):
        return None
    if _stands_in(name, value) or not _fits_place(source, role, name, value, offset):
        return None
    if _is_digest(source, name, value, offset) or (role == "password" and len(value) > 200):
        return None  # so long a password is an encrypted one
    if public.is_for_clients(source, name, value, offset):
        return None
    if vendor := _vendor(name, value):
        return vendor
    if role == "loose" and not _is_key(source, name, value, offset):
        return None
    return "generic-password" if role == "password" else "generic-secret"


def _may_be_chosen(
    source: Source, role: names.Role, name: str, value: str, offset: int, wordy: bool
) -> bool:
    if role == "loose" or source.translated or not regex(r"[ -~]{4}").search(value):
        return False
    if (len(name) < 6 or not value.isascii()) and source.is_binary(offset):
        return False  # compressed data spells short names by chance
    parts = names.split(name)
    if role == "secret" and regex(r"[A-Z]+(?:_[A-Z]+)*_\d|@?[A-Za-z]+[:/][a-z]+\d?").fullmatch(
        value
    ):
        return False  # a constant, or the name of a slot in a store
    if _letters(name) in _letters(value) and (len(parts) > 1 or _letters(name) == _letters(value)):
        rest = _letters(value).replace(_letters(name), "")
        if regex(r"[\w.:/-]+").fullmatch(value):
            return len(regex(r"\d").findall(rest)) >= 3 and values.is_chosen(value)
        return values.is_elaborate(value)
    if role == "password":
        if wordy and " " in value and regex(r"\d[!#$&*]$").search(value):
            return values.is_memorable(value.replace(" ", ""))
        return values.is_chosen(value) or (wordy and values.is_wordy_password(value))
    # `secret: billing-tls-2024` names one that is kept elsewhere.
    may_name = len(parts) == 1 or parts[-2] in _KEPT_ELSEWHERE
    if may_name and regex(r"[a-z\d]+(?:[-/.][a-z\d]+)+").fullmatch(value):
        words = value.rstrip("0123456789").rstrip("-")
        return source.kind == "code" and len(value) >= 20 and values.is_wordy_password(words)
    if values.is_chosen(value):
        return True
    return wordy and len(value) >= 16 and "secret" in parts and values.is_wordy_password(value)


def _stands_in(name: str, value: str) -> bool:
    if values.is_stand_in(value, named=names.insists(name)):
        return True
    if len(value) % 4 or not regex(r"[\w+/]+=*").fullmatch(value):
        return False
    decoded = (values.from_base64(value) or "").strip()
    return bool(regex(r"[ -~]+").fullmatch(decoded)) and (
        values.is_stand_in(decoded) or bool(regex(r"[a-z]{1,8}").fullmatch(decoded))
    )


def _fits_place(source: Source, role: names.Role, name: str, value: str, offset: int) -> bool:
    """Where made-up values are the rule, only one that nobody would make up counts."""
    if source.is_quoted(offset):
        return False
    if source.is_illustration(offset):
        recorded = role == "loose" or _letters(name).endswith(("accesstoken", "refreshtoken"))
        return not recorded and values.is_strong(value)
    return (
        not source.shows_weak_passwords
        or values.is_generated(value, 12)
        or values.is_elaborate(value)
    )


def _is_digest(source: Source, name: str, value: str, offset: int) -> bool:
    """Manifests and lock files list digests under the names of files and packages."""
    if not values.is_hex(value):
        return False
    if name.lower() == "user.signingkey" or (name == "signingkey" and "gitconfig" in source.path):
        return True  # the id of a GPG key
    under_path = regex(rf"[\w.]/{re.escape(name)}[\"']?: *[\"']?$").search(source.before(offset))
    return bool(under_path or regex(_FILE_NAME).search(name) or source.path.endswith(".lock"))


def _is_key(source: Source, name: str, value: str, offset: int) -> bool:
    """`key` and `token` alone also name digests, ids and public keys."""
    parts = names.split(name)
    if not regex(r"[\w+/=.:~-]+").fullmatch(value) or len(value) > 300:
        return parts[-1] in ("token", "salt") and values.is_scrambled(value)
    if values.is_hex(value) and len(value) < 24:
        return False
    if parts == ["auth"] and source.kind == "text" and len(value) == 40 and values.is_hex(value):
        return False  # a topic and its commit
    if parts[-1] not in ("key", "keys") or (len(parts) > 1 and name.isupper()):
        return not values.is_uuid(value) or name.isupper() or _grants(source, parts, offset)
    if values.is_uuid(value) or regex(r"[.:]|-[0-9a-f]{16}").search(value):
        return False
    nearby = source.text[max(0, offset - 160) : offset].lower()
    if regex(_NEAR_PUBLIC).search(nearby) and not nearby.endswith(("?key=", "&key=")):
        return len(parts) > 1 and not regex(_NEAR_PUBLIC.rpartition("|")[0]).search(nearby[-60:])
    if len(parts) == 1 and (values.is_hex(value) or len(value) < 24):
        return bool(regex(_NEAR_SECRET).search(nearby))
    return len(value) >= 20


def _grants(source: Source, parts: list[str], offset: int) -> bool:
    """Whether a UUID opens something. As a plain `token`, or in a link, it mostly names a thing."""
    named = parts[-1] == "authorization" or (parts[-1] == "token" and len(parts) > 1)
    return named and not regex(r"[?&][\w-]+=$").search(source.before(offset))


def _vendor(name: str, value: str) -> str | None:
    letters = _letters(name)
    for rule, (word, form) in NAMED.items():
        if word in letters and regex(shape.pattern(form)).fullmatch(value):
            return rule
    return None


def _letters(text: str) -> str:
    return regex(r"[^a-z0-9]").sub("", text.lower())
