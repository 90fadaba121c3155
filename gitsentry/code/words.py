"""Text as a sequence of hashed terms, and a file's row of them."""

from array import array
from zlib import crc32

import numpy as np

from gitsentry.base.words import terms
from gitsentry.code.bags import Hashes
from gitsentry.code.names import SEPARATORS

LINE_END = 0  # stands in a sequence between the terms of two lines
_MAX_WORD = 80
_MAX_TERMS = 0xFFFF  # different ones in a file, so that a place among them fits 16 bits
_REMEMBERED = 50_000


class _Packed(dict[bytes, bytes]):
    """A word's hashed terms. A dict, so that a known word runs no Python code."""

    def __missing__(self, word: bytes) -> bytes:
        if len(self) > _REMEMBERED:
            self.clear()
        if word == b"\0":
            hashes = [LINE_END]
        elif word[:1].isdigit() or len(word) > _MAX_WORD:
            hashes = []
        else:
            hashes = [crc32(term.encode()) for term in terms(word.decode(errors="replace"))]
        packed = self[word] = array("I", hashes).tobytes()
        return packed


_packed = _Packed()


def sequence(text: bytes) -> Hashes:
    words = text.translate(SEPARATORS).replace(b"\n", b" \0 ").split()
    return np.frombuffer(b"".join(map(_packed.__getitem__, words)), np.uint32)


def hashed(text: str) -> Hashes:
    """The terms of `text` in order, without line ends."""
    found = sequence(text.encode(errors="replace"))
    return found.compress(found != LINE_END)


def words_row(content: bytes) -> tuple[bytes, bytes, bytes]:
    """The sorted terms, how often each occurs, and the file as a sequence of places among them."""
    found = sequence(content + b"\n")
    if len(found) > _MAX_TERMS:
        firsts = np.sort(np.unique(found, return_index=True)[1])
        if len(firsts) > _MAX_TERMS:
            found = np.append(found[: firsts[_MAX_TERMS - 1]], np.uint32(LINE_END))
    vocabulary, places, counts = np.unique(found, return_inverse=True, return_counts=True)
    counts[0] = 0  # line ends
    capped = np.minimum(counts, 0xFFFF).astype(np.uint16)
    return vocabulary.tobytes(), capped.tobytes(), places.astype(np.uint16).tobytes()
