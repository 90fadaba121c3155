"""A file's row of symbols: what it defines, calls and imports, and every name that it uses."""

from array import array
from collections.abc import Iterable
from zlib import crc32

from msgspec import msgpack

from gitsentry.code.parse import SCOPES, Unparsable, parse
from gitsentry.code.skipping import skipped_by_content

# For `bytes.translate`: all but line ends and what a name is made of become spaces.
SEPARATORS = bytes(c if c > 127 or chr(c).isalnum() or c in b"_\n" else 32 for c in range(256))
BOM = b"\xef\xbb\xbf"
_NOTHING = msgpack.encode([])
SymbolsRow = tuple[str, bytes, bytes, bytes, bytes, bytes, bytes]


def name_hash(name: str) -> int:
    """Ruby's `valid?` and JavaScript's `#size` and `$el` are found by their plain part."""
    words = name.encode(errors="replace").translate(SEPARATORS).split()
    return crc32(words[-1]) if words else 0


def empty_row(skipped: str) -> SymbolsRow:
    return skipped, b"", b"", _NOTHING, _NOTHING, _NOTHING, _NOTHING


def symbols_row(language: str, content: bytes) -> SymbolsRow:
    if (reason := skipped_by_content(content)) or not language:
        return empty_row(reason)
    source = content.removeprefix(BOM)
    try:
        parsed = parse(language, source)
    except Unparsable:
        return empty_row("unparsable")
    defined = {name_hash(found.name) for found in parsed.definitions if found.kind not in SCOPES}
    starts = [0, *(end for _, end in parsed.prose)]
    ends = [*(start for start, _ in parsed.prose), len(source)]
    code = b" ".join(map(source.__getitem__, map(slice, starts, ends)))
    used = map(crc32, set(code.translate(SEPARATORS).split()))
    lists = parsed.definitions, parsed.imports, parsed.calls, parsed.prose
    definitions, imports, calls, prose = map(msgpack.encode, lists)
    return "", _packed(defined), _packed(used), definitions, imports, calls, prose


def _packed(hashes: Iterable[int]) -> bytes:
    return array("I", hashes).tobytes()
