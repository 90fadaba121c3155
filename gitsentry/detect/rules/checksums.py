"""Formats that end in a checksum of what comes before."""

from collections.abc import Callable
from zlib import crc32

_BASE62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


def _base62_crc(head: str) -> str:
    number = crc32(head.partition("_")[2].encode())
    return "".join(_BASE62[number // 62**place % 62] for place in reversed(range(6)))


def _little_endian_crc(head: str) -> str:
    return crc32(head.removesuffix("_").encode()).to_bytes(4, "little").hex()


# rule -> (length of the checksum, how it follows from the rest)
CHECKSUMS: dict[str, tuple[int, Callable[[str], str]]] = {
    "github-token": (6, _base62_crc),
    "github-oauth-token": (6, _base62_crc),
    "github-app-token": (6, _base62_crc),
    "npm-token": (6, _base62_crc),
    "grafana-service-token": (8, _little_endian_crc),
}


def sign(rule: str, token: str) -> str:
    """`token` with the checksum that its issuer would give it."""
    if rule not in CHECKSUMS:
        return token
    length, checksum = CHECKSUMS[rule]
    return token[:-length] + checksum(token[:-length])
