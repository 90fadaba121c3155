"""What a value looks like: a stand-in, a reference, words, a chosen password or a generated key."""

import binascii
import re
from functools import lru_cache
from zlib import crc32

from gitsentry.detect.rules import exceptions
from gitsentry.detect.rules import vocabulary as words
from gitsentry.detect.source import regex


def _any_of(*tables: exceptions.Exceptions) -> str:
    return "|".join(pattern for table in tables for pattern, *_ in table.values())


_NOT_SECRET = _any_of(exceptions.NOT_SECRET)
_PUBLIC_SHAPE = _any_of(exceptions.PUBLIC_SHAPES)
_PLACEHOLDER = _any_of(exceptions.PLACEHOLDERS)
_MADE_UP = _any_of(exceptions.PLACEHOLDERS, exceptions.COUNTING)
_FRAGMENT = _any_of(exceptions.FRAGMENTS)
_SYNTAX = _any_of(exceptions.SYNTAX)
_REFERENCE = _any_of(exceptions.REFERENCES)
_LONG = 16  # as long as a key
# Too well-formed to be chance: a variable, a pattern, a date format.
_WELL_FORMED = (
    r"\$\{\w+|^\$\(|\{\{|\{\w+\}|<[\w:,-]+>"
    r"|\[\^?[a0A]-[zfF9Z]|\\[dswx]|\(\?[:=!]|%\w.?%\w.?%\w"
)
# Numbers that belong to a technical word: sha256, utf-8, OAuth2, v4.
_NUMBERED = (
    r"(?:(?<![A-Za-z])|(?=[A-Z]))(?i:sha|md|utf|base|oauth|pkcs|aes|rsa|[xv]|ed|ec|latin|u?int"
    r"|float|argon|pbkdf|ipv|win|krb|ntlmv?|tlsv?|sslv?|s(?=3\b))-?\d{1,5}+(?![a-z]{3})|base64"
)
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"


def is_uuid(value: str) -> bool:
    return bool(regex(_UUID, re.I).fullmatch(value))


def is_hex(value: str) -> bool:
    return not value.removeprefix("0x").strip("0123456789abcdefABCDEF")


def is_published(value: str) -> bool:
    return f"{crc32(value.encode()):08x}" in words.PUBLISHED


def is_made_up(value: str) -> bool:
    """Whether something of a generated credential's shape was typed to stand for one."""
    if "EXAMPLE" in value or len(set(value.lower())) < 4 or is_published(value):
        return True  # issuers spell their examples so
    return _explains(_MADE_UP if len(value) >= _LONG else _PLACEHOLDER, value)


def _explains(pattern: str, value: str) -> bool:
    """Whether it matches, and leaves no long random remainder."""
    rest, matches = regex(pattern).subn("", value[:400])
    if not matches or len(rest) < max(_LONG, 0.6 * len(value[:400])):
        return bool(matches)
    runs = regex(rf"[\w+/-]{{{_LONG},}}").findall(rest)
    random = is_scrambled(rest) or any(is_hex(run) or _is_noise(run) for run in runs)
    return not random or _counts(rest)


def _is_noise(run: str) -> bool:
    return is_generated(run) and (naturalness(run) < 0.58 or is_uuid(run.strip("-_")))


def _counts(text: str) -> bool:
    """Whether a good share of its characters follow from the one or two before."""
    codes = text.lower().encode()
    steps = (sum(b - a in (0, 1) for a, b in zip(codes, codes[n:], strict=False)) for n in (1, 2))
    return max(steps) > 0.3 * len(codes)


def is_stand_in(value: str, *, named: bool = False) -> bool:
    """Whether the value only points at a secret, holds its place, or is meant to be public.

    `named` says that its name calls it a secret in so many words.
    """
    if is_made_up(value) or regex(_NOT_SECRET).search(value) or _explains(_FRAGMENT, value):
        return True
    if not named and regex(_PUBLIC_SHAPE).search(value):
        return True
    if regex(_REFERENCE).search(value) or _explains(_SYNTAX, value):
        return not is_scrambled(value)
    if regex(rf"(?:{words.FILLER}[ _.-]?){{1,5}}\d{{0,6}}!?").fullmatch(value.lower()):
        return value.islower() or value.isupper() or not regex(r"\d").search(value)
    slug = regex(r"[A-Za-z]+(?:[_-](?:[A-Za-z]+|\d+))+").fullmatch(value) and not is_generated(
        value
    )
    readable = bool(slug) or naturalness(value) > 0.7
    return readable and not words.PLACEHOLDER_WORDS.isdisjoint(_words_of(value))


@lru_cache(64)
def naturalness(value: str) -> float:
    """The share of neighbouring characters that read like words or numbers.

    Identifiers and prose score above 0.75; random letters and digits score about 0.3.
    """
    head = value[:200]
    scores = [s for s in map(_pair_score, head, head[1:]) if s is not None]
    return sum(scores) / len(scores) if scores else 1.0


@lru_cache(1 << 14)
def _pair_score(first: str, second: str) -> float | None:
    if not (first.isalnum() and second.isalnum()):
        return None
    if first.islower() and second.isupper():
        return 0.4
    if first.isdigit() and second.isdigit():
        return 0.8
    return float((first + second).lower() in words.COMMON_PAIRS)


def is_generated(value: str, least: int = 16) -> bool:
    if len(value) < least or " " in value or not value.isascii():
        return False
    if is_hex(value) or is_uuid(value):
        return not value.isdigit() and not value.isalpha()
    runs = regex(r"[A-Za-z0-9]+").findall(value)
    longest = max(runs, key=len, default="")
    if len(longest) >= 20 and is_hex(longest):
        return not longest.isdigit()
    if regex(r"[A-Z\d_]+|[a-z\d_.:/-]+").fullmatch(value) and len(runs) > 2 and len(longest) < 12:
        # Constants and slugs are full of abbreviations: TLS_ECDH_RSA, x-amz-sse-kms.
        return len({len(run) for run in runs[1:]}) == 1 and naturalness(value) < 0.5
    if longest.isalpha() and len(longest) >= 16:
        if len(_words_of(longest)) > len(longest) / 3 or _has_random_case(longest):
            return True  # its case changes more often than that of any identifier
        if value.isalpha() and value.islower():
            return naturalness(value) < 0.68
    return naturalness(value) < 0.58 or (len(longest) >= 20 and naturalness(longest) < 0.58)


def is_scrambled(value: str) -> bool:
    """A password manager's work, in which brackets and dollar signs fall by chance."""
    if not 12 <= len(value) <= 128 or not regex(r"[ -~]+").fullmatch(value):
        return False
    if " " in value and (len(value) < 40 or value.count(" ") > len(value) / 12):
        return False
    if regex(_WELL_FORMED).search(value) or not _has_random_case(regex("[^A-Za-z]").sub("", value)):
        return False
    return len(set(regex(r"[^\w./:-]").findall(value))) >= 2 and naturalness(value) < 0.6


def _has_random_case(letters: str) -> bool:
    """Capitals are as common as small letters, and spell no word of programs."""
    found = _words_of(letters)
    return (
        len(found) >= 3
        and 0.3 <= sum(map(str.isupper, letters)) / len(letters) <= 0.85
        and naturalness(letters) < 0.75
        and not any(len(word) > 2 and word in words.TECHNICAL_WORDS for word in found)
    )


def is_chosen(value: str) -> bool:
    """Whether it is spelt as people spell passwords: words with digits or signs worked in."""
    if len(value) < 6 or " " in value or not regex(r"[A-Za-z]").search(value):
        return False
    if value.strip("-@*:") in words.TECHNICAL_WORDS:
        return False
    if regex(r"[A-Za-z][\w.:/\\-]*").fullmatch(value):
        if not regex(r"\d").search(value):
            random = len(value) >= 10 and naturalness(value) < 0.5
            return value.isalpha() and (random or (len(value) >= 8 and _has_random_case(value)))
        spelt = regex(_NUMBERED).sub
        technical = not words.TECHNICAL_WORDS.isdisjoint(_words_of(value))
        if regex(r"[_.:/\\-]").search(value) and technical and naturalness(value) > 0.7:
            return bool(regex(r"[A-Za-z]\d+[a-z]|(?:19|20)\d\d|\d{3}$").search(spelt("", value)))
        return bool(regex(r"\d").search(spelt("", value) if naturalness(value) > 0.6 else value))
    return bool(regex(r"[\d!@#$%^&*+=~]").search(value)) and not (
        naturalness(value) > 0.7 and regex(r"^[^\d]*(?:[=\[(|,<>]|:$)[^\d]*$").search(value)
    )


def is_wordy_password(value: str) -> bool:
    """Plain words or digits, which only a password's name can mark as one."""
    if value.isdigit():
        return 6 <= len(value) <= 20
    if not regex(r"[a-z]{7,40}|[A-Za-z][a-z]++(?:[ _.-]?[A-Za-z][a-z]++){2,7}").fullmatch(value):
        return False
    lower = value.lower()
    return (
        words.TECHNICAL_WORDS.isdisjoint(_words_of(value))
        and not regex(r"pass(?:[wp]|$)|secret|pwd|wachtwoord|senha|contrase|kennwort").search(lower)
        and not (" " in value and not value.islower())
    )


def is_elaborate(value: str) -> bool:
    """More than the weak password that a README shows."""
    return len(value) >= 10 and is_chosen(value) and _kinds(value) >= 3


def is_memorable(value: str) -> bool:
    """A word with a number, as in a password, and unlike the name of a version or a resource."""
    if not regex(r"[A-Za-z][\w!@#$%^&*-]{7,31}").fullmatch(value) or is_hex(value):
        return False
    signed = regex(r"[!@#$%^&*]").search(value)
    if not regex(r"\d" if signed else r"\d\d$").search(regex(_NUMBERED).sub("", value)):
        return False
    found = _words_of(value)
    if not regex(r"[a-z]").search(value) or not words.TECHNICAL_WORDS.isdisjoint(found):
        return False
    if signed or regex(r"[a-z]{5,}\d{4}").fullmatch(value):
        return True
    return not value.islower() and len(found) <= 3 and min(map(len, found)) >= 4


def _kinds(value: str) -> int:
    return sum(bool(regex(kind).search(value)) for kind in ("[a-z]", "[A-Z]", r"\d", r"[^\w]"))


def is_strong(value: str) -> bool:
    """Too much trouble for a made-up password, and not labelled as one."""
    if regex(_MADE_UP).search(value):
        return False
    if is_generated(value, 20):
        return True
    spelt = value.translate(str.maketrans("4@31057$", "aaeiosts"))
    if regex(r"(?i)pass|secret|test").search(spelt) or naturalness(spelt) > 0.8:
        return False
    return len(value) >= 12 and _kinds(value) >= 3 and naturalness(value) < 0.6


def from_base64(encoded: str) -> str | None:
    """The text that it encodes, if it encodes text."""
    try:
        text = binascii.a2b_base64(encoded + "==").decode()
    except ValueError:
        return None
    return text if text and "".join(text.split()).isprintable() else None


def _words_of(value: str) -> list[str]:
    return [word.lower() for word in regex(_WORD).findall(value)]
